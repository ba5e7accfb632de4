/* Being told, by inotify, that a file may have changed. */
#pragma once

#include "nodeboot/base/error.h"
#include "nodeboot/base/text.h"

struct sd_event;

/* It watches directories, so it also sees a file renamed into place. The paths are borrowed, and
 * the watches end with the arena, which `changed` must not free. */
int watch_files(struct sd_event *event, Arena *arena, const char *root, const Strings *paths,
                void (*changed)(void *owner), void *owner, Error *error);

/* The same for each time that a file is opened, as a program is when it starts. */
int watch_opening(struct sd_event *event, Arena *arena, const char *path,
                  void (*opened)(void *owner), void *owner, Error *error);

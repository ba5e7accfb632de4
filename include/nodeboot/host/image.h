/* What the machine and its image have. */
#pragma once

#include "nodeboot/base/error.h"
#include "nodeboot/spec/facts.h"

struct sd_event;

/* Sets the facts that files below `root` tell, and leaves the others. */
void image_read_facts(Arena *arena, const char *root, Facts *facts);
/* The same, for kubelet's and containerd's versions alone. */
void image_read_versions(Arena *arena, const char *root, Facts *facts);
/* Sets the running machine's CPUs and memory. */
void image_read_hardware(Facts *facts);
/* The first N.N.N in `text`, or NULL. */
const char *image_find_version(Arena *arena, const char *text);
/* Those of the units that a node may need which the image has no file for. */
Doc *image_missing_units(Arena *arena);

/* `version` is NULL if the program did not tell, and then `error` says why. */
typedef void VersionDone(void *owner, const char *version, const Error *error);

/* Runs `program --version` from systemd's search path, and calls `done` later, unless `arena` is
 * freed first. On failure `done` is not called. */
int image_ask_version(struct sd_event *event, Arena *arena, const char *program, VersionDone *done,
                      void *owner, Error *error);

/* Gives the kernel the settings that kubelet insists on. Only what differs is written. */
int kernel_prepare(Error *error);

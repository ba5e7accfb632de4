/* What the machine and its image have. */
#pragma once

#include "nodeboot/base/error.h"
#include "nodeboot/image/facts.h"

struct sd_event;

/* Sets the running machine's CPUs and memory, and its BPF mount below `root`. */
void image_read_machine(Arena *arena, const char *root, Facts *facts);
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

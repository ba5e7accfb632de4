/* Whether the image gives cloud-init's network stage anything to do that kubelet has to wait for.
 * In any doubt it does. */
#pragma once

#include <sys/types.h>

#include "nodeboot/base/text.h"

#define UNIT_CLOUD_INIT_TARGET "nodeboot-cloud-init.target"

/* False also if the image has no cloud-init. */
bool cloud_init_is_idle(Arena *arena, const char *root);
/* Whether a file system of that size leaves no room on its disk to grow into. */
bool file_system_fills_disk(Arena *arena, const char *root, dev_t device, uint64_t size_bytes);

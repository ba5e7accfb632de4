/* The part that asks systemd how long the rest of the boot took. */
#pragma once

#include "nodeboot/net/loop.h"
#include "timeline.h"

typedef struct BootTimes BootTimes;

BootTimes *boot_times_new(Loop *loop, Arena *arena, Callback *changed, void *owner);
/* It asks again soon after `progress` has changed, which is any number that follows the boot. */
void boot_times_update(BootTimes *times, size_t progress);
/* Adds the parts of the boot that it knows to have ended. */
void boot_times_add_to(BootTimes *times, Timeline *timeline);

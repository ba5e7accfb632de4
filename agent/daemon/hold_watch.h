/* Noticing that a file has come, or that the instance has left its warm pool. */
#pragma once

#include "nodeboot/load/config.h"

/* `lifecycle` is the instance's new state in its Auto Scaling group. It is NULL if a file may have
 * come, or the metadata service has failed. The callback must not free the watch. */
typedef void HoldMayHaveEnded(void *owner, const char *lifecycle);

/* Does nothing unless the config waits for a file or in a warm pool. It ends with `arena`. */
void hold_watch(Loop *loop, Arena *arena, const Config *config, HoldMayHaveEnded *changed,
                void *owner);

/* "Did you mean": offer each known name, then read the nearest, if any is near enough. */
#pragma once

#include "nodeboot/base/arena.h"

/* Start one as `Suggestion suggestion = {written}`. */
typedef struct {
    const char *written;
    const char *nearest;
    size_t distance;
} Suggestion;

/* Letter case, dashes and underscores count for nothing. */
void suggestion_offer(Suggestion *suggestion, const char *candidate);

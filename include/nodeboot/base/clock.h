/* Lengths and points of time as text. Nothing here reads the clock. */
#pragma once

#include "nodeboot/base/arena.h"

/* Go's notation, which kubelet uses: "1h30m", "0.5s", "0". */
bool duration_parse(const char *text, double *ret_seconds);
/* For people: "350ms", "4.2s", "3min 5s", "2h 10min". */
const char *duration_format(Arena *arena, uint64_t usec);

/* RFC 3339 in UTC, with an optional fraction, as microseconds since 1970. */
bool timestamp_parse(const char *text, uint64_t *ret_usec);
const char *timestamp_format(Arena *arena, uint64_t usec);

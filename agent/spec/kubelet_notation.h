/* The small notations within kubelet's settings, read as kubelet reads them. */
#pragma once

#include "nodeboot/base/text.h"

/* A Kubernetes quantity such as "500Mi". */
bool quantity_parse(const char *text, double *ret_amount);
/* Whether Go's Quantity.AsInt64 takes it. That goes by the spelling: "1.5G" is an integer, but
 * "1.5Gi" and "1000m" are not. */
bool quantity_is_integer(const char *text);
/* In Mi, or else in the largest unit that keeps it whole. `bytes` is not negative. */
const char *quantity_format(Arena *arena, double bytes);

/* True or false, in the spellings of Go's ParseBool. */
bool switch_parse(const char *text, bool *ret_is_on);

/* A list such as "0-1,4". */
bool cpu_set_parse(const char *text, int64_t *ret_highest);

/* A sysctl's name, which may end in `*`. */
bool sysctl_pattern_is_valid(const char *text);

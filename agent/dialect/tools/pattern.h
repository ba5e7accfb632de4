/* Regular expressions as GNU sed and grep read them, matched by the C library. */
#pragma once

#include <regex.h>

#include "nodeboot/base/text.h"

typedef struct Pattern Pattern;

typedef enum { PATTERN_BASIC, PATTERN_EXTENDED, PATTERN_FIXED } PatternSyntax;

/* NULL if it is not valid, or is outside the list: back-references, word boundaries, a group under
 * `*` or `+`, anything but ASCII, and whatever is large. */
Pattern *pattern_new(Arena *arena, const char *text, PatternSyntax syntax, bool ignores_case);
size_t pattern_group_count(const Pattern *pattern);

enum { PATTERN_GROUPS = 10 };

/* Looks for the first match at or after `from`, which starts at 0 for each new line. `ret_groups`
 * is NULL or has room for PATTERN_GROUPS. Sets `*gave_up`, and finds nothing, if the answer depends
 * on the locale or would cost too much. */
bool pattern_find(Pattern *pattern, Bytes line, size_t from, regmatch_t *ret_groups, bool *gave_up);

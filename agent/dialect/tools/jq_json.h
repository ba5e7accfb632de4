/* JSON as jq reads and prints it. doc/json.h would not do: json-c accepts text that jq refuses, and
 * lays out its output in another way.
 *
 * The list has only values that jq 1.5 to 1.7 all print as they were written. So a number has at
 * most 15 digits, no exponent and no zero that could be dropped. */
#pragma once

#include "nodeboot/doc/doc.h"

/* Each reads one value at `at` and moves past it. NULL if it is not valid, or outside the list. */
Doc *jq_read_scalar(Arena *arena, const char **at);
Doc *jq_read_value(Arena *arena, const char **at);

/* Moves past white space, and past `token` if that comes next. */
bool jq_take(const char **at, const char *token);

/* False if the value is nested too deeply. */
bool jq_write(Buffer *out, const Doc *value, bool is_compact);

/* The filters of jq that give exactly one result: paths, literals, variables, `=`, `|=`, `+=`,
 * `+`, `*`, `//`, `|`, `del` and `tonumber`. */
#pragma once

#include "nodeboot/doc/doc.h"

/* NULL if the filter fails or is outside the list. No value is changed: the result shares parts of
 * `input` and of `variables`. */
Doc *jq_filter(Arena *arena, const char *text, Doc *input, const Doc *variables);

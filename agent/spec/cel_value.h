/* CEL's scalars, with the operators and conversions that cel-go gives them. No operator mixes two
 * types, so `max_pods * 0.8` is an error, and has to be `double(max_pods) * 0.8`. */
#pragma once

#include "nodeboot/base/text.h"

typedef enum { CEL_INT, CEL_UINT, CEL_DOUBLE, CEL_BOOL, CEL_STRING } CelType;

/* Holds every int and every uint. */
__extension__ typedef __int128 CelWhole;

typedef struct {
    CelType type;
    CelWhole whole; /* an int, a uint or a bool */
    double real;
    char text[32];
    /* Why it could not be computed. This travels with the value, since it does no harm in a branch
     * that is not taken. */
    const char *fault;
} CelValue;

/* Each of these returns NULL, or why the types do not fit. That counts in any branch. */

/* `operation` is a binary operator, as it is written. */
const char *cel_apply(const char *operation, CelValue a, CelValue b, CelValue *ret_value);
/* `operation` is '-' or '!'. */
const char *cel_apply_unary(char operation, CelValue *value);
const char *cel_convert(CelType type, CelValue *value);

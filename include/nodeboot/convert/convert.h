/* The same node in another dialect. Pure, as a plan is. */
#pragma once

#include "nodeboot/dialect/write.h"
#include "nodeboot/plan/plan.h"

typedef struct {
    const Plan *plan; /* of the input. After its errors there is no text. */
    Findings losses;  /* a warning for each thing that the text lacks, and notes */
    const char *text;
} Conversion;

Conversion *convert_user_data(Arena *arena, const Input *input, const Facts *facts,
                              const Target *target);

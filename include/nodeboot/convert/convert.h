/* The same node in another dialect. Pure, as a plan is. */
#pragma once

#include "nodeboot/dialect/write.h"
#include "nodeboot/plan/plan.h"

typedef struct {
    const Plan *plan; /* of the input. After its errors there is no text. */
    /* A warning for each way in which the target's own tool would make another node of the text,
     * on any instance; and notes. */
    Findings losses;
    const char *text; /* a fragment, if the input is one */
    Input result;     /* the text, launched as the input is */
} Conversion;

/* All of it shares one budget. Past that, the plan has that one error. */
Conversion *convert_user_data(Arena *arena, const Input *input, const Facts *facts,
                              const Target *target);

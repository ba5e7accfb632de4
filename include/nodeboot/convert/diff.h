/* The difference between the nodes that two inputs make, whatever their dialects. */
#pragma once

#include "nodeboot/plan/plan.h"

typedef struct {
    const Input *input;
    const Plan *plan; /* with SCRIPTS_ARE_TRACED, and no errors */
} DiffSide;

/* A list of {key, a, b, default}, by key. A side is null if it has no such value, and else
 * {value, origin, default}, with secrets hidden. NULL past the budget. */
Doc *diff_nodes(Arena *arena, DiffSide a, DiffSide b);

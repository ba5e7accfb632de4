/* What the fuzz targets share. */
#pragma once

#include "nodeboot/plan/plan.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Each target defines this. The input is followed by a NUL, as all that the program reads is. It
 * runs under the budget (base/budget.h), so it may be stopped. */
void fuzz(Arena *arena, Bytes input);

/* Ends the run if a promise is broken. */
void require(bool holds, const char *promise);

/* All that `check` and `explain` would do with this user data. */
const Plan *fuzz_plan(Arena *arena, Bytes user_data);

/* One budget of steps and of memory for all that is done with one input.
 *
 * Work that passes either limit is stopped where it stands, by a long jump out of the call that
 * counted the excess (see base/cost.h). So no loop has to test for it, and two rules follow:
 *
 * - The work writes only to memory, and what it had half built is not used afterwards.
 * - Cleanup attributes do not run. Instead the arenas that the work made with arena_new are freed.
 *   So a library's object is released through arena_defer, and an arena that outlives the work is
 *   made with arena_new_child. */
#pragma once

#include "nodeboot/base/findings.h"

typedef void BudgetWork(void *context);

/* False if the work was stopped; `findings` then has an error that says why. A run within another
 * shares that one's budget, and only the outer one returns false. */
MUST_CHECK bool budget_run(Findings *findings, BudgetWork *work, void *context);

/* The same, for work whose caller has a way to go on without it, and nobody to tell. */
bool budget_try(BudgetWork *work, void *context);

/* Says what is being read, for that error. The origin need not stay valid. */
void budget_at(Origin origin);

/* What the current run, or else the last one, has used. */
Cost budget_used(void);

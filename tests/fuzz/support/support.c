#include "support.h"

#include <stdio.h>
#include <stdlib.h>

#include "nodeboot/base/budget.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/base/redact.h"

typedef struct {
    Bytes input;
    size_t spent_steps; /* before the target begins */
} Trial;

static void run_target(void *context) {
    const Trial *trial = context;
    SCOPED_ARENA Arena *arena = arena_new();
    cost_steps(trial->spent_steps);
    fuzz(arena, (Bytes){bytes_text(arena, trial->input), trial->input.size});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Trial trial = {{(const char *)data, size}};
    if (!budget_try(run_target, &trial))
        return 0;

    /* The budget may stop the work anywhere, and nothing may leak then. Few inputs are costly
     * enough to show that, so some run again with less than they need. */
    size_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = 31 * hash + data[i];
    if (hash % 4 == 0) {
        trial.spent_steps = LIMIT_STEPS - hash / 4 % budget_used().steps;
        budget_try(run_target, &trial);
    }
    return 0;
}

void require(bool holds, const char *promise) {
    if (holds)
        return;
    fprintf(stderr, "broken promise: %s\n", promise);
    abort();
}

const Plan *fuzz_plan(Arena *arena, Bytes user_data) {
    Facts *facts = ARENA_NEW(arena, Facts);
    *facts = facts_example(arena);
    Input input = {INPUT_USER_DATA, "input", user_data};
    const Plan *plan =
        plan_make(arena, &(Inputs){&input, 1, 1}, facts, PURPOSE_RENDER, SCRIPTS_ARE_READ);
    VECTOR_EACH (finding, &plan->findings.list) {
        require(text_is_plain(finding->message), "a finding is one line of text");
        redact_excerpt(arena, finding->origin);
    }
    require(plan->is_complete || findings_errors(&plan->findings), "a refusal has a reason");
    if (plan->is_complete)
        spec_describe(arena, &plan->spec);
    return plan;
}

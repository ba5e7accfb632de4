#include "support.h"

#include <stdio.h>
#include <stdlib.h>

#include "nodeboot/base/redact.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    SCOPED_ARENA Arena *arena = arena_new();
    fuzz(arena, (Bytes){arena_copy(arena, data, size), size});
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

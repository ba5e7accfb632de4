#include "support.h"

#include "nodeboot/base/budget.h"
#include "nodeboot/base/limits.h"

static void count_release(void *count) {
    ++*(int *)count;
}

static void loop_for_ever(void *releases) {
    SCOPED_ARENA Arena *scratch = arena_new();
    arena_defer(scratch, count_release, releases);
    budget_at((Origin){source_new(scratch, "script", bytes_of("")), 7});
    for (;;)
        cost_steps(1000);
}

TEST(endless_work_is_stopped_and_its_arenas_are_freed) {
    int releases = 0;
    assert_false(budget_run(findings, loop_for_ever, &releases));
    assert_int_equal(releases, 1);
    assert_contains(all_findings(findings), "script:7: error: this input takes more than");
    assert_contains(all_findings(findings), "million steps");
}

static void take_a_terabyte(UNUSED void *context) {
    arena_alloc(arena, MIB * MIB);
}

TEST(memory_is_refused_before_it_is_taken) {
    assert_false(budget_run(findings, take_a_terabyte, NULL));
    assert_contains(all_findings(findings), "MiB of memory");
}

static void use_scratch_arenas(UNUSED void *context) {
    for (size_t i = 0; i < 2 * LIMIT_MEMORY_BYTES / MIB; i++) {
        SCOPED_ARENA Arena *scratch = arena_new();
        arena_alloc(arena_new_child(scratch), MIB);
    }
}

TEST(memory_that_was_freed_does_not_count) {
    assert_true(budget_run(findings, use_scratch_arenas, NULL));
    assert_in_range(budget_used().peak_bytes, MIB, 2 * MIB);
}

static void use_a_third(UNUSED void *context) {
    cost_steps(LIMIT_STEPS / 3 + 1);
}

static void run_three_times(void *runs) {
    while (*(int *)runs < 3 && budget_run(findings, use_a_third, NULL))
        ++*(int *)runs;
}

TEST(runs_within_a_run_share_its_budget) {
    int runs = 0;
    assert_false(budget_run(findings, run_three_times, &runs));
    assert_int_equal(runs, 2);
    assert_int_equal(findings_errors(findings), 1);
    assert_true(budget_run(findings, use_a_third, NULL));
}

RUN_TESTS(CASE(endless_work_is_stopped_and_its_arenas_are_freed),
          CASE(memory_is_refused_before_it_is_taken), CASE(memory_that_was_freed_does_not_count),
          CASE(runs_within_a_run_share_its_budget))

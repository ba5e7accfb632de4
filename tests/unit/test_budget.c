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

/* Each copy has its own number in the place of #. */
static const char *repeated(const char *text, int count) {
    Buffer out = {arena};
    for (int i = 0; i < count; i++)
        buffer_add(&out, text_replace(arena, text, "#", arena_printf(arena, "%d", i)));
    return buffer_text(&out);
}

static const char *script(const char *lines) {
    return arena_printf(arena, "#!/bin/bash\n%s" BOOTSTRAP "\n", lines);
}

TEST(large_ordinary_inputs_take_a_small_part_of_the_budget) {
    static const struct {
        const char *(*wrap)(const char *text);
        const char *head, *item;
        int count;
    } inputs[] = {
        {node_config, "kubelet:\n    flags:", "\n    - --node-labels=k#=v", 1000},
        {node_config, "kubelet:\n    flags:", "\n    - --register-with-taints=k#:NoSchedule", 300},
        {node_config, "instance:\n    environment:\n      default:", "\n        K#: v", 1000},
        {node_config, "containerd:\n    config: |", "\n      [plugins.p#]\n      k = 1", 2000},
        {bottlerocket, "[settings.kubernetes.node-labels]", "\nk# = 'v'", 3000},
        {bottlerocket, "[settings.kernel.sysctl]", "\n'net.k#' = '1'", 3000},
        {bottlerocket, "[settings.container-registry.mirrors]", "\nr# = ['https://m']", 300},
        {script, "", "echo '10.0.0.1 h#' >>/etc/hosts\n", 3000},
        {script, "", "A#=$(echo a#)\n", 3000},
    };
    ARRAY_EACH (input, inputs) {
        const char *text =
            arena_printf(arena, "%s%s", input->head, repeated(input->item, input->count));
        if (!plan_of(input->wrap(text))->is_complete)
            fail_msg("%s: %s", input->item, all_findings(findings));
        assert_in_range(budget_used().steps, input->count, LIMIT_STEPS / 4);
        assert_in_range(budget_used().peak_bytes, input->count, LIMIT_MEMORY_BYTES / 2);
    }
}

typedef struct {
    const char *user_data;
    size_t steps_left;
} ShortRun;

static void plan_with_few_steps(void *context) {
    const ShortRun *run = context;
    cost_steps(LIMIT_STEPS - run->steps_left);
    plan_of(run->user_data);
}

/* The sanitizers find what a stop leaks, or frees twice. */
TEST(planning_can_be_stopped_anywhere_and_then_works_as_before) {
    const char *const inputs[] = {node_config("containerd: {config: 'version = 2'}"),
                                  bottlerocket("[settings.container-registry.mirrors]\n"
                                               "r = ['https://m']"),
                                  script("A=$(echo ab | sed 's/a*/c/')\n")};
    ARRAY_EACH (input, inputs) {
        const char *before = kubelet_arguments(plan_of(*input));
        size_t steps = budget_used().steps;
        for (size_t left = 0; left < steps * 9 / 10; left += steps / 100)
            assert_false(budget_try(plan_with_few_steps, &(ShortRun){*input, left}));
        assert_string_equal(kubelet_arguments(plan_of(*input)), before);
    }
}

RUN_TESTS(CASE(endless_work_is_stopped_and_its_arenas_are_freed),
          CASE(memory_is_refused_before_it_is_taken), CASE(memory_that_was_freed_does_not_count),
          CASE(runs_within_a_run_share_its_budget),
          CASE(large_ordinary_inputs_take_a_small_part_of_the_budget),
          CASE(planning_can_be_stopped_anywhere_and_then_works_as_before))

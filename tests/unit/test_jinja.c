/* A jinja template on a node that runs its scripts. tests/cli compares it with cloud-init. */

#include "support.h"

static const Plan *plan_for_node(const char *line) {
    Facts *facts = ARENA_NEW(arena, Facts);
    *facts = facts_example(arena);
    Input input = {INPUT_USER_DATA, "user-data",
                   bytes_of(arena_printf(arena, "## template: jinja\n#!/bin/sh\n%s\n", line))};
    return plan_make(arena, &(Inputs){&input, 1, 1}, facts, PURPOSE_BOOT, SCRIPTS_WILL_RUN);
}

TEST(an_image_without_cloud_init_runs_the_rendered_script) {
    const Plan *plan = plan_for_node("/etc/eks/bootstrap.sh {{ v1.region }}");
    assert_int_equal(plan->scripts.count, 1);
    assert_string_equal(plan->scripts.items[0], "#!/bin/sh\n/etc/eks/bootstrap.sh us-west-2\n");
}

TEST(other_jinja_is_left_to_cloud_init) {
    const Plan *plan = plan_for_node("/etc/eks/bootstrap.sh {{ v1.distro }}");
    assert_int_equal(findings_errors(&plan->findings), 0);
    assert_int_equal(plan->scripts.count, 0);
    assert_int_equal(plan->hold, HOLD_FOR_CALL);
}

RUN_TESTS(CASE(an_image_without_cloud_init_runs_the_rendered_script),
          CASE(other_jinja_is_left_to_cloud_init))

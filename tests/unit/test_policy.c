/* The policy, one state of the node in each row. */

#include "daemon/policy.h"
#include "support.h"

typedef enum { UNKNOWN, DOWN, STARTING, RUNNING } Run;

static const UnitState unit_states[] = {[DOWN] = {"failed", "failed"},
                                        [STARTING] = {"active", "running", .has_job = true},
                                        [RUNNING] = {"active", "running"}};

typedef struct {
    const char *expected;
    Run containerd, kubelet;
    Hold hold;
    JoinState join;
    ScriptProgress scripts;
    unsigned pending, new_actions;
    bool has_no_config, has_fetched, only_writes_files, scripts_are_to_run, has_queued;
    bool scripts_have_run, daemon_is_stopping, machine_is_stopping;
} Row;

static const Row rows[] = {
    {"fetching", .has_no_config = true},
    {"configuring", .has_no_config = true, .has_fetched = true},
    {"waiting files", .only_writes_files = true},
    {"waiting watch-scripts start-scripts monitor-scripts", DOWN, DOWN, HOLD_FOR_SCRIPTS,
     .scripts_are_to_run = true},
    {"waiting watch-scripts monitor-scripts", DOWN, DOWN, HOLD_FOR_SCRIPTS,
     .scripts_are_to_run = true, .pending = ACTION_RELOAD_SYSTEMD},
    {"waiting watch-scripts start-scripts", DOWN, DOWN, HOLD_FOR_CALL, .scripts_are_to_run = true,
     .scripts = SCRIPTS_ENDED},
    {"waiting", RUNNING, RUNNING, HOLD_FOR_FILE},
    {"waiting files", DOWN, DOWN, HOLD_IN_WARM_POOL},
    /* The status follows a kubelet that runs in spite of a hold. */
    {"joining files join monitor-units", RUNNING, RUNNING, HOLD_IN_WARM_POOL},
    {"starting units files", DOWN, DOWN, .pending = START_KUBELET},
    {"starting units files monitor-units", RUNNING, STARTING, .has_queued = true},
    /* A script that has called bootstrap.sh is still running, and may edit the files. */
    {"joining units watch-scripts start-scripts join monitor-units", RUNNING, RUNNING,
     .scripts_are_to_run = true},
    {"joining units watch-scripts files join monitor-units", RUNNING, RUNNING,
     .scripts_have_run = true},
    {"joining units files join monitor-units", RUNNING, RUNNING, .join = JOIN_REGISTERED},
    {"ready units files join monitor-units", RUNNING, RUNNING, .join = JOIN_READY},
    {"ready units files join monitor-units", RUNNING, RUNNING, .join = JOIN_READY,
     .pending = ACTION_PREPARE_HOST | START_KUBELET},
    {"starting units files monitor-units", RUNNING, DOWN, .join = JOIN_READY,
     .pending = ACTION_PREPARE_HOST, .has_queued = true},
    {"starting units files monitor-units", DOWN, RUNNING, .join = JOIN_READY, .has_queued = true},
    {"starting units files", UNKNOWN, UNKNOWN, .join = JOIN_READY, .has_queued = true},
    {"starting units files", RUNNING, RUNNING, .join = JOIN_READY,
     .pending = ACTION_RESTART_KUBELET, .has_queued = true},
    {"starting units files", RUNNING, RUNNING, .join = JOIN_READY,
     .new_actions = ACTION_RESTART_CONTAINERD, .has_queued = true},
    {"stopping", RUNNING, RUNNING, .join = JOIN_READY, .machine_is_stopping = true},
    {"stopping", RUNNING, RUNNING, .join = JOIN_READY, .daemon_is_stopping = true},
};

static NodeState state_of(const Row *row, const char *user_data) {
    Plan *plan = (Plan *)plan_of(user_data);
    plan->hold = row->hold;
    Config *config = ARENA_NEW(arena, Config);
    *config = (Config){.machine.cloud = &cloud_aws,
                       .facts = *plan->spec.facts,
                       .scripts_are_to_run = row->scripts_are_to_run,
                       .plan = plan};
    return (NodeState){.manages_units = !row->only_writes_files,
                       .daemon_is_stopping = row->daemon_is_stopping,
                       .scripts_have_run = row->scripts_have_run,
                       .load = {row->has_no_config ? NULL : config, .actions = row->new_actions,
                                .has_fetched = row->has_fetched},
                       .scripts.progress = row->scripts,
                       .supervisor = {{.requested = row->pending, .has_queued = row->has_queued},
                                      {unit_states[row->containerd], unit_states[row->kubelet]},
                                      row->machine_is_stopping},
                       .join.state = row->join};
}

static const char *decided(const NodeState *node) {
    static const char *const monitors[] = {"", " monitor-scripts", " monitor-units"};
    Policy policy = policy_decide(node);
    return arena_printf(
        arena, "%s%s%s%s%s%s%s%s%s", phase_names[policy.phase], policy.start_units ? " units" : "",
        policy.watch_scripts ? " watch-scripts" : "", policy.start_scripts ? " start-scripts" : "",
        policy.watch_files ? " files" : "", policy.confirm_join ? " join" : "",
        policy.poll_notices ? " notices" : "", policy.signal_stack ? " signal" : "",
        monitors[policy.monitor]);
}

TEST(each_state_gets_the_policy_that_the_table_says) {
    ARRAY_EACH (row, rows) {
        NodeState node = state_of(row, node_config(""));
        assert_string_equal(arena_printf(arena, "row %td: %s", row - rows, decided(&node)),
                            arena_printf(arena, "row %td: %s", row - rows, row->expected));
    }
}

TEST(notices_are_polled_under_a_hold_and_the_stack_is_not_signalled) {
    const char *settings = bottlerocket("[settings.cloudformation]\nshould-signal = true\n"
                                        "stack-name = 'stack'\nlogical-resource-id = 'Group'\n");
    NodeState node = state_of(&(Row){.hold = HOLD_IN_WARM_POOL}, settings);
    ((Config *)node.load.config)->asks_cloud = true;
    assert_string_equal(decided(&node), "waiting files notices");
    node = state_of(&(Row){0}, settings);
    assert_string_equal(decided(&node), "starting units files signal");
}

TEST(a_new_config_starts_the_units_and_retries_the_host_tasks) {
    NodeState node = state_of(&(Row){.new_actions = ACTION_RELOAD_SYSTEMD}, node_config(""));
    Policy policy = policy_decide(&node);
    node.supervisor.host_problem.is_active = node.monitor.restarts_kubelet = true;
    assert_int_equal(policy_for_supervisor(&node, &policy, false).requests,
                     ACTION_RELOAD_SYSTEMD | ACTION_RESTART_KUBELET);
    assert_int_equal(policy_for_supervisor(&node, &policy, true).requests,
                     ACTION_RELOAD_SYSTEMD | ACTION_RESTART_KUBELET | ACTION_PREPARE_HOST |
                         START_CONTAINERD | START_KUBELET);
}

RUN_TESTS(CASE(each_state_gets_the_policy_that_the_table_says),
          CASE(notices_are_polled_under_a_hold_and_the_stack_is_not_signalled),
          CASE(a_new_config_starts_the_units_and_retries_the_host_tasks))

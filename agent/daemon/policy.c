/* The policy says what each part is to do, given the node's state. It is pure, and it is the only
 * place that combines the reports of several parts. */

#include "policy.h"

#include "nodeboot/base/clock.h"

enum { DEFAULT_CLUSTER_INTERVAL_SECONDS = 90 };

const char *const phase_names[PHASE_COUNT] = {
    [PHASE_FETCHING] = "fetching", [PHASE_CONFIGURING] = "configuring", [PHASE_WAITING] = "waiting",
    [PHASE_STARTING] = "starting", [PHASE_JOINING] = "joining",         [PHASE_READY] = "ready",
    [PHASE_STOPPING] = "stopping",
};

/* A hold only keeps kubelet from starting. If it runs all the same, the status has to say so. */
static bool is_held(const NodeState *state) {
    const Plan *plan = state->load.config->plan;
    if (node_state_observes(state))
        return !state->observer.expects_kubelet;
    return plan->hold != HOLD_NONE &&
           !(plan_has_files(plan) && unit_is_running(&state->supervisor.units[UNIT_KUBELET]));
}

static unsigned pending_actions(const NodeState *state) {
    return supervisor_pending(&state->supervisor.state) | state->load.actions;
}

/* Until a pending restart is queued, the units' states are about processes that are going away. */
static bool restart_is_pending(const NodeState *state) {
    return pending_actions(state) & ACTIONS_RESTART_PROGRAMS;
}

/* Until the observer has looked at a new process, its config may be that of the one before. */
static bool observed_programs_run(const NodeState *state) {
    const UnitState *units = state->supervisor.units;
    return unit_is_running(&units[UNIT_KUBELET]) &&
           state->observer.kubelet_usec == units[UNIT_KUBELET].started_monotonic_usec &&
           (unit_is_running(&units[UNIT_CONTAINERD]) ||
            !spec_uses_containerd(&state->observer.config->plan->spec));
}

static bool programs_run(const NodeState *state) {
    const UnitState *units = state->supervisor.units;
    if (node_state_observes(state))
        return observed_programs_run(state);
    return unit_is_running(&units[UNIT_CONTAINERD]) && unit_is_running(&units[UNIT_KUBELET]) &&
           !restart_is_pending(state);
}

static Phase choose_phase(const NodeState *state) {
    if (state->daemon_is_stopping || state->supervisor.machine_is_stopping)
        return PHASE_STOPPING;
    if (!state->load.config)
        return state->load.has_fetched ? PHASE_CONFIGURING : PHASE_FETCHING;
    if (!state->manages_units || is_held(state))
        return PHASE_WAITING;
    if (!programs_run(state))
        return PHASE_STARTING;
    return state->join.state == JOIN_READY && !state->monitor.is_down ? PHASE_READY : PHASE_JOINING;
}

static MonitorMode choose_monitor(const NodeState *state) {
    const SupervisorReport *supervisor = &state->supervisor;
    Hold hold = state->load.config->plan->hold;
    if (is_held(state))
        return (hold == HOLD_FOR_SCRIPTS || hold == HOLD_FOR_CALL ||
                (hold == HOLD_FOR_FILE && state->load.config->awaited_user_data)) &&
                       state->scripts.progress != SCRIPTS_ENDED
                   ? MONITOR_SCRIPTS
                   : MONITOR_OFF;
    /* A unit that nobody has asked to run yet is not down for any reason worth reporting. */
    bool is_expected =
        supervisor->state.has_queued || node_state_observes(state) || programs_run(state);
    return is_expected && !restart_is_pending(state) &&
                   unit_is_known(&supervisor->units[UNIT_KUBELET])
               ? MONITOR_UNITS
               : MONITOR_OFF;
}

static ProgramsState judge_programs(const NodeState *state, const Policy *policy) {
    const SupervisorReport *supervisor = &state->supervisor;
    if (restart_is_pending(state))
        return supervisor->state.step == SUPERVISOR_PREPARE_BACKOFF ||
                       supervisor->systemd_problem.is_active || !policy->start_units
                   ? PROGRAMS_ARE_BLOCKED
                   : PROGRAMS_UNKNOWN;
    if (state->monitor.judged == state->load.config)
        return state->monitor.program_failure.is_active ? PROGRAMS_FAIL : PROGRAMS_WORK;
    return policy->phase == PHASE_READY ? PROGRAMS_SEEM_READY : PROGRAMS_UNKNOWN;
}

static bool is_on(const Config *config, Setting setting, const char *key, bool by_default) {
    return doc_bool(doc_get(spec_get(&config->plan->spec, setting), key), by_default);
}

static uint64_t cluster_interval_usec(const Config *config) {
    double seconds;
    const char *given =
        doc_text_at(spec_get(&config->plan->spec, SETTING_HEALTH_CHECK), "apiServerInterval");
    return (uint64_t)((*given && duration_parse(given, &seconds)
                           ? seconds
                           : DEFAULT_CLUSTER_INTERVAL_SECONDS) *
                      USEC_PER_SEC);
}

/* An image must not come past the node's mirrors, or land where a disk is about to be mounted. */
static bool runtime_is_settled(const NodeState *state, const Policy *policy) {
    if (node_state_observes(state))
        return policy->may_act && policy->confirm_join;
    return (policy->start_runtime || !is_held(state)) &&
           unit_is_running(&state->supervisor.units[UNIT_CONTAINERD]) &&
           !(pending_actions(state) & (ACTION_RESTART_CONTAINERD | ACTION_PREPARE_HOST));
}

static void decide_pulls(const NodeState *state, Policy *policy) {
    const Plan *plan = state->load.config->plan;
    bool fills_warm_pool = plan->hold == HOLD_IN_WARM_POOL && plan_preloads(plan);
    policy->start_runtime = fills_warm_pool || plan_pulls_beside_scripts(plan);
    policy->pull_images = runtime_is_settled(state, policy);
    policy->pull_all_images = fills_warm_pool || policy->phase == PHASE_READY;
}

static void decide_observing(const NodeState *state, Policy *policy) {
    const Plan *plan = state->load.config->plan;
    bool is_set_up = state->observer.config, is_stuck = state->observer.problem.is_active;
    policy->observe = true;
    policy->start_scripts &= plan->scripts.count || plan->stub.names.count;
    policy->compare = !plan->mode.is_kubeadms && (is_set_up || is_stuck);
    policy->watch_kubeadm = plan->mode.is_kubeadms;
    policy->kubeadm_is_overdue =
        !state->was_configured && (state->scripts.progress == SCRIPTS_ENDED || is_stuck);
}

Policy policy_decide(const NodeState *state) {
    const Config *config = state->load.config;
    Policy policy = {choose_phase(state)};
    if (!config)
        return policy;
    /* The notice that explains a shutdown stays in the status until the end. */
    policy.poll_notices = config->asks_cloud && config->machine.cloud->ask_for_notices &&
                          is_on(config, SETTING_INTERRUPTIONS, "watch", true);
    if (policy.phase == PHASE_STOPPING)
        return policy;
    policy.watch_files = plan_has_files(config->plan) && !config->scripts_are_to_run;
    if (!state->manages_units)
        return policy;

    policy.start_units = config->plan->hold == HOLD_NONE;
    /* On a boot that runs no script, a failure of cloud-init is not a script's. */
    policy.watch_scripts = config->scripts_are_to_run || state->scripts_have_run;
    /* Scripts get the user data's proxy from systemd, which has to have read it. */
    policy.start_scripts =
        config->scripts_are_to_run && !(pending_actions(state) & ACTION_RELOAD_SYSTEMD);
    policy.confirm_join = policy.phase == PHASE_JOINING || policy.phase == PHASE_READY;
    policy.has_joined = policy.confirm_join && state->join.state == JOIN_READY;
    policy.cluster_interval_usec = cluster_interval_usec(config);
    policy.signal_stack = policy.start_units && config->facts.instance_id &&
                          is_on(config, SETTING_STACK_SIGNAL, "enabled", false);
    policy.monitor = choose_monitor(state);
    policy.programs = judge_programs(state, &policy);
    policy.may_act = config->plan->mode.kind != NODE_IS_OBSERVED;
    decide_pulls(state, &policy);
    if (node_state_observes(state))
        decide_observing(state, &policy);
    return policy;
}

static unsigned requests_for_config(const NodeState *state) {
    const Plan *plan = state->load.config->plan;
    if (!plan_has_files(plan))
        return 0;
    /* A reload is how an operator asks for another try. */
    return START_CONTAINERD | START_KUBELET |
           (state->load.config->skips_cloud_init ? SKIP_CLOUD_INIT : 0) |
           (spec_deletes_node(&plan->spec) ? START_LEAVE_UNIT : 0) |
           (state->supervisor.host_problem.is_active ? ACTION_PREPARE_HOST : 0);
}

SupervisorInput policy_for_supervisor(const NodeState *state, const Policy *policy,
                                      bool is_new_config) {
    const Spec *spec = state->load.config ? &state->load.config->plan->spec : &(Spec){0};
    return (SupervisorInput){
        .requests = state->load.actions | state->files.actions |
                    (state->monitor.restarts_kubelet ? ACTION_RESTART_KUBELET : 0) |
                    (is_new_config && state->load.config ? requests_for_config(state) : 0),
        .may_start = policy->start_units || policy->start_runtime,
        .holds_kubelet = policy->start_runtime,
        .needs_resolved = doc_count(spec_get(spec, SETTING_NAMESERVERS)) ||
                          doc_count(spec_get(spec, SETTING_SEARCH_DOMAINS))};
}

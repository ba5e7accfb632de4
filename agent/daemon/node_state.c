/* Reading the node's state as a whole: its problems as one list, and its changes as lines of the
 * log. */

#include "node_state.h"

#include "nodeboot/base/log.h"

static const char *const load_names[LOAD_STATE_COUNT] = {[LOAD_FETCHING] = "fetching",
                                                         [LOAD_PLANNING] = "planning",
                                                         [LOAD_FAILED] = "failed",
                                                         [LOAD_CURRENT] = "current"};

static const char *const hold_names[HOLD_COUNT] = {
    [HOLD_NONE] = "none",     [HOLD_FOR_SCRIPTS] = "scripts",    [HOLD_FOR_CALL] = "call",
    [HOLD_FOR_FILE] = "file", [HOLD_IN_WARM_POOL] = "warm-pool", [HOLD_OBSERVING] = "observing"};

static const char *const script_names[SCRIPT_PROGRESS_COUNT] = {[SCRIPTS_UNKNOWN] = "unknown",
                                                                [SCRIPTS_NOT_STARTED] =
                                                                    "not-started",
                                                                [SCRIPTS_RUNNING] = "running",
                                                                [SCRIPTS_ENDED] = "ended"};

static const char *const step_names[SUPERVISOR_STEP_COUNT] = {
    [SUPERVISOR_CONNECTING] = "connecting",
    [SUPERVISOR_RELOADING] = "reloading",
    [SUPERVISOR_PREPARING_HOST] = "preparing-host",
    [SUPERVISOR_PREPARE_BACKOFF] = "prepare-backoff",
    [SUPERVISOR_QUEUEING] = "queueing",
    [SUPERVISOR_IDLE] = "idle"};

static const char *const join_names[JOIN_STATE_COUNT] = {[JOIN_OFF] = "off",
                                                         [JOIN_AWAITING_CERTIFICATE] =
                                                             "awaiting-certificate",
                                                         [JOIN_WATCHING] = "watching",
                                                         [JOIN_REGISTERED] = "registered",
                                                         [JOIN_READY] = "ready"};

bool node_state_observes(const NodeState *state) {
    return state->load.config && state->load.config->plan->hold == HOLD_OBSERVING;
}

const Config *node_state_kubelets_config(const NodeState *state) {
    const Config *config = state->load.config;
    if (node_state_observes(state))
        return state->observer.config;
    return config && plan_has_files(config->plan) ? config : NULL;
}

NodeProblems node_state_problems(const NodeState *state) {
    static ProblemSlot none; /* As a constant, its zeros would be stored in the program. */
    /* With no cluster named, the loader reports a script's failure, as the cause of that. */
    bool awaits_call = state->load.config && state->load.config->plan->hold == HOLD_FOR_CALL;
    /* What nodeboot would refuse is likely to be why the other program has not started kubelet. */
    bool is_refused = state->observer.problem.is_active && state->comparer.refusal.is_active;
    bool is_explained = state->kubeadm_problem.is_active || state->scripts.failure.is_active;
    return (NodeProblems){{
        &state->load.load_problem,
        is_refused ? &state->comparer.refusal : &none,
        &state->scripts.start_problem,
        &state->kubeadm_problem,
        awaits_call ? &none : &state->scripts.failure,
        is_explained ? &none : &state->observer.problem,
        &state->load.record_problem,
        &state->load.kernel_problem,
        &state->supervisor.host_problem,
        &state->supervisor.mount_problem,
        &state->supervisor.resolver_problem,
        &state->supervisor.systemd_problem,
        &state->files.write_problem,
        &state->files.contest_problem,
        &state->monitor.verdict,
        &state->interruptions.poll_problem,
        &state->interruptions.unit_problem,
        &state->interruptions.power_off_problem,
        &state->signal_problem,
        &state->metrics_problem,
    }};
}

const ProblemSlot *node_state_first_problem(const NodeState *state) {
    NodeProblems problems = node_state_problems(state);
    ARRAY_EACH (slot, problems.slots) {
        if ((*slot)->is_active)
            return *slot;
    }
    return NULL;
}

static Doc *named_states(Arena *arena, const NodeState *state) {
    const Config *config = state->load.config;
    Doc *states = doc_new_map(arena);
    doc_set_string(states, "load", load_names[state->load.state]);
    doc_set_string(states, "hold", config ? hold_names[config->plan->hold] : "unknown");
    doc_set_string(states, "scripts", script_names[state->scripts.progress]);
    doc_set_string(states, "supervisor", step_names[state->supervisor.state.step]);
    doc_set_string(states, "machine",
                   state->supervisor.machine_is_stopping ? "stopping" : "running");
    for (Unit unit = 0; unit < UNIT_COUNT; unit++) {
        const UnitState *each = &state->supervisor.units[unit];
        doc_set_string(states, unit_names[unit],
                       unit_is_known(each) ? arena_printf(arena, "%s/%s%s", each->active, each->sub,
                                                          each->has_job ? " with a job" : "")
                                           : "unknown");
    }
    doc_set_string(states, "join", join_names[state->join.state]);
    return states;
}

void node_state_log_changes(const NodeState *before, const NodeState *after) {
    NodeProblems old_problems = node_state_problems(before),
                 new_problems = node_state_problems(after);
    for (size_t i = 0; i < PROBLEM_SLOT_COUNT; i++)
        problem_slot_log_change(old_problems.slots[i], new_problems.slots[i]);
    if (!log_shows_debug())
        return;

    SCOPED_ARENA Arena *arena = arena_new();
    const Doc *old_states = named_states(arena, before);
    DOC_EACH (state, named_states(arena, after)) {
        const char *old = doc_get(old_states, state->key)->text;
        if (!text_equal(old, state->value->text))
            log_debug("state: %s: %s -> %s", state->key, old, state->value->text);
    }
}

/* `nodeboot doctor` on a node: one pass through the chain, from the load to the probes, which stops
 * at the first broken link. */

#include "doctor_node.h"

#include "load_question.h"
#include "nodeboot/daemon/daemon.h"
#include "nodeboot/diagnose/history.h"
#include "nodeboot/disk/disk.h"
#include "systemd_question.h"

#define LOOK_AGAIN_USEC (100 * USEC_PER_MSEC)
#define PATIENCE_USEC (8 * USEC_PER_SEC)

typedef struct {
    Arena *arena;
    Loop *loop;
    const LoadOptions *options;
    UnitState units[UNIT_COUNT];
    const Problem *script_failure;
    bool scripts_have_ended;
    const Config *config;
    DoctorReport report;
    bool step_is_done;
} Pass;

static void end_step(void *pass) {
    ((Pass *)pass)->step_is_done = true;
}

static int await_step(Pass *pass, Error *error) {
    int result = loop_run_until(pass->loop, &pass->step_is_done, error);
    pass->step_is_done = false;
    return result;
}

static void conclude(Pass *pass, const Problem *problem, bool is_early) {
    pass->report = (DoctorReport){problem_kind(problem->code)->link,
                                  problem_describe(pass->arena, problem), is_early};
}

static int check_sources(Pass *pass, Error *error) {
    const char *root = pass->options->root;
    LoadRequest request = {pass->options, ARENA_NEW(pass->arena, LoadCache),
                           .was_served_before = disk_exists(root, PATH_CONFIGURED)};
    if (pass->options->manages_units) {
        int result = ask_for_units(pass->loop, unit_names, UNIT_COUNT, pass->units, error);
        if (result < 0 || (result = take_daemons_environment(pass->loop, error)) < 0)
            return result;
        request.scripts_have_ended =
            scripts_progress(pass->units, disk_exists(root, PATH_CLOUD_FINAL_BEGAN)) ==
            SCRIPTS_ENDED;
        if (scripts_have_failed(pass->units))
            request.script_failure = scripts_problem(pass->arena, pass->units, NULL);
    }
    LoadOutcome outcome;
    int result = ask_for_config(pass->loop, pass->arena, &request, &outcome, error);
    if (result < 0)
        return result;
    pass->config = outcome.config;
    /* Only now are the secrets known that its output must lose. */
    if (request.script_failure &&
        (!outcome.problem || outcome.problem->code == PROBLEM_SCRIPT_FAILED))
        pass->script_failure =
            scripts_problem(pass->arena, pass->units, config_secrets(outcome.config, pass->arena));
    if (outcome.problem && outcome.problem->code == PROBLEM_SCRIPT_FAILED)
        outcome.problem = judge_plan(outcome.config, pass->script_failure);
    pass->scripts_have_ended = request.scripts_have_ended;
    if (outcome.problem)
        conclude(pass, outcome.problem, false);
    else if (pass->config->plan->hold == HOLD_FOR_FILE)
        conclude(pass,
                 problem_new(pass->arena, PROBLEM_INPUT_UNREADABLE, "%s has not been delivered yet",
                             pass->config->plan->awaited_file),
                 true);
    return 0;
}

static int check_kubeadm_join(Pass *pass, bool is_set_up, Error *error) {
    JoinRequest request = {join_attempt_read(pass->arena), pass->config};
    JoinOutcome outcome = {0};
    int result = 0;
    if (request.attempt.call.data || (!is_set_up && pass->scripts_have_ended))
        result = ask_for_join(pass->loop, pass->arena, &request, &outcome, error);
    if (outcome.problem)
        conclude(pass, outcome.problem, false);
    return result;
}

/* From here on the config is that of the kubelet which another program has set up. */
static int look_at_kubelet(Pass *pass, Error *error) {
    const Mode *mode = &pass->config->plan->mode;
    KubeletLook look;
    int result = ask_for_look(pass->loop, pass->arena, pass->config, pass->units[UNIT_KUBELET].pid,
                              &look, error);
    if (result >= 0 && mode->is_kubeadms)
        result = check_kubeadm_join(pass, look.config, error);
    if (result < 0 || pass->report.problem)
        return result;
    const Problem *failure = join_units_problem(pass->arena, pass->units, mode->is_kubeadms);
    if (failure && !unit_is_running(&pass->units[UNIT_KUBELET]))
        conclude(pass, failure, false);
    else if (!look.config && pass->script_failure)
        conclude(pass, pass->script_failure, false);
    else if (!look.config)
        conclude(pass, &(Problem){PROBLEM_JOIN_NOT_STARTED, "no program has set kubelet up yet"},
                 true);
    pass->config = look.config;
    return 0;
}

static void check_scripts_and_host(Pass *pass) {
    const Plan *plan = pass->config->plan;
    const Problem *host = host_tasks_problem(pass->arena, &pass->units[UNIT_HOST]);
    if (plan->has_scripts && pass->script_failure)
        conclude(pass, pass->script_failure, false);
    else if (plan->hold == HOLD_FOR_SCRIPTS || plan->hold == HOLD_FOR_CALL)
        conclude(pass, &(Problem){PROBLEM_SCRIPT_SLOW, "kubelet waits for the user data's scripts"},
                 true);
    else if (host && host->code == PROBLEM_HOST_FAILED)
        conclude(pass, host, false);
}

/* doctor has no history of the unit, so for doctor one exit is enough to report. */
static UnitHistory history_of(const UnitState *state, uint64_t now_usec) {
    Track track = {{*state, .crashes_in_a_row = unit_is_down(state) ? UINT8_MAX : 0}};
    return track_history(&track, now_usec);
}

/* A unit in a crash loop is up for moments, so this waits for it to settle either way. */
static int read_programs(Pass *pass, Observations *seen, Error *error) {
    for (uint64_t deadline_usec = now_monotonic_usec() + PATIENCE_USEC;;) {
        int result = ask_for_units(pass->loop, unit_names, PROGRAM_COUNT, pass->units, error);
        if (result < 0)
            return result;
        uint64_t now = now_monotonic_usec();
        seen->containerd = history_of(&pass->units[UNIT_CONTAINERD], now);
        seen->kubelet = history_of(&pass->units[UNIT_KUBELET], now);
        bool has_settled = !histories_are_in_flux(&seen->containerd, &seen->kubelet);
        if (!has_settled && now > deadline_usec)
            conclude(
                pass,
                unit_is_running(&seen->containerd.state)
                    ? &(Problem){PROBLEM_KUBELET_STUCK, "kubelet.service is starting or stopping"}
                    : &(Problem){PROBLEM_CONTAINERD_STUCK,
                                 "containerd.service is starting or stopping"},
                true);
        /* The last pause lets a unit's last lines reach the journal. */
        result = pause_for(pass->loop, LOOK_AGAIN_USEC, error);
        if (result < 0 || has_settled || now > deadline_usec)
            return result;
    }
}

static int run_probes(Pass *pass, Error *error) {
    const Spec *spec = &pass->config->plan->spec;
    const UnitState *kubelet = &pass->units[UNIT_KUBELET];
    Observations *seen = ARENA_NEW(pass->arena, Observations);
    *seen = (Observations){.arena = pass->arena,
                           .spec = spec,
                           .root = pass->options->root,
                           .has_units = pass->options->manages_units,
                           .spares_cluster =
                               spec->auth.kind == AUTH_NONE ||
                               (!spec->is_observed && !disk_exists(pass->options->root, PATH_CA)),
                           .secrets = config_secrets(pass->config, pass->arena),
                           .heartbeat = ARENA_NEW(pass->arena, Heartbeat)};
    int result = seen->has_units ? read_programs(pass, seen, error) : 0;
    if (result < 0 || pass->report.problem)
        return result;
    seen->heartbeat->started = (Moment){kubelet->started_usec, kubelet->started_monotonic_usec};

    KubeAccess access = config_kube_access(pass->config, pass->arena);
    diagnose_observe(pass->loop, seen, &access, end_step, pass);
    if ((result = await_step(pass, error)) < 0)
        return result;
    Verdict verdict = diagnose_judge(seen);
    if (verdict.problem)
        conclude(pass, verdict.problem, verdict.early_by_usec);
    else
        pass->report.end = seen->spares_cluster ? LINK_DNS : LINK_COUNT;
    return 0;
}

int doctor_check_node(Arena *arena, const LoadOptions *options, DoctorReport *ret_report,
                      Error *error) {
    Pass *pass = ARENA_NEW(arena, Pass);
    *pass = (Pass){arena, .options = options};
    int result = loop_new(arena, &pass->loop, error);
    if (result >= 0)
        result = check_sources(pass, error);
    if (result >= 0 && !pass->report.problem && pass->config->plan->hold == HOLD_OBSERVING)
        result = look_at_kubelet(pass, error);
    else if (result >= 0 && !pass->report.problem && options->manages_units)
        check_scripts_and_host(pass);
    if (result >= 0 && !pass->report.problem)
        result = run_probes(pass, error);
    if (result >= 0)
        *ret_report = pass->report;
    return result;
}

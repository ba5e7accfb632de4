/* One pass through the daemon's steps that changes nothing, for `nodeboot doctor`. */

#include <systemd/sd-daemon.h>

#include "gather.h"
#include "history.h"
#include "nodeboot/disk/disk.h"

#define LOOK_AGAIN_USEC (100 * USEC_PER_MSEC)
#define PATIENCE_USEC (8 * USEC_PER_SEC)

typedef struct {
    Daemon daemon;
    Systemd *systemd;
    Config config;
    Checkup *result;
    bool step_is_done;
} Pass;

static void end_step(void *pass) {
    ((Pass *)pass)->step_is_done = true;
}

static void ignore(UNUSED void *owner) {
}

static int await_step(Pass *pass, Error *error) {
    int result = loop_run_until(pass->daemon.loop, &pass->step_is_done, error);
    pass->step_is_done = false;
    return result;
}

static void conclude(Pass *pass, const Problem *problem, bool is_early) {
    Checkup *result = pass->result;
    *result = (Checkup){problem_kind(problem->code)->link,
                        problem_describe(pass->daemon.arena, problem), is_early, result->has_units};
}

static void on_gathered(void *pass, const Problem *problem) {
    const Pass *own = pass;
    if (problem)
        conclude(pass, problem, false);
    else if (own->config.plan->awaited_file)
        conclude(pass,
                 &(Problem){PROBLEM_INPUT_UNREADABLE,
                            arena_printf(own->daemon.arena, "%s has not been delivered yet",
                                         own->config.plan->awaited_file)},
                 true);
    end_step(pass);
}

static int check_scripts_and_host(Pass *pass, Error *error) {
    const Plan *plan = pass->config.plan;
    UnitState state = {0};
    Problem problem;
    int result = systemd_read_unit(pass->systemd, UNIT_HOST, &state, error);
    if (plan->has_scripts && *pass->daemon.script_failure)
        conclude(pass, &(Problem){PROBLEM_SCRIPT_FAILED, pass->daemon.script_failure}, false);
    else if (plan->hold == HOLD_FOR_SCRIPTS || plan->awaits_call)
        conclude(pass, &(Problem){PROBLEM_SCRIPT_SLOW, "kubelet waits for the user data's scripts"},
                 true);
    else if (preparation_has_failed(pass->daemon.arena, &state, &problem) &&
             problem.code == PROBLEM_HOST_FAILED)
        conclude(pass, &problem, false);
    return result;
}

/* A unit that crashes in a loop is up for moments, so this waits for it to settle either way. */
static int read_units(Pass *pass, Observations *seen, Error *error) {
    UnitHistory *histories[UNIT_COUNT] = {&seen->containerd, &seen->kubelet};
    Timer *pause = timer_new(pass->daemon.loop, seen->arena, end_step, pass);
    for (uint64_t deadline_usec = now_monotonic_usec() + PATIENCE_USEC;;) {
        uint64_t now = now_monotonic_usec();
        for (Unit unit = 0; unit < UNIT_COUNT; unit++) {
            Track track = {0};
            int result =
                systemd_read_unit(pass->systemd, unit_names[unit], &track.history.state, error);
            if (result < 0)
                return result;
            if (unit_is_down(&track.history.state))
                track.history.crashes_in_a_row = UINT8_MAX; /* Asked now, one exit is enough. */
            *histories[unit] = track_history(&track, now);
        }
        bool has_settled = !histories_are_in_flux(&seen->containerd, &seen->kubelet);
        if (!has_settled && now > deadline_usec)
            conclude(
                pass,
                unit_is_running(&seen->containerd.state)
                    ? &(Problem){PROBLEM_KUBELET_STUCK, "kubelet.service is starting or stopping"}
                    : &(Problem){PROBLEM_CONTAINERD_STUCK,
                                 "containerd.service is starting or stopping"},
                true);
        timer_start(pause, LOOK_AGAIN_USEC);
        int result = await_step(pass, error);
        if (result < 0 || has_settled || now > deadline_usec)
            return result;
    }
}

static int check_the_rest(Pass *pass, Error *error) {
    Daemon *daemon = &pass->daemon;
    const Spec *spec = &pass->config.plan->spec;
    Observations *seen = ARENA_NEW(daemon->arena, Observations);
    *seen = (Observations){daemon->arena, spec, daemon->options.root, daemon->manages_units};
    int result = 0;
    if (daemon->manages_units &&
        ((result = check_scripts_and_host(pass, error)) < 0 || pass->result->problem ||
         (result = read_units(pass, seen, error)) < 0 || pass->result->problem))
        return result;

    seen->spares_cluster =
        spec_is_on(spec, SETTING_STANDALONE) || !disk_exists(seen->root, PATH_CA);
    CloudJob job = daemon_job(daemon, &pass->config, daemon->arena, "kubelet");
    diagnose_observe(seen, &job, end_step, pass);
    if ((result = await_step(pass, error)) < 0)
        return result;
    Verdict verdict = diagnose_judge(seen);
    if (verdict.problem)
        conclude(pass, verdict.problem, verdict.early_by_usec);
    else
        pass->result->end = seen->spares_cluster ? LINK_DNS : LINK_COUNT;
    return 0;
}

int daemon_check_up(Arena *arena, const DaemonOptions *options, Checkup *ret_checkup,
                    Error *error) {
    Pass *pass = ARENA_NEW(arena, Pass);
    Daemon *daemon = &pass->daemon;
    *pass =
        (Pass){{arena, .options = *options, .manages_units = !*options->root && sd_booted() > 0},
               .config = {arena},
               ret_checkup};
    *ret_checkup = (Checkup){.has_units = daemon->manages_units};
    int result = loop_new(arena, &daemon->loop, error);
    if (result >= 0 && daemon->manages_units)
        result =
            systemd_connect(loop_event(daemon->loop), arena, ignore, NULL, &pass->systemd, error);
    if (result >= 0 && daemon->manages_units)
        result = scripts_read_state(daemon, pass->systemd, error);
    if (result < 0)
        return result;
    if (daemon->manages_units)
        take_daemons_environment(arena, pass->systemd);

    gather_start(daemon, ARENA_NEW(arena, Knowledge), &pass->config, ignore, on_gathered, pass);
    result = await_step(pass, error);
    return result < 0 || ret_checkup->problem ? result : check_the_rest(pass, error);
}

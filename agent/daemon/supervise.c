/* Starts containerd and kubelet, and watches them. Restarting one that dies is systemd's job. */

#include "apply.h"
#include "nodeboot/base/log.h"
#include "nodeboot/disk/disk.h"
#include "state.h"

/* nodeboot-host.service says with this that the node can do without what failed. */
enum { EXIT_INCOMPLETE = 2 };

struct Supervisor {
    Daemon *daemon;
    Arena *connection;
    Systemd *systemd;
    Timer *step;
    unsigned owed, failures;
    bool is_reloading, is_preparing, has_to_start, has_to_settle, has_started;
    uint64_t prepare_after_usec;
    unsigned prepare_failures;
};

static const Action restart_actions[UNIT_COUNT] = {
    [UNIT_CONTAINERD] = ACTION_RESTART_CONTAINERD, [UNIT_KUBELET] = ACTION_RESTART_KUBELET};

bool supervisor_units_run(const Daemon *daemon) {
    return daemon->units_are_queued && daemon->config->plan->hold == HOLD_NONE &&
           unit_is_running(&daemon->units[UNIT_CONTAINERD]) &&
           unit_is_running(&daemon->units[UNIT_KUBELET]);
}

static void on_systemd_changed(void *supervisor) {
    timer_start(((Supervisor *)supervisor)->step, 0);
}

static void disconnect(void *object) {
    Supervisor *supervisor = object;
    supervisor->connection = arena_free(supervisor->connection);
    supervisor->systemd = NULL;
    supervisor->is_reloading = false;
}

/* A daemon-reexec ends the connection. */
static int ensure_connected(Supervisor *supervisor, Error *error) {
    if (supervisor->systemd && systemd_is_connected(supervisor->systemd))
        return 0;
    disconnect(supervisor);
    supervisor->connection = arena_new();
    int result = systemd_connect(loop_event(supervisor->daemon->loop), supervisor->connection,
                                 on_systemd_changed, supervisor, &supervisor->systemd, error);
    ARRAY_EACH (unit, unit_names)
        result = result < 0 ? result : systemd_watch(supervisor->systemd, *unit, error);
    for (const char *const *unit = STRINGS(UNIT_CLOUD_FINAL, UNIT_SCRIPTS, UNIT_HOST);
         *unit && result >= 0; unit++)
        result = systemd_watch(supervisor->systemd, *unit, error);
    return result;
}

/* Returns 1 while it is under way. */
static int reload_if_owed(Supervisor *supervisor, Error *error) {
    if (!(supervisor->owed & ACTION_RELOAD_SYSTEMD))
        return 0;
    int result = supervisor->is_reloading ? systemd_poll_reload(supervisor->systemd, error)
                                          : systemd_start_reload(supervisor->systemd, error);
    supervisor->is_reloading = result > 0;
    if (result == 0)
        supervisor->owed &= ~(unsigned)ACTION_RELOAD_SYSTEMD;
    return result;
}

static void restart_resolved_if_owed(Supervisor *supervisor) {
    Error error;
    if (supervisor->owed & ACTION_RESTART_RESOLVED &&
        systemd_queue(supervisor->systemd, "TryRestartUnit", "systemd-resolved.service", &error) <
            0)
        problems_set(
            &supervisor->daemon->problems, CONCERN_HOST,
            &(Problem){
                PROBLEM_HOST_INCOMPLETE,
                "name servers and search domains need systemd-resolved, which the image lacks"});
    supervisor->owed &= ~(unsigned)ACTION_RESTART_RESOLVED;
}

bool preparation_has_failed(Arena *arena, const UnitState *state, Problem *ret_problem) {
    const char *reason = disk_read_text(arena, "", "/run/nodeboot/host-failure");
    *ret_problem = (Problem){state->exit_status == EXIT_INCOMPLETE ? PROBLEM_HOST_INCOMPLETE
                                                                   : PROBLEM_HOST_FAILED,
                             reason ? reason : UNIT_HOST " failed"};
    return text_equal(state->active, "failed");
}

static void judge_preparation(Supervisor *supervisor, const UnitState *state) {
    SCOPED_ARENA Arena *arena = arena_new();
    Problem problem;
    bool has_failed = preparation_has_failed(arena, state, &problem),
         blocks = has_failed && problem.code == PROBLEM_HOST_FAILED;
    problems_set(&supervisor->daemon->problems, CONCERN_HOST, has_failed ? &problem : NULL);
    supervisor->prepare_failures = blocks ? supervisor->prepare_failures + 1 : 0;
    if (blocks)
        supervisor->prepare_after_usec =
            now_monotonic_usec() +
            backoff_usec(supervisor->prepare_failures, 2 * USEC_PER_SEC, 60 * USEC_PER_SEC);
    else
        supervisor->owed &= ~(unsigned)ACTION_PREPARE_HOST;
}

/* Returns 1 until it has worked. */
static int prepare_host_if_owed(Supervisor *supervisor, Error *error) {
    UnitState state;
    if (supervisor->is_preparing) {
        int result = systemd_read_unit(supervisor->systemd, UNIT_HOST, &state, error);
        if (result < 0 || state.has_job)
            return result < 0 ? result : 1;
        supervisor->is_preparing = false;
        judge_preparation(supervisor, &state);
    }
    if (!(supervisor->owed & ACTION_PREPARE_HOST))
        return 0;

    uint64_t now = now_monotonic_usec();
    if (now < supervisor->prepare_after_usec) {
        timer_start(supervisor->step, supervisor->prepare_after_usec - now);
        return 1;
    }
    /* Not a restart, which could kill it while it formats a disk. */
    int result = systemd_queue(supervisor->systemd, "StartUnit", UNIT_HOST, error);
    supervisor->is_preparing = result >= 0;
    return result < 0 ? result : 1;
}

/* Nothing waits for these jobs: kubelet's unit is ordered after containerd's. */
static int queue_jobs(Supervisor *supervisor, Error *error) {
    for (Unit unit = 0; unit < UNIT_COUNT; unit++) {
        bool restarts = supervisor->owed & restart_actions[unit];
        int result = systemd_is_active(supervisor->systemd, unit_names[unit], error);
        bool is_active = result > 0;
        /* Even a job with nothing to do would take the node out of "ready" for a moment. */
        if (result >= 0 && (restarts || !is_active))

            result = systemd_queue(supervisor->systemd, restarts ? "RestartUnit" : "StartUnit",
                                   unit_names[unit], error);
        if (result < 0)
            return result;
        supervisor->daemon->restarts[unit] += restarts && is_active;
        supervisor->owed &= ~(unsigned)restart_actions[unit];
    }
    if (spec_deletes_node(&supervisor->daemon->config->plan->spec)) {
        int result =
            systemd_queue(supervisor->systemd, "StartUnit", "nodeboot-leave.service", error);
        if (result < 0)
            return result;
    }
    reconciler_look(supervisor->daemon->reconciler);
    supervisor->has_to_start = false;
    supervisor->has_started = true;
    supervisor->daemon->units_are_queued = true;
    return 0;
}

/* On the way down the units stop by design, which must not replace the reason that stands. */
static int read_units(Supervisor *supervisor, Error *error) {
    Daemon *daemon = supervisor->daemon;
    for (Unit unit = 0; unit < UNIT_COUNT; unit++) {
        UnitState state;
        int result = systemd_read_unit(supervisor->systemd, unit_names[unit], &state, error);
        if (result < 0)
            return result;
        daemon->machine_is_stopping |=
            !unit_is_running(&state) && systemd_is_shutting_down(supervisor->systemd);
        if (!daemon->machine_is_stopping)
            daemon->units[unit] = state;
    }
    return 0;
}

static int work(Supervisor *supervisor, Error *error) {
    Daemon *daemon = supervisor->daemon;
    int result = ensure_connected(supervisor, error);
    if (result < 0 || (result = reload_if_owed(supervisor, error)) != 0)
        return result;
    if ((result = scripts_watch(daemon, supervisor->systemd, error)) < 0)
        return result;
    if (supervisor->has_to_start && (result = prepare_host_if_owed(supervisor, error)) != 0)
        return result;
    restart_resolved_if_owed(supervisor);
    if (supervisor->has_to_start && (result = queue_jobs(supervisor, error)) < 0)
        return result;
    if (!supervisor->has_started || daemon->config->plan->hold != HOLD_NONE)
        return 0;

    /* Once a job is queued, systemd will see it through, whatever becomes of us. */
    if (supervisor->has_to_settle && apply_settle(daemon->options.root, error) < 0)
        log_warning("%s", error->message);
    supervisor->has_to_settle = false;

    return read_units(supervisor, error);
}

static void step(void *object) {
    Supervisor *supervisor = object;
    Daemon *daemon = supervisor->daemon;
    Error error;

    if (work(supervisor, &error) >= 0) {
        supervisor->failures = 0;
        problems_set(&daemon->problems, CONCERN_SYSTEMD, NULL);
    } else {
        /* The first few failures are usually systemd starting itself again. */
        if (++supervisor->failures > 3)
            problems_set(&daemon->problems, CONCERN_SYSTEMD,
                         &(Problem){PROBLEM_SYSTEMD_FAILED, error.message});
        disconnect(supervisor);
        timer_start(supervisor->step,
                    backoff_usec(supervisor->failures, 200 * USEC_PER_MSEC, 10 * USEC_PER_SEC));
    }
    daemon_changed(daemon);
}

void supervisor_start(Supervisor *supervisor, unsigned actions) {
    supervisor->owed |= actions;
    supervisor->has_to_start = supervisor->daemon->config->plan->hold == HOLD_NONE;
    supervisor->has_to_settle |= actions != 0;
    if (actions & ACTION_RELOAD_SYSTEMD)
        disconnect(supervisor); /* A reload that is under way may have missed these files. */
    if (actions & (ACTION_RESTART_CONTAINERD | ACTION_RESTART_KUBELET))
        supervisor->daemon->units_are_queued = false;
    timer_start(supervisor->step, 0);
}

int supervisor_start_unit(Supervisor *supervisor, const char *unit, Error *error) {
    int result = ensure_connected(supervisor, error);
    return result < 0 ? result : systemd_queue(supervisor->systemd, "StartUnit", unit, error);
}

void supervisor_undo_effect(Supervisor *supervisor, unsigned actions, uint64_t from_usec) {
    unsigned owed = actions & ACTION_RELOAD_SYSTEMD;
    for (Unit unit = 0; unit < UNIT_COUNT && supervisor->has_started; unit++) {
        UnitState state;
        Error error;
        /* If systemd cannot be asked, a needless restart is the lesser harm. */
        if (actions & restart_actions[unit] &&
            (ensure_connected(supervisor, &error) < 0 ||
             systemd_read_unit(supervisor->systemd, unit_names[unit], &state, &error) < 0 ||
             (state.pid && state.started_usec >= from_usec)))
            owed |= restart_actions[unit];
    }
    if (owed & ~(unsigned)ACTION_RELOAD_SYSTEMD) {
        supervisor_start(supervisor, owed);
    } else if (owed) {
        supervisor->owed |= owed;
        timer_start(supervisor->step, 0);
    }
}

Supervisor *supervisor_new(Daemon *daemon) {
    Supervisor *supervisor = ARENA_NEW(daemon->arena, Supervisor);
    *supervisor =
        (Supervisor){daemon, .step = timer_new(daemon->loop, daemon->arena, step, supervisor)};
    arena_defer(daemon->arena, disconnect, supervisor);
    return supervisor;
}

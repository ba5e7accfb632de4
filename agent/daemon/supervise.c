/* Starts containerd and kubelet, and watches them. Restarting one that dies is systemd's job. */

#include "apply.h"
#include "nodeboot/base/log.h"
#include "state.h"

struct Supervisor {
    Daemon *daemon;
    Arena *connection;
    Systemd *systemd;
    Timer *step;
    unsigned owed, failures;
    bool is_reloading, has_to_start, has_to_settle;
};

static const struct {
    const char *name;
    Action restart;
    Link link;
    ProblemCode problem;
} units[UNIT_COUNT] = {
    [UNIT_CONTAINERD] = {"containerd.service", ACTION_RESTART_CONTAINERD, LINK_CONTAINERD,
                         PROBLEM_CONTAINERD_DOWN},
    [UNIT_KUBELET] = {"kubelet.service", ACTION_RESTART_KUBELET, LINK_KUBELET,
                      PROBLEM_KUBELET_DOWN},
};

static bool is_running(const UnitState *state) {
    return text_equal(state->active, "active") && !state->has_job;
}

bool supervisor_units_run(const Daemon *daemon) {
    return daemon->units_are_queued && is_running(&daemon->units[UNIT_CONTAINERD]) &&
           is_running(&daemon->units[UNIT_KUBELET]);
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
    ARRAY_EACH (unit, units)
        result = result < 0 ? result : systemd_watch(supervisor->systemd, unit->name, error);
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

/* Nothing waits for these jobs: kubelet's unit is ordered after containerd's. */
static int queue_jobs(Supervisor *supervisor, Error *error) {
    if (supervisor->owed & ACTION_RESTART_RESOLVED) {
        if (systemd_queue(supervisor->systemd, "TryRestartUnit", "systemd-resolved.service",
                          error) < 0)
            log_warning("the name servers and search domains have no effect: %s", error->message);
        supervisor->owed &= ~(unsigned)ACTION_RESTART_RESOLVED;
    }
    for (Unit unit = 0; unit < UNIT_COUNT; unit++) {
        bool restarts = supervisor->owed & units[unit].restart;
        UnitState state;
        int result = systemd_read_unit(supervisor->systemd, units[unit].name, &state, error);
        /* Even a job with nothing to do would take the node out of "ready" for a moment. */
        if (result >= 0 && (restarts || !text_equal(state.active, "active")))
            result = systemd_queue(supervisor->systemd, restarts ? "RestartUnit" : "StartUnit",
                                   units[unit].name, error);
        if (result < 0)
            return result;
        supervisor->owed &= ~(unsigned)units[unit].restart;
    }
    supervisor->has_to_start = false;
    supervisor->daemon->units_are_queued = true;
    return 0;
}

/* A unit that crashes in a loop is active for moments, so kubelet's problem stays until the node
 * is Ready, or there is a newer reason. */
static void judge(Daemon *daemon, Unit unit) {
    SCOPED_ARENA Arena *arena = arena_new();
    const UnitState *state = &daemon->units[unit];
    bool is_down = text_equal(state->sub, "auto-restart") ||
                   (text_in(state->active, STRINGS("failed", "inactive")) && !state->has_job);
    const char *evidence = arena_printf(arena, "%s is not running", units[unit].name);

    if (text_equal(state->result, "exit-code"))
        evidence =
            arena_printf(arena, "%s exited with status %d", units[unit].name, state->exit_status);
    else if (!text_equal(state->result, "success"))
        evidence =
            arena_printf(arena, "%s ended with the result '%s'", units[unit].name, state->result);

    if (is_down)
        status_set_problem(daemon->status, units[unit].link,
                           &(Problem){units[unit].problem, evidence});
    else if (is_running(state) && unit != UNIT_KUBELET)
        status_set_problem(daemon->status, units[unit].link, NULL);
}

static int work(Supervisor *supervisor, Error *error) {
    Daemon *daemon = supervisor->daemon;
    int result = ensure_connected(supervisor, error);
    if (result < 0 || (result = reload_if_owed(supervisor, error)) != 0)
        return result;
    if (supervisor->has_to_start && (result = queue_jobs(supervisor, error)) < 0)
        return result;

    /* Once a job is queued, systemd will see it through, whatever becomes of us. */
    if (supervisor->has_to_settle && apply_settle(daemon->options.root, error) < 0)
        log_warning("%s", error->message);
    supervisor->has_to_settle = false;

    for (Unit unit = 0; unit < UNIT_COUNT; unit++) {
        if ((result = systemd_read_unit(supervisor->systemd, units[unit].name, &daemon->units[unit],
                                        error)) < 0)
            return result;
        judge(daemon, unit);
    }
    return 0;
}

static void step(void *object) {
    Supervisor *supervisor = object;
    Daemon *daemon = supervisor->daemon;
    Error error;

    if (work(supervisor, &error) >= 0) {
        supervisor->failures = 0;
        status_set_problem(daemon->status, LINK_SYSTEMD, NULL);
    } else {
        /* The first few failures are usually systemd starting itself again. */
        if (++supervisor->failures > 3)
            status_set_problem(daemon->status, LINK_SYSTEMD,
                               &(Problem){PROBLEM_SYSTEMD_FAILED, error.message});
        disconnect(supervisor);
        timer_start(supervisor->step,
                    backoff_usec(supervisor->failures, 200 * USEC_PER_MSEC, 10 * USEC_PER_SEC));
    }
    daemon_changed(daemon);
}

void supervisor_start(Supervisor *supervisor, unsigned actions) {
    supervisor->owed |= actions;
    supervisor->has_to_start = true;
    supervisor->has_to_settle |= actions != 0;
    if (actions & ACTION_RELOAD_SYSTEMD)
        disconnect(supervisor); /* A reload that is under way may have missed these files. */
    if (actions & (ACTION_RESTART_CONTAINERD | ACTION_RESTART_KUBELET))
        supervisor->daemon->units_are_queued = false;
    timer_start(supervisor->step, 0);
}

Supervisor *supervisor_new(Daemon *daemon) {
    Supervisor *supervisor = ARENA_NEW(daemon->arena, Supervisor);
    *supervisor =
        (Supervisor){daemon, .step = timer_new(daemon->loop, daemon->arena, step, supervisor)};
    arena_defer(daemon->arena, disconnect, supervisor);
    return supervisor;
}

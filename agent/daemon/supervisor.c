/* The supervisor starts containerd and kubelet, after whatever has to come before them. Restarting
 * one that dies is systemd's job.
 *
 * supervisor_steps.c decides which call comes next. This file makes the call, and turns its outcome
 * into an event. A call that queues a job only ends once the unit's state has been read again, so
 * nobody sees a request as carried out together with a state from before it. */

#include "supervisor.h"

#include <errno.h>

#include "nodeboot/base/log.h"
#include "nodeboot/host/cloud_init.h"
#include "unit_watch.h"

/* The first few failures are usually systemd executing itself again. */
enum { QUIET_FAILURES = 3 };

struct Supervisor {
    Loop *loop;
    Callback *changed;
    void *owner;
    SupervisorReport report;
    bool needs_resolved;

    Arena *connection;
    Systemd *systemd;
    UnitWatch *watch;

    Arena *call_arena;
    bool awaits_units; /* the call has had its reply, and ends when the units' states allow it */
    SupervisorCall failed_call; /* whose success ends the problem */
};

static void handle(Supervisor *supervisor, SupervisorEvent event);

static void cancel_call(Supervisor *supervisor) {
    supervisor->call_arena = arena_free(supervisor->call_arena);
    supervisor->awaits_units = false;
}

static void disconnect(void *object) {
    Supervisor *supervisor = object;
    cancel_call(supervisor);
    supervisor->connection = arena_free(supervisor->connection);
    memset(supervisor->report.units, 0, sizeof(supervisor->report.units));
}

static void succeed(void *object) {
    Supervisor *supervisor = object;
    if (supervisor->report.state.call == supervisor->failed_call)
        problem_slot_set(&supervisor->report.systemd_problem, NULL);
    handle(supervisor, (SupervisorEvent){EVENT_DONE});
}

static void fail(Supervisor *supervisor, SupervisorCall call, int result, const Error *error) {
    supervisor->failed_call = call;
    if (result == -ETIMEDOUT || supervisor->report.state.failures >= QUIET_FAILURES)
        problem_slot_set(&supervisor->report.systemd_problem,
                         &(Problem){PROBLEM_SYSTEMD_FAILED, error->message});
    if (call == CALL_CONNECT)
        disconnect(supervisor);
    handle(supervisor, (SupervisorEvent){EVENT_FAILED});
}

/* These come from the units' states alone, so they outlast a restart of the daemon. While a unit is
 * on its way to another result, the last one holds. */
static void derive_problems(Supervisor *supervisor) {
    SCOPED_ARENA Arena *arena = arena_new();
    SupervisorReport *report = &supervisor->report;
    const UnitState *host = &report->units[UNIT_HOST], *resolved = &report->units[UNIT_RESOLVED];
    if (unit_is_down(host))
        problem_slot_set(&report->host_problem, host_tasks_problem(arena, host));
    /* Until kubelet is queued, the host tasks may still make these mounts. */
    if (report->state.has_queued)
        problem_slot_set(&report->mount_problem, mount_units_problem(arena, report->units));
    if (!supervisor->needs_resolved || unit_is_running(resolved))
        problem_slot_set(&report->resolver_problem, NULL);
    else if (unit_is_down(resolved))
        problem_slot_set(
            &report->resolver_problem,
            &(Problem){PROBLEM_HOST_INCOMPLETE,
                       "name servers and search domains need systemd-resolved, which the image "
                       "lacks or does not run"});
}

static void end_call_if_possible(Supervisor *supervisor) {
    const SupervisorReport *report = &supervisor->report;
    SupervisorCall call = report->state.call;
    bool is_about_host = call == CALL_AWAIT_HOST_UNIT || call == CALL_RUN_HOST_UNIT;
    if (!supervisor->awaits_units || !unit_watch_is_current(supervisor->watch) ||
        (is_about_host && !unit_is_down(&report->units[UNIT_HOST])))
        return;
    if (call == CALL_RUN_HOST_UNIT && report->host_problem.is_active &&
        report->host_problem.code == PROBLEM_HOST_FAILED) {
        problem_slot_set(&supervisor->report.systemd_problem, NULL);
        handle(supervisor, (SupervisorEvent){EVENT_HOST_UNIT_FAILED});
    } else {
        succeed(supervisor);
    }
}

static void on_units_read(void *object, const UnitStates *states, int result, const Error *error) {
    Supervisor *supervisor = object;
    if (result < 0) {
        fail(supervisor, CALL_CONNECT, result, error);
        return;
    }
    memcpy(supervisor->report.units, states->units, sizeof(states->units));
    supervisor->report.machine_is_stopping = states->machine_is_stopping;
    derive_problems(supervisor);
    end_call_if_possible(supervisor);
    supervisor->changed(supervisor->owner);
}

static void await_unit(Supervisor *supervisor, Unit unit) {
    supervisor->awaits_units = true;
    unit_watch_refresh(supervisor->watch, unit);
}

/* After a refusal the connection is still good, and reading any unit proves it. */
static void connect_now(void *object) {
    Supervisor *supervisor = object;
    Error error;
    int result = 0;
    if (!supervisor->connection) {
        supervisor->connection = arena_new();
        result = systemd_connect(loop_event(supervisor->loop), supervisor->connection,
                                 &supervisor->systemd, &error);
        if (result >= 0)
            result = unit_watch_new(supervisor->loop, supervisor->connection, supervisor->systemd,
                                    on_units_read, supervisor, &supervisor->watch, &error);
    }
    if (result < 0)
        fail(supervisor, CALL_CONNECT, result, &error);
    else
        await_unit(supervisor, UNIT_KUBELET);
}

static void on_reply(void *object, int result, const Error *error) {
    Supervisor *supervisor = object;
    SupervisorCall call = supervisor->report.state.call;
    /* A unit that systemd had to load for its job sends no change until the job runs. That may be
     * long after, and the old state would say that containerd has been stopped. */
    if (call == CALL_QUEUE_CONTAINERD)
        unit_watch_refresh(supervisor->watch, UNIT_CONTAINERD);
    if (result == -ETIMEDOUT)
        fail(supervisor, CALL_CONNECT, result, error);
    else if (call == CALL_RESTART_RESOLVED) /* If there is no such unit, its state shows that. */
        await_unit(supervisor, UNIT_RESOLVED);
    else if (result < 0 && call != CALL_SKIP_CLOUD_INIT) /* That one only saves time. */
        fail(supervisor, call, result, error);
    else if (call == CALL_RUN_HOST_UNIT)
        await_unit(supervisor, UNIT_HOST);
    else if (call == CALL_QUEUE_KUBELET)
        await_unit(supervisor, UNIT_KUBELET);
    /* A state from before the job only misleads if it says "running". Otherwise kubelet need not
     * wait. */
    else if (call == CALL_QUEUE_CONTAINERD &&
             unit_is_running(&supervisor->report.units[UNIT_CONTAINERD]))
        await_unit(supervisor, UNIT_CONTAINERD);
    else
        succeed(supervisor);
}

static void after(Supervisor *supervisor, uint64_t delay_usec, Callback *then) {
    timer_start(timer_new(supervisor->loop, supervisor->call_arena, then, supervisor), delay_usec);
}

static SystemdBatch *batch_new(Supervisor *supervisor) {
    return systemd_batch(supervisor->systemd, supervisor->call_arena, on_reply, supervisor);
}

/* Nothing waits for the job to end: kubelet's unit is ordered after containerd's. */
static void queue_program(Supervisor *supervisor, Unit unit) {
    SupervisorReport *report = &supervisor->report;
    bool restarts = report->state.in_flight & ACTIONS_RESTART_PROGRAMS;
    /* Even a job with nothing to do would take the node out of "ready" for a moment. */
    if (!restarts && unit_is_running(&report->units[unit])) {
        after(supervisor, 0, succeed);
        return;
    }
    report->restarts[unit] += restarts && text_equal(report->units[unit].active, "active");
    systemd_queue(batch_new(supervisor), restarts ? "RestartUnit" : "StartUnit", unit_names[unit]);
}

static void make_call(Supervisor *supervisor, SupervisorCall call) {
    const SupervisorState *state = &supervisor->report.state;
    cancel_call(supervisor);
    supervisor->call_arena = arena_new();
    switch (call) {
    case CALL_NONE:
        break;
    case CALL_CONNECT:
        after(supervisor,
              state->failures
                  ? backoff_usec(state->failures, 200 * USEC_PER_MSEC, 10 * USEC_PER_SEC)
                  : 0,
              connect_now);
        break;
    case CALL_RELOAD:
        systemd_reload(batch_new(supervisor));
        break;
    case CALL_RESTART_RESOLVED:
        systemd_queue(batch_new(supervisor), "TryRestartUnit", unit_names[UNIT_RESOLVED]);
        break;
    case CALL_AWAIT_HOST_UNIT:
        await_unit(supervisor, UNIT_HOST);
        break;
    case CALL_RUN_HOST_UNIT: /* Not a restart, which could kill it while it formats a disk. */
        systemd_queue(batch_new(supervisor), "StartUnit", unit_names[UNIT_HOST]);
        break;
    case CALL_BACK_OFF:
        after(supervisor, backoff_usec(state->host_failures, 2 * USEC_PER_SEC, 60 * USEC_PER_SEC),
              succeed);
        break;
    case CALL_QUEUE_CONTAINERD:
        queue_program(supervisor, UNIT_CONTAINERD);
        break;
    case CALL_SKIP_CLOUD_INIT:
        log_info("cloud-init has no disk to grow and no command, so kubelet need not follow it");
        systemd_queue(batch_new(supervisor), "StopUnit", UNIT_CLOUD_INIT_TARGET);
        break;
    case CALL_QUEUE_KUBELET:
        queue_program(supervisor, UNIT_KUBELET);
        break;
    case CALL_QUEUE_LEAVE_UNIT:
        systemd_queue(batch_new(supervisor), "StartUnit", "nodeboot-leave.service");
        break;
    }
}

static void handle(Supervisor *supervisor, SupervisorEvent event) {
    SupervisorTransition next = supervisor_next(supervisor->report.state, event);
    supervisor->report.state = next.state;
    if (next.call != CALL_NONE || next.state.step == SUPERVISOR_IDLE)
        make_call(supervisor, next.call);
    if (next.state.step == SUPERVISOR_IDLE) {
        problem_slot_set(&supervisor->report.systemd_problem, NULL);
        derive_problems(supervisor);
    }
    supervisor->changed(supervisor->owner);
}

void supervisor_update(Supervisor *supervisor, SupervisorInput input) {
    if (input.needs_resolved != supervisor->needs_resolved) {
        supervisor->needs_resolved = input.needs_resolved;
        derive_problems(supervisor);
        supervisor->changed(supervisor->owner);
    }
    const SupervisorState *state = &supervisor->report.state;
    if (input.requests || input.may_start != state->may_start ||
        input.holds_kubelet != state->holds_kubelet)
        handle(supervisor, (SupervisorEvent){EVENT_REQUEST, input.requests, input.may_start,
                                             input.holds_kubelet});
}

SupervisorReport supervisor_report(const Supervisor *supervisor) {
    return supervisor->report;
}

void supervisor_start(Supervisor *supervisor) {
    make_call(supervisor, CALL_CONNECT);
}

Supervisor *supervisor_new(Loop *loop, Arena *arena, Callback *changed, void *owner) {
    Supervisor *supervisor = ARENA_NEW(arena, Supervisor);
    *supervisor = (Supervisor){
        .loop = loop, .changed = changed, .owner = owner, .report.state = SUPERVISOR_INITIAL_STATE};
    arena_defer(arena, disconnect, supervisor);
    return supervisor;
}

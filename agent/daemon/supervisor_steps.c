/*   CONNECTING -> RELOADING -> PREPARING_HOST -> QUEUEING -> IDLE
 *                                  |      ^
 *                                  v      |
 *                              PREPARE_BACKOFF
 *
 * Steps with nothing to do are skipped, and any failure of systemd leads back to CONNECTING.
 *
 * Beginning a task moves its bits from `requested` to `in_flight`. Success clears only `in_flight`,
 * and failure moves the bits back. A request that comes while its task runs therefore causes
 * another run. */

#include "supervisor_steps.h"

/* In the order in which they have to happen. */
static const struct {
    unsigned requests;
    SupervisorStep step;
    SupervisorCall call;
    bool needs_may_start, is_for_kubelet;
} tasks[] = {
    {ACTION_RELOAD_SYSTEMD, SUPERVISOR_RELOADING, CALL_RELOAD, false},
    {ACTION_RESTART_RESOLVED, SUPERVISOR_RELOADING, CALL_RESTART_RESOLVED, false},
    /* systemd merges a start into a job that is running, and that job may have read older host
     * tasks. So a run only counts if the unit had no job after the request was made. */
    {ACTION_PREPARE_HOST, SUPERVISOR_PREPARING_HOST, CALL_AWAIT_HOST_UNIT, true},
    {ACTION_RESTART_CONTAINERD | START_CONTAINERD, SUPERVISOR_QUEUEING, CALL_QUEUE_CONTAINERD,
     true},
    {SKIP_CLOUD_INIT, SUPERVISOR_QUEUEING, CALL_SKIP_CLOUD_INIT, true, true},
    {ACTION_RESTART_KUBELET | START_KUBELET, SUPERVISOR_QUEUEING, CALL_QUEUE_KUBELET, true, true},
    {START_LEAVE_UNIT, SUPERVISOR_QUEUEING, CALL_QUEUE_LEAVE_UNIT, true, true},
};

unsigned supervisor_pending(const SupervisorState *state) {
    return state->requested | state->in_flight;
}

static SupervisorTransition go_to(SupervisorState state, SupervisorStep step, SupervisorCall call) {
    state.step = step;
    state.call = call;
    return (SupervisorTransition){state, call};
}

static SupervisorTransition begin_next_task(SupervisorState state) {
    ARRAY_EACH (task, tasks) {
        if (state.requested & task->requests && (state.may_start || !task->needs_may_start) &&
            !(state.holds_kubelet && task->is_for_kubelet)) {
            state.in_flight = state.requested & task->requests;
            state.requested &= ~task->requests;
            return go_to(state, task->step, task->call);
        }
    }
    state.failures = 0;
    return go_to(state, SUPERVISOR_IDLE, CALL_NONE);
}

static SupervisorState with_task_returned(SupervisorState state) {
    state.requested |= state.in_flight;
    state.in_flight = 0;
    return state;
}

static SupervisorTransition on_request(SupervisorState state, SupervisorEvent event) {
    state.requested |= event.requests;
    state.may_start = event.may_start;
    state.holds_kubelet = event.holds_kubelet;
    /* New files may be what cures the host unit, so a request ends its back-off. */
    if (state.step == SUPERVISOR_IDLE ||
        (state.step == SUPERVISOR_PREPARE_BACKOFF && event.requests))
        return begin_next_task(state);
    return (SupervisorTransition){state, CALL_NONE};
}

static SupervisorTransition on_done(SupervisorState state) {
    if (state.call == CALL_AWAIT_HOST_UNIT)
        return state.may_start ? go_to(state, SUPERVISOR_PREPARING_HOST, CALL_RUN_HOST_UNIT)
                               : begin_next_task(with_task_returned(state));
    if (state.call == CALL_RUN_HOST_UNIT)
        state.host_failures = 0;
    state.has_queued |= state.call == CALL_QUEUE_KUBELET;
    state.in_flight = 0;
    return begin_next_task(state);
}

static SupervisorTransition on_host_unit_failed(SupervisorState state) {
    bool has_newer_tasks = state.requested & ACTION_PREPARE_HOST;
    state = with_task_returned(state);
    state.failures = 0;
    state.host_failures++;
    return has_newer_tasks ? begin_next_task(state)
                           : go_to(state, SUPERVISOR_PREPARE_BACKOFF, CALL_BACK_OFF);
}

SupervisorTransition supervisor_next(SupervisorState state, SupervisorEvent event) {
    switch (event.kind) {
    case EVENT_REQUEST:
        return on_request(state, event);
    case EVENT_DONE:
        return on_done(state);
    case EVENT_HOST_UNIT_FAILED:
        return on_host_unit_failed(state);
    case EVENT_FAILED:
        break;
    }
    state.failures++;
    return go_to(with_task_returned(state), SUPERVISOR_CONNECTING, CALL_CONNECT);
}

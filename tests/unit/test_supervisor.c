/* The supervisor's state machine, one transition in each row. */

#include "daemon/supervisor_steps.h"
#include "support.h"

enum {
    RELOAD = ACTION_RELOAD_SYSTEMD,
    RESOLVED = ACTION_RESTART_RESOLVED,
    HOST = ACTION_PREPARE_HOST,
    RESTART = ACTION_RESTART_KUBELET,
    START = START_CONTAINERD | START_KUBELET,
};

#define CONNECTING SUPERVISOR_CONNECTING, CALL_CONNECT
#define RELOADING SUPERVISOR_RELOADING, CALL_RELOAD
#define AWAITING_HOST SUPERVISOR_PREPARING_HOST, CALL_AWAIT_HOST_UNIT
#define RUNNING_HOST SUPERVISOR_PREPARING_HOST, CALL_RUN_HOST_UNIT
#define BACKING_OFF SUPERVISOR_PREPARE_BACKOFF, CALL_BACK_OFF
#define QUEUEING(unit) SUPERVISOR_QUEUEING, CALL_QUEUE_##unit
#define IDLE SUPERVISOR_IDLE, CALL_NONE

/* A state is its step and call, `requested`, `in_flight` and `may_start`. */
static const struct {
    const char *name;
    SupervisorState before;
    SupervisorEvent event;
    SupervisorState after;
    bool makes_call;
} rows[] = {
    {"nothing to do", {CONNECTING}, {EVENT_DONE}, {IDLE}, false},
    {"a request waits for the connection",
     {CONNECTING},
     {EVENT_REQUEST, START, true},
     {CONNECTING, START, 0, true},
     false},
    {"systemd is reloaded first",
     {IDLE},
     {EVENT_REQUEST, RELOAD | HOST | START, true},
     {RELOADING, HOST | START, RELOAD, true},
     true},
    {"resolved is restarted under a hold",
     {RELOADING, RESOLVED | START, RELOAD},
     {EVENT_DONE},
     {SUPERVISOR_RELOADING, CALL_RESTART_RESOLVED, START, RESOLVED},
     true},
    {"a hold keeps the rest",
     {RELOADING, HOST | START, RELOAD},
     {EVENT_DONE},
     {IDLE, HOST | START},
     false},
    {"the end of a hold needs no new request",
     {IDLE, HOST | START},
     {EVENT_REQUEST, 0, true},
     {AWAITING_HOST, START, HOST, true},
     true},
    {"the host unit is started once it has no job",
     {AWAITING_HOST, 0, HOST, true},
     {EVENT_DONE},
     {RUNNING_HOST, 0, HOST, true},
     true},
    {"but not if a hold has begun", {AWAITING_HOST, 0, HOST}, {EVENT_DONE}, {IDLE, HOST}, false},
    {"a request during a run is kept",
     {RUNNING_HOST, 0, HOST, true},
     {EVENT_REQUEST, HOST, true},
     {RUNNING_HOST, HOST, HOST, true},
     false},
    {"and causes another run",
     {RUNNING_HOST, HOST, HOST, true},
     {EVENT_DONE},
     {AWAITING_HOST, 0, HOST, true},
     true},
    {"containerd follows the host",
     {RUNNING_HOST, START, HOST, true},
     {EVENT_DONE},
     {QUEUEING(CONTAINERD), START_KUBELET, START_CONTAINERD, true},
     true},
    {"a start and a restart are one job",
     {QUEUEING(CONTAINERD), START_KUBELET | RESTART, START_CONTAINERD, true},
     {EVENT_DONE},
     {QUEUEING(KUBELET), 0, START_KUBELET | RESTART, true},
     true},
    {"the leave unit comes last",
     {QUEUEING(KUBELET), START_LEAVE_UNIT, RESTART, true},
     {EVENT_DONE},
     {QUEUEING(LEAVE_UNIT), 0, START_LEAVE_UNIT, true},
     true},
    {"a failed host unit keeps kubelet waiting",
     {RUNNING_HOST, START, HOST, true},
     {EVENT_HOST_UNIT_FAILED},
     {BACKING_OFF, HOST | START, 0, true},
     true},
    {"newer host tasks skip the back-off",
     {RUNNING_HOST, HOST, HOST, true},
     {EVENT_HOST_UNIT_FAILED},
     {AWAITING_HOST, 0, HOST, true},
     true},
    {"the back-off ends in another run",
     {BACKING_OFF, HOST, 0, true},
     {EVENT_DONE},
     {AWAITING_HOST, 0, HOST, true},
     true},
    {"a reload ends the back-off",
     {BACKING_OFF, HOST, 0, true},
     {EVENT_REQUEST, START, true},
     {AWAITING_HOST, START, HOST, true},
     true},
    {"a failed call is requested again",
     {QUEUEING(KUBELET), 0, RESTART, true},
     {EVENT_FAILED},
     {CONNECTING, RESTART, 0, true},
     true},
    {"containerd starts while kubelet is held",
     {IDLE},
     {EVENT_REQUEST, START, true, true},
     {QUEUEING(CONTAINERD), START_KUBELET, START_CONTAINERD, true},
     true},
    {"and kubelet does not",
     {QUEUEING(CONTAINERD), START_KUBELET, START_CONTAINERD, true, .holds_kubelet = true},
     {EVENT_DONE},
     {IDLE, START_KUBELET, 0, true},
     false},
    {"a lost connection is made again", {IDLE}, {EVENT_FAILED}, {CONNECTING}, true},
};

static const char *describe(const char *name, SupervisorState state, SupervisorCall call) {
    return arena_printf(
        arena, "%s: step %d awaits %d, calls %d, requested %#x, in flight %#x, may start %d", name,
        state.step, state.call, call, state.requested, state.in_flight, state.may_start);
}

TEST(each_transition_is_as_the_table_says) {
    ARRAY_EACH (row, rows) {
        SupervisorTransition next = supervisor_next(row->before, row->event);
        assert_string_equal(
            describe(row->name, next.state, next.call),
            describe(row->name, row->after, row->makes_call ? row->after.call : CALL_NONE));
    }
}

TEST(a_job_that_is_always_refused_backs_off_although_connecting_works) {
    SupervisorState now = {QUEUEING(KUBELET), 0, RESTART, true};
    for (unsigned round = 1; round <= 3; round++) {
        now = supervisor_next(now, (SupervisorEvent){EVENT_FAILED}).state;
        now = supervisor_next(now, (SupervisorEvent){EVENT_DONE}).state;
        assert_int_equal(now.failures, round);
    }
    assert_false(now.has_queued);
    now = supervisor_next(now, (SupervisorEvent){EVENT_DONE}).state;
    assert_int_equal(now.failures, 0);
    assert_true(now.has_queued);
}

RUN_TESTS(CASE(each_transition_is_as_the_table_says),
          CASE(a_job_that_is_always_refused_backs_off_although_connecting_works))

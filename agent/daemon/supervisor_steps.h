/* The supervisor's state machine. It is pure: supervisor.c makes the calls that it asks for. */
#pragma once

#include "nodeboot/render/render.h"

/* Requests are bits: those of render.h's Action, and these, which no state record holds. */
enum {
    START_CONTAINERD = 1 << 8, /* if it is not running */
    START_KUBELET = 1 << 9,
    START_LEAVE_UNIT = 1 << 10,
    SKIP_CLOUD_INIT = 1 << 11,
};

typedef enum {
    SUPERVISOR_CONNECTING,
    SUPERVISOR_RELOADING,
    SUPERVISOR_PREPARING_HOST,
    SUPERVISOR_PREPARE_BACKOFF,
    SUPERVISOR_QUEUEING,
    SUPERVISOR_IDLE,
    SUPERVISOR_STEP_COUNT,
} SupervisorStep;

/* Each is answered by one event. A new call cancels the one before. */
typedef enum {
    CALL_NONE,
    CALL_CONNECT, /* after a back-off if something has failed; and read every unit */
    CALL_RELOAD,
    CALL_RESTART_RESOLVED,
    CALL_AWAIT_HOST_UNIT, /* until it has no job */
    CALL_RUN_HOST_UNIT,   /* start it, and wait for its end */
    CALL_BACK_OFF,
    CALL_QUEUE_CONTAINERD, /* and wait until its state shows the job */
    CALL_SKIP_CLOUD_INIT,  /* by ending the job that kubelet is ordered after */
    CALL_QUEUE_KUBELET,
    CALL_QUEUE_LEAVE_UNIT,
} SupervisorCall;

typedef struct {
    SupervisorStep step;
    SupervisorCall call; /* whose answer is awaited */
    unsigned requested, in_flight;
    bool may_start;  /* if not, it only makes systemd read the new files */
    bool has_queued; /* containerd and kubelet have been asked to run, at least once */
    unsigned failures, host_failures; /* in a row */
    bool holds_kubelet;               /* it may only go as far as containerd */
} SupervisorState;

#define SUPERVISOR_INITIAL_STATE ((SupervisorState){SUPERVISOR_CONNECTING, CALL_CONNECT})

typedef struct {
    enum {
        EVENT_REQUEST,
        EVENT_DONE,
        EVENT_HOST_UNIT_FAILED, /* in a way that kubelet has to wait for */
        EVENT_FAILED,           /* the call, or at any time the connection */
    } kind;
    /* With a request. */
    unsigned requests;
    bool may_start, holds_kubelet;
} SupervisorEvent;

typedef struct {
    SupervisorState state;
    SupervisorCall call; /* to make now, if any */
} SupervisorTransition;

SupervisorTransition supervisor_next(SupervisorState state, SupervisorEvent event);
/* The requests that have not been carried out yet. */
unsigned supervisor_pending(const SupervisorState *state);

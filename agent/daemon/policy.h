/* What follows from the node's state. These functions are pure. */
#pragma once

#include "node_state.h"

/* Public: docs/socket.md describes each. */
typedef enum {
    PHASE_FETCHING,
    PHASE_CONFIGURING,
    PHASE_WAITING,
    PHASE_STARTING,
    PHASE_JOINING,
    PHASE_READY,
    PHASE_STOPPING,
    PHASE_COUNT,
} Phase;

extern const char *const phase_names[PHASE_COUNT];

typedef struct {
    Phase phase;
    bool start_units;   /* the supervisor may run the host tasks, containerd and kubelet */
    bool start_runtime; /* the first two of those, so that images can be pulled during a hold */
    bool pull_images, pull_all_images;
    bool watch_scripts, start_scripts;
    bool watch_files, confirm_join, poll_notices, signal_stack;
    MonitorMode monitor;
    bool has_joined; /* it has been Ready with these processes, and may be down since */
    uint64_t cluster_interval_usec;
    ProgramsState programs;
    bool may_act; /* on a notice */
    /* Where starting kubelet is another program's job. */
    bool observe, compare, watch_kubeadm, kubeadm_is_overdue;
} Policy;

Policy policy_decide(const NodeState *state);
/* Gathers what the other parts ask of the supervisor. Each report may only come here once. */
SupervisorInput policy_for_supervisor(const NodeState *state, const Policy *policy,
                                      bool is_new_config);

/* The part that starts containerd and kubelet, and watches all the units. */
#pragma once

#include "nodeboot/host/units.h"
#include "nodeboot/net/loop.h"
#include "problems.h"
#include "supervisor_steps.h"

typedef struct {
    SupervisorState state;
    UnitState units[UNIT_COUNT]; /* not known while there is no connection */
    bool machine_is_stopping;
    unsigned restarts[PROGRAM_COUNT]; /* that we asked for */
    ProblemSlot host_problem, mount_problem, resolver_problem, systemd_problem;
} SupervisorReport;

typedef struct {
    unsigned requests;
    bool may_start, holds_kubelet;
    bool needs_resolved; /* the settings name DNS servers or search domains */
} SupervisorInput;

typedef struct Supervisor Supervisor;

/* It does nothing until it is started. */
Supervisor *supervisor_new(Loop *loop, Arena *arena, Callback *changed, void *owner);
void supervisor_start(Supervisor *supervisor);
void supervisor_update(Supervisor *supervisor, SupervisorInput input);
SupervisorReport supervisor_report(const Supervisor *supervisor);

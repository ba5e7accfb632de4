/* The part that finds out why the node is not Ready, or cannot be used. */
#pragma once

#include "nodeboot/host/units.h"
#include "nodeboot/load/config.h"
#include "problems.h"

typedef enum { MONITOR_OFF, MONITOR_SCRIPTS, MONITOR_UNITS, MONITOR_MODE_COUNT } MonitorMode;

typedef struct {
    MonitorMode mode;
    const Config *config;
    const UnitState *units;
    bool has_joined; /* the API server has called the Node Ready, with these processes */
    bool may_repair;
    uint64_t cluster_interval_usec; /* between requests on a healthy node; 0 for none */
} MonitorInput;

typedef struct {
    ProblemSlot verdict;
    bool is_down; /* the node has joined, and is no longer Ready */
    /* The config with which both programs were last found to work, or to fail; or NULL. */
    const Config *judged;
    ProblemSlot program_failure;
    /* Repairs that it has asked for since the last report. */
    bool restarts_kubelet, name_is_refused;
} MonitorReport;

typedef struct Monitor Monitor;

Monitor *monitor_new(Loop *loop, Arena *arena, Callback *changed, void *owner);
void monitor_update(Monitor *monitor, MonitorInput input);
MonitorReport monitor_take_report(Monitor *monitor);

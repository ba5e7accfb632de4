/* All that the daemon knows about the node: the latest report of each part. These are plain values,
 * with no timers or connections. Only daemon.c writes them. */
#pragma once

#include "comparer.h"
#include "interruptions.h"
#include "join.h"
#include "loader.h"
#include "monitor.h"
#include "observer.h"
#include "preloader.h"
#include "reconciler.h"
#include "reporter.h"
#include "script_runner.h"
#include "supervisor.h"

typedef struct {
    bool manages_units; /* false under --root, and without systemd */
    bool daemon_is_stopping;
    /* From the timeline, so these are about any daemon of this boot. */
    bool scripts_have_run, was_configured, programs_have_started;
    LoaderReport load;
    ScriptReport scripts;
    SupervisorReport supervisor;
    ObserverReport observer;
    ComparerReport comparer;
    ProblemSlot kubeadm_problem;
    JoinReport join;
    MonitorReport monitor;
    ReconcilerReport files;
    InterruptionReport interruptions;
    ProblemSlot signal_problem, metrics_problem;
    ReporterReport reports;
    PreloadReport preloads;
} NodeState;

/* Whether starting kubelet is another program's job. */
bool node_state_observes(const NodeState *state);
/* The config whose spec is kubelet's: the loader's, or the observer's. NULL if there is none yet.
 */
const Config *node_state_kubelets_config(const NodeState *state);

/* Each part's problems, earliest link of the chain first. */
enum { PROBLEM_SLOT_COUNT = 20 };
typedef struct {
    const ProblemSlot *slots[PROBLEM_SLOT_COUNT];
} NodeProblems;

NodeProblems node_state_problems(const NodeState *state);
/* The active one that comes first, or NULL. */
const ProblemSlot *node_state_first_problem(const NodeState *state);

/* Logs each problem that has begun or ended, and at debug level each change of a named state. */
void node_state_log_changes(const NodeState *before, const NodeState *after);

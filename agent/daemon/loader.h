/* The part that loads the config and writes its files. */
#pragma once

#include "drift.h"
#include "nodeboot/load/load.h"
#include "problems.h"

typedef enum {
    LOAD_FETCHING,
    LOAD_PLANNING,
    LOAD_FAILED,
    LOAD_CURRENT,
    LOAD_STATE_COUNT
} LoadState;

typedef struct {
    const Config *config;        /* what the disk has; NULL until then */
    const Config *for_reporting; /* in its place after a failure; or NULL */
    const UndoneEdits *undone;   /* by writing that config */
    unsigned actions;            /* that have become pending since the last report */
    const Doc *findings;         /* of the latest load that got as far as a plan; or NULL */
    const Doc *public_findings;  /* the same, for other users than root */

    LoadState state;
    bool waits_for_network;
    bool has_fetched;   /* at least once */
    bool is_up_to_date; /* the config is from the latest load that has ended */
    unsigned outcomes;  /* counts the loads after which systemd need not wait for us any longer */
    int64_t reloads_requested, reloads_finished;
    ProblemSlot load_problem, record_problem, kernel_problem;
} LoaderReport;

/* How containerd and kubelet do with the current config. */
typedef enum {
    PROGRAMS_UNKNOWN,
    PROGRAMS_ARE_BLOCKED, /* their restart waits for something that has failed */
    PROGRAMS_SEEM_READY,  /* the Node is, but kubelet may still exit over its settings */
    PROGRAMS_WORK,
    PROGRAMS_FAIL,
} ProgramsState;

typedef struct Loader Loader;

/* It begins its first load. `is_restart` says that a daemon has run before in this boot. */
Loader *loader_new(Loop *loop, Arena *arena, const LoadOptions *options, bool is_restart,
                   Callback *changed, void *owner);
/* Its pointers are valid until the next `changed`. */
LoaderReport loader_take_report(Loader *loader);

/* What the next load would be told. */
LoadRequest loader_make_request(Loader *loader);
/* Returns the number that `reloads_finished` will reach when this reload has ended. */
int64_t loader_reload(Loader *loader);
/* Takes the inputs of a script's call for the next load, in place of any earlier call's. False if
 * they are not that. */
bool loader_take_call(Loader *loader, const Doc *inputs);
void loader_set_scripts(Loader *loader, bool have_ended, const ProblemSlot *failure);
/* `failure` only counts with PROGRAMS_FAIL. */
void loader_set_programs(Loader *loader, ProgramsState state, const ProblemSlot *failure);
/* The API server does not take the node's name, so the loader asks the cloud's API for it, once. */
void loader_doubt_name(Loader *loader);
void loader_trust_name(Loader *loader);
/* Takes every other action out of the state record's `pending`. */
void loader_keep_pending(Loader *loader, unsigned actions);

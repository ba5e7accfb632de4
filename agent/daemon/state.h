/* What the daemon's parts share. Each part keeps its own members up to date and then calls
 * daemon_changed, which works out the phase and tells everyone. */
#pragma once

#include "drift.h"
#include "nodeboot/cloud/cloud.h"
#include "nodeboot/daemon/daemon.h"
#include "nodeboot/host/systemd.h"
#include "problems.h"
#include "record.h"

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

typedef enum { UNIT_CONTAINERD, UNIT_KUBELET, UNIT_COUNT } Unit;
extern const char *const unit_programs[UNIT_COUNT], *const unit_names[UNIT_COUNT];

#define UNIT_CLOUD_FINAL "cloud-final.service"
#define UNIT_SCRIPTS "nodeboot-scripts.service"
#define UNIT_HOST "nodeboot-host.service"

/* One reading of every source, and what came of it. */
typedef struct {
    Arena *arena;
    const Cloud *cloud; /* NULL if there is none */
    Record record;      /* the inputs, and the facts from the cloud */
    Facts facts;        /* all of them */
    const char *metadata_endpoint;
    bool reads_scripts, scripts_are_to_run;
    const Plan *plan;
} Config;

typedef struct Configurer Configurer;
typedef struct Supervisor Supervisor;
typedef struct Joiner Joiner;
typedef struct Signaller Signaller;
typedef struct Examiner Examiner;
typedef struct Reconciler Reconciler;
typedef struct Lookout Lookout;
typedef struct Server Server;

typedef struct {
    Phase phase;
    uint64_t since_usec;
    int64_t revision;
    Arena *findings_arena, *published_arena;
    const Doc *findings;
    const char *summary, *published;
    Console console;
    Timer *deadline;
    bool is_settled, owes_ready;
} Status;

typedef struct {
    Arena *arena;
    Loop *loop;
    DaemonOptions options;
    bool manages_units;
    bool is_stopping, machine_is_stopping;

    Configurer *configurer;
    const Config *config; /* what is on disk; NULL until then */
    bool has_fetched, is_reloading;
    bool is_up_to_date; /* `config` is from the latest reading */

    bool scripts_have_ended; /* while this daemon watched */
    char script_failure[256];

    Supervisor *supervisor;
    bool units_are_queued;
    UnitState units[UNIT_COUNT];
    unsigned restarts[UNIT_COUNT]; /* that we asked for */

    Joiner *joiner;
    bool is_registered;
    bool is_confirmed; /* the API server has called the node Ready since the units started */

    Signaller *signaller;
    Examiner *examiner;
    Reconciler *reconciler;
    Lookout *lookout;
    Problems problems;
    Doc *timeline; /* step -> milliseconds since the kernel's boot */
    Status status;
    Server *server;
} Daemon;

/* daemon.c */
void daemon_changed(Daemon *daemon);
void daemon_reload(Daemon *daemon);

/* jobs.c: a job in `arena`, with the proxy and the trust that `service` has. It needs a `done`. */
CloudJob daemon_job(const Daemon *daemon, const Config *config, Arena *arena, const char *service);

/* For a command in the daemon's place. The caller's own proxy and credentials would lead elsewhere.
 */
void take_daemons_environment(Arena *arena, Systemd *systemd);

/* configure.c: from the sources to files on disk. */
Configurer *configurer_new(Daemon *daemon);
void configurer_start(Configurer *configurer);
/* Takes the inputs of a script's call, in place of any earlier call's. False if they are not that.
 */
bool configurer_take_call(Configurer *configurer, const Doc *inputs);
/* The API server does not take the node's name: asks the cloud's API for it, once. */
void configurer_doubt_name(Configurer *configurer);
void configurer_trust_name(Configurer *configurer);

/* supervise.c: containerd and kubelet. */
Supervisor *supervisor_new(Daemon *daemon);
/* Carries out the actions, and starts whichever unit is not running. While the plan holds kubelet
 * back, it only makes systemd take note of the new files. */
void supervisor_start(Supervisor *supervisor, unsigned actions);
/* A file with these actions was wrong from `from_usec`, by the wall clock, until now. Only a unit
 * that started meanwhile has read it. */
void supervisor_undo_effect(Supervisor *supervisor, unsigned actions, uint64_t from_usec);
int supervisor_start_unit(Supervisor *supervisor, const char *unit, Error *error);
bool supervisor_units_run(const Daemon *daemon);
/* Judges the state of nodeboot-host.service. */
bool preparation_has_failed(Arena *arena, const UnitState *state, Problem *ret_problem);

/* scripts.c. The first gives scripts the file that they edit before calling bootstrap.sh. */
int scripts_seed(Error *error);
/* Notes in `daemon` whether they have ended, and how. 1 if neither of their units is part of this
 * boot. */
int scripts_read_state(Daemon *daemon, Systemd *systemd, Error *error);
int scripts_watch(Daemon *daemon, Systemd *systemd, Error *error);

/* stack_signal.c */
Signaller *signaller_new(Daemon *daemon);
void signaller_update(Signaller *signaller);

/* join.c: asks the API server about the node, from when the units run until it is Ready. */
Joiner *joiner_new(Daemon *daemon);
void joiner_update(Joiner *joiner);

/* examine.c: finds out why the node is not Ready, or cannot be used. */
Examiner *examiner_new(Daemon *daemon);
void examiner_update(Examiner *examiner);
/* The daemon's config is about to be freed. */
void examiner_let_go(Examiner *examiner);

/* reconcile.c: watches our files. */
Reconciler *reconciler_new(Daemon *daemon);
/* The daemon has a new config, whose writing has undone these edits. */
void reconciler_start(Reconciler *reconciler, const UndoneEdits *undone);
/* Something may have been mounted over them, which inotify does not tell. */
void reconciler_look(Reconciler *reconciler);
void reconciler_describe(const Reconciler *reconciler, Doc *drift);

/* notices.c */
Lookout *lookout_new(Daemon *daemon);
void lookout_update(Lookout *lookout);
void lookout_describe(const Lookout *lookout, Doc *list);

/* status.c: what systemd, the log and the socket are told. */
void status_init(Daemon *daemon);
void status_set_findings(Daemon *daemon, const Findings *findings);
/* The files are written, or cannot be yet: systemd need not wait any longer. */
void status_settle(Daemon *daemon);
void status_begin_reload(Daemon *daemon);
/* True if anything has changed. */
bool status_publish(Daemon *daemon);

/* describe.c, metrics.c and timeline.c */
Doc *daemon_describe(const Daemon *daemon, Arena *arena);
const char *metrics_write(Arena *arena, const Doc *status);
Doc *timeline_new(const Daemon *daemon);
void timeline_update(Daemon *daemon);

/* server.c: the socket. routes.c: what it answers. */
int server_new(Daemon *daemon, Server **ret_server, Error *error);
/* Answers those who wait for a change. */
void server_wake(Server *server);

typedef struct {
    const char *method, *path;
    bool is_privileged;
    Bytes body;
} Request;

typedef struct {
    unsigned status;
    Doc *body;
    const char *allow;   /* for 405 */
    const char *metrics; /* in place of a body */
} Response;

Response routes_answer(Daemon *daemon, Arena *arena, const Request *request);

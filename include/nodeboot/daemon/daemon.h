/* The daemon: one thread and one event loop. No problem ends it: it says why, and tries again. */
#pragma once

#include "nodeboot/base/error.h"
#include "nodeboot/base/problem.h"
#include "nodeboot/doc/doc.h"

#define DEFAULT_SOCKET_PATH "/run/nodeboot/status.sock"

typedef struct {
    const char *root; /* "" for the machine itself */
    /* Each of these may be NULL. */
    const char *socket_path, *config_path;
    const char *user_data_path; /* in place of the cloud's */
    const Bytes *user_data;     /* what that held, if it can only be read once */
    const Doc *facts;           /* laid over those that the daemon finds; known to be valid */
} DaemonOptions;

/* Returns after SIGTERM or SIGINT, or if it cannot start at all. */
int daemon_run(const DaemonOptions *options, Error *error);

typedef struct {
    Link end;       /* the first link that was not found whole */
    Doc *problem;   /* of that link, or NULL if it does not apply */
    bool is_early;  /* a healthy start passes through this problem, and this start is young */
    bool has_units; /* if not, the links from the scripts to kubelet were left out */
} Checkup;

/* Runs the daemon's probes once. It needs no daemon, and changes nothing. */
int daemon_check_up(Arena *arena, const DaemonOptions *options, Checkup *ret_checkup, Error *error);

/* {code, cause, link, evidence, remedy}, and the "code/cause" of such a map. */
Doc *problem_describe(Arena *arena, const Problem *problem);
const char *problem_label_of(Arena *arena, const Doc *problem);

/* Deletes the Node if the machine is powering off, and the settings ask for that. */
int daemon_leave(Arena *arena, Error *error);

#define HOW_TO_MAKE_AN_EDIT_LAST                                                                   \
    "to make such an edit last, put the setting in /etc/eks/nodeadm.d/, or set the file to "       \
    "EnsureExists under reconcile.files in /etc/nodeboot/nodeboot.yaml; then run 'nodeboot "       \
    "reload'"

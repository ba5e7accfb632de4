/* The daemon: one thread and one event loop. No problem ends it: it says why, and tries again. */
#pragma once

#include "nodeboot/base/error.h"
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

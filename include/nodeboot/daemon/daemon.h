/* The daemon: one thread and one event loop. No problem ends it: it says why, and tries again. */
#pragma once

#include "nodeboot/base/error.h"
#include "nodeboot/base/paths.h"
#include "nodeboot/load/load.h"
#include "nodeboot/report/problem.h"

/* Returns after SIGTERM or SIGINT, or if it cannot start at all. `socket_path` may be NULL. */
MUST_CHECK int daemon_run(const LoadOptions *options, const char *socket_path, Error *error);

#define HOW_TO_MAKE_AN_EDIT_LAST                                                                   \
    "to make such an edit last, put the setting in /etc/eks/nodeadm.d/, or set the file to "       \
    "EnsureExists under reconcile.files in /etc/nodeboot/nodeboot.yaml; then run 'nodeboot "       \
    "reload'"

/* A kubelet that another program has set up, read from its command line and its files. */
#pragma once

#include "nodeboot/dialect/given_files.h"
#include "nodeboot/spec/spec.h"

/* A snapshot is a map, in which all but `files` are lists of strings:
 *
 *   command, environment, environmentFiles   as kubelet.service has them
 *   arguments                                of its main process, if it has one
 *   files                                    as GivenFiles.contents */

typedef enum {
    VIEW_RUNNING, /* what the process was started with */
    VIEW_WRITTEN, /* what its next start would get */
} KubeletView;

typedef struct {
    Layer *layer; /* NULL until kubelet has a command line, and the files that it names */
    Auth auth;
    const char *main_file; /* its config, or else its kubeconfig */
    Strings wanted;
} ObservedKubelet;

/* `tool` is the user data's primary dialect, or NULL. */
ObservedKubelet observed_read(Findings *findings, const Doc *snapshot, KubeletView view,
                              const Dialect *tool);

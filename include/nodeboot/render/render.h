/* From a spec to the files of a node, in memory. */
#pragma once

#include "nodeboot/spec/spec.h"

#define PATH_KUBECONFIG "/var/lib/kubelet/kubeconfig"
#define PATH_KUBELET_PKI "/var/lib/kubelet/pki"

/* What has to follow when a file changes or goes. */
typedef enum {
    ACTION_RELOAD_SYSTEMD = 1 << 0,
    ACTION_RESTART_RESOLVED = 1 << 1,
    ACTION_RESTART_CONTAINERD = 1 << 2,
    ACTION_RESTART_KUBELET = 1 << 3,
} Action;

enum { MODE_PUBLIC = 0644, MODE_SECRET = 0600 };

typedef struct {
    const char *path;
    Bytes content;
    unsigned mode;
    unsigned actions;
} File;

typedef struct {
    VECTOR(File) files; /* in the order in which they are to appear */
    Strings folders;    /* that have to exist, even if empty */
} FileSet;

/* `spec` is complete and has no errors. */
FileSet render_node(const Spec *spec);

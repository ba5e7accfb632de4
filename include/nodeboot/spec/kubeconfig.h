/* Finding one's way in a kubeconfig. */
#pragma once

#include "nodeboot/doc/doc.h"

typedef struct {
    const Doc *cluster, *user; /* either may be NULL */
} KubeconfigContext;

/* Those of the current context. With none, those that have no name, as in Go's clients. */
KubeconfigContext kubeconfig_context(const Doc *kubeconfig);

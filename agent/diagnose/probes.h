/* The probes, which diagnose_observe runs one after another. Each ends by calling probe_next. */
#pragma once

#include "nodeboot/diagnose/diagnose.h"

typedef struct {
    Observations *seen;
    Loop *loop;
    KubeAccess access;
    KubeClient *client;
    size_t next;
    Callback *done;
    void *owner;
} Probing;

void probe_next(void *object);

void probe_host(Probing *probing);
void probe_runtime(Probing *probing);
void probe_kubelet(Probing *probing);
void probe_unit_logs(Probing *probing);
void probe_cluster(Probing *probing);
void probe_join_logs(Probing *probing);

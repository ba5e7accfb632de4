/* Cheap checks on a node that has joined. They only raise a doubt; the probes then find the cause.
 */
#pragma once

#include "nodeboot/load/config.h"

typedef struct {
    /* A sign on this machine is bad, or has just stopped being so. */
    void (*on_sign)(void *owner, bool has_changed);
    /* The API server, asked at this time of the monotonic clock, has not called the Node Ready. */
    void (*on_cluster_doubt)(void *owner, uint64_t asked_usec);
    void *owner;
} HealthListener;

typedef struct HealthCheck HealthCheck;

HealthCheck *health_check_new(Loop *loop, Arena *arena, HealthListener listener);
/* A NULL config ends the checks. */
void health_check_update(HealthCheck *check, const Config *config, uint64_t cluster_interval_usec);

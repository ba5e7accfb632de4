/* systemd, over its private socket, which needs no D-Bus daemon and so works early in a boot. */
#pragma once

#include "nodeboot/base/error.h"
#include "nodeboot/base/text.h"

typedef struct Systemd Systemd;
struct sd_event;

typedef struct {
    char active[24], sub[24], result[24]; /* systemd's ActiveState, SubState and Result */
    bool has_job;
    uint32_t pid;
    int32_t exit_status;
    uint32_t restarts; /* by systemd, since it was last started on request */
    /* Of the main process. */
    uint64_t started_usec, started_monotonic_usec;
    char invocation[33]; /* names this run in the journal */
} UnitState;

/* A unit that is neither is starting or stopping. */
bool unit_is_running(const UnitState *state);
bool unit_is_down(const UnitState *state);

/* Something about a watched unit may have changed, a reload has ended, or the connection is lost.
 * The callback must not use or free the connection: it should schedule that. */
typedef void SystemdChanged(void *owner);

/* The connection ends with the arena. */
int systemd_connect(struct sd_event *event, Arena *arena, SystemdChanged *changed, void *owner,
                    Systemd **ret_systemd, Error *error);
int systemd_watch(Systemd *systemd, const char *unit, Error *error);
bool systemd_is_connected(const Systemd *systemd);

/* A reload can take seconds, so it is only started. systemd_poll_reload then gives 1 while it runs,
 * and after that 0 or its failure. */
int systemd_start_reload(Systemd *systemd, Error *error);
int systemd_poll_reload(Systemd *systemd, Error *error);

/* Queues a job, such as StartUnit, and does not wait for it. -ENOENT if there is no such unit. */
int systemd_queue(Systemd *systemd, const char *method, const char *unit, Error *error);
/* Returns 1 or 0. It costs systemd a small part of what the whole state does. */
int systemd_is_active(Systemd *systemd, const char *unit, Error *error);
int systemd_read_unit(Systemd *systemd, const char *unit, UnitState *ret_state, Error *error);
/* False if it cannot be told. */
bool systemd_is_shutting_down(Systemd *systemd);
/* As NAME=VALUE: what the manager gives every service, and then the unit's own Environment=. */
Strings systemd_read_environment(Systemd *systemd, Arena *arena, const char *unit);

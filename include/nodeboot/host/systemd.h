/* systemd, over its private socket, which needs no D-Bus daemon and so works early in a boot.
 * Nothing here blocks, not even if systemd has stopped answering. */
#pragma once

#include "nodeboot/base/error.h"
#include "nodeboot/base/text.h"
#include "nodeboot/host/units.h"

typedef struct Systemd Systemd;
struct sd_event;

/* Something about a unit may have changed. It must not free the connection. */
typedef void SystemdChanged(void *owner, Unit unit);
/* The connection has ended, as it does at a daemon-reexec. The same rule holds. */
typedef void SystemdLost(void *owner);

/* The connection ends with the arena. */
MUST_CHECK int systemd_connect(struct sd_event *event, Arena *arena, Systemd **ret_systemd,
                               Error *error);
MUST_CHECK int systemd_watch(Systemd *systemd, SystemdChanged *changed, SystemdLost *lost,
                             void *owner, Error *error);

/* Calls that are sent together, and that systemd carries out in their order. */
typedef struct SystemdBatch SystemdBatch;

/* `result` is 0, or the first failure: -ETIMEDOUT if systemd has not answered. The callback may
 * free the batch and the connection. */
typedef void SystemdDone(void *owner, int result, const Error *error);

/* Add at least one call at once. `done` is called later, unless `arena` is freed first, which has
 * to happen before the connection ends. Results are only valid after success. */
SystemdBatch *systemd_batch(Systemd *systemd, Arena *arena, SystemdDone *done, void *owner);

void systemd_reload(SystemdBatch *batch);
/* Queues a job, such as StartUnit, and does not wait for the job. */
void systemd_queue(SystemdBatch *batch, const char *method, const char *unit);
void systemd_read_unit(SystemdBatch *batch, const char *unit, UnitState *ret_state);
void systemd_read_is_stopping(SystemdBatch *batch, bool *ret_is_stopping);
/* A timestamp of the unit's, or of the manager's if `unit` is NULL. */
void systemd_read_time(SystemdBatch *batch, const char *unit, const char *property,
                       uint64_t *ret_usec);
/* As NAME=VALUE, in the batch's arena: what the manager gives every service, and then the unit's
 * own Environment=. */
void systemd_read_environment(SystemdBatch *batch, const char *unit, Strings *ret_variables);

/* A service's ExecStart=, with its variables not yet expanded, and what sets them. */
typedef struct {
    Strings words, environment, environment_files;
} UnitCommand;

void systemd_read_command(SystemdBatch *batch, const char *unit, UnitCommand *ret_command);

/* The part that polls the cloud for interruption notices, and acts on them. */
#pragma once

#include "nodeboot/load/config.h"
#include "problems.h"

typedef struct {
    const Notices *notices; /* valid until the next `changed` */
    ProblemSlot poll_problem, unit_problem, power_off_problem;
} InterruptionReport;

typedef struct InterruptionWatcher InterruptionWatcher;

InterruptionWatcher *interruption_watcher_new(Loop *loop, Arena *arena, Callback *changed,
                                              void *owner);
/* `config` is NULL unless the cloud is to be polled. Without `may_act` it only shows the notices.
 */
void interruption_watcher_update(InterruptionWatcher *watcher, const Config *config, bool may_act);
InterruptionReport interruption_watcher_report(const InterruptionWatcher *watcher);

/* The part that follows a kubelet which another program has set up. */
#pragma once

#include "nodeboot/load/load.h"
#include "problems.h"

typedef struct {
    const Config *config;  /* that kubelet's; NULL while it is not set up */
    const Doc *snapshot;   /* in that config */
    bool expects_kubelet;  /* it has been started since it was set up */
    uint64_t kubelet_usec; /* the start of the run that this is about, by the monotonic clock */
    ProblemSlot problem;   /* why it is not started */
} ObserverReport;

typedef struct Observer Observer;

Observer *observer_new(Loop *loop, Arena *arena, Callback *changed, void *owner);
/* `base` is NULL unless the node is observed. */
void observer_update(Observer *observer, const Config *base, const UnitState units[UNIT_COUNT]);
/* Its config is valid until the next `changed`. */
ObserverReport observer_report(const Observer *observer);

/* The units' states, kept up to date. */
#pragma once

#include "nodeboot/host/systemd.h"
#include "nodeboot/net/loop.h"

typedef struct {
    UnitState units[UNIT_COUNT];
    bool machine_is_stopping;
} UnitStates;

/* With a negative `result` the watch is of no more use. The callback may free it. */
typedef void UnitsRead(void *owner, const UnitStates *states, int result, const Error *error);

typedef struct UnitWatch UnitWatch;

/* Reads every unit, and then each one that changes. It ends with the arena. */
MUST_CHECK int unit_watch_new(Loop *loop, Arena *arena, Systemd *systemd, UnitsRead *read,
                              void *owner, UnitWatch **ret_watch, Error *error);
/* Reads the unit again, whether or not it has changed. */
void unit_watch_refresh(UnitWatch *watch, Unit unit);
/* Whether the last states are newer than every change and refresh so far. */
bool unit_watch_is_current(const UnitWatch *watch);

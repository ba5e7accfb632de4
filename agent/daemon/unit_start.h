/* Starting a unit other than those of the supervisor. */
#pragma once

#include "nodeboot/host/systemd.h"
#include "nodeboot/net/loop.h"
#include "problems.h"

/* Set the first three members. */
typedef struct {
    Loop *loop;
    Callback *done; /* called later, once systemd has taken the job or `problem` says why not */
    void *owner;

    Arena *arena; /* NULL unless a start is under way */
    ProblemSlot problem;
    const char *unit;
    Systemd *systemd;
    UnitState state;
    unsigned looks;
} UnitStart;

void unit_start(UnitStart *start, const char *unit);
/* For a helper: `done` comes when it has ended, and `problem` also says if it has failed. */
void unit_run(UnitStart *start, const char *unit);
/* Takes a UnitStart, and can be deferred to an arena. */
void unit_start_cancel(void *object);

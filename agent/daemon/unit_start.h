/* Starting a unit that nothing waits for. */
#pragma once

#include "nodeboot/net/loop.h"
#include "problems.h"

/* Set the first three members. */
typedef struct {
    Loop *loop;
    Callback *done; /* called later, once systemd has taken the job or `problem` says why not */
    void *owner;

    Arena *arena; /* NULL unless a start is under way */
    ProblemSlot problem;
} UnitStart;

void unit_start(UnitStart *start, const char *unit);
/* Takes a UnitStart, and can be deferred to an arena. */
void unit_start_cancel(void *object);

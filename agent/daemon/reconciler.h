/* The part that keeps our files as they are declared. */
#pragma once

#include "drift.h"
#include "nodeboot/host/units.h"
#include "nodeboot/load/config.h"
#include "problems.h"

typedef struct {
    const Config *config;
    const UndoneEdits *undone; /* by writing that config */
    bool watches;
    const UnitState *units;
} ReconcilerInput;

typedef struct {
    const Doc *drift; /* as the status document has it; valid until the next `changed` */
    unsigned actions; /* that undoing changes has called for since the last report */
    ProblemSlot write_problem, contest_problem;
} ReconcilerReport;

typedef struct Reconciler Reconciler;

Reconciler *reconciler_new(Loop *loop, Arena *arena, Callback *changed, void *owner);
void reconciler_update(Reconciler *reconciler, ReconcilerInput input);
/* Something may have been mounted over the files, which inotify does not tell. */
void reconciler_look(Reconciler *reconciler);
ReconcilerReport reconciler_take_report(Reconciler *reconciler);

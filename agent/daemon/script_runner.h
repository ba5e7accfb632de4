/* The part that follows the user data's scripts, and starts them if cloud-init does not. */
#pragma once

#include "nodeboot/host/units.h"
#include "nodeboot/load/config.h"
#include "problems.h"

typedef struct {
    ScriptProgress progress; /* unknown unless this daemon has had to wait for them */
    ProblemSlot failure;     /* of a script */
    ProblemSlot start_problem;
} ScriptReport;

typedef struct ScriptRunner ScriptRunner;

ScriptRunner *script_runner_new(Loop *loop, Arena *arena, Callback *changed, void *owner);
/* `config` has scripts, or is NULL. Without `may_start` it only watches. */
void script_runner_update(ScriptRunner *runner, const Config *config,
                          const UnitState units[UNIT_COUNT], bool may_start);
ScriptReport script_runner_report(const ScriptRunner *runner);

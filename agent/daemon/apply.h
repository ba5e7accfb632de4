/* Bringing the disk in line with a plan. Safe to run again after a crash at any point. */
#pragma once

#include "drift.h"
#include "record.h"

/* `record` holds the facts and inputs of the plan, and gets the rest. Its pending actions are then
 * what the caller owes, including any that an earlier run did not get to. */
int apply_plan(Arena *arena, const char *root, const Plan *plan, Record *record,
               UndoneEdits *ret_undone, Error *error);
/* Notes in the record that nothing is owed any more. */
int apply_settle(const char *root, Error *error);

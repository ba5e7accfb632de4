/* What becomes of the commands of scripts and cloud-config on another system: each is turned into a
 * setting, kept, or left out. One that is left out, or is kept though it may not do the same there,
 * gets a warning among the findings of `given`. */
#pragma once

#include "nodeboot/dialect/write.h"

typedef struct Migration Migration;

/* Adds to `given` the settings that stand for files and commands in `trace`. */
Migration *migration_new(Layer *given, const Target *target, const Trace *trace);

/* Whether the step at this index of the trace changes the machine, in a way that no setting does.
 */
bool migration_is_other_work(const Migration *migration, size_t index);

/* What is left of a part before and after its call of bootstrap.sh. Either may be NULL. */
typedef struct {
    const char *before, *after;
    bool had_call;
} Remainder;

Remainder migrate_script(Migration *migration, const Source *part);
Remainder migrate_cloud_config(Migration *migration, const Source *part);

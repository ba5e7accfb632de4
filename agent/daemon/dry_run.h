/* The part that tells what a reload would do. */
#pragma once

#include "nodeboot/load/load.h"

typedef struct {
    int64_t finished; /* the number of the last request that `json` answers */
    const char *json; /* valid until the next `changed` */
} DryRunReport;

typedef struct DryRun DryRun;

DryRun *dry_run_new(Loop *loop, Arena *arena, Callback *changed, void *owner);
/* Takes what the loader's next load would be told. Returns the request's number. */
int64_t dry_run_start(DryRun *dry_run, LoadRequest request);
const DryRunReport *dry_run_report(const DryRun *dry_run);

/* Bringing the disk in line with a config. Safe to run again after a crash at any point. */
#pragma once

#include "drift.h"
#include "nodeboot/load/config.h"

typedef struct {
    unsigned actions; /* that this change of files calls for */
    UndoneEdits undone;
    /* Not 0 if the node has its files, but the state record could not be written. */
    int record_result;
    Error record_error;
} Applied;

/* Completes the config's record, whose `pending` also keeps what an earlier run did not get to.
 * `unsaved` is the last record if the disk does not have it, or else NULL. After a failure the old
 * files are still in place. The result lives in the config's arena. */
MUST_CHECK int apply_config(Config *config, const Record *unsaved, Applied *ret_applied,
                            Error *error);

typedef struct {
    Strings written, removed; /* paths */
    unsigned actions;
    Strings warnings;
} Preview;

/* What apply_config would do. `current` is the last record, or NULL for the disk's. The config is
 * of no other use afterwards. */
Preview apply_preview(Arena *arena, Config *config, const Record *current);

/* Removes the temporary files of a daemon that was killed while it wrote. */
void apply_sweep(const char *root);

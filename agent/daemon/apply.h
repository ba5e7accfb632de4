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

/* Removes the temporary files of a daemon that was killed while it wrote. */
void apply_sweep(const char *root);

/* The text tools that boot scripts use, as functions from known text to known text. Each has a
 * closed list of forms, for which it gives exactly what the real program gives. */
#pragma once

#include "nodeboot/base/text.h"

typedef struct {
    Arena *arena;
    Strings words; /* the program's name with no directory, then its arguments */
    /* The text of a file, or of standard input if `path` is NULL. NULL if it is not known. */
    const char *(*read)(void *owner, const char *path);
    void *owner;

    /* The results. Standard error is always empty: a run that would complain is not in the list. */
    const char *output;
    const char *edited_path; /* with `sed -i`, the output replaces this file and is not printed */
    const char *backup_path; /* with `sed -i.bak`, this file gets the old text */
    int status;
} ToolRun;

/* False if the run is outside the list, or an input is not known. The work counts against the
 * budget, and only the results stay in `arena`. */
bool tool_run(ToolRun *run);

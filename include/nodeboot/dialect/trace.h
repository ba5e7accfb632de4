/* What the scripts of one input do, step by step, for deciding what becomes of each command in
 * another dialect. */
#pragma once

#include "nodeboot/doc/doc.h"

typedef enum {
    STEP_RUN,     /* a program that the reader does not follow */
    STEP_LOOK_UP, /* a request to the metadata service, or a run of max-pods-calculator.sh */
    STEP_CALL,    /* of bootstrap.sh or `nodeadm init`, also one that is refused */
    STEP_READ,    /* of a file, by a command that is followed or by the call */
    STEP_WRITE,   /* of a file, by a redirection, a command that is followed, or write_files */
} StepKind;

typedef struct {
    StepKind kind;
    const Source *part; /* the script or cloud-config, as it was handed to the reader */
    Origin item;        /* in cloud-config, of the entry of bootcmd, runcmd or write_files */
    /* The origin of the innermost command in the script's or the item's own text, and so never one
     * within `bash -c`, `eval` or another file. For a redirection, the command that has it. */
    Origin at;
    bool in_doubt; /* it may not happen */

    const Doc *words; /* RUN and LOOK_UP: a list, without `sudo`; null where one is not known */
    const char *path; /* READ and WRITE: absolute, or NULL if it is not known */
    const Doc *text;  /* WRITE: what this step wrote, or null if that is not known */
    bool appends;
    bool is_setting; /* WRITE: the file has reached the layers since */
} Step;

typedef VECTOR(Step) Trace;

/* The step's place in the user's file. */
Origin step_origin(const Step *step);
/* Marks the writes of `path` so far as settings. `trace` may be NULL. */
void trace_mark_setting(Trace *trace, const char *path);

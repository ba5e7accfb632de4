/* Scripts and cloud-config, read for their call of bootstrap.sh, `nodeadm init` or `kubeadm join`.
 */
#pragma once

#include "../dialects.h"
#include "../shell/shell.h"
#include "edits.h"

#define NODEADM_DROP_INS "/etc/eks/nodeadm.d/"

/* A script or cloud-config, and the layer that keeps its place among the others. */
typedef struct {
    const Source *source;
    Doc *cloud_config;
    Layer *layer;
} Script;

struct Scripts {
    Reading *reading;
    Machine machine;
    Edits *edits;
    VECTOR(Script) list;

    const Script *current;
    Origin item;         /* of cloud-config, while it is followed */
    Values skipped;      /* the programs that the current script would run */
    size_t copied_bytes; /* of files, for edits_notice */
    const char *wrapper; /* bootstrap.sh after its last edit, or NULL */

    Origin wrapper_start;        /* the command that started an edited bootstrap.sh */
    const Doc *passed_arguments; /* its --kubelet-extra-args */
    Layer *called;               /* of the script that made the call */
    const Doc *files_at_call;    /* of the first call, which rewrites them with the edits kept */
    const Value *trust;          /* what that call took for granted, or NULL */
    const Value *lost;           /* why a script that names bootstrap.sh could not be followed */
    bool tried_call;             /* also one that was refused */
    const char *just_called;     /* its program, while no other has run since; else NULL */
    Layer *joined;               /* of the last `kubeadm join` */
    VECTOR(const Source *) init_configs; /* given to `nodeadm init` */
};

static inline Scripts *scripts_of(const Shell *shell) {
    return shell->machine->owner;
}

/* effects.c: what the commands do beside the call. */
extern const Hooks script_hooks;
void scripts_add_step(Shell *shell, Step step, Arguments words);
/* `what` may have a %s, which stands for `subject`. */
void scripts_note_skipped(Shell *shell, const char *what, const char *subject);
/* Reports those of the current script. */
void scripts_report_skipped(Scripts *scripts);
/* A string, or null with the reason as its text. */
Doc *value_to_doc(Arena *arena, const Value *value);
/* Path -> content, for the files that scripts have changed. */
Doc *scripts_changed_files(const Shell *shell);
/* Refuses the scripts because `what` depends on `unknown`. */
void scripts_refuse(Scripts *scripts, Origin origin, const char *what, const Value *unknown);

/* These are offered each program; see Hooks.run. */
typedef bool ProgramReader(Shell *shell, const char *program, Arguments arguments, bool is_sourced);
/* calls.c: bootstrap.sh, max-pods-calculator.sh and nodeadm. */
ProgramReader calls_run;
/* False if the call of the program `what` is refused. Either way it is taken to succeed. */
bool calls_begin(Shell *shell, Origin origin, const char *what, const Value *doubt);
/* kubeadm_call.c */
ProgramReader kubeadm_run;
/* metadata.c: curl, wget, imds and ec2-metadata, where they ask the metadata service; and the
 * programs that tell the hardware. */
ProgramReader metadata_run;
/* eksctl.c: its helper scripts, known by their paths. */
ProgramReader eksctl_run;

/* `path` is below /latest/. The result may be unknown. */
const Value *metadata_look_up(Shell *shell, const char *path);

/* cloud_config.c */
void cloud_config_write_files(Shell *shell, const Doc *config);
void cloud_config_run(Shell *shell, const Doc *config, const char *key);

/* runnable.c: bootcmd and write_files if `is_early`, else runcmd. NULL if there is nothing. */
const char *cloud_config_as_script(Arena *arena, const Doc *config, bool is_early);
/* The keys that are cloud-init's alone. */
Strings cloud_config_other_keys(Arena *arena, const Doc *config);

/* Scripts and cloud-config, read for their call of /etc/eks/bootstrap.sh. */
#pragma once

#include "../dialects.h"
#include "../shell/shell.h"

#define BOOTSTRAP_PATH "/etc/eks/bootstrap.sh"

/* A script or cloud-config, and the layer that keeps its place among the others. */
typedef struct {
    const Source *source;
    Doc *cloud_config;
    Layer *layer;
} Script;

struct Scripts {
    Reading *reading;
    Machine machine;
    VECTOR(Script) list;

    Layer *current;   /* of the script being followed */
    Strings skipped;  /* the programs that it would run */
    Layer *called;    /* of the script that made the call */
    bool just_called; /* no other program has run since */
    bool refused, is_real_call;
    Origin last_touch;
    VECTOR(Doc *) preludes;       /* files that an edit makes bootstrap.sh source */
    const Doc *option_assignment; /* what an edit makes it do with --kubelet-extra-args */
};

/* bootstrap_call.c: fills `layer` from the call's arguments and environment. */
void bootstrap_call_read(Scripts *scripts, Shell *shell, Arguments arguments, Layer *layer);
/* Refuses a script because `what` depends on `unknown`. */
void scripts_refuse(Scripts *scripts, Origin origin, const char *what, const Doc *unknown);

/* bootstrap_edit.c. The first is true for a command that is an edit which it follows. The second
 * gives the edits their effect on the shell and the arguments of a call. */
bool bootstrap_edit_notice(Scripts *scripts, Shell *shell, Arguments arguments);
void bootstrap_edit_apply(Scripts *scripts, Shell *script, Arguments arguments);

/* metadata.c: curl, wget, imds and ec2-metadata, where they ask the metadata service. */
bool metadata_run(Scripts *scripts, Shell *shell, Arguments arguments, Status *ret_status);
/* `path` is below /latest/. The result may be unknown. */
Doc *metadata_look_up(Scripts *scripts, Shell *shell, const char *path, Origin origin);

/* eksctl.c: its helper scripts, known by their paths. */
bool eksctl_run(Scripts *scripts, Shell *shell, Arguments arguments, Status *ret_status);

/* cloud_config.c */
void cloud_config_write_files(Shell *shell, const Doc *config);
void cloud_config_run(Shell *shell, const Doc *config, const char *key);
/* without_call.c: whether the text names a file that only AL2 or eksctl has. */
bool is_only_for_al2(const char *text);

/* runnable.c: bootcmd and write_files if `is_early`, else runcmd. NULL if there is nothing. */
const char *cloud_config_as_script(Arena *arena, const Doc *config, bool is_early);
/* The keys that are cloud-init's alone. */
Strings cloud_config_other_keys(Arena *arena, const Doc *config);

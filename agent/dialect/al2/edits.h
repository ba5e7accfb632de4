/* A call of bootstrap.sh and the edits of AL2's files around it, as settings.
 *
 * A real call and the script reader go the same way:
 *
 *   edits_new -> edits_notice, for each change -> bootstrap_call -> edits_notice -> edits_finish
 *
 * A value is a string, or else unknown: null, with a text that says what it depends on and an
 * origin that says since where. An unknown value that counts is refused.
 *
 * Files are a map from absolute path to value. A path that it lacks is as shipped, so a reader can
 * ask call_shipped_text when a script first reads the file. The shipped files count as they are at
 * the call. kubelet's drop-ins count as the last script leaves them, with or without a restart,
 * since a node loads its settings again when the scripts end. */
#pragma once

#include "nodeboot/dialect/call.h"

#define BOOTSTRAP_PATH "/etc/eks/bootstrap.sh"

/* What a node writes during the call. A reader cannot know what these hold afterwards. */
#define CALL_WRITTEN_PATHS                                                                         \
    STRINGS(PATH_AL2_KUBELET_CONFIG, PATH_AL2_PROVIDER_CONFIG, PATH_CONTAINERD_CONFIG, PATH_CA,    \
            "/var/lib/kubelet/kubeconfig", "/etc/eks/kubelet/environment")

typedef struct {
    const Doc *arguments;   /* a list, without the program's name */
    const Doc *environment; /* name -> value */
    const Doc *files;
    const char *directory; /* the caller's; NULL if `files` has relative paths as they are given */
    const Doc *passed_arguments; /* --kubelet-extra-args of an edited bootstrap.sh; or NULL */
} BootstrapCall;

typedef struct Edits Edits;

Edits *edits_new(Reading *reading, bool is_real_call);

/* Tells of a command that has changed a file, or may have. Any absolute path may be given.
 * `content` is what the file holds then, and has to stay as it is; with NULL, the settings that
 * come of it get the origin of the file's last change. A change that has no effect, or none that is
 * in the result, gets its warning from edits_finish. */
void edits_notice(Edits *edits, const char *path, const Doc *content, Origin command);

/* Fills `layer`, whose origin is the call. A later call takes the place of an earlier one. */
void bootstrap_call(Edits *edits, const BootstrapCall *call, Layer *layer);

/* What the last call has written to CALL_EXTRA_DROP_IN, where a script may go on to edit it. NULL
 * if it has no extra arguments, and so leaves that file alone. */
const char *edits_extra_drop_in(const Edits *edits);

/* Once, after the last script, even if none has called. Only now does the last call's layer get
 * kubelet's flags, since a drop-in may replace --kubelet-extra-args. */
void edits_finish(Edits *edits, const Doc *files);

/* Refuses the scripts because `what` depends on `unknown`, and makes the reading partial. */
void edits_refuse(Edits *edits, Origin origin, const char *what, const Doc *unknown);

/* From a spec to the files of a node, in memory. */
#pragma once

#include "nodeboot/base/file.h"
#include "nodeboot/spec/spec.h"

#define PATH_KUBECONFIG "/var/lib/kubelet/kubeconfig"
/* kubelet's drop-in has this as a condition. It is written last, after a whole set. */
#define PATH_CONFIGURED "/run/nodeboot/configured"
/* Its content, by which a later release knows that it has come in the middle of a boot. */
#define CONFIGURED_BY "nodeboot " NODEBOOT_VERSION "\n"
/* There while containerd may pull beside the scripts. Its removal restarts containerd, so that
 * whatever they have changed counts, as if it had started after them. */
#define PATH_PULLS_BESIDE_SCRIPTS "/run/nodeboot/pulls-beside-scripts"

/* What has to follow when a file changes or goes. */
typedef enum {
    ACTION_RELOAD_SYSTEMD = 1 << 0,
    ACTION_RESTART_RESOLVED = 1 << 1,
    ACTION_RESTART_CONTAINERD = 1 << 2,
    ACTION_RESTART_KUBELET = 1 << 3,
    ACTION_PREPARE_HOST = 1 << 4,
} Action;
enum { ACTIONS_RESTART_PROGRAMS = ACTION_RESTART_CONTAINERD | ACTION_RESTART_KUBELET };

typedef enum { MAY_START_NOTHING, MAY_START_RUNTIME, MAY_START_KUBELET } MayStart;

/* `spec` is complete and has no errors. */
FileSet render_node(const Spec *spec, MayStart may_start);

/* Someone made `edited` out of `base`, which was our version of the file. Gives the file's new
 * version with that edit kept. JSON and TOML merge by key, and other files by line. False if
 * that cannot be done. */
bool render_carry_edit(Arena *arena, const File *file, Bytes base, Bytes edited,
                       Bytes *ret_content);
/* `file` with the content that an edit has given it. It is private if that may hold a secret. */
File render_edited_file(File file, Bytes content);
/* Whether `other` is the same to whoever reads the file. */
bool render_means_the_same(Arena *arena, const File *file, Bytes other);

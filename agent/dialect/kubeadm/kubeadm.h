/* `kubeadm join`, from its command line to a layer:
 *
 *   command.c -> join_config.c -> discovery_file.c -> patches.c -> flags.c
 *
 * join.c takes those steps, for a real call and for one that the script reader has come to. */
#pragma once

#include "../dialects.h"
#include "../fields.h"
#include "nodeboot/dialect/given_files.h"
#include "nodeboot/spec/kubeadm.h"

typedef struct {
    Reading *reading;
    Arena *arena;
    Findings *findings;
    Layer *layer;
    GivenFiles files;
    bool is_real_call;          /* so a file that it lacks does not exist */
    const Source *given_config; /* in place of the file that --config names; or NULL */

    bool lacks_files;
    /* What only the real kubeadm does, and where the call asks for it. */
    const char *kubeadms_own;
    Origin own_origin;
} Join;

/* join.c */
/* Fills the layer, whose origin is the call. `arguments` is a list of strings. */
void join_read(Join *join, const Doc *arguments);
/* A key of SETTING_KUBEADM_JOIN, or NULL. */
Doc *join_get(const Join *join, const char *key);
void join_set(Join *join, const char *key, Doc *value);
void join_leave_to_kubeadm(Join *join, Origin origin, const char *what);
/* NULL after an error at `named_at`. */
const Source *join_open(Join *join, const char *path, Origin named_at);

/* command.c */
/* The first argument that is no option, such as "join"; or "". */
const char *command_verb(const Doc *arguments);
void command_read(Join *join, const Doc *arguments);

/* join_config.c */
void join_config_read(Join *join, const Doc *path);
/* Sets one field, such as "nodeRegistration.name", for an option. */
void join_config_set(Join *join, const char *path, Doc *value, const char *what);

void discovery_file_read(Join *join, const Doc *path);
/* Lays the files of a directory over kubelet's config. */
void patches_apply(Join *join, const Doc *directory, Doc *config);
/* flags.c: kubeadm's own, then kubeletExtraArgs, then KUBELET_EXTRA_ARGS. */
void flags_assemble(Join *join);
/* kubeadm is taken to have the same version. */
unsigned join_kubelet_minor(const Join *join);

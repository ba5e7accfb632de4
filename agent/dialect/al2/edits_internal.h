/* What the files behind edits.h share. */
#pragma once

#include "edits.h"

#define PATH_CONTAINERD_TEMPLATE "/etc/eks/containerd/containerd-config.toml"
#define PATH_KUBELET_UNIT_TEMPLATE "/etc/eks/containerd/kubelet-containerd.service"

typedef struct {
    const char *path;
    Origin command;
    const Doc *content; /* after the command; may be NULL */
    bool is_after_call;
} FileChange;

struct Edits {
    Reading *reading;
    Arena *arena;
    Findings *findings;
    bool is_real_call;
    VECTOR(FileChange) changes;

    /* Of the last call. */
    Layer *layer;
    Doc *extra_arguments;        /* NULL if it has none */
    const Doc *passed_arguments; /* the same, before an edited bootstrap.sh added to them */
    bool has_containerd_file;
    Doc *files_at_call; /* only kubelet's unit, and the drop-ins that the call replaces */
};

/* bootstrap_call.c: the value of --kubelet-extra-args. */
void bootstrap_add_extra_arguments(const Edits *edits, Layer *layer, const Doc *value);

/* edits.c: takes the files at a call, whose options are in `edits` by now. */
void edits_take(Edits *edits, const Doc *files);
Origin edits_last_change(const Edits *edits, const char *path, Origin otherwise);
/* The text of a file that counts. NULL if it is not in `files`, or is unknown and so refused. */
const Source *edits_source(Edits *edits, const Doc *files, const char *path);

/* shipped_files.c: a file's text as shipped, and the settings that come of an edit of it. */
typedef const char *ShippedText(Arena *arena);
typedef void ShippedReader(Edits *edits, const char *path, const Source *edited);
ShippedText kubelet_config_text, containerd_template_text, max_pods_table_text,
    credential_providers_text;
ShippedReader kubelet_config_read, containerd_template_read, max_pods_table_read,
    credential_providers_read;

/* kubelet_unit.c */
ShippedText kubelet_unit_text;
/* Whether one string of kubelet's arguments has every flag and list item of another. */
bool arguments_include(Arena *arena, const char *arguments, const char *others);
/* Gives the call's layer its flags, from the unit, its drop-ins and the extra arguments. */
void kubelet_unit_read(Edits *edits, const Doc *files);

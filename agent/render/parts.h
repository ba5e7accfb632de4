/* The parts of render_node, and what they share. */
#pragma once

#include "nodeboot/render/render.h"

typedef struct {
    Arena *arena;
    const Spec *spec;
    FileSet set;
} Renderer;

void render_add(Renderer *renderer, const char *path, const char *text, unsigned mode,
                unsigned actions);
/* Adds the bytes of a value in base64, if there is one. */
void render_add_decoded(Renderer *renderer, const char *path, const Doc *base64, unsigned mode,
                        unsigned actions);

/* The mode of a file that is made from `doc`. */
unsigned render_mode_for(const Doc *doc);

/* In double quotes, as systemd reads them in an environment file. */
const char *render_quoted(Arena *arena, const char *text);

const char *render_own_path(const Renderer *renderer);

/* Flags as the value of a variable that a unit splits into words. It has no quotes around it. */
const char *render_words(Arena *arena, const Strings *flags);
/* A kubeconfig whose one cluster and one user have yet to be filled in. */
Doc *render_kubeconfig_frame(Arena *arena, Doc **ret_cluster, Doc **ret_user);

/* All the files of a node that joins as with kubeadm. */
void render_kubeadm(Renderer *renderer);

/* These two add the flags that kubelet needs for their files. */
void render_kubeconfig(Renderer *renderer, Strings *flags);
void render_credential_providers(Renderer *renderer, Strings *flags);
void render_containerd(Renderer *renderer);
void render_machine(Renderer *renderer);
void render_kubelet(Renderer *renderer);
void render_systemd(Renderer *renderer);
void render_dns_cache(Renderer *renderer);
bool is_file_of_dns_cache(const Spec *spec, const char *path);

/* Reports an error for each file that could not be written beside the others. */
void render_check_paths(const Renderer *renderer);

/* Comes last, and gives each file its reconcile mode. */
void render_modes(Renderer *renderer);
const char *render_mode_of(const Spec *spec, const char *path);

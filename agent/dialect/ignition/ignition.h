/* Ignition configs, as Typhoon's worker modules and Cluster API make them, read for what they want
 * of kubelet. */
#pragma once

#include "../dialects.h"

/* A config with all that it refers to folded in. Nothing in it has touched a disk. */
typedef struct {
    Reading *reading;
    Arena *arena;
    Origin origin;
    Doc *files; /* path -> {resources, mode, keeps, isOwned}; what is used is taken out */
    Doc *units; /* name -> {contents, mask, dropins (name -> contents)} */
    Strings ssh_keys, left_out;
    size_t budget_bytes;
} Ignition;

/* config.c. False after an error. */
bool ignition_fold(Ignition *ignition, const Source *source);
/* Takes a file out and decodes it. NULL if the config has no such file, or after an error. */
const Source *ignition_take_file(Ignition *ignition, const char *path);

/* resource.c: {source, compression, verification}. False after an error. */
bool resource_read(Ignition *ignition, const Doc *resource, const char *what, Bytes *ret_content);

/* unit.c: kubelet's own arguments, from whichever command carries them. NULL after an error. */
Doc *unit_kubelet_words(Ignition *ignition, const char **ret_image);

/* kubeconfig.c */
void kubeconfig_read(Ignition *ignition, const Source *source, Layer *layer);

/* cluster_api.c: takes kubeadm.service and the files out, as scripts. False if there is no such
 * unit. */
bool cluster_api_read(Ignition *ignition);

/* extras.c: whatever kubelet did not use. */
void extras_add_file(Layer *layer, const char *path, Bytes content, int64_t mode, Origin origin);
void extras_read(Ignition *ignition, Layer *layer);

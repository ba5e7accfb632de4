/* What the dialects' writers share. Each takes out of `given` what it has dealt with. */
#pragma once

#include "fields.h"
#include "nodeboot/dialect/write.h"

/* containerd's table for CRI in schema 2, and the two that replace it. */
#define CRI_TABLE "io.containerd.grpc.v1.cri"
#define CRI_TABLES STRINGS(CRI_TABLE, "io.containerd.cri.v1.images", "io.containerd.cri.v1.runtime")

const char *nodeadm_write(Layer *given, const Spec *spec);
const char *bottlerocket_write(Layer *given, const Spec *spec);
const char *al2_write(Layer *given, const Spec *spec);

/* Removes the value at keys joined by dots, and the maps that this leaves empty. */
Doc *take_at(Doc *map, const char *path);
/* `path` is within the setting, or NULL for all of it. NULL if it is not set. */
Doc *given_take(Layer *given, Setting setting, const char *path);
/* Reads a table backwards, for its rows that have the reader `read`. */
void given_write_fields(Layer *given, const FieldTable *table, FieldReader *read, Doc *out);
/* Turns flags into the fields of kubelet's config that mean the same. A map does not quite: as a
 * flag it replaces the defaults, and as a field it adds to them. */
void given_fold_flags(Layer *given, const Spec *spec, bool maps_too);
/* For a tool that has no --use-max-pods, no IP family apart from its addresses, and does not ask
 * EKS about the cluster: the facts may have those answers. */
void given_spell_out(Layer *given, const Spec *spec);
/* Warns if a setting is missing that `tool` demands, though nodeboot would ask EKS for it. */
void given_require(const Layer *given, const Spec *spec, Setting setting, const char *what,
                   const char *tool);
/* The name, the address, labels, taints and flags, each escaped as one of kubelet's extra
 * arguments. */
Strings given_take_arguments(Layer *given);

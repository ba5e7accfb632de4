/* What the files about containerd's config share. */
#pragma once

#include "steps.h"

#define CRI_V2 "io.containerd.grpc.v1.cri"
#define CRI_IMAGES "io.containerd.cri.v1.images"
#define CRI_RUNTIME "io.containerd.cri.v1.runtime"
#define TRANSFER_SERVICE "io.containerd.transfer.v1.local"

#define SOCI_SOCKET "/run/soci-snapshotter-grpc/soci-snapshotter-grpc.sock"
#define DEFAULT_ORIGIN "nodeboot default"

/* Schema 3 splits schema 2's one CRI table in two, and moves a few keys. Schema 4 has the same. */
typedef struct {
    const char *images, *runtime;
    const char *pause_image;
    const char *snapshots; /* where, within the images table, the keys about snapshots go */
} Schema;

/* containerd_schema.c */
/* Also true if the machine's version is not known. */
bool containerd_is_at_least(const Spec *spec, unsigned major, unsigned minor);
const Schema *containerd_schema(int64_t version);
/* The schema to write `given` in. Takes its `version` out. */
int64_t containerd_choose_version(Spec *spec, Doc *given);
/* Reports what a finished config has that its schema, or this containerd, does not. */
void containerd_check_version(Spec *spec, const Doc *config);
/* A table below `plugins`, or NULL. */
Doc *containerd_plugin(const Doc *config, const char *name);

/* containerd_pulls.c: makes a finished config's mirrors and its way of pulling agree. */
void containerd_settle_pulls(Spec *spec, Doc *config, const Schema *schema);

/* soci.c */
void soci_resolve(Spec *spec);

/* Bottlerocket's defaults for pulling differ from those of Amazon Linux, which the others get. */
static inline bool pulls_as_bottlerocket(const Spec *spec) {
    return text_equal(spec->merged.dialect->id, "bottlerocket");
}

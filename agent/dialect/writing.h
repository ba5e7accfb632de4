/* What the dialects' writers share. Each takes out of `given` what it has dealt with. */
#pragma once

#include "fields.h"
#include "nodeboot/dialect/write.h"

const char *nodeadm_write(Layer *given, const Spec *spec);
const char *bottlerocket_write(Layer *given, const Spec *spec);
const char *al2_write(Layer *given, const Spec *spec);

/* `path` is within the setting, or NULL for all of it. NULL if it is not set. */
Doc *given_take(Layer *given, Setting setting, const char *path);
/* Reads a table backwards, for its rows that have the reader `read`. */
void given_write_fields(Layer *given, const FieldTable *table, FieldReader *read, Doc *out);
/* Turns flags into the fields of kubelet's config that mean the same. A map does not quite: as a
 * flag it replaces the defaults, and as a field it adds to them. */
void given_fold_flags(Layer *given, const Spec *spec, bool maps_too);
/* For a dialect that has no --use-max-pods, and no IP family apart from its addresses. */
void given_spell_out(Layer *given);
/* The name, the address, labels, taints and flags, each escaped as one of kubelet's extra
 * arguments. */
Strings given_take_arguments(Layer *given);

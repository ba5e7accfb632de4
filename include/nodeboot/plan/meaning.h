/* A node's meaning is a flat map of keys to strings, in which two spellings of one value are the
 * same string. Each string keeps its origin. */
#pragma once

#include "nodeboot/spec/spec.h"

/* `text` may be NULL. */
void meaning_add_text(Doc *meaning, const char *key, const char *text, Origin origin);
/* Adds each value below `key`, unless it is empty. `value` may be NULL. */
void meaning_add_tree(Doc *meaning, const char *key, const Doc *value);
/* For labels and taints, where an empty value counts. */
void meaning_add_pairs(Doc *meaning, const Spec *spec, Setting setting);
/* Those of kubelet's flags that its config does not show. */
void meaning_add_flags(Doc *meaning, const Spec *spec);
/* The keys of both, sorted. */
Strings meaning_keys(Arena *arena, const Doc *one, const Doc *other);
/* One of those keys, without any secret in it. */
const char *meaning_key_shown(Arena *arena, const Doc *one, const Doc *other, const char *key);

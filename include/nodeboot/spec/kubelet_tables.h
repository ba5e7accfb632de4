/* What each version of kubelet knows. tools/kubelet_tables.py takes it from the real programs, and
 * from their source for the versions that it has no program for. */
#pragma once

#include "nodeboot/doc/doc.h"

#include "nodeboot/base/text.h"

typedef enum {
    KUBELET_FLAGS,  /* without dashes */
    KUBELET_FIELDS, /* dotted paths, where `*` stands for the items of a list or map */
    KUBELET_GATES,
    KUBELET_CIPHER_SUITES,
    KUBELET_GATE_NEEDS, /* "A>B", where the gate A can only be on if B is */
} KubeletTable;

typedef enum __attribute__((packed)) {
    KUBELET_ANY,
    KUBELET_BOOL,
    KUBELET_INT32,
    KUBELET_INT,
    KUBELET_FLOAT,
    KUBELET_STRING,
    KUBELET_DURATION,
    KUBELET_LIST,
    KUBELET_MAP,
    KUBELET_OBJECT,
    KUBELET_GATE_OFF,
    KUBELET_GATE_ON,
    KUBELET_GATE_LOCKED_OFF,
    KUBELET_GATE_LOCKED_ON,
} KubeletType;

typedef struct {
    uint8_t name_size; /* with its NUL */
    KubeletType type;
    uint8_t first_minor, last_minor;
} KubeletEntry;

unsigned kubelet_oldest_minor(void);
/* The newest whose real program the tables come from. We assume it if the version is not known. */
unsigned kubelet_newest_minor(void);
/* Where the tables end. */
unsigned kubelet_last_known_minor(void);

/* The entry in kubelet 1.`minor`, or NULL. A version beyond the tables gets the nearest one's. */
const KubeletEntry *kubelet_find(KubeletTable table, const char *name, unsigned minor);
/* The entry in the last version of the tables that has one. */
const KubeletEntry *kubelet_find_ever(KubeletTable table, const char *name);
/* Whether the name was removed before the oldest version. The functions above do not find those. */
bool kubelet_is_long_gone(KubeletTable table, const char *name);
/* All the names in kubelet 1.`minor`. */
Strings kubelet_names(Arena *arena, KubeletTable table, unsigned minor);
/* A name in kubelet 1.`minor` that is spelt nearly the same, or NULL. */
const char *kubelet_suggest(KubeletTable table, const char *name, unsigned minor);

/* Each is NULL if we know of no counterpart. */
const char *kubelet_field_of_flag(const char *flag);
const char *kubelet_flag_of_field(const char *field);
/* A field's value as its flag takes it, and what parts the keys of a map from their values there.
 */
const char *kubelet_flag_value(Arena *arena, const char *flag, const Doc *value);
char kubelet_pair_separator(const char *flag);

#include "nodeboot/spec/kubelet_tables.h"

#include <sys/param.h>

#include "nodeboot/base/suggest.h"

/* The minor version of the rows for names that were removed before the oldest one. */
enum { LONG_AGO = 0 };

static const unsigned minor_range[3] = {
#include "tables/kubelet_versions.inc"
};
static const KubeletEntry flags[] = {
#include "tables/kubelet_flags.inc"
};
static const KubeletEntry fields[] = {
#include "tables/kubelet_fields.inc"
};
static const KubeletEntry gates[] = {
#include "tables/kubelet_gates.inc"
};
static const KubeletEntry cipher_suites[] = {
#include "tables/kubelet_cipher_suites.inc"
};
static const KubeletEntry gate_needs[] = {
#include "tables/kubelet_gate_needs.inc"
};

static const struct {
    const KubeletEntry *entries;
    size_t count;
} tables[] = {
    [KUBELET_FLAGS] = {flags, COUNT_OF(flags)},
    [KUBELET_FIELDS] = {fields, COUNT_OF(fields)},
    [KUBELET_GATES] = {gates, COUNT_OF(gates)},
    [KUBELET_CIPHER_SUITES] = {cipher_suites, COUNT_OF(cipher_suites)},
    [KUBELET_GATE_NEEDS] = {gate_needs, COUNT_OF(gate_needs)},
};

unsigned kubelet_oldest_minor(void) {
    return minor_range[0];
}

unsigned kubelet_newest_minor(void) {
    return minor_range[1];
}

unsigned kubelet_last_known_minor(void) {
    return minor_range[2];
}

static unsigned nearest_known(unsigned minor) {
    return MIN(MAX(minor, kubelet_oldest_minor()), kubelet_last_known_minor());
}

static bool is_in_version(const KubeletEntry *entry, unsigned minor) {
    return entry->first_minor <= minor && minor <= entry->last_minor;
}

static const KubeletEntry *find(KubeletTable table, const char *name, unsigned minor) {
    cost_steps(tables[table].count / 4);
    for (size_t i = 0; i < tables[table].count; i++) {
        const KubeletEntry *entry = &tables[table].entries[i];
        if (*entry->name == *name && is_in_version(entry, minor) && strcmp(entry->name, name) == 0)
            return entry;
    }
    return NULL;
}

const KubeletEntry *kubelet_find(KubeletTable table, const char *name, unsigned minor) {
    return find(table, name, nearest_known(minor));
}

const KubeletEntry *kubelet_find_ever(KubeletTable table, const char *name) {
    const KubeletEntry *entry = NULL;
    for (unsigned minor = kubelet_last_known_minor(); !entry && minor >= kubelet_oldest_minor();
         minor--)
        entry = find(table, name, minor);
    return entry;
}

bool kubelet_is_long_gone(KubeletTable table, const char *name) {
    return find(table, name, LONG_AGO);
}

Strings kubelet_names(Arena *arena, KubeletTable table, unsigned minor) {
    Strings names = {0};
    for (size_t i = 0; i < tables[table].count; i++) {
        if (is_in_version(&tables[table].entries[i], nearest_known(minor)))
            VECTOR_PUSH(arena, &names, tables[table].entries[i].name);
    }
    return names;
}

const char *kubelet_suggest(KubeletTable table, const char *name, unsigned minor) {
    Suggestion suggestion = {name};
    for (size_t i = 0; i < tables[table].count; i++) {
        if (is_in_version(&tables[table].entries[i], nearest_known(minor)))
            suggestion_offer(&suggestion, tables[table].entries[i].name);
    }
    return suggestion.nearest;
}

#include "nodeboot/spec/kubelet_tables.h"

#include <sys/param.h>

#include "nodeboot/base/suggest.h"

static const unsigned minor_range[2] = {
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

static const struct {
    const KubeletEntry *entries;
    size_t count;
} tables[] = {
    [KUBELET_FLAGS] = {flags, COUNT_OF(flags)},
    [KUBELET_FIELDS] = {fields, COUNT_OF(fields)},
    [KUBELET_GATES] = {gates, COUNT_OF(gates)},
    [KUBELET_CIPHER_SUITES] = {cipher_suites, COUNT_OF(cipher_suites)},
};

unsigned kubelet_oldest_minor(void) {
    return minor_range[0];
}

unsigned kubelet_newest_minor(void) {
    return minor_range[1];
}

static bool is_in_version(const KubeletEntry *entry, unsigned minor) {
    minor = MIN(MAX(minor, kubelet_oldest_minor()), kubelet_newest_minor());
    return entry->first_minor <= minor && minor <= entry->last_minor;
}

const KubeletEntry *kubelet_find(KubeletTable table, const char *name, unsigned minor) {
    for (size_t i = 0; i < tables[table].count; i++) {
        const KubeletEntry *entry = &tables[table].entries[i];
        if (is_in_version(entry, minor) && strcmp(entry->name, name) == 0)
            return entry;
    }
    return NULL;
}

const KubeletEntry *kubelet_find_ever(KubeletTable table, const char *name) {
    const KubeletEntry *entry = NULL;
    for (unsigned minor = kubelet_newest_minor(); !entry && minor >= kubelet_oldest_minor();
         minor--)
        entry = kubelet_find(table, name, minor);
    return entry;
}

const char *kubelet_suggest(KubeletTable table, const char *name, unsigned minor) {
    Suggestion suggestion = {name};
    for (size_t i = 0; i < tables[table].count; i++) {
        if (is_in_version(&tables[table].entries[i], minor))
            suggestion_offer(&suggestion, tables[table].entries[i].name);
    }
    return suggestion.nearest;
}

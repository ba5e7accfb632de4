#include "nodeboot/spec/kubelet_tables.h"

#include <sys/param.h>

#include "nodeboot/base/suggest.h"
#include "tables/kubelet_cipher_suites.inc"
#include "tables/kubelet_fields.inc"
#include "tables/kubelet_flags.inc"
#include "tables/kubelet_gate_needs.inc"
#include "tables/kubelet_gates.inc"

/* The minor version of the rows for names that were removed before the oldest one. */
enum { LONG_AGO = 0 };

static const unsigned minor_range[3] = {
#include "tables/kubelet_versions.inc"
};

/* The names follow one another, each with its NUL, until an empty one. Pointers would make the
 * daemon larger, and cost a relocation each at every start. */
typedef struct {
    const char *names;
    const KubeletEntry *entries;
    size_t count;
} Table;

#define NAME(name, type, first, last) name "\0"
#define ENTRY(name, type, first, last) {sizeof(name), type, first, last},
#define TABLE(ROWS)                                                                                \
    {                                                                                              \
        ROWS(NAME), (const KubeletEntry[]){ROWS(ENTRY)},                                           \
            sizeof((const KubeletEntry[]){ROWS(ENTRY)}) / sizeof(KubeletEntry)                     \
    }

static const Table tables[] = {
    [KUBELET_FLAGS] = TABLE(KUBELET_FLAGS_ROWS),
    [KUBELET_FIELDS] = TABLE(KUBELET_FIELDS_ROWS),
    [KUBELET_GATES] = TABLE(KUBELET_GATES_ROWS),
    [KUBELET_CIPHER_SUITES] = TABLE(KUBELET_CIPHER_SUITES_ROWS),
    [KUBELET_GATE_NEEDS] = TABLE(KUBELET_GATE_NEEDS_ROWS),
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
    const char *each = tables[table].names;
    for (const KubeletEntry *entry = tables[table].entries; *each; each += entry++->name_size) {
        if (*each == *name && is_in_version(entry, minor) && strcmp(each, name) == 0)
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
    const char *each = tables[table].names;
    for (const KubeletEntry *entry = tables[table].entries; *each; each += entry++->name_size) {
        if (is_in_version(entry, nearest_known(minor)))
            VECTOR_PUSH(arena, &names, each);
    }
    return names;
}

const char *kubelet_suggest(KubeletTable table, const char *name, unsigned minor) {
    Suggestion suggestion = {name};
    const char *each = tables[table].names;
    for (const KubeletEntry *entry = tables[table].entries; *each; each += entry++->name_size) {
        if (is_in_version(entry, nearest_known(minor)))
            suggestion_offer(&suggestion, each);
    }
    return suggestion.nearest;
}

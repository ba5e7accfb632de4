/* One tree for YAML, JSON and TOML, whose nodes know their origin.
 *
 * Readers accept NULL and nodes of another kind, and answer "absent", so a lookup can be chained
 * with no checks between. Maps keep their order, and find a key in constant time. */
#pragma once

#include "nodeboot/base/origin.h"

typedef enum {
    DOC_NULL,
    DOC_BOOL,
    DOC_INT,
    DOC_FLOAT,
    DOC_STRING,
    DOC_DATETIME,
    DOC_LIST,
    DOC_MAP,
} DocKind;

typedef struct Doc Doc;

typedef struct DocEntry {
    const char *key; /* NULL in a list */
    size_t key_size;
    Origin origin; /* of the key */
    Doc *value;
    struct DocEntry *next, *previous, *next_in_bucket;
} DocEntry;

struct Doc {
    DocKind kind;
    Origin origin;
    Arena *arena;

    /* Every scalar has a text. In YAML it is as written, so `1.10` can still become "1.10". */
    const char *text;
    size_t text_size;
    union {
        bool boolean;
        int64_t integer;
        double real;
    };
    bool is_unsigned; /* `integer` holds a uint64_t above INT64_MAX */
    uint8_t mark;     /* for the parser that made it */

    DocEntry *first, *last;
    size_t count;
    DocEntry **buckets;
    size_t bucket_count;
};

/* The body may remove `entry`. */
#define DOC_EACH(entry, doc)                                                                       \
    for (DocEntry * (entry) = doc_first(doc); (entry); (entry) = (entry)->next, cost_steps(1))

Doc *doc_new(Arena *arena, DocKind kind, Origin origin);
Doc *doc_new_bytes(Arena *arena, Bytes text, Origin origin);
Doc *doc_new_string(Arena *arena, const char *text, Origin origin);
Doc *doc_new_int(Arena *arena, int64_t number, Origin origin);
Doc *doc_new_bool(Arena *arena, bool value, Origin origin);
/* An empty map with no origin, for documents that we write. */
Doc *doc_new_map(Arena *arena);
/* Deep. Texts are shared with the original. */
Doc *doc_copy(Arena *arena, const Doc *doc);

static inline bool doc_is(const Doc *doc, DocKind kind) {
    return doc && doc->kind == kind;
}
/* Whether it is there and not null. */
static inline bool doc_is_set(const Doc *doc) {
    return doc && doc->kind != DOC_NULL;
}
/* "a list", "a number" and so on. */
const char *doc_describe(const Doc *doc);
DocEntry *doc_first(const Doc *doc);
size_t doc_count(const Doc *doc);
DocEntry *doc_find(const Doc *map, Bytes key);
Doc *doc_get(const Doc *map, const char *key);
/* Follows keys joined by dots. */
Doc *doc_at(const Doc *map, const char *path);
const char *doc_string(const Doc *doc);
/* The string at `path`, or "". */
const char *doc_text_at(const Doc *map, const char *path);
int64_t doc_int(const Doc *doc, int64_t otherwise);
bool doc_bool(const Doc *doc, bool otherwise);
Strings doc_strings(Arena *arena, const Doc *list);
Strings doc_keys(Arena *arena, const Doc *map);

/* Writers take the map or list itself, never NULL. Keys and texts are borrowed. */
void doc_append(Doc *list, Doc *value);
/* Replaces the value of an existing key in place. */
void doc_put(Doc *map, Bytes key, Origin key_origin, Doc *value);
void doc_set(Doc *map, const char *key, Doc *value);
/* Follows keys joined by dots, making maps as needed. */
void doc_set_at(Doc *map, const char *path, Doc *value);
/* The new value takes the map's origin. A NULL text is null. */
void doc_set_string(Doc *map, const char *key, const char *text);
void doc_set_int(Doc *map, const char *key, int64_t number);
void doc_set_bool(Doc *map, const char *key, bool value);
void doc_set_strings(Doc *map, const char *key, const Strings *strings);
/* The map or list at `key`, made if there is none. */
Doc *doc_ensure(Doc *map, const char *key, DocKind kind);
void doc_remove(Doc *container, DocEntry *entry);
/* Removes and returns the value at `key`, if any. */
Doc *doc_take(Doc *map, const char *key);

#include "nodeboot/doc/doc.h"

#include <inttypes.h>

/* Smaller maps are searched from their start. */
enum { INDEX_FROM_COUNT = 16 };
/* A larger map does not stay in the processor's cache. */
enum { CACHED_COUNT = 2000, CACHE_MISS_STEPS = 10 };

Doc *doc_new(Arena *arena, DocKind kind, Origin origin) {
    Doc *doc = ARENA_NEW(arena, Doc);
    *doc = (Doc){.kind = kind, .origin = origin, .arena = arena, .text = ""};
    return doc;
}

static Doc *new_scalar(Arena *arena, DocKind kind, Bytes text, Origin origin) {
    Doc *doc = doc_new(arena, kind, origin);
    doc->text = text.data;
    doc->text_size = text.size;
    return doc;
}

Doc *doc_new_bytes(Arena *arena, Bytes text, Origin origin) {
    return new_scalar(arena, DOC_STRING, (Bytes){bytes_text(arena, text), text.size}, origin);
}

Doc *doc_new_string(Arena *arena, const char *text, Origin origin) {
    return new_scalar(arena, DOC_STRING, bytes_of(text), origin);
}

Doc *doc_new_int(Arena *arena, int64_t number, Origin origin) {
    Doc *doc =
        new_scalar(arena, DOC_INT, bytes_of(arena_printf(arena, "%" PRId64, number)), origin);
    doc->integer = number;
    return doc;
}

Doc *doc_new_bool(Arena *arena, bool value, Origin origin) {
    Doc *doc = new_scalar(arena, DOC_BOOL, bytes_of(value ? "true" : "false"), origin);
    doc->boolean = value;
    return doc;
}

Doc *doc_new_map(Arena *arena) {
    return doc_new(arena, DOC_MAP, (Origin){0});
}

Doc *doc_copy(Arena *arena, const Doc *doc) {
    if (!doc)
        return NULL;
    Doc *copy = ARENA_NEW(arena, Doc);
    *copy = *doc;
    copy->arena = arena;
    copy->first = copy->last = NULL;
    copy->buckets = NULL;
    copy->count = copy->bucket_count = 0;
    DOC_EACH (entry, doc) {
        Doc *value = doc_copy(arena, entry->value);
        if (entry->key)
            doc_put(copy, (Bytes){entry->key, entry->key_size}, entry->origin, value);
        else
            doc_append(copy, value);
    }
    return copy;
}

const char *doc_describe(const Doc *doc) {
    static const char *const names[] = {
        [DOC_NULL] = "empty",     [DOC_BOOL] = "a boolean",  [DOC_INT] = "a number",
        [DOC_FLOAT] = "a number", [DOC_STRING] = "a string", [DOC_DATETIME] = "a date",
        [DOC_LIST] = "a list",    [DOC_MAP] = "a map",
    };
    return names[doc->kind];
}

DocEntry *doc_first(const Doc *doc) {
    return doc ? doc->first : NULL;
}

size_t doc_count(const Doc *doc) {
    return doc ? doc->count : 0;
}

static DocEntry **bucket_for(const Doc *map, Bytes key) {
    cost_bytes(4 * key.size);
    cost_steps(map->count > CACHED_COUNT ? CACHE_MISS_STEPS : 0);
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
    for (size_t i = 0; i < key.size; i++)
        hash = (hash ^ (unsigned char)key.data[i]) * 0x100000001b3;
    return &map->buckets[(hash ^ hash >> 32) % map->bucket_count];
}

static Bytes key_of(const DocEntry *entry) {
    return (Bytes){entry->key, entry->key_size};
}

DocEntry *doc_find(const Doc *map, Bytes key) {
    if (!doc_is(map, DOC_MAP))
        return NULL;
    DocEntry *entry = map->buckets ? *bucket_for(map, key) : map->first;
    while (entry && !bytes_equal(key_of(entry), key))
        entry = map->buckets ? entry->next_in_bucket : entry->next;
    return entry;
}

Doc *doc_get(const Doc *map, const char *key) {
    const DocEntry *entry = doc_find(map, bytes_of(key));
    return entry ? entry->value : NULL;
}

Doc *doc_at(const Doc *map, const char *path) {
    for (;;) {
        size_t size = strcspn(path, ".");
        const DocEntry *entry = doc_find(map, (Bytes){path, size});
        if (!entry || !path[size])
            return entry ? entry->value : NULL;
        map = entry->value;
        path += size + 1;
    }
}

const char *doc_string(const Doc *doc) {
    return doc_is(doc, DOC_STRING) ? doc->text : NULL;
}

const char *doc_text_at(const Doc *map, const char *path) {
    const char *text = doc_string(doc_at(map, path));
    return text ? text : "";
}

int64_t doc_int(const Doc *doc, int64_t otherwise) {
    return doc_is(doc, DOC_INT) && !doc->is_unsigned ? doc->integer : otherwise;
}

bool doc_bool(const Doc *doc, bool otherwise) {
    return doc_is(doc, DOC_BOOL) ? doc->boolean : otherwise;
}

Strings doc_strings(Arena *arena, const Doc *list) {
    Strings strings = {0};
    DOC_EACH (entry, list) {
        if (doc_is(entry->value, DOC_STRING))
            VECTOR_PUSH(arena, &strings, entry->value->text);
    }
    return strings;
}

Strings doc_keys(Arena *arena, const Doc *map) {
    Strings keys = {0};
    DOC_EACH (entry, map) {
        if (entry->key)
            VECTOR_PUSH(arena, &keys, entry->key);
    }
    return keys;
}

static DocEntry *add_entry(Doc *container, Origin origin, Doc *value) {
    DocEntry *entry = ARENA_NEW(container->arena, DocEntry);
    *entry = (DocEntry){.origin = origin, .value = value, .previous = container->last};
    *(container->last ? &container->last->next : &container->first) = entry;
    container->last = entry;
    container->count++;
    return entry;
}

void doc_append(Doc *list, Doc *value) {
    add_entry(list, value->origin, value);
}

static void index_entry(Doc *map, DocEntry *entry) {
    DocEntry **bucket = bucket_for(map, key_of(entry));
    entry->next_in_bucket = *bucket;
    *bucket = entry;
}

void doc_put(Doc *map, Bytes key, Origin key_origin, Doc *value) {
    DocEntry *entry = doc_find(map, key);
    if (entry) {
        entry->origin = key_origin;
        entry->value = value;
        return;
    }
    entry = add_entry(map, key_origin, value);
    entry->key = key.data;
    entry->key_size = key.size;

    if (map->count >= INDEX_FROM_COUNT && map->count > map->bucket_count) {
        map->bucket_count = 4 * map->count;
        map->buckets = arena_alloc(map->arena, map->bucket_count * sizeof(DocEntry *));
        DOC_EACH (each, map)
            index_entry(map, each);
    } else if (map->buckets) {
        index_entry(map, entry);
    }
}

void doc_set(Doc *map, const char *key, Doc *value) {
    doc_put(map, bytes_of(key), value->origin, value);
}

void doc_set_at(Doc *map, const char *path, Doc *value) {
    const char *key;
    while ((path = text_cut(map->arena, path, '.', &key))) {
        if (!doc_is(doc_get(map, key), DOC_MAP))
            doc_set(map, key, doc_new(map->arena, DOC_MAP, value->origin));
        map = doc_get(map, key);
    }
    doc_set(map, key, value);
}

void doc_set_string(Doc *map, const char *key, const char *text) {
    doc_set(map, key,
            text ? doc_new_string(map->arena, text, map->origin)
                 : doc_new(map->arena, DOC_NULL, map->origin));
}

void doc_set_int(Doc *map, const char *key, int64_t number) {
    doc_set(map, key, doc_new_int(map->arena, number, map->origin));
}

void doc_set_bool(Doc *map, const char *key, bool value) {
    doc_set(map, key, doc_new_bool(map->arena, value, map->origin));
}

void doc_set_strings(Doc *map, const char *key, const Strings *strings) {
    Doc *list = doc_new(map->arena, DOC_LIST, map->origin);
    VECTOR_EACH (text, strings)
        doc_append(list, doc_new_string(map->arena, *text, map->origin));
    doc_set(map, key, list);
}

Doc *doc_ensure(Doc *map, const char *key, DocKind kind) {
    Doc *value = doc_get(map, key);
    if (!doc_is(value, kind)) {
        value = doc_new(map->arena, kind, map->origin);
        doc_set(map, key, value);
    }
    return value;
}

void doc_remove(Doc *container, DocEntry *entry) {
    *(entry->previous ? &entry->previous->next : &container->first) = entry->next;
    *(entry->next ? &entry->next->previous : &container->last) = entry->previous;
    container->count--;
    if (!container->buckets)
        return;
    DocEntry **link = bucket_for(container, key_of(entry));
    while (*link != entry)
        link = &(*link)->next_in_bucket;
    *link = entry->next_in_bucket;
}

Doc *doc_take(Doc *map, const char *key) {
    DocEntry *entry = doc_find(map, bytes_of(key));
    if (!entry)
        return NULL;
    doc_remove(map, entry);
    return entry->value;
}

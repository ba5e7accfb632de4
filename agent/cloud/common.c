/* What all clouds share: reading variables, and taking facts from a reply. */

#include <stdlib.h>

#include "nodeboot/base/address.h"
#include "nodeboot/cloud/cloud.h"

enum { ITEMS_MAX = 200, ITEM_MAX_BYTES = 256 };

const char *const notice_kind_names[NOTICE_KIND_COUNT] = {
    [NOTICE_SPOT] = "spot", [NOTICE_REBALANCE] = "rebalance", [NOTICE_SCHEDULED] = "scheduled"};

const char *cloud_getenv(const Doc *environment, const char *name) {
    const char *value = doc_string(doc_get(environment, name));
    value = value ? value : getenv(name);
    return value && *value ? value : NULL;
}

bool cloud_variable_is(const Doc *environment, const char *name, const char *value) {
    const char *text = cloud_getenv(environment, name);
    return text && strcasecmp(text, value) == 0;
}

const char *cloud_fact(Arena *arena, const Doc *reply, const char *path) {
    const Doc *value = doc_at(reply, path);
    return doc_is_set(value) && *value->text && text_is_plain(value->text)
               ? arena_strdup(arena, value->text)
               : NULL;
}

const char *cloud_address(Arena *arena, const char *text) {
    return text && address_is_valid(text) ? arena_strdup(arena, text) : NULL;
}

static void add_items(Doc *items, const char *prefix, const Doc *map) {
    Arena *arena = items->arena;
    DOC_EACH (entry, doc_is(map, DOC_MAP) ? map : NULL) {
        const Doc *value = entry->value;
        if (value->origin.secret || strstr(entry->key, "pass") || strstr(entry->key, "seed") ||
            strstr(entry->key, "keys") || items->count >= ITEMS_MAX)
            continue;
        const char *path = arena_printf(arena, "%s%s", prefix, entry->key);
        if (value->kind == DOC_MAP)
            add_items(items, arena_printf(arena, "%s/", path), value);
        else if (doc_is_set(value) && *value->text && value->text_size <= ITEM_MAX_BYTES &&
                 text_is_plain(value->text) && text_is_plain(path))
            doc_set_string(items, path, arena_strdup(arena, value->text));
    }
}

Doc *cloud_metadata_items(Arena *arena, const Doc *metadata) {
    Doc *items = doc_new_map(arena);
    add_items(items, "", metadata);
    return items;
}

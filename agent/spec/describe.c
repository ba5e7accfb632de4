/* The spec as a flat list, for people and programs to read. */

#include "nodeboot/base/redact.h"
#include "nodeboot/doc/secrets.h"
#include "nodeboot/spec/spec.h"

/* What each layer has at one key, the latest layer first. */
typedef VECTOR(const Doc *) Rivals;

/* `secret` is for a setting whose every string is one. */
static Doc *shown(Arena *arena, const Doc *value, bool secret) {
    if (value->kind == DOC_STRING || (value->origin.secret && value->text_size))
        return doc_new_string(
            arena, secret ? REDACT_HIDDEN : redact_value(arena, value->origin, value->text),
            value->origin);
    if (!value->count)
        return doc_copy(arena, value);
    Doc *copy = doc_new(arena, value->kind, value->origin);
    DOC_EACH (entry, value) {
        if (entry->key)
            doc_set(copy, doc_key_shown(arena, entry), shown(arena, entry->value, secret));
        else
            doc_append(copy, shown(arena, entry->value, secret));
    }
    return copy;
}

static Doc *item_of(Arena *arena, const char *key, const Doc *value, bool secret) {
    Doc *item = doc_new_map(arena);
    if (key)
        doc_set_string(item, "key", key);
    doc_set(item, "value", shown(arena, value, secret));
    doc_set_string(item, "origin", origin_describe(arena, value->origin));
    return item;
}

static bool is_same_place(Origin a, Origin b) {
    if (origin_is_built_in(a) && origin_is_built_in(b))
        return true;
    return a.source == b.source && a.line == b.line && a.column == b.column;
}

/* Whether a layer's value is still there: itself, or as items of a list that was put together. */
static bool lives_on(const Doc *rival, const Doc *value) {
    if (rival->kind != DOC_LIST || !rival->count || value->kind != DOC_LIST)
        return is_same_place(rival->origin, value->origin);
    DOC_EACH (item, value) {
        if (is_same_place(rival->first->value->origin, item->value->origin))
            return true;
    }
    return false;
}

static Doc *overridden(Arena *arena, const Doc *value, const Rivals *rivals, bool secret) {
    Doc *list = doc_new(arena, DOC_LIST, value->origin);
    VECTOR_EACH (rival, rivals) {
        if (!lives_on(*rival, value))
            doc_append(list, item_of(arena, NULL, *rival, secret));
    }
    return list;
}

static void describe(Doc *list, const char *key, const Doc *value, const Rivals *rivals,
                     bool secret) {
    Arena *arena = list->arena;
    DocEntry *before = list->last;
    size_t index = 0;
    DOC_EACH (entry, value) {
        Rivals inner = {0};
        VECTOR_EACH (rival, rivals) {
            if (entry->key && doc_is_set(doc_get(*rival, entry->key)))
                VECTOR_PUSH(arena, &inner, doc_get(*rival, entry->key));
        }
        describe(list,
                 entry->key ? arena_printf(arena, "%s.%s", key, doc_key_shown(arena, entry))
                            : arena_printf(arena, "%s[%zu]", key, index++),
                 entry->value, &inner, secret);
    }
    if (doc_is_set(value) && !value->count)
        doc_append(list, item_of(arena, key, value, secret));

    /* A list replaces another as a whole, so its first item's origin is the whole list's. */
    const DocEntry *first = before ? before->next : list->first;
    if (first && (value->kind != DOC_MAP || !value->count))
        doc_set(first->value, "overrode", overridden(arena, value, rivals, secret));
}

Doc *spec_describe(Arena *arena, const Spec *spec) {
    Doc *list = doc_new(arena, DOC_LIST, (Origin){0});
    for (Setting setting = 0; setting < SETTING_COUNT; setting++) {
        Rivals rivals = {0};
        for (size_t i = spec->layers.count; i-- && setting != SETTING_KUBELET_FLAGS;) {
            if (doc_is_set(spec->layers.items[i]->settings[setting]))
                VECTOR_PUSH(arena, &rivals, spec->layers.items[i]->settings[setting]);
        }
        const Doc *value =
            setting == SETTING_KUBELET_CONFIG ? spec->effective : spec_get(spec, setting);
        describe(list, setting_name(setting), value, &rivals, setting_is_secret(setting));
    }
    return list;
}

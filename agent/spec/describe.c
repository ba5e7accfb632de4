/* The spec, or its change, as a flat list for people and programs to read. */

#include "nodeboot/doc/json.h"
#include "nodeboot/doc/secrets.h"
#include "nodeboot/spec/kubelet_tables.h"
#include "nodeboot/spec/spec.h"

enum { CHANGE_MAX_BYTES = 100 };

/* What each layer has at one key, the latest layer first. */
typedef VECTOR(const Doc *) Rivals;

static Doc *item_of(Arena *arena, const char *key, const Doc *value, bool secret) {
    Doc *item = doc_new_map(arena);
    if (key)
        doc_set_string(item, "key", key);
    doc_set(item, "value", doc_without_secrets(arena, value, secret));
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

static const Doc *in_effect(const Spec *spec, Setting setting) {
    return setting == SETTING_KUBELET_CONFIG ? spec->effective : spec_get(spec, setting);
}

Doc *spec_describe(Arena *arena, const Spec *spec) {
    Doc *list = doc_new(arena, DOC_LIST, (Origin){0});
    for (Setting setting = 0; setting < SETTING_COUNT; setting++) {
        Rivals rivals = {0};
        for (size_t i = spec->layers.count; i-- && setting != SETTING_KUBELET_FLAGS;) {
            if (doc_is_set(spec->layers.items[i]->settings[setting]))
                VECTOR_PUSH(arena, &rivals, spec->layers.items[i]->settings[setting]);
        }
        describe(list, setting_name(setting), in_effect(spec, setting), &rivals,
                 setting_is_secret(setting));
    }
    return list;
}

static const char *as_text(Arena *arena, const Doc *value) {
    if (!value || value->kind == DOC_NULL)
        return NULL;
    return doc_string(value) ? value->text
                             : text_trim(arena, json_write(arena, value, JSON_ONE_LINE));
}

static void set_shown(Doc *item, const char *key, const Doc *value, bool secret) {
    Arena *arena = item->arena;
    const char *text =
        doc_is_set(value) ? as_text(arena, doc_without_secrets(arena, value, secret)) : NULL;
    doc_set_string(item, key,
                   text ? arena_strdup(arena, text_shorten(arena, text, CHANGE_MAX_BYTES)) : NULL);
}

static void add_changes(Doc *list, const char *key, const Doc *before, const Doc *after,
                        bool secret) {
    Arena *arena = list->arena;
    if ((doc_is(before, DOC_MAP) || !doc_is_set(before)) &&
        (doc_is(after, DOC_MAP) || !doc_is_set(after))) {
        DOC_EACH (entry, after)
            add_changes(list, arena_printf(arena, "%s.%s", key, doc_key_shown(arena, entry)),
                        doc_get(before, entry->key), entry->value, secret);
        DOC_EACH (entry, before) {
            if (!doc_get(after, entry->key))
                add_changes(list, arena_printf(arena, "%s.%s", key, doc_key_shown(arena, entry)),
                            entry->value, NULL, secret);
        }
    } else if (!text_equal(as_text(arena, before), as_text(arena, after))) {
        Doc *item = doc_new_map(arena);
        doc_set_string(item, "key", key);
        set_shown(item, "from", before, secret);
        set_shown(item, "to", after, secret);
        doc_set_string(item, "origin", after ? origin_describe(arena, after->origin) : NULL);
        doc_append(list, item);
    }
}

/* kubelet's flags become a map by name, less those that its config shows already. */
static const Doc *comparable(Arena *arena, const Spec *spec, Setting setting) {
    if (!spec)
        return NULL;
    if (setting != SETTING_KUBELET_FLAGS)
        return in_effect(spec, setting);
    Doc *flags = doc_new_map(arena);
    DOC_EACH (flag, spec_get(spec, setting)) {
        const char *name, *value = text_cut(arena, flag->value->text + 2, '=', &name);
        if (!kubelet_field_of_flag(name))
            doc_set(flags, name, doc_new_string(arena, value ? value : "", flag->value->origin));
    }
    return flags;
}

Doc *spec_changes(Arena *arena, const Spec *before, const Spec *after) {
    Doc *list = doc_new(arena, DOC_LIST, (Origin){0});
    for (Setting setting = 0; setting < SETTING_COUNT; setting++)
        add_changes(list, setting_name(setting), comparable(arena, before, setting),
                    comparable(arena, after, setting), setting_is_secret(setting));
    return list;
}

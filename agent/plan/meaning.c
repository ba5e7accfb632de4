#include "nodeboot/plan/meaning.h"

#include "nodeboot/base/clock.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/doc/secrets.h"
#include "nodeboot/spec/kubelet_tables.h"

/* These only say where a file is, whose content is compared. */
#define PATH_FLAGS                                                                                 \
    STRINGS("config", "config-dir", "kubeconfig", "bootstrap-kubeconfig",                          \
            "image-credential-provider-config")

static const char *text_of(Arena *arena, const Doc *value) {
    double seconds;
    if (doc_is(value, DOC_BOOL))
        return value->boolean ? "true" : "false";
    if (doc_string(value) && strpbrk(value->text, "hs") && duration_parse(value->text, &seconds))
        return seconds > 0 || seconds < 0 ? arena_printf(arena, "%gs", seconds) : "";
    if (doc_is(value, DOC_LIST))
        return value->count ? text_trim(arena, json_write(arena, value, JSON_ONE_LINE)) : "";
    return value->text;
}

void meaning_add_text(Doc *meaning, const char *key, const char *text, Origin origin) {
    if (text)
        doc_set(meaning, key, doc_new_string(meaning->arena, text, origin));
}

/* In these formats an empty value means the same as none. */
void meaning_add_tree(Doc *meaning, const char *key, const Doc *value) {
    Arena *arena = meaning->arena;
    if (doc_is(value, DOC_MAP)) {
        DOC_EACH (entry, value)
            meaning_add_tree(meaning,
                             arena_printf(arena, "%s.%s", key, doc_key_shown(arena, entry)),
                             entry->value);
    } else if (doc_is(value, DOC_LIST) && value->count &&
               doc_is(doc_first(value)->value, DOC_MAP)) {
        /* As text, the order of each item's keys would count. */
        size_t index = 0;
        DOC_EACH (item, value)
            meaning_add_tree(meaning, arena_printf(arena, "%s.%zu", key, index++), item->value);
    } else if (doc_is_set(value) && *text_of(arena, value)) {
        /* A list that was put together has its origins in its items. */
        Origin origin = value->origin;
        DOC_EACH (item, value)
            origin = origin_is_built_in(origin) || !origin.source ? item->value->origin : origin;
        origin.secret = doc_has_secret(value);
        meaning_add_text(meaning, key, text_of(arena, value), origin);
    }
}

void meaning_add_pairs(Doc *meaning, const Spec *spec, Setting setting) {
    DOC_EACH (pair, spec_get(spec, setting))
        meaning_add_text(meaning,
                         arena_printf(meaning->arena, "%s.%s", setting_name(setting), pair->key),
                         pair->value->text, pair->value->origin);
}

void meaning_add_flags(Doc *meaning, const Spec *spec) {
    Arena *arena = meaning->arena;
    DOC_EACH (flag, spec_get(spec, SETTING_KUBELET_FLAGS)) {
        const char *name, *value = text_cut(arena, flag->value->text + 2, '=', &name);
        if (!kubelet_field_of_flag(name) && !text_in(name, PATH_FLAGS))
            meaning_add_text(meaning, arena_printf(arena, "kubelet.flags.%s", name), value,
                             flag->value->origin);
    }
}

Strings meaning_keys(Arena *arena, const Doc *one, const Doc *other) {
    Strings keys = doc_keys(arena, one);
    DOC_EACH (entry, other) {
        if (!doc_get(one, entry->key))
            VECTOR_PUSH(arena, &keys, entry->key);
    }
    strings_sort(&keys);
    return keys;
}

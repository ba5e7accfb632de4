#include "nodeboot/plan/meaning.h"

#include "nodeboot/base/clock.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/doc/secrets.h"
#include "nodeboot/spec/kubelet_tables.h"

/* These only say where a file is, whose content is compared. */
#define PATH_FLAGS                                                                                 \
    STRINGS("config", "config-dir", "kubeconfig", "bootstrap-kubeconfig",                          \
            "image-credential-provider-config")

static const char *text_of(Arena *arena, const char *key, const Doc *value) {
    double seconds;
    if (doc_is(value, DOC_BOOL))
        return value->boolean ? "true" : "false";
    /* 100m of CPU is no duration, and to a program of the host 1m may not be 60s. */
    bool may_be_duration = !text_ends_with(key, ".cpu") && !text_after(key, "host.");
    if (doc_string(value) && may_be_duration && strpbrk(value->text, "hms") &&
        duration_parse(value->text, &seconds))
        return seconds > 0 || seconds < 0 ? arena_printf(arena, "%gs", seconds) : "";
    if (doc_is(value, DOC_LIST))
        return value->count ? text_trim(arena, json_write(arena, value, JSON_ONE_LINE)) : "";
    return value->text;
}

void meaning_add_text(Doc *meaning, const char *key, const char *text, Origin origin) {
    if (text)
        doc_put(meaning, bytes_of(key), (Origin){0}, doc_new_string(meaning->arena, text, origin));
}

/* In these formats an empty value means the same as none. A key that holds a secret is compared as
 * any other, and its entry gets the mark. */
static void add_tree(Doc *meaning, const char *key, const Doc *value, bool key_is_secret) {
    Arena *arena = meaning->arena;
    if (doc_is(value, DOC_MAP)) {
        DOC_EACH (entry, value)
            add_tree(meaning, arena_printf(arena, "%s.%s", key, entry->key), entry->value,
                     key_is_secret || !text_equal(doc_key_shown(arena, entry), entry->key));
    } else if (doc_is(value, DOC_LIST) && value->count &&
               doc_is(doc_first(value)->value, DOC_MAP)) {
        /* As text, the order of each item's keys would count. */
        size_t index = 0;
        DOC_EACH (item, value)
            add_tree(meaning, arena_printf(arena, "%s.%zu", key, index++), item->value,
                     key_is_secret);
    } else if (doc_is_set(value) && *text_of(arena, key, value)) {
        /* A list that was put together has its origins in its items. */
        Origin origin = value->count ? value->first->value->origin : value->origin;
        DOC_EACH (item, value)
            origin = origin_is_built_in(origin) ? item->value->origin : origin;
        origin.secret = doc_has_secret(value);
        doc_put(meaning, bytes_of(key), (Origin){.secret = key_is_secret},
                doc_new_string(arena, text_of(arena, key, value), origin));
    }
}

void meaning_add_tree(Doc *meaning, const char *key, const Doc *value) {
    add_tree(meaning, key, value, false);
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

const char *meaning_key_shown(Arena *arena, const Doc *one, const Doc *other, const char *key) {
    const DocEntry *first = doc_find(one, bytes_of(key)), *second = doc_find(other, bytes_of(key));
    if (!(first && first->origin.secret) && !(second && second->origin.secret))
        return arena_strdup(arena, redact_message(arena, key));
    /* The first two pieces name the setting. */
    size_t size = strcspn(key, ".");
    size += key[size] ? 1 + strcspn(key + size + 1, ".") : 0;
    return arena_printf(arena, "%.*s." REDACT_HIDDEN, (int)size, key);
}

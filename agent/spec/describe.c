/* The spec as a flat list, for people and programs to read. */

#include "nodeboot/base/redact.h"
#include "nodeboot/spec/spec.h"

static bool is_secret_flag(const char *text) {
    return text_after(text, "--") && redact_sounds_secret((Bytes){text, strcspn(text, "=")});
}

static void describe(Doc *list, const char *key, const Doc *value, bool secret) {
    Arena *arena = list->arena;
    size_t index = 0;
    DOC_EACH (entry, value) {
        if (entry->key)
            describe(list, arena_printf(arena, "%s.%s", key, entry->key), entry->value,
                     secret || redact_sounds_secret(bytes_of(entry->key)));
        else
            describe(list, arena_printf(arena, "%s[%zu]", key, index++), entry->value, secret);
    }
    if (!doc_is_set(value) || value->count)
        return;

    Doc *item = doc_new_map(arena);
    doc_set_string(item, "key", key);
    if (value->kind == DOC_STRING && (secret || is_secret_flag(value->text)))
        doc_set_string(item, "value", "(hidden)");
    else if (value->kind == DOC_STRING)
        doc_set_string(item, "value", redact_message(arena, value->text));
    else
        doc_set(item, "value", doc_copy(arena, value));
    doc_set_string(item, "origin", origin_describe(arena, value->origin));
    doc_append(list, item);
}

Doc *spec_describe(Arena *arena, const Spec *spec) {
    Doc *list = doc_new(arena, DOC_LIST, (Origin){0});
    for (Setting setting = 0; setting < SETTING_COUNT; setting++)
        describe(list, setting_name(setting), spec_get(spec, setting), setting_is_secret(setting));
    return list;
}

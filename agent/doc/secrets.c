#include "nodeboot/doc/secrets.h"

#include "nodeboot/base/redact.h"

#define NAME_CHARACTERS TEXT_ALNUM "._-"

/* The cluster shows these to all its users, whatever their names sound like. */
static bool holds_public_values(const char *key) {
    return TEXT_IN(key, "node-labels", "node-taints", "labels", "taints", "featureGates");
}

static bool holds_secrets(const DocEntry *entry) {
    if (entry->key)
        return TEXT_IN(entry->key, "env", "environment") ||
               redact_sounds_secret((Bytes){entry->key, entry->key_size});
    /* As in `args = ["--password", "x"]`. */
    const char *before = entry->previous ? doc_string(entry->previous->value) : NULL;
    return before && *before == '-' && !strpbrk(before, "= ") && *entry->value->text != '-' &&
           redact_sounds_secret(bytes_of(before));
}

/* A key is a name, unless a slip has made a value into one: `PASSWORD=x:`, or the `b` of
 * `{password: a,b}`. */
static bool key_holds_secret(const DocEntry *entry, bool is_below_secret) {
    const DocEntry *before = entry->previous;
    if (before && before->value->origin.secret && !doc_is_set(entry->value) &&
        before->value->origin.line == entry->origin.line)
        return true;
    return (is_below_secret && !text_made_of(entry->key, NAME_CHARACTERS)) ||
           redact_looks_secret(entry->key);
}

static void mark(Doc *doc, bool is_secret, bool is_public) {
    doc->origin.secret |=
        doc->kind != DOC_BOOL && (is_secret || (!is_public && redact_looks_secret(doc->text)));
    DOC_EACH (entry, doc) {
        mark(entry->value, is_secret || (!is_public && holds_secrets(entry)),
             holds_public_values(entry->key));
        entry->origin.secret |=
            entry->key ? key_holds_secret(entry, is_secret) : entry->value->origin.secret;
    }
}

void doc_mark_secrets(Doc *doc) {
    if (doc)
        mark(doc, false, false);
}

bool doc_has_secret(const Doc *doc) {
    DOC_EACH (entry, doc) {
        if (entry->origin.secret || doc_has_secret(entry->value))
            return true;
    }
    return doc && doc->origin.secret;
}

const char *doc_key_shown(Arena *arena, const DocEntry *entry) {
    /* doc_set gives a key the origin of its value, whose mark says nothing about the key. */
    Origin origin = entry->origin, of_value = entry->value->origin;
    origin.secret &= origin.line != of_value.line || origin.column != of_value.column ||
                     !text_made_of(entry->key, NAME_CHARACTERS);
    return redact_value(arena, origin, entry->key);
}

Doc *doc_without_secrets(Arena *arena, const Doc *value, bool secret) {
    if (value->kind == DOC_STRING || (value->origin.secret && value->text_size))
        return doc_new_string(
            arena, secret ? REDACT_HIDDEN : redact_value(arena, value->origin, value->text),
            value->origin);
    if (!value->count)
        return doc_copy(arena, value);
    Doc *copy = doc_new(arena, value->kind, value->origin);
    DOC_EACH (entry, value) {
        if (entry->key)
            doc_set(copy, doc_key_shown(arena, entry),
                    doc_without_secrets(arena, entry->value, secret));
        else
            doc_append(copy, doc_without_secrets(arena, entry->value, secret));
    }
    return copy;
}

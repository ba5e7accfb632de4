#include "nodeboot/doc/merge.h"

Doc *doc_merge(Arena *arena, Doc *under, const Doc *over) {
    if (!over)
        return under;
    if (!under || under->kind != DOC_MAP || over->kind != DOC_MAP)
        return doc_copy(arena, over);
    under->origin = over->origin;
    DOC_EACH (entry, over) {
        Bytes key = {entry->key, entry->key_size};
        const DocEntry *old = doc_find(under, key);
        doc_put(under, key, entry->origin, doc_merge(arena, old ? old->value : NULL, entry->value));
    }
    return under;
}

void doc_drop_nulls(Doc *doc) {
    DOC_EACH (entry, doc) {
        if (entry->key && !doc_is_set(entry->value))
            doc_remove(doc, entry);
        else
            doc_drop_nulls(entry->value);
    }
}

static bool is_same(Arena *arena, const Doc *a, const Doc *b) {
    if (a->kind != b->kind || a->count != b->count)
        return false;
    if (a->kind == DOC_INT || a->kind == DOC_BOOL)
        return a->kind == DOC_INT ? a->integer == b->integer : a->boolean == b->boolean;
    for (const DocEntry *left = a->first, *right = b->first; left;
         left = left->next, right = right->next) {
        if (doc_difference(arena, left->value, right->value))
            return false;
    }
    return text_equal(a->text, b->text);
}

Doc *doc_difference(Arena *arena, const Doc *from, const Doc *to) {
    if (!from || from->kind != DOC_MAP || to->kind != DOC_MAP)
        return from && is_same(arena, from, to) ? NULL : doc_copy(arena, to);

    Doc *changes = doc_new(arena, DOC_MAP, to->origin);
    DOC_EACH (entry, to) {
        Doc *change = doc_difference(arena, doc_get(from, entry->key), entry->value);
        if (change)
            doc_set(changes, entry->key, change);
    }
    DOC_EACH (entry, from) {
        if (!doc_get(to, entry->key))
            doc_set_string(changes, entry->key, NULL);
    }
    return changes->count ? changes : NULL;
}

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

/* JSON patch. json-c has this only from 0.17 on, and its tree has no origins. */

#include "nodeboot/base/limits.h"
#include "nodeboot/doc/merge.h"

#define NO_SUCH_PATH "nothing is at its path"

/* Where a JSON pointer leads. */
typedef struct {
    Doc *parent;
    const char *key;
    DocEntry *entry; /* NULL if the parent has nothing there yet */
    size_t depth;
} Place;

static DocEntry *find_entry(const Doc *parent, const char *key) {
    int64_t index;
    if (!doc_is(parent, DOC_LIST))
        return doc_find(parent, bytes_of(key));
    if (!text_made_of(key, TEXT_DIGITS) || !text_to_int(key, &index))
        return NULL;
    DOC_EACH (entry, parent) {
        if (!index--)
            return entry;
    }
    return NULL;
}

static bool find_place(Doc *doc, const char *pointer, Place *ret_place) {
    Arena *arena = doc->arena;
    Place place = {0};
    for (const char *rest = text_after(pointer, "/"); rest; place.depth++) {
        place.parent = !place.depth ? doc : place.entry ? place.entry->value : NULL;
        rest = text_cut(arena, rest, '/', &place.key);
        place.key = text_replace(arena, text_replace(arena, place.key, "~1", "/"), "~0", "~");
        place.entry = find_entry(place.parent, place.key);
    }
    *ret_place = place;
    return doc_is(place.parent, DOC_MAP) || doc_is(place.parent, DOC_LIST);
}

static size_t depth_of(const Doc *doc) {
    size_t deepest = 0;
    DOC_EACH (entry, doc) {
        size_t depth = depth_of(entry->value);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest + 1;
}

static const char *insert(const Place *place, Doc *value) {
    Doc *list = place->parent;
    int64_t index;
    if (!place->entry && !text_equal(place->key, "-") &&
        !(text_to_int(place->key, &index) && index == (int64_t)list->count))
        return "the list has no such index";
    doc_append(list, value);
    /* Each later item moves back by one. */
    for (DocEntry *entry = place->entry; entry; entry = entry->next, cost_steps(1)) {
        Doc *displaced = entry->value;
        entry->value = value;
        entry->origin = value->origin;
        value = displaced;
    }
    return NULL;
}

static const char *add(Doc *doc, const char *path, const Doc *value, bool replaces) {
    Place place;
    if (!value)
        return "it has no value";
    if (!find_place(doc, path, &place))
        return NO_SUCH_PATH;
    if (place.depth + depth_of(value) > LIMIT_NESTING)
        return "the result would be nested too deeply";
    Doc *copy = doc_copy(doc->arena, value);
    /* Kubernetes' library lets "replace" add a key that a map lacks. */
    if (place.parent->kind == DOC_MAP)
        doc_set(place.parent, place.key, copy);
    else if (!replaces)
        return insert(&place, copy);
    else if (place.entry)
        place.entry->value = copy;
    else
        return NO_SUCH_PATH;
    return NULL;
}

/* The value at `path`, or NULL. */
static Doc *look_up(Doc *doc, const char *path, bool removes) {
    Place place;
    if (!find_place(doc, path, &place) || !place.entry)
        return NULL;
    Doc *value = place.entry->value;
    if (removes)
        doc_remove(place.parent, place.entry);
    return value;
}

const char *doc_patch(Doc *doc, const Doc *operation) {
    const char *verb = doc_text_at(operation, "op"), *path = doc_text_at(operation, "path");
    const Doc *value = doc_get(operation, "value");
    if (TEXT_IN(verb, "add", "replace"))
        return add(doc, path, value, text_equal(verb, "replace"));
    if (text_equal(verb, "remove"))
        return look_up(doc, path, true) ? NULL : NO_SUCH_PATH;
    if (TEXT_IN(verb, "move", "copy")) {
        value = look_up(doc, doc_text_at(operation, "from"), text_equal(verb, "move"));
        return value ? add(doc, path, value, false) : "nothing is at its 'from'";
    }
    if (!text_equal(verb, "test"))
        return "its 'op' is not add, remove, replace, move, copy or test";
    const Doc *found = look_up(doc, path, false);
    bool is_same = found && value ? !doc_difference(doc->arena, found, value)
                                  : !doc_is_set(found) && !doc_is_set(value);
    return is_same ? NULL : "the value at its path is another";
}

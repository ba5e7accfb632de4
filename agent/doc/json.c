#include "nodeboot/doc/json.h"

#include <json.h>
#include <math.h>

#include "nodeboot/base/limits.h"

static Doc *from_json(Arena *arena, json_object *object, Origin origin) {
    Doc *doc;
    switch (json_object_get_type(object)) {
    case json_type_boolean:
        return doc_new_bool(arena, json_object_get_boolean(object), origin);
    case json_type_int:
        doc = doc_new_int(arena, json_object_get_int64(object), origin);
        doc->is_unsigned = json_object_get_uint64(object) > INT64_MAX;
        if (doc->is_unsigned)
            doc->integer = (int64_t)json_object_get_uint64(object);
        return doc;
    case json_type_double:
        doc = doc_new_bytes(arena, bytes_of(json_object_get_string(object)), origin);
        doc->kind = DOC_FLOAT;
        doc->real = json_object_get_double(object);
        return doc;
    case json_type_string:
        return doc_new_bytes(
            arena,
            (Bytes){json_object_get_string(object), (size_t)json_object_get_string_len(object)},
            origin);
    case json_type_array:
        doc = doc_new(arena, DOC_LIST, origin);
        for (size_t i = 0; i < json_object_array_length(object); i++)
            doc_append(doc, from_json(arena, json_object_array_get_idx(object, i), origin));
        return doc;
    case json_type_object:
        doc = doc_new(arena, DOC_MAP, origin);
        json_object_object_foreach(object, key, value) {
            doc_set(doc, arena_strdup(arena, key), from_json(arena, value, origin));
        }
        return doc;
    default:
        return doc_new(arena, DOC_NULL, origin);
    }
}

Doc *json_read(Findings *findings, const Source *source) {
    json_tokener *tokener = must_allocate(json_tokener_new_ex(LIMIT_NESTING));
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
    /* The final NUL tells json-c that a number has ended. */
    json_object *object =
        json_tokener_parse_ex(tokener, source->text.data, (int)source->text.size + 1);
    enum json_tokener_error error = json_tokener_get_error(tokener);

    Doc *doc = NULL;
    if (error == json_tokener_success) {
        doc = from_json(findings->arena, object, (Origin){.source = source});
    } else {
        size_t offset = json_tokener_get_parse_end(tokener);
        if (offset > source->text.size)
            offset = source->text.size;
        findings_error(findings, source_locate(source, source->text.data + offset, 1),
                       "this is not valid JSON: %s", json_tokener_error_desc(error));
    }
    json_object_put(object);
    json_tokener_free(tokener);
    return doc;
}

Doc *json_parse(Arena *arena, Bytes text) {
    return json_read(&(Findings){arena}, source_new(arena, "JSON", text));
}

static json_object *to_json(const Doc *doc) {
    json_object *object;
    switch (doc->kind) {
    case DOC_NULL:
        return NULL;
    case DOC_BOOL:
        return must_allocate(json_object_new_boolean(doc->boolean));
    case DOC_INT:
        return must_allocate(doc->is_unsigned ? json_object_new_uint64((uint64_t)doc->integer)
                                              : json_object_new_int64(doc->integer));
    case DOC_LIST:
        object = must_allocate(json_object_new_array());
        DOC_EACH (entry, doc)
            json_object_array_add(object, to_json(entry->value));
        return object;
    case DOC_MAP:
        object = must_allocate(json_object_new_object());
        DOC_EACH (entry, doc)
            json_object_object_add(object, entry->key, to_json(entry->value));
        return object;
    default:
        /* JSON has no dates and no infinities, so those stay text. */
        if (doc->kind == DOC_FLOAT && isfinite(doc->real))
            return must_allocate(json_object_new_double(doc->real));
        return must_allocate(json_object_new_string_len(doc->text, (int)doc->text_size));
    }
}

const char *json_write(Arena *arena, const Doc *doc, JsonStyle style) {
    int flags = JSON_C_TO_STRING_NOSLASHESCAPE;
    if (style == JSON_INDENTED)
        flags |= JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED;
    json_object *object = to_json(doc);
    const char *text = arena_printf(arena, "%s\n", json_object_to_json_string_ext(object, flags));
    json_object_put(object);
    return text;
}

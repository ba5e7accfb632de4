#include "nodeboot/doc/json.h"

#include <json.h>
#include <math.h>
#include <sys/param.h>

#include "nodeboot/base/limits.h"
#include "nodeboot/doc/secrets.h"

/* What json-c 0.16 takes for a value, and for a map's hash table. */
enum { VALUE_BYTES = 160, MAP_BYTES = 800, VALUE_STEPS = 30, MAP_STEPS = 60 };

typedef struct {
    size_t values, maps, text_bytes;
} Shape;

/* json-c holds each text in its tree, and again in a buffer that it doubles as it fills. */
static void charge_library(Arena *scratch, Shape shape) {
    arena_charge(scratch,
                 shape.values * VALUE_BYTES + shape.maps * MAP_BYTES + 3 * shape.text_bytes);
    cost_steps(shape.values * VALUE_STEPS + shape.maps * MAP_STEPS + shape.text_bytes / 2);
}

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

static void release_tokener(void *tokener) {
    json_tokener_free(tokener);
}

static void release_object(void *object) {
    json_object_put(object);
}

/* json-c builds its whole tree in one call, so its size has to be known beforehand. */
static Shape shape_of_text(Bytes text) {
    Shape shape = {.values = 1, .text_bytes = text.size};
    char quote = '\0';
    for (size_t i = 0; i < text.size; i++) {
        char character = text.data[i];
        if (quote && character == '\\')
            i++;
        else if (character == quote || (!quote && (character == '"' || character == '\'')))
            quote = (char)(quote ? '\0' : character);
        else if (!quote && (character == ',' || character == '[' || character == '{'))
            shape.values++;
        shape.maps += !quote && character == '{';
    }
    return shape;
}

static Doc *read_at_most(Findings *findings, const Source *source, size_t max_values) {
    SCOPED_ARENA Arena *scratch = arena_new();
    cost_bytes(4 * source->text.size);
    Shape shape = shape_of_text(source->text);
    if (shape.values > max_values) {
        findings_error(findings, CODE_TOO_LARGE, (Origin){.source = source},
                       "the document has more than %zu nodes", max_values);
        return NULL;
    }
    charge_library(scratch, shape);

    json_tokener *tokener = must_allocate(json_tokener_new_ex(LIMIT_NESTING));
    arena_defer(scratch, release_tokener, tokener);
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
    /* The final NUL tells json-c that a number has ended. */
    json_object *object =
        json_tokener_parse_ex(tokener, source->text.data, (int)source->text.size + 1);
    arena_defer(scratch, release_object, object);

    enum json_tokener_error error = json_tokener_get_error(tokener);
    if (error != json_tokener_success) {
        size_t offset = MIN(json_tokener_get_parse_end(tokener), source->text.size);
        findings_error(findings, CODE_SYNTAX_ERROR,
                       source_locate(source, source->text.data + offset, 1),
                       "this is not valid JSON: %s", json_tokener_error_desc(error));
        return NULL;
    }
    return from_json(findings->arena, object, (Origin){.source = source});
}

static Doc *with_marks(Doc *doc) {
    doc_mark_secrets(doc);
    return doc;
}

Doc *json_read(Findings *findings, const Source *source) {
    return with_marks(read_at_most(findings, source, LIMIT_NODES));
}

/* The list of a large node's pods has more nodes than user data may. */
Doc *json_parse_unmarked(Arena *arena, Bytes text) {
    return read_at_most(&(Findings){arena}, source_new(arena, "JSON", text), SIZE_MAX);
}

Doc *json_parse(Arena *arena, Bytes text) {
    return with_marks(json_parse_unmarked(arena, text));
}

/* A control character is written as six. */
static size_t escaped_size(const char *text, size_t size) {
    size_t escaped = size;
    cost_bytes(size);
    for (size_t i = 0; i < size; i++)
        escaped += (unsigned char)text[i] < ' ' ? 5 : text[i] == '"' || text[i] == '\\';
    return escaped;
}

static void add_shape(Shape *shape, const Doc *doc, size_t indent) {
    shape->values++;
    shape->maps += doc->kind == DOC_MAP;
    shape->text_bytes += (doc->count ? 2 : 1) * indent + escaped_size(doc->text, doc->text_size);
    DOC_EACH (entry, doc) {
        shape->text_bytes += escaped_size(entry->key, entry->key_size);
        add_shape(shape, entry->value, indent + 2);
    }
}

/* This counts no cost: a budget that stopped it would lose the half-built tree. */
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
        for (const DocEntry *entry = doc->first; entry; entry = entry->next)
            json_object_array_add(object, to_json(entry->value));
        return object;
    case DOC_MAP:
        object = must_allocate(json_object_new_object());
        for (const DocEntry *entry = doc->first; entry; entry = entry->next)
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
    SCOPED_ARENA Arena *scratch = arena_new();
    Shape shape = {0};
    add_shape(&shape, doc, 0);
    charge_library(scratch, shape);
    json_object *object = to_json(doc);
    arena_defer(scratch, release_object, object);
    return arena_printf(arena, "%s\n", json_object_to_json_string_ext(object, flags));
}

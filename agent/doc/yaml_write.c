#include "nodeboot/doc/yaml.h"

#include <yaml.h>

#include "yaml_scalar.h"

enum { EVENT_STEPS = 30 };

static int collect(void *buffer, unsigned char *data, size_t size) {
    buffer_add_bytes(buffer, (Bytes){(char *)data, size});
    return 1;
}

/* The emitter takes the event over. */
static void emit(yaml_emitter_t *emitter, yaml_event_t *event, int is_made) {
    must_allocate(is_made && yaml_emitter_emit(emitter, event) ? emitter : NULL);
    cost_steps(EVENT_STEPS);
}

static void emit_scalar(yaml_emitter_t *emitter, const char *text, yaml_scalar_style_t style) {
    Bytes bytes = bytes_of(text);
    yaml_event_t event;
    cost_steps(2 * bytes.size);
    emit(emitter, &event,
         yaml_scalar_event_initialize(&event, NULL, NULL, (yaml_char_t *)text, (int)bytes.size, 1,
                                      1, style));
}

static void emit_string(yaml_emitter_t *emitter, const char *text) {
    /* libyaml quotes what would not parse, but not what would parse as another type. */
    SCOPED_ARENA Arena *scratch = arena_new();
    Doc *plain = doc_new_string(scratch, text, (Origin){0});
    yaml_type_plain_scalar(plain);
    bool quote = plain->kind != DOC_STRING || *text == '.';
    emit_scalar(emitter, text,
                quote                ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                : strchr(text, '\n') ? YAML_LITERAL_SCALAR_STYLE
                                     : YAML_ANY_SCALAR_STYLE);
}

static void emit_node(yaml_emitter_t *emitter, const Doc *doc) {
    bool is_map = doc->kind == DOC_MAP;
    yaml_event_t event;
    if (doc->kind == DOC_STRING) {
        emit_string(emitter, doc->text);
        return;
    }
    if (!is_map && doc->kind != DOC_LIST) {
        emit_scalar(emitter, doc->kind == DOC_NULL ? "null" : doc->text, YAML_PLAIN_SCALAR_STYLE);
        return;
    }
    emit(emitter, &event,
         is_map
             ? yaml_mapping_start_event_initialize(&event, NULL, NULL, 1, YAML_BLOCK_MAPPING_STYLE)
             : yaml_sequence_start_event_initialize(&event, NULL, NULL, 1,
                                                    YAML_BLOCK_SEQUENCE_STYLE));
    DOC_EACH (entry, doc) {
        if (entry->key)
            emit_string(emitter, entry->key);
        emit_node(emitter, entry->value);
    }
    emit(emitter, &event,
         is_map ? yaml_mapping_end_event_initialize(&event)
                : yaml_sequence_end_event_initialize(&event));
}

static void release_emitter(void *emitter) {
    yaml_emitter_delete(emitter);
}

const char *yaml_write(Arena *arena, const Doc *doc) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Buffer out = {scratch};
    yaml_emitter_t *emitter = ARENA_NEW(scratch, yaml_emitter_t);
    must_allocate(yaml_emitter_initialize(emitter) ? emitter : NULL);
    arena_defer(scratch, release_emitter, emitter);
    yaml_emitter_set_output(emitter, collect, &out);
    yaml_emitter_set_unicode(emitter, true);
    yaml_emitter_set_width(emitter, -1);

    yaml_event_t event;
    emit(emitter, &event, yaml_stream_start_event_initialize(&event, YAML_ANY_ENCODING));
    emit(emitter, &event, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1));
    emit_node(emitter, doc);
    emit(emitter, &event, yaml_document_end_event_initialize(&event, 1));
    return bytes_text(arena, buffer_bytes(&out));
}

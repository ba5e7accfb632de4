#include "nodeboot/doc/yaml.h"

#include <yaml.h>

#include "yaml_scalar.h"

static int collect(void *buffer, unsigned char *data, size_t size) {
    buffer_add_bytes(buffer, (Bytes){(char *)data, size});
    return 1;
}

static int add_string(Arena *arena, yaml_document_t *document, const char *text) {
    /* libyaml quotes what would not parse, but not what would parse as another type. */
    Doc *plain = doc_new_string(arena, text, (Origin){0});
    yaml_type_plain_scalar(plain);
    bool quote = plain->kind != DOC_STRING || *text == '.';
    return yaml_document_add_scalar(document, NULL, (const yaml_char_t *)text, -1,
                                    quote                ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                    : strchr(text, '\n') ? YAML_LITERAL_SCALAR_STYLE
                                                         : YAML_ANY_SCALAR_STYLE);
}

static int add_node(Arena *arena, yaml_document_t *document, const Doc *doc) {
    if (doc->kind == DOC_STRING)
        return add_string(arena, document, doc->text);
    if (doc->kind != DOC_MAP && doc->kind != DOC_LIST)
        return yaml_document_add_scalar(
            document, NULL, (const yaml_char_t *)(doc->kind == DOC_NULL ? "null" : doc->text), -1,
            YAML_PLAIN_SCALAR_STYLE);

    int node = doc->kind == DOC_MAP
                   ? yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE)
                   : yaml_document_add_sequence(document, NULL, YAML_BLOCK_SEQUENCE_STYLE);
    DOC_EACH (entry, doc) {
        int value = add_node(arena, document, entry->value);
        if (entry->key)
            yaml_document_append_mapping_pair(document, node,
                                              add_string(arena, document, entry->key), value);
        else
            yaml_document_append_sequence_item(document, node, value);
    }
    return node;
}

const char *yaml_write(Arena *arena, const Doc *doc) {
    Buffer out = {arena};
    yaml_emitter_t emitter;
    yaml_document_t document;

    bool ready = yaml_emitter_initialize(&emitter) &&
                 yaml_document_initialize(&document, NULL, NULL, NULL, 1, 1);
    must_allocate(ready ? &emitter : NULL);
    yaml_emitter_set_output(&emitter, collect, &out);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, -1);
    add_node(arena, &document, doc);
    must_allocate(yaml_emitter_dump(&emitter, &document) ? &emitter : NULL);
    yaml_emitter_delete(&emitter);
    return buffer_text(&out);
}

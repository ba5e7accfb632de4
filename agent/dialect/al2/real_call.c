#include "../dialects.h"
#include "../primary.h"
#include "edits.h"
#include "nodeboot/base/encoding.h"

/* A copy of a list or map whose values are all text, whatever the stored call holds. */
static Doc *texts_of(Arena *arena, const Doc *given, DocKind kind, Origin origin) {
    Doc *texts = doc_new(arena, kind, origin);
    DOC_EACH (entry, doc_is(given, kind) ? given : NULL) {
        Doc *text =
            doc_new_string(arena, doc_string(entry->value) ? entry->value->text : "", origin);
        if (entry->key)
            doc_set(texts, entry->key, text);
        else
            doc_append(texts, text);
    }
    return texts;
}

/* kubelet's unit makes no use of this file. It is there for scripts that edit it after the call. */
static void add_extra_drop_in(Layer *layer, const char *text) {
    Arena *arena = layer->findings->arena;
    Doc *file = doc_new(arena, DOC_MAP, layer->origin);
    doc_set_string(file, "content", base64_encode(arena, bytes_of(text)));
    doc_set(layer_ensure(layer, SETTING_FILES, DOC_MAP), CALL_EXTRA_DROP_IN, file);
}

void call_read(Reading *reading, const Doc *call) {
    Arena *arena = reading->arena;
    Origin origin = {.source = source_new(arena, BOOTSTRAP_PATH, bytes_of(""))};
    Layer *layer = reading_add_layer(reading, &al2_dialect, origin);

    Doc *files = texts_of(arena, doc_get(call, "files"), DOC_MAP, (Origin){0});
    if (doc_string(doc_get(call, "kubeletConfig")))
        doc_set_string(files, PATH_AL2_KUBELET_CONFIG, doc_get(call, "kubeletConfig")->text);
    BootstrapCall made = {
        .arguments = texts_of(arena, doc_get(call, "arguments"), DOC_LIST, origin),
        .environment = texts_of(arena, doc_get(call, "environment"), DOC_MAP, origin),
        .files = files,
    };
    Edits *edits = edits_new(reading, true);
    bootstrap_call(edits, &made, layer);
    edits_finish(edits, reading->delivered);
    const char *drop_in = edits_extra_drop_in(edits);
    if (drop_in)
        add_extra_drop_in(layer, drop_in);
    layer_set(layer, SETTING_KUBELET_CONFIG_PATH,
              doc_new_string(arena, PATH_AL2_KUBELET_CONFIG, origin));
}

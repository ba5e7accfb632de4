#include "nodeboot/dialect/call.h"

#include "../eks_defaults.h"
#include "../fields.h"
#include "../primary.h"
#include "al2.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/doc/merge.h"

Doc *call_first_kubelet_config(Arena *arena) {
    Layer *layer =
        layer_new(&(Findings){arena}, NULL, origin_built_in(arena, "bootstrap.sh default"));
    return eks_add_amazon_linux_defaults(&(Spec){arena, .facts = &(Facts){0}}, layer);
}

/* bootstrap.sh overwrites these whole, so an earlier edit of them never reached kubelet. */
static void drop_overwritten(Layer *layer, Doc *edits) {
    bool sets_max_pods = doc_bool(layer->settings[SETTING_USE_MAX_PODS], true);
    DOC_EACH (entry, edits) {
        if (text_in(entry->key,
                    STRINGS("clusterDNS", "evictionHard", "kubeReserved", "providerID")) ||
            (sets_max_pods && text_equal(entry->key, "maxPods"))) {
            findings_warn(layer->findings, entry->origin,
                          "the script's edit of %s is overwritten by the call, as it was on AL2",
                          entry->key);
            findings_help(layer->findings,
                          "edit it after the call, or pass a flag in --kubelet-extra-args");
            doc_remove(edits, entry);
        }
    }
}

static void read_edits(Layer *layer, const char *text) {
    Arena *arena = layer->findings->arena;
    const Source *source = source_new(arena, PATH_AL2_KUBELET_CONFIG, bytes_of(text));
    Doc *edited = json_read(layer->findings, source);
    if (!edited || !expect_map(layer->findings, edited, "kubelet's config"))
        return;
    Doc *edits = doc_difference(arena, call_first_kubelet_config(arena), edited);
    drop_overwritten(layer, edits);
    if (edits)
        layer_add_kubelet_config(layer, edits);
}

void call_read(Reading *reading, const Doc *call) {
    Arena *arena = reading->arena;
    Origin origin = {.source = source_new(arena, BOOTSTRAP_PATH, bytes_of(""))};
    Scripts *scripts = scripts_new(reading);
    Shell shell = shell_start(&scripts->machine);
    Layer *layer = reading_add_layer(reading, &al2_dialect, origin);

    VECTOR(Doc *) words = {0};
    VECTOR_PUSH(arena, &words, doc_new_string(arena, BOOTSTRAP_PATH, origin));
    DOC_EACH (word, doc_get(call, "arguments"))
        VECTOR_PUSH(arena, &words, doc_new_string(arena, word->value->text, origin));
    DOC_EACH (variable, doc_get(call, "environment")) {
        shell_set(&shell, variable->key, doc_new_string(arena, variable->value->text, origin));
        shell_export(&shell, variable->key);
    }
    DOC_EACH (file, doc_get(call, "files"))
        doc_set(scripts->machine.files, shell_path(&shell, file->key),
                doc_new_string(arena, file->value->text, (Origin){0}));
    scripts->is_real_call = true;

    bootstrap_call_read(scripts, &shell, (Arguments){words.items, words.count}, layer);
    if (doc_string(doc_get(call, "kubeletConfig")))
        read_edits(layer, doc_get(call, "kubeletConfig")->text);
    layer_set(layer, SETTING_KUBELET_CONFIG_PATH,
              doc_new_string(arena, PATH_AL2_KUBELET_CONFIG, origin));
}

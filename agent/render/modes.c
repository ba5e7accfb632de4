/* Each file's reconcile mode. */

#include "nodeboot/base/suggest.h"
#include "parts.h"

const char *render_mode_of(const Spec *spec, const char *path) {
    const Doc *settings = spec_get(spec, SETTING_RECONCILE);
    const char *choices[] = {
        doc_string(doc_get(doc_get(settings, "files"), path)),
        is_file_of_dns_cache(spec, path)
            ? doc_string(doc_get(spec_get(spec, SETTING_DNS_CACHE), "mode"))
            : NULL,
        /* GPU operators edit containerd's config, so by default their edits stay. */
        text_equal(path, PATH_CONTAINERD_CONFIG) ? MODE_ENSURE_EXISTS : NULL,
        doc_string(doc_get(settings, "default")),
    };
    ARRAY_EACH (choice, choices) {
        if (*choice && **choice)
            return *choice;
    }
    return MODE_RECONCILE;
}

void render_modes(Renderer *renderer) {
    const Spec *spec = renderer->spec;
    VECTOR_EACH (file, &renderer->set.files)
        file->keeps_edits = text_equal(render_mode_of(spec, file->path), MODE_ENSURE_EXISTS);

    DOC_EACH (choice, doc_get(spec_get(spec, SETTING_RECONCILE), "files")) {
        Suggestion suggestion = {choice->key};
        bool is_ours = false;
        VECTOR_EACH (file, &renderer->set.files) {
            is_ours |= text_equal(file->path, choice->key);
            suggestion_offer(&suggestion, file->path);
        }
        if (!is_ours) {
            findings_warn(spec->findings, CODE_NO_EFFECT, choice->origin,
                          "nodeboot writes no file %s on this node, so its mode has no effect",
                          choice->key);
            findings_suggest(spec->findings, suggestion.nearest);
        }
    }
}

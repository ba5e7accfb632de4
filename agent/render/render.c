#include "nodeboot/base/encoding.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/doc/toml.h"
#include "parts.h"

void render_add(Renderer *renderer, const char *path, const char *text, unsigned mode,
                unsigned actions) {
    VECTOR_PUSH(renderer->arena, &renderer->set.files, {path, bytes_of(text), mode, actions});
}

void render_add_decoded(Renderer *renderer, const char *path, const Doc *base64, unsigned mode,
                        unsigned actions) {
    Bytes content;
    if (doc_string(base64) && base64_decode(renderer->arena, bytes_of(base64->text), &content))
        VECTOR_PUSH(renderer->arena, &renderer->set.files, {path, content, mode, actions});
}

static bool has_registry_credentials(const Doc *doc) {
    DOC_EACH (entry, doc) {
        if (text_in(entry->key, STRINGS("auth", "header", "headers")) ||
            has_registry_credentials(entry->value))
            return true;
    }
    return false;
}

static void render_containerd(Renderer *renderer) {
    const Doc *config = spec_get(renderer->spec, SETTING_CONTAINERD_CONFIG);
    const Doc *runtime_spec = spec_get(renderer->spec, SETTING_RUNTIME_SPEC);
    render_add(renderer, "/etc/containerd/config.toml", toml_write(renderer->arena, config),
               has_registry_credentials(config) ? MODE_SECRET : MODE_PUBLIC,
               ACTION_RESTART_CONTAINERD);
    if (runtime_spec)
        render_add(renderer, PATH_RUNTIME_SPEC,
                   json_write(renderer->arena, runtime_spec, JSON_INDENTED),
                   doc_at(runtime_spec, "process.env") ? MODE_SECRET : MODE_PUBLIC,
                   ACTION_RESTART_CONTAINERD);
}

FileSet render_node(const Spec *spec) {
    Renderer renderer = {spec->arena, spec};
    render_containerd(&renderer);
    render_kubelet(&renderer);
    render_systemd(&renderer);

    /* Amazon's image leaves network interfaces to the CNI once this exists. */
    render_add(&renderer, "/run/nodeadm/init", "", MODE_PUBLIC, 0);
    /* kubelet's drop-in has this as a condition. It comes last, so it stands for a whole set. */
    render_add(&renderer, "/run/nodeboot/configured", "", MODE_PUBLIC, 0);
    return renderer.set;
}

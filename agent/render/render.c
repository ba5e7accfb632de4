#include "nodeboot/base/encoding.h"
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

const char *render_own_path(const Renderer *renderer) {
    const char *path = renderer->spec->facts->executable;
    return path ? path : "/usr/bin/nodeboot";
}

FileSet render_node(const Spec *spec, bool may_start) {
    Renderer renderer = {spec->arena, spec};
    render_containerd(&renderer);
    render_kubelet(&renderer);
    render_systemd(&renderer);
    render_machine(&renderer);
    render_dns_cache(&renderer);
    if (may_start) {
        /* Amazon's image leaves network interfaces to the CNI once this exists. */
        render_add(&renderer, "/run/nodeadm/init", "", MODE_PUBLIC, 0);
        render_add(&renderer, PATH_CONFIGURED, "", MODE_PUBLIC, 0);
    }
    render_modes(&renderer);
    return renderer.set;
}

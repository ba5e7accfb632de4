#include "nodeboot/base/encoding.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/doc/secrets.h"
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

unsigned render_mode_for(const Doc *doc) {
    return doc_has_secret(doc) ? MODE_SECRET : MODE_PUBLIC;
}

/* The last line of defence, for a secret in a place that is not meant for one. */
static void narrow_modes(Renderer *renderer) {
    VECTOR_EACH (file, &renderer->set.files) {
        if (file->mode == MODE_PUBLIC && redact_file_looks_secret(file->content))
            file->mode = MODE_SECRET;
    }
}

File render_edited_file(File file, Bytes content) {
    if (file.mode == MODE_PUBLIC && !bytes_equal(content, file.content) &&
        redact_edit_looks_secret(content))
        file.mode = MODE_SECRET;
    file.content = content;
    return file;
}

const char *render_own_path(const Renderer *renderer) {
    const char *path = renderer->spec->facts->executable;
    return path ? path : "/usr/bin/nodeboot";
}

/* Last, so that nothing of the user's takes the place of a file of ours. */
static void render_given_files(Renderer *renderer) {
    Doc *ours = doc_new_map(renderer->arena);
    VECTOR_EACH (file, &renderer->set.files)
        doc_set_bool(ours, file->path, true);
    DOC_EACH (file, spec_get(renderer->spec, SETTING_FILES)) {
        if (doc_get(ours, file->key))
            findings_warn(renderer->spec->findings, CODE_FILE_CONFLICT, file->origin,
                          "%s is a file of nodeboot's own; the one given is not written",
                          file->key);
        else
            render_add_decoded(renderer, file->key, doc_get(file->value, "content"),
                               (unsigned)doc_int(doc_get(file->value, "mode"), MODE_SECRET),
                               text_after(file->key, "/etc/systemd/") ? ACTION_RELOAD_SYSTEMD : 0);
    }
}

/* These follow the scripts, and containerd has to follow them. */
static bool has_host_tasks(const Renderer *renderer) {
    VECTOR_EACH (file, &renderer->set.files) {
        if (file->actions & ACTION_PREPARE_HOST)
            return true;
    }
    return false;
}

FileSet render_node(const Spec *spec, MayStart may_start) {
    Renderer renderer = {spec->arena, spec};
    if (spec->merged.dialect->is_kubeadms) {
        render_kubeadm(&renderer);
        render_check_paths(&renderer);
        return renderer.set;
    }
    render_containerd(&renderer);
    render_kubelet(&renderer);
    render_systemd(&renderer);
    render_machine(&renderer);
    render_dns_cache(&renderer);
    narrow_modes(&renderer);
    render_given_files(&renderer);
    if (may_start == MAY_START_RUNTIME && !has_host_tasks(&renderer))
        render_add(&renderer, PATH_PULLS_BESIDE_SCRIPTS, "", MODE_PUBLIC,
                   ACTION_RESTART_CONTAINERD);
    if (may_start == MAY_START_KUBELET)
        render_add(&renderer, PATH_CONFIGURED, CONFIGURED_BY, MODE_PUBLIC, 0);
    render_modes(&renderer);
    render_check_paths(&renderer);
    return renderer.set;
}

/* kubelet's config, arguments, certificates and static pods. */

#include "nodeboot/doc/json.h"
#include "parts.h"

#define PATH_CONFIG "/etc/kubernetes/kubelet/config.json"

static void add_flag(Arena *arena, Strings *flags, const char *name, const char *value) {
    if (value && *value)
        VECTOR_PUSH(arena, flags, arena_printf(arena, "--%s=%s", name, value));
}

static const char *label_list(Arena *arena, const Doc *labels) {
    Buffer out = {arena};
    DOC_EACH (label, labels)
        buffer_printf(&out, "%s=%s%s", label->key, label->value->text, label->next ? "," : "");
    return buffer_text(&out);
}

static Doc *config_of(Arena *arena, const Spec *spec) {
    Doc *config = doc_copy(arena, spec_get(spec, SETTING_KUBELET_CONFIG));
    if (doc_is(spec_get(spec, SETTING_DNS), DOC_LIST))
        doc_set(config, "clusterDNS", spec_get(spec, SETTING_DNS));

    DOC_EACH (entry, spec_get(spec, SETTING_TAINTS)) {
        const char *key, *effect = text_cut(arena, entry->key, ':', &key);
        Doc *taint = doc_new_map(arena);
        doc_set_string(taint, "key", key);
        if (*entry->value->text)
            doc_set(taint, "value", entry->value);
        doc_set_string(taint, "effect", effect);
        doc_append(doc_ensure(config, "registerWithTaints", DOC_LIST), taint);
    }
    return config;
}

static const char *quote_unless(Arena *arena, const char *text, bool is_safe) {
    return is_safe ? text : render_quoted(arena, text);
}

/* systemd unquotes twice: when it reads the file, and when it splits the variable into
 * words. Neither step expands $ or %. */
const char *render_words(Arena *arena, const Strings *flags) {
    Strings words = {0};
    VECTOR_EACH (flag, flags)
        VECTOR_PUSH(arena, &words, quote_unless(arena, *flag, !strpbrk(*flag, " \"'\\")));
    return strings_join(arena, &words, " ");
}

static const char *environment_file(Arena *arena, const Spec *spec, const Strings *flags) {
    const char *line = render_words(arena, flags);
    bool drop_ins_are_alpha = spec->kubelet_minor < 30 && spec_flag(spec, "config-dir");
    return arena_printf(arena, "NODEADM_KUBELET_ARGS=%s\n%s",
                        quote_unless(arena, line, !strchr(line, '"')),
                        drop_ins_are_alpha ? "KUBELET_CONFIG_DROPIN_DIR_ALPHA=on\n" : "");
}

static void render_static_pods(Renderer *renderer, const Doc *config) {
    const char *directory = doc_string(doc_get(config, "staticPodPath"));
    if (TEXT_IN(directory, PATH_STATIC_PODS, "/etc/kubernetes/manifests"))
        VECTOR_PUSH(renderer->arena, &renderer->set.directories, directory);
    /* kubelet watches the directory, so it needs no restart. */
    DOC_EACH (pod, spec_get(renderer->spec, SETTING_STATIC_PODS))
        render_add_decoded(renderer, arena_printf(renderer->arena, PATH_STATIC_PODS "%s", pod->key),
                           doc_get(pod->value, "manifest"), MODE_SECRET, 0);
}

void render_kubelet(Renderer *renderer) {
    Arena *arena = renderer->arena;
    const Spec *spec = renderer->spec;
    const Doc *config = config_of(arena, spec);
    const char *path = spec_text(spec, SETTING_KUBELET_CONFIG_PATH);
    path = path ? path : PATH_CONFIG;

    Strings flags = {0};
    add_flag(arena, &flags, "config", path);
    render_kubeconfig(renderer, &flags);
    render_credential_providers(renderer, &flags);
    add_flag(arena, &flags, "hostname-override", spec_text(spec, SETTING_NODE_NAME));
    add_flag(arena, &flags, "node-ip", spec_text(spec, SETTING_NODE_IP));
    add_flag(arena, &flags, "node-labels", label_list(arena, spec_get(spec, SETTING_LABELS)));
    DOC_EACH (flag, spec_get(spec, SETTING_KUBELET_FLAGS))
        VECTOR_PUSH(arena, &flags, flag->value->text);

    render_add(renderer, path, json_write(arena, config, JSON_INDENTED), render_mode_for(config),
               ACTION_RESTART_KUBELET);
    render_add(renderer, "/etc/eks/kubelet/environment", environment_file(arena, spec, &flags),
               render_mode_for(spec_get(spec, SETTING_KUBELET_FLAGS)), ACTION_RESTART_KUBELET);
    render_add_decoded(renderer, PATH_SERVER_CERTIFICATE,
                       spec_get(spec, SETTING_SERVER_CERTIFICATE), MODE_PUBLIC,
                       ACTION_RESTART_KUBELET);
    render_add_decoded(renderer, PATH_SERVER_KEY, spec_get(spec, SETTING_SERVER_KEY), MODE_SECRET,
                       ACTION_RESTART_KUBELET);
    render_static_pods(renderer, config);
    if (text_equal(spec_flag(spec, "config-dir"), PATH_KUBELET_DROP_INS))
        VECTOR_PUSH(arena, &renderer->set.directories, PATH_KUBELET_DROP_INS);
}

/* What `kubeadm join` writes. kubelet's unit and containerd's config stay the image's. */

#include "nodeboot/spec/kubeadm.h"

#include "nodeboot/doc/yaml.h"
#include "parts.h"

static void render_bootstrap_kubeconfig(Renderer *renderer) {
    const Spec *spec = renderer->spec;
    Doc *cluster, *user, *kubeconfig = render_kubeconfig_frame(renderer->arena, &cluster, &user);
    doc_set(cluster, "certificate-authority-data", spec_get(spec, SETTING_CA));
    doc_set(cluster, "server", spec_get(spec, SETTING_ENDPOINT));
    if (spec->auth.kind == AUTH_CLIENT_CERTIFICATE) {
        doc_set(user, "client-certificate-data", spec_get(spec, SETTING_CLIENT_CERTIFICATE));
        doc_set(user, "client-key-data", spec_get(spec, SETTING_CLIENT_KEY));
    } else {
        doc_set_string(user, "token", spec_text(spec, SETTING_BOOTSTRAP_TOKEN));
    }
    render_add(renderer, PATH_KUBEADM_BOOTSTRAP_KUBECONFIG, yaml_write(renderer->arena, kubeconfig),
               MODE_SECRET, 0);
}

static void add_list_flag(Arena *arena, Strings *flags, const char *name, const Strings *items) {
    if (items->count)
        VECTOR_PUSH(arena, flags,
                    arena_printf(arena, "--%s=%s", name, strings_join(arena, items, ",")));
}

static Strings flags_of(const Spec *spec) {
    Arena *arena = spec->arena;
    Strings flags = {0}, labels = {0}, taints = {0};
    const char *name = kubeadm_setting(spec, "hostnameOverride");
    if (*name)
        VECTOR_PUSH(arena, &flags, arena_printf(arena, "--hostname-override=%s", name));
    DOC_EACH (label, spec_get(spec, SETTING_LABELS)) {
        if (!kubeadm_is_extra_argument(spec, label->value))
            VECTOR_PUSH(arena, &labels,
                        arena_printf(arena, "%s=%s", label->key, label->value->text));
    }
    DOC_EACH (taint, spec_get(spec, SETTING_TAINTS)) {
        const char *key, *effect = text_cut(arena, taint->key, ':', &key),
                         *value = taint->value->text;
        if (!kubeadm_is_extra_argument(spec, taint->value))
            VECTOR_PUSH(arena, &taints,
                        arena_printf(arena, "%s%s%s:%s", key, *value ? "=" : "", value, effect));
    }
    add_list_flag(arena, &flags, "node-labels", &labels);
    add_list_flag(arena, &flags, "register-with-taints", &taints);
    DOC_EACH (flag, spec_get(spec, SETTING_KUBELET_FLAGS)) {
        if (!kubeadm_is_extra_argument(spec, flag->value))
            VECTOR_PUSH(arena, &flags, flag->value->text);
    }
    return flags;
}

void render_kubeadm(Renderer *renderer) {
    Arena *arena = renderer->arena;
    const Spec *spec = renderer->spec;
    const Doc *config = spec_get(spec, SETTING_KUBELET_CONFIG);
    Strings flags = flags_of(spec);

    render_add_decoded(renderer, kubeadm_setting(spec, "caCertPath"), spec_get(spec, SETTING_CA),
                       MODE_PUBLIC, 0);
    render_bootstrap_kubeconfig(renderer);
    render_add(renderer, PATH_KUBEADM_FLAGS,
               arena_printf(arena, "KUBELET_KUBEADM_ARGS=%s\n",
                            render_quoted(arena, render_words(arena, &flags))),
               render_mode_for(spec_get(spec, SETTING_KUBELET_FLAGS)), 0);
    if (spec->kubelet_minor >= KUBEADM_INSTANCE_CONFIG_MINOR) {
        Doc *instance = doc_new_map(arena);
        doc_set_string(instance, "containerRuntimeEndpoint", kubeadm_setting(spec, "criSocket"));
        render_add(renderer, PATH_KUBEADM_INSTANCE_CONFIG, yaml_write(arena, instance), MODE_PUBLIC,
                   0);
    }
    /* On a node this file is the script's work. Here it makes a rendered node whole. */
    if (spec->purpose != PURPOSE_BOOT && *kubeadm_setting(spec, "extraArgs.path"))
        render_add(renderer, kubeadm_setting(spec, "extraArgs.path"),
                   kubeadm_setting(spec, "extraArgs.content"),
                   render_mode_for(doc_get(spec_get(spec, SETTING_KUBEADM_JOIN), "extraArgs")), 0);
    /* Last, since systemd starts kubelet every few seconds, and it runs once this file is there. */
    render_add(renderer, PATH_KUBEADM_CONFIG, yaml_write(arena, config), render_mode_for(config),
               0);
    if (text_equal(doc_text_at(config, "staticPodPath"), "/etc/kubernetes/manifests"))
        VECTOR_PUSH(arena, &renderer->set.directories, "/etc/kubernetes/manifests");
}

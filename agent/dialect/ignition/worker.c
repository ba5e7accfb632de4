/* From a worker's kubelet.service, and the files that it names, to a layer. */

#include "../primary.h"
#include "ignition.h"
#include "nodeboot/base/encoding.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/doc/expect.h"
#include "nodeboot/doc/yaml.h"

#define OLD_ROLE_LABEL "node-role.kubernetes.io/node"

/* Removes a flag from the layer, and gives its last value. */
static Doc *take_flag(Layer *layer, const char *name) {
    const Doc *values = layer_take_flag(layer, name);
    return values ? values->last->value : NULL;
}

static void read_config_file(Ignition *ignition, Layer *layer) {
    const Doc *path = take_flag(layer, "config");
    if (!path)
        return;
    bool is_there = doc_get(ignition->files, path->text);
    const Source *source = ignition_take_file(ignition, path->text);
    Doc *config = source ? yaml_read(layer->findings, source) : NULL;
    if (!is_there)
        findings_error(layer->findings, CODE_IGNITION_CONFIG, path->origin,
                       "kubelet's config %s is not among the files", path->text);
    if (!doc_is_set(config) || !expect_map(layer->findings, config, "kubelet's config"))
        return;
    /* The taints from flags are in the layer already, and they win over these. */
    const Doc *taints = doc_copy(ignition->arena, layer->settings[SETTING_TAINTS]);
    layer_add_kubelet_config(layer, config);
    layer_set(layer, SETTING_TAINTS, taints);
}

static void read_credentials(Ignition *ignition, Layer *layer) {
    Reading *reading = ignition->reading;
    const Doc *own = take_flag(layer, "kubeconfig"),
              *first = take_flag(layer, "bootstrap-kubeconfig");
    const Doc *path = first && *first->text ? first : own;
    if (!path || *path->text != '/') {
        findings_error(
            layer->findings, CODE_IGNITION_CONFIG, layer->origin,
            "kubelet is given no kubeconfig by an absolute path, so there is no cluster to join");
        reading->partial = true;
        return;
    }
    bool is_embedded = doc_get(ignition->files, path->text);
    const Source *source =
        is_embedded ? ignition_take_file(ignition, path->text) : reading_delivered(reading, path);
    reading->partial |= !source;
    if (!source)
        return;
    kubeconfig_read(ignition, source, layer);
    /* Typhoon's own pods mount it from there. */
    if (is_embedded && text_after(path->text, "/etc/kubernetes/"))
        extras_add_file(layer, path->text, source->text, 0600, path->origin);
}

static void adopt(Ignition *ignition, Layer *layer, const char *path, Origin origin) {
    const Source *file =
        text_after(path, "/etc/kubernetes/") ? ignition_take_file(ignition, path) : NULL;
    if (file)
        extras_add_file(layer, path, file->text, 0600, origin);
}

/* The files that kubelet is pointed to are part of its settings. */
static void read_named_files(Ignition *ignition, Layer *layer) {
    static const char *const paths[][2] = {{"client-ca-file", "authentication.x509.clientCAFile"},
                                           {"pod-manifest-path", "staticPodPath"},
                                           {"tls-cert-file", "tlsCertFile"},
                                           {"tls-private-key-file", "tlsPrivateKeyFile"},
                                           {"resolv-conf", "resolvConf"}};
    const char *values[COUNT_OF(paths)];
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const char *flag = layer_flag(layer, paths[i][0]);
        values[i] = flag ? flag : doc_text_at(layer->settings[SETTING_KUBELET_CONFIG], paths[i][1]);
    }
    /* Under Ignition, a command before kubelet's takes this one out of the kubeconfig. */
    const Doc *authority = layer->settings[SETTING_CA];
    Bytes pem;
    if (text_after(values[0], "/etc/kubernetes/") && !text_equal(values[0], PATH_CA) &&
        !doc_get(ignition->files, values[0]) && doc_string(authority) &&
        base64_decode(ignition->arena, bytes_of(authority->text), &pem))
        extras_add_file(layer, values[0], pem, 0644, authority->origin);
    ARRAY_EACH (value, values)
        adopt(ignition, layer, *value, layer->origin);

    const char *directory =
        arena_printf(ignition->arena, "%s/", text_without_suffix(ignition->arena, values[1], "/"));
    DOC_EACH (file, *values[1] ? ignition->files : NULL) {
        if (text_after(file->key, directory))
            adopt(ignition, layer, file->key, layer->origin);
    }
}

static void translate_old_ways(Layer *layer) {
    static const char *const cni_flags[][2] = {{"cni-conf-dir", "cni.conf_dir"},
                                               {"cni-bin-dir", "cni.bin_dir"}};
    ARRAY_EACH (row, cni_flags) {
        Doc *directory = take_flag(layer, (*row)[0]);
        if (directory)
            doc_set_at(layer_ensure(layer, SETTING_CRI_RUNTIME, DOC_MAP), (*row)[1], directory);
    }
    for (const char *const *name = STRINGS("exit-on-lock-contention", "lock-file"); *name; name++) {
        const Doc *flag = take_flag(layer, *name);
        if (flag)
            findings_note(layer->findings, CODE_DEPRECATED, flag->origin,
                          "--%s is a leftover of self-hosted kubelets; it is dropped", *name);
    }
    Doc *role = doc_take(layer->settings[SETTING_LABELS], OLD_ROLE_LABEL);
    if (role) {
        findings_warn(layer->findings, CODE_INVALID_LABEL, role->origin,
                      "kubelet may no longer give itself " OLD_ROLE_LABEL
                      "; using node.kubernetes.io/node");
        doc_set(layer->settings[SETTING_LABELS], "node.kubernetes.io/node", role);
    }
}

static void compare_versions(const Ignition *ignition, const char *image) {
    const char *own = ignition->reading->facts->kubelet_version,
               *tag = image && strrchr(image, ':') ? strrchr(image, ':') + 1 : image;
    unsigned major, wanted, installed;
    if (tag && own && version_parse(tag, &major, &wanted) &&
        version_parse(own, &major, &installed) && wanted != installed)
        findings_warn(ignition->reading->findings, CODE_KUBELET_VERSION, ignition->origin,
                      "this asks for kubelet 1.%u in a container, but the node runs its own, 1.%u",
                      wanted, installed);
}

void ignition_read(Reading *reading, const Source *source) {
    Arena *arena = reading->arena;
    Ignition ignition = {reading,
                         arena,
                         {source},
                         doc_new_map(arena),
                         doc_new_map(arena),
                         .budget_bytes = LIMIT_EXPANDED_BYTES};
    if (!ignition_fold(&ignition, source)) {
        reading->partial = true;
        return;
    }
    if (cluster_api_read(&ignition)) {
        extras_read(&ignition, layer_new(reading->findings, NULL, ignition.origin));
        return;
    }
    const Doc *unit = doc_get(ignition.units, "kubelet.service");
    bool is_worker = *doc_text_at(unit, "contents") && !doc_bool(doc_get(unit, "mask"), false);
    Layer *layer =
        reading_add_layer(reading, is_worker ? &ignition_dialect : NULL, ignition.origin);
    const char *image = NULL;
    const Doc *words = is_worker ? unit_kubelet_words(&ignition, &image) : NULL;
    reading->partial |= is_worker && !words;
    if (!is_worker)
        findings_warn(reading->findings, CODE_IGNITION_CONFIG, ignition.origin,
                      "this Ignition config has no kubelet.service or kubeadm.service, or masks "
                      "it, so it is no worker's");
    if (words) {
        layer_add_kubelet_words(layer, words);
        read_config_file(&ignition, layer);
        read_credentials(&ignition, layer);
        read_named_files(&ignition, layer);
        translate_old_ways(layer);
        compare_versions(&ignition, image);
    }
    extras_read(&ignition, layer);
}

#include "nodeboot/spec/spec.h"

#include "nodeboot/base/encoding.h"
#include "nodeboot/doc/expect.h"
#include "nodeboot/doc/merge.h"
#include "steps.h"

const Sysctl kubelet_sysctls[] = {
    {"vm.overcommit_memory", "1"},
    {"vm.panic_on_oom", "0"},
    {"kernel.panic", "10"},
    {"kernel.panic_on_oops", "1"},
    {"kernel.keys.root_maxkeys", "1000000"},
    {"kernel.keys.root_maxbytes", "25000000"},
};

Doc *spec_get(const Spec *spec, Setting setting) {
    return spec->merged.settings[setting];
}

const char *spec_text(const Spec *spec, Setting setting) {
    return doc_string(spec_get(spec, setting));
}

bool spec_is_on(const Spec *spec, Setting setting) {
    return doc_bool(spec_get(spec, setting), false);
}

const char *spec_runtime_socket(const Spec *spec) {
    const char *endpoint = doc_text_at(spec->effective, "containerRuntimeEndpoint");
    if (!*endpoint)
        return "/run/containerd/containerd.sock";
    return text_after(endpoint, "unix://") ? text_after(endpoint, "unix://") : endpoint;
}

bool spec_uses_containerd(const Spec *spec) {
    return !(spec->is_observed || spec->merged.dialect->is_kubeadms) ||
           text_ends_with(spec_runtime_socket(spec), "/run/containerd/containerd.sock");
}

bool spec_deletes_node(const Spec *spec) {
    return doc_bool(doc_get(spec_get(spec, SETTING_INTERRUPTIONS), "deleteNode"), false) &&
           !spec_is_on(spec, SETTING_STANDALONE);
}

const char *spec_endpoint_host(Arena *arena, const Spec *spec) {
    const char *endpoint = spec_text(spec, SETTING_ENDPOINT);
    if (!endpoint)
        return NULL;
    const char *host = strstr(endpoint, "//") ? strstr(endpoint, "//") + 2 : endpoint;
    return *host == '[' ? arena_copy(arena, host + 1, strcspn(host + 1, "]"))
                        : arena_copy(arena, host, strcspn(host, ":/"));
}

const char *spec_trusted_certificates(Arena *arena, const Spec *spec) {
    Buffer out = {arena};
    Bytes pem;
    DOC_EACH (bundle, spec_get(spec, SETTING_TRUST)) {
        if (base64_decode(arena, bytes_of(doc_get(bundle->value, "data")->text), &pem))
            buffer_printf(&out, "%s\n", bytes_text(arena, bytes_trim(pem)));
    }
    return buffer_text(&out);
}

void spec_derive(Spec *spec, Setting setting, const char *text, const char *reason) {
    if (text && !spec_get(spec, setting))
        layer_set(&spec->merged, setting,
                  doc_new_string(spec->arena, text, origin_built_in(spec->arena, reason)));
}

void spec_need(Spec *spec, Need need, const char *what, const char *key) {
    Origin origin = spec->merged.origin;
    spec->needs->facts |= need;
    const char *whom = need == NEED_DISCOVERY ? "the cluster" : "AWS";
    if (spec->purpose == PURPOSE_CHECK || spec->purpose == PURPOSE_EXPLAIN) {
        findings_note(spec->findings, CODE_FETCHED_AT_BOOT, origin, "the node will ask %s for %s",
                      whom, what);
    } else if (spec->purpose == PURPOSE_RENDER) {
        findings_error(spec->findings, CODE_FETCHED_AT_BOOT, origin,
                       "a node would ask %s for %s, but render does not use the network", whom,
                       what);
        findings_help(spec->findings, "give '%s' in the file for --facts", key);
    }
}

Severity spec_boot_severity(const Spec *spec) {
    return spec->purpose >= PURPOSE_RENDER ? SEVERITY_WARNING : SEVERITY_ERROR;
}

const char *spec_spelling(const Spec *spec, Setting setting) {
    const char *spelling = spec->merged.dialect->spelling[setting];
    return spelling ? spelling : setting_name(setting);
}

void spec_require(Spec *spec, Setting setting, const char *what) {
    if (spec_get(spec, setting))
        return;
    findings_error(spec->findings,
                   setting == SETTING_CLUSTER_NAME ? CODE_NO_CLUSTER : CODE_MISSING_VALUE,
                   spec->merged.origin, "the %s is missing", what);
    findings_help(spec->findings, "set %s", spec_spelling(spec, setting));
}

static int claim_to_be_primary(const Layer *layer) {
    if (layer->settings[SETTING_CLUSTER_NAME])
        return 3;
    if (layer->settings[SETTING_ENDPOINT] || layer->settings[SETTING_STANDALONE])
        return 2;
    return layer->dialect ? 1 : 0;
}

bool layers_name_a_cluster(const Layers *layers) {
    VECTOR_EACH (layer, layers) {
        if (claim_to_be_primary(*layer) > 1)
            return true;
    }
    return false;
}

static void check_same_cluster(Spec *spec, const Layer *layer) {
    const Doc *earlier = spec_get(spec, SETTING_CLUSTER_NAME),
              *later = layer->settings[SETTING_CLUSTER_NAME];
    if (!doc_string(earlier) || !doc_string(later) || text_equal(earlier->text, later->text))
        return;
    /* The name that stands for Karpenter's or EKS's is only an example. */
    if (origin_is_built_in(earlier->origin) || origin_is_built_in(later->origin))
        return;
    findings_error(spec->findings, CODE_TWO_CLUSTERS, later->origin,
                   "this names the cluster '%s', but %s names '%s'", later->text,
                   origin_describe(spec->arena, earlier->origin), earlier->text);
    findings_help(spec->findings, "a node joins one cluster; correct or remove one of the two");
}

static void merge_layers(Spec *spec, const Layers *layers) {
    int best_claim = 1;
    VECTOR_EACH (each, layers) {
        const Layer *layer = *each;
        check_same_cluster(spec, layer);
        for (Setting setting = 0; setting < SETTING_COUNT; setting++)
            layer_set(&spec->merged, setting, layer->settings[setting]);
        if (layer->dialect && claim_to_be_primary(layer) >= best_claim) {
            best_claim = claim_to_be_primary(layer);
            spec->merged.dialect = layer->dialect;
            spec->merged.origin = layer->origin;
        }
    }
}

static void read_kubelet_version(Spec *spec) {
    unsigned major;
    const char *version = spec->facts->kubelet_version;
    spec->kubelet_minor = kubelet_newest_minor();
    if (version && version_parse(version, &major, &spec->kubelet_minor) &&
        spec->kubelet_minor < kubelet_oldest_minor())
        findings_warn(spec->findings, CODE_KUBELET_VERSION, (Origin){0},
                      "kubelet %s is older than 1.%u, the oldest that nodeboot knows; it may "
                      "refuse these settings",
                      version, kubelet_oldest_minor());
}

static void add_dialect_defaults(Spec *spec) {
    const Dialect *dialect = spec->merged.dialect;
    Layer *defaults = layer_new(
        spec->findings, dialect,
        origin_built_in(spec->arena, arena_printf(spec->arena, "%s default", dialect->name)));
    dialect->add_defaults(spec, defaults);

    if (spec->facts->provider_id)
        doc_set(layer_ensure(defaults, SETTING_KUBELET_CONFIG, DOC_MAP), "providerID",
                doc_new_string(spec->arena, spec->facts->provider_id,
                               origin_built_in(spec->arena, "instance metadata")));
    if (spec->facts->resolv_conf)
        doc_set(layer_ensure(defaults, SETTING_KUBELET_CONFIG, DOC_MAP), "resolvConf",
                doc_new_string(spec->arena, spec->facts->resolv_conf,
                               origin_built_in(spec->arena, "the image")));

    VECTOR_PUSH(spec->arena, &spec->layers, defaults);
    for (Setting setting = 0; setting < SETTING_COUNT; setting++) {
        const Doc *given = spec_get(spec, setting);
        spec->merged.settings[setting] = doc_copy(spec->arena, defaults->settings[setting]);
        layer_set(&spec->merged, setting, given);
        doc_drop_nulls(spec_get(spec, setting));
    }
}

static const Layer *find_kubeadm_join(const Layers *layers) {
    const Layer *last = NULL;
    VECTOR_EACH (layer, layers)
        last = (*layer)->dialect && (*layer)->dialect->is_kubeadms ? *layer : last;
    return last;
}

void spec_resolve(Spec *spec, const Layers *layers, bool partial) {
    spec->merged = (Layer){spec->findings};
    const Layer *join = find_kubeadm_join(layers);
    if (join) {
        read_kubelet_version(spec);
        kubeadm_resolve(spec, layers, join, partial);
        return;
    }
    merge_layers(spec, layers);
    if (!spec->merged.dialect)
        return;

    read_kubelet_version(spec);
    kubelet_config_check(spec);
    kubelet_flags_check(spec);
    cluster_resolve(spec, partial);
    network_resolve(spec);
    node_resolve(spec);
    spec->given = spec->merged;
    add_dialect_defaults(spec);
    metadata_labels_resolve(spec);
    VECTOR_EACH (layer, layers)
        VECTOR_PUSH(spec->arena, &spec->layers, *layer);
    kubelet_flags_apply(spec);
    kubelet_rules_check(spec);
    kubelet_extras_resolve(spec);
    runtime_spec_resolve(spec);
    containerd_resolve(spec);
    host_settings_check(spec);
    machine_settings_check(spec);
    upkeep_check(spec);
    kubelet_flags_apply(spec); /* again, for the fields that the last steps set */
}

void spec_observe(Spec *spec, const Layer *layer) {
    spec->is_observed = true;
    spec->merged = *layer;
    read_kubelet_version(spec);
    kubelet_config_check(spec);
    kubelet_flags_check(spec);
    kubelet_flags_apply(spec);
    Doc *addresses = layer_take_flag(&spec->merged, "cluster-dns");
    if (addresses)
        doc_set(spec->effective, "clusterDNS",
                expect_words(spec->findings, addresses, "--cluster-dns"));
    layer_set(&spec->merged, SETTING_DNS, doc_get(spec->effective, "clusterDNS"));
    layer_take_name_flag(&spec->merged);
    spec_derive(spec, SETTING_NODE_NAME, spec->facts->hostname, "the host's name");
    Doc *name = spec_get(spec, SETTING_NODE_NAME);
    if (name)
        name->text = text_lower(spec->arena, name->text);
}

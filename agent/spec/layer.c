#include "nodeboot/spec/layer.h"

#include "nodeboot/doc/expect.h"
#include "nodeboot/doc/merge.h"

static const struct {
    const char *name;
    bool secret, is_the_daemons;
} setting_table[SETTING_COUNT] = {
    [SETTING_CLUSTER_NAME] = {"cluster.name"},
    [SETTING_CLUSTER_ID] = {"cluster.id"},
    [SETTING_ENDPOINT] = {"cluster.endpoint"},
    [SETTING_CA] = {"cluster.certificateAuthority"},
    [SETTING_SERVICE_CIDR] = {"cluster.serviceCidr"},
    [SETTING_IP_FAMILY] = {"cluster.ipFamily"},
    [SETTING_DNS] = {"cluster.dns"},
    [SETTING_DNS_PREPEND] = {"cluster.dnsPrepend"},
    [SETTING_DNS_APPEND] = {"cluster.dnsAppend"},
    [SETTING_OUTPOST] = {"cluster.outpost"},
    [SETTING_KUBEADM_JOIN] = {"kubeadm"},
    [SETTING_AUTHENTICATION] = {"authentication.mode"},
    [SETTING_BOOTSTRAP_TOKEN] = {"authentication.bootstrapToken", .secret = true},
    [SETTING_CLIENT_CERTIFICATE] = {"authentication.clientCertificate"},
    [SETTING_CLIENT_KEY] = {"authentication.clientKey", .secret = true},
    [SETTING_FILES] = {"host.files", .secret = true},
    [SETTING_SSH_KEYS] = {"host.sshKeys"},
    [SETTING_REGION] = {"authentication.region"},
    [SETTING_STANDALONE] = {"node.standalone"},
    [SETTING_NODE_NAME] = {"node.name"},
    [SETTING_NAME_BY_INSTANCE_ID] = {"node.nameByInstanceId"},
    [SETTING_NODE_IP] = {"node.ip"},
    [SETTING_LABELS] = {"node.labels"},
    [SETTING_METADATA_LABELS] = {"agent.labelsFromMetadata"},
    [SETTING_TAINTS] = {"node.taints"},
    [SETTING_KUBELET_CONFIG] = {"kubelet.config"},
    [SETTING_KUBELET_FLAGS] = {"kubelet.flags"},
    [SETTING_MAX_PODS_EXPRESSION] = {"kubelet.maxPodsExpression"},
    [SETTING_MAX_PODS_BY_TYPE] = {"kubelet.maxPodsByInstanceType"},
    [SETTING_USE_MAX_PODS] = {"kubelet.useMaxPods"},
    [SETTING_SERVER_CERTIFICATE] = {"kubelet.serverCertificate"},
    [SETTING_SERVER_KEY] = {"kubelet.serverKey", .secret = true},
    [SETTING_STATIC_PODS] = {"kubelet.staticPods", .secret = true},
    [SETTING_CREDENTIAL_PROVIDERS] = {"kubelet.credentialProviders", .secret = true},
    [SETTING_CONTAINERD_CONFIG] = {"containerd.config"},
    [SETTING_CRI_RUNTIME] = {"containerd.criRuntime"},
    [SETTING_RUNTIME_SPEC] = {"containerd.baseRuntimeSpec"},
    [SETTING_ENVIRONMENT] = {"host.environment", .secret = true},
    [SETTING_NAMESERVERS] = {"host.nameservers"},
    [SETTING_SEARCH_DOMAINS] = {"host.searchDomains"},
    [SETTING_KUBELET_CONFIG_PATH] = {"kubelet.configPath"},
    [SETTING_CONTAINERD_FILE] = {"containerd.file"},
    [SETTING_CRI_IMAGES] = {"containerd.criImages"},
    [SETTING_CONTAINERD_UNPACKS] = {"containerd.concurrentUnpacks"},
    [SETTING_REGISTRY_MIRRORS] = {"containerd.mirrors"},
    [SETTING_SOCI] = {"containerd.soci"},
    [SETTING_SOCI_TUNING] = {"containerd.sociTuning"},
    [SETTING_PAUSE_IMAGE] = {"containerd.pauseImage"},
    [SETTING_PAUSE_PARTS] = {"containerd.pauseImageParts"},
    [SETTING_CAPABILITIES] = {"containerd.capabilities"},
    [SETTING_RESOURCE_LIMITS] = {"containerd.resourceLimits"},
    [SETTING_OWN_ENVIRONMENT] = {"agent.environment", .secret = true},
    [SETTING_HOSTNAME] = {"host.name"},
    [SETTING_HOSTS] = {"host.hosts"},
    [SETTING_TRUST] = {"host.trust"},
    [SETTING_NTP] = {"host.ntp"},
    [SETTING_SYSCTLS] = {"host.sysctls"},
    [SETTING_MODULES] = {"host.modules"},
    [SETTING_MOUNT_BPF] = {"host.mountBpf"},
    [SETTING_HUGE_PAGES] = {"host.hugePages"},
    [SETTING_HUGE_PAGE_POLICY] = {"host.hugePagePolicy"},
    [SETTING_MOTD] = {"host.motd"},
    [SETTING_WAIT_IN_POOL] = {"cloud.waitInWarmPool"},
    [SETTING_STACK_SIGNAL] = {"cloud.stackSignal"},
    [SETTING_RECONCILE] = {"agent.reconcile"},
    [SETTING_DNS_CACHE] = {"agent.nodeLocalDNS"},
    [SETTING_INTERRUPTIONS] = {"agent.interruptions", .is_the_daemons = true},
    [SETTING_HEALTH_CHECK] = {"agent.healthCheck", .is_the_daemons = true},
    [SETTING_REPORT] = {"agent.report", .is_the_daemons = true},
    [SETTING_METRICS] = {"agent.metrics", .is_the_daemons = true},
    [SETTING_IMAGES] = {"agent.images", .is_the_daemons = true},
    [SETTING_LOCAL_DISKS] = {"host.localDisks"},
    [SETTING_VOLUMES] = {"host.volumes"},
};

const char *setting_name(Setting setting) {
    return setting_table[setting].name;
}

bool setting_is_secret(Setting setting) {
    return setting_table[setting].secret;
}

bool setting_is_the_daemons(Setting setting) {
    return setting_table[setting].is_the_daemons;
}

void layer_take_the_daemons(Layer *layer, const Layers *layers) {
    VECTOR_EACH (each, layers) {
        for (Setting setting = 0; setting < SETTING_COUNT; setting++) {
            if (setting_is_the_daemons(setting))
                layer_set(layer, setting, (*each)->settings[setting]);
        }
    }
}

Layer *layer_new(Findings *findings, const Dialect *dialect, Origin origin) {
    Layer *layer = ARENA_NEW(findings->arena, Layer);
    *layer = (Layer){findings, dialect, origin};
    return layer;
}

Doc *layer_ensure(Layer *layer, Setting setting, DocKind kind) {
    if (!doc_is(layer->settings[setting], kind))
        layer->settings[setting] = doc_new(layer->findings->arena, kind, layer->origin);
    return layer->settings[setting];
}

void layer_set(Layer *layer, Setting setting, const Doc *value) {
    Arena *arena = layer->findings->arena;
    if (setting != SETTING_KUBELET_FLAGS) {
        layer->settings[setting] = doc_merge(arena, layer->settings[setting], value);
        return;
    }
    DOC_EACH (flag, value)
        doc_append(layer_ensure(layer, setting, DOC_LIST), doc_copy(arena, flag->value));
}

void layer_add_flag(Layer *layer, const char *name, const char *value, Origin origin) {
    Arena *arena = layer->findings->arena;
    doc_append(layer_ensure(layer, SETTING_KUBELET_FLAGS, DOC_LIST),
               doc_new_string(arena, arena_printf(arena, "--%s=%s", name, value), origin));
}

static const char *value_of(const Doc *flag, const char *name) {
    const char *rest = text_after(flag->text + 2, name);
    return rest && *rest == '=' ? rest + 1 : NULL;
}

const char *layer_flag(const Layer *layer, const char *name) {
    const char *value = NULL;
    DOC_EACH (entry, layer->settings[SETTING_KUBELET_FLAGS])
        value = value_of(entry->value, name) ? value_of(entry->value, name) : value;
    return value;
}

Doc *layer_take_flag(Layer *layer, const char *name) {
    Arena *arena = layer->findings->arena;
    Doc *flags = layer->settings[SETTING_KUBELET_FLAGS],
        *values = doc_new(arena, DOC_LIST, layer->origin);
    DOC_EACH (entry, flags) {
        if (value_of(entry->value, name)) {
            doc_append(values,
                       doc_new_string(arena, value_of(entry->value, name), entry->value->origin));
            doc_remove(flags, entry);
        }
    }
    return values->count ? values : NULL;
}

void layer_add_taint(Layer *layer, const char *text, Origin origin) {
    Arena *arena = layer->findings->arena;
    const char *pair, *effect = text_cut(arena, text, ':', &pair);
    const char *key, *value = text_cut(arena, pair, '=', &key);
    doc_set(layer_ensure(layer, SETTING_TAINTS, DOC_MAP),
            arena_printf(arena, "%s:%s", key, effect ? effect : ""),
            doc_new_string(arena, value ? value : "", origin));
}

static const char *take_taint_field(Findings *findings, Doc *taint, const char *name) {
    Doc *value = doc_take(taint, name);
    if (doc_is_set(value))
        value = expect_line(findings, value, arena_printf(findings->arena, "a taint's %s", name));
    return doc_is_set(value) ? value->text : "";
}

static void add_taint_object(Layer *layer, Doc *taint) {
    Findings *findings = layer->findings;
    if (taint->kind == DOC_STRING) {
        findings_warn(findings, CODE_VALUE_CORRECTED, taint->origin,
                      "a taint in registerWithTaints should be a map of key, value and effect; "
                      "reading it as a flag's value");
        layer_add_taint(layer, taint->text, taint->origin);
        return;
    }
    if (!expect_map(findings, taint, "a taint in registerWithTaints"))
        return;
    const char *key = take_taint_field(findings, taint, "key");
    const char *value = take_taint_field(findings, taint, "value");
    const char *effect = take_taint_field(findings, taint, "effect");
    layer_add_taint(layer, arena_printf(findings->arena, "%s=%s:%s", key, value, effect),
                    taint->origin);
    DOC_EACH (entry, taint) {
        if (doc_is_set(entry->value))
            findings_warn(findings, CODE_UNKNOWN_SETTING, entry->origin,
                          "a node's taint has no '%s'; it is ignored", entry->key);
    }
}

/* Karpenter sends null for "no taints of mine", which must not delete another layer's. */
void layer_add_taint_list(Layer *layer, Doc *taints) {
    DOC_EACH (taint, doc_is_set(taints) ? expect_list(layer->findings, taints, "registerWithTaints")
                                        : NULL)
        add_taint_object(layer, taint->value);
}

void layer_add_kubelet_config(Layer *layer, const Doc *config) {
    Findings *findings = layer->findings;
    Doc *rest = doc_copy(findings->arena, config);

    Doc *dns = doc_take(rest, "clusterDNS");
    layer_set(layer, SETTING_DNS,
              doc_is_set(dns) ? expect_words(findings, dns, "clusterDNS") : dns);

    layer_add_taint_list(layer, doc_take(rest, "registerWithTaints"));
    layer_set(layer, SETTING_KUBELET_CONFIG, rest);
}

bool layer_take_name_flag(Layer *layer) {
    const Doc *flags = layer_take_flag(layer, "hostname-override");
    if (flags && *flags->last->value->text)
        layer_set(layer, SETTING_NODE_NAME, flags->last->value);
    return flags;
}

Layer *layer_copy(const Layer *layer, Findings *findings) {
    Layer *copy = layer_new(findings, layer->dialect, layer->origin);
    copy->is_fragment = layer->is_fragment;
    for (Setting setting = 0; setting < SETTING_COUNT; setting++)
        copy->settings[setting] = doc_copy(findings->arena, layer->settings[setting]);
    return copy;
}

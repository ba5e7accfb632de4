/* Settings as a NodeConfig. */

#include "../writing.h"
#include "nodeboot/doc/merge.h"
#include "nodeboot/doc/toml.h"
#include "nodeboot/doc/yaml.h"
#include "volumes.h"

static void drop_placeholders(Doc *table) {
    DOC_EACH (entry, table) {
        if (doc_string(entry->value) && strstr(entry->value->text, "SANDBOX_IMAGE"))
            doc_remove(table, entry);
        drop_placeholders(entry->value);
    }
}

static Doc *take_whole_config(Layer *given) {
    Doc *config = given_take(given, SETTING_CONTAINERD_FILE, NULL);
    if (!config)
        return NULL;
    drop_placeholders(config);
    Origin origin = config->origin.line ? config->origin : given->origin;
    origin.secret = true;
    findings_warn(given->findings, CODE_CONVERSION_LOSS, origin,
                  "the input replaces containerd's config, but nodeadm can only add to its own, so "
                  "the keys that the input leaves out get nodeadm's values");
    return config;
}

/* containerd refuses a key of the user's together with a default that nodeadm would keep. */
static void clear_clashing_defaults(Doc *config) {
    static const struct {
        const char *table, *given, *cleared;
    } clashes[] = {{"registry", "mirrors", "config_path"}, {"cni", "bin_dirs", "bin_dir"}};
    DOC_EACH (plugin, doc_get(config, "plugins")) {
        ARRAY_EACH (clash, clashes) {
            Doc *table = doc_get(plugin->value, clash->table);
            if (doc_count(doc_get(table, clash->given)) && !doc_get(table, clash->cleared))
                doc_set_string(table, clash->cleared, "");
        }
    }
}

/* containerd 2 still reads the older table, so that one serves both. */
static void write_containerd(Layer *given, Doc *out) {
    Arena *arena = out->arena;
    Doc *config = doc_merge(arena, take_whole_config(given),
                            given_take(given, SETTING_CONTAINERD_CONFIG, NULL));
    /* Under nodeadm, containerd has no password for ECR when it pulls the pause image. */
    const Doc *pause_image = given->settings[SETTING_PAUSE_IMAGE];
    if (doc_string(pause_image) && !strstr(pause_image->text, ".dkr.ecr"))
        doc_set(layer_ensure(given, SETTING_CRI_IMAGES, DOC_MAP), "sandbox_image",
                given_take(given, SETTING_PAUSE_IMAGE, NULL));
    Doc *cri = doc_merge(arena, given_take(given, SETTING_CRI_RUNTIME, NULL),
                         given_take(given, SETTING_CRI_IMAGES, NULL));
    /* That table has no place for this key, so it is left to be named as a loss. */
    Doc *chunk_size = doc_take(cri, "concurrent_layer_fetch_buffer");
    if (chunk_size)
        doc_set(layer_ensure(given, SETTING_CRI_IMAGES, DOC_MAP), "concurrent_layer_fetch_buffer",
                chunk_size);
    if (doc_count(cri)) {
        Doc *under = doc_new_map(arena);
        doc_set(doc_ensure(under, "plugins", DOC_MAP), CRI_TABLE, cri);
        config = doc_merge(arena, under, config);
    }
    clear_clashing_defaults(config);
    if (doc_count(config))
        doc_set_at(out, "spec.containerd.config",
                   doc_new_string(arena, toml_write(arena, config), out->origin));
}

static void set_unless_given(Doc *config, const char *const *keys, const char *value) {
    for (; *keys; keys++) {
        if (!doc_get(config, *keys))
            doc_set_string(config, *keys, value);
    }
}

/* With nodeboot a default gives way to a field that kubelet refuses beside it. With nodeadm it
 * does not. */
static void clear_clashing_fields(Doc *config, const Spec *spec) {
    if (*doc_text_at(config, "reservedSystemCPUs"))
        set_unless_given(config, STRINGS("kubeReservedCgroup", "systemReservedCgroup"), "");
    if (doc_count(doc_get(config, "shutdownGracePeriodByPodPriority")) ||
        !doc_bool(doc_at(spec->effective, "featureGates.GracefulNodeShutdown"), true))
        set_unless_given(config, STRINGS("shutdownGracePeriod", "shutdownGracePeriodCriticalPods"),
                         "0s");
}

static void write_kubelet(Layer *given, const Spec *spec, Doc *out) {
    Doc *dns = given_take(given, SETTING_DNS, NULL),
        *config = layer_ensure(given, SETTING_KUBELET_CONFIG, DOC_MAP);
    if (dns)
        doc_set(config, "clusterDNS", dns);
    clear_clashing_fields(config, spec);
    if (config->count)
        doc_set_at(out, "spec.kubelet.config", given_take(given, SETTING_KUBELET_CONFIG, NULL));
    Strings flags = given_take_arguments(given);
    if (flags.count)
        doc_set_strings(doc_ensure(doc_get(out, "spec"), "kubelet", DOC_MAP), "flags", &flags);
}

static void write_environment(Layer *given, const Spec *spec, Doc *out) {
    Doc *services = doc_new_map(out->arena),
        *own = given_take(given, SETTING_OWN_ENVIRONMENT, NULL);
    /* nodeadm adds nothing to the hosts that bypass a proxy, as the input's tool does. */
    if (doc_count(own))
        doc_set(services, "default",
                doc_merge(out->arena, own, spec_proxy(out->arena, spec, "default")));
    doc_merge(out->arena, services, given_take(given, SETTING_ENVIRONMENT, NULL));
    if (services->count)
        doc_set_at(out, "spec.instance.environment", services);
}

/* nodeadm demands the service CIDR, and only takes the DNS address and the IP family from it. */
static void infer_cidr(Layer *given, bool is_ipv6) {
    Arena *arena = given->findings->arena;
    const Doc *dns = given->settings[SETTING_DNS], *last = doc_count(dns) ? dns->last->value : NULL;
    if (given->settings[SETTING_SERVICE_CIDR] || given->is_fragment || !last ||
        text_after(last->text, "169.254.") || is_ipv6 == !strchr(last->text, ':'))
        return;
    const char *cidr =
        text_ends_with(last->text, ".10")
            ? arena_printf(arena, "%s.0/%d", text_without_suffix(arena, last->text, ".10"),
                           text_ends_with(last->text, ".0.10") ? 16 : 24)
        : text_ends_with(last->text, "::a")
            ? arena_printf(arena, "%s/108", text_without_suffix(arena, last->text, "a"))
            : NULL;
    if (!cidr)
        return;
    layer_set(given, SETTING_SERVICE_CIDR, doc_new_string(arena, cidr, last->origin));
    findings_note(given->findings, CODE_CONVERSION_NOTE, last->origin,
                  "nodeadm demands a service CIDR; %s is inferred from the DNS address", cidr);
}

/* What nodeadm's ValidateNodeConfig refuses, and what nodeadm reads in another way than nodeboot.
 */
static void check_for_nodeadm(const Layer *given, const Spec *spec) {
    given_require(given, spec, SETTING_CLUSTER_NAME, "cluster name", "nodeadm");
    given_require(given, spec, SETTING_ENDPOINT, "API server endpoint", "nodeadm");
    given_require(given, spec, SETTING_CA, "certificate authority (CA)", "nodeadm");
    given_require(given, spec, SETTING_SERVICE_CIDR, "service CIDR", "nodeadm");
    if (given->settings[SETTING_OUTPOST])
        given_require(given, spec, SETTING_CLUSTER_ID, "cluster ID for the outpost", "nodeadm");
    if (given->settings[SETTING_VOLUMES])
        findings_warn(given->findings, CODE_CONVERSION_LOSS,
                      given->settings[SETTING_VOLUMES]->origin,
                      "spec.instance.storage.volumes is kept, but nodeadm itself ignores it");
    DOC_EACH (service, given->settings[SETTING_ENVIRONMENT]) {
        DOC_EACH (variable, service->value) {
            Origin origin = variable->value->origin;
            origin.secret = true;
            if (text_ends_with(variable->value->text, "\""))
                findings_warn(given->findings, CODE_CONVERSION_LOSS, origin,
                              "the variable %s is kept, but nodeadm itself drops the quote at the "
                              "end of its value",
                              variable->key);
        }
    }
}

const char *nodeadm_write(Layer *given, const Spec *spec) {
    Arena *arena = spec->arena;
    Doc *out =
        yaml_built_in(arena, "NodeConfig",
                      "{apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig, spec: {cluster: {}}}");
    given_fold_flags(given, spec, false);
    given_spell_out(given, spec);
    infer_cidr(given, text_equal(spec_text(spec, SETTING_IP_FAMILY), "ipv6"));
    check_for_nodeadm(given, spec);
    given_write_fields(given, &nodeadm_fields, field_set, out);
    if (given->settings[SETTING_OUTPOST])
        doc_set_at(out, "spec.cluster.enableOutpost", given_take(given, SETTING_OUTPOST, NULL));
    write_kubelet(given, spec, out);
    write_containerd(given, out);
    write_environment(given, spec, out);
    write_volumes(given, out);
    if (given->is_fragment && !doc_count(doc_at(out, "spec.cluster")))
        doc_take(doc_get(out, "spec"), "cluster");
    return yaml_write(arena, out);
}

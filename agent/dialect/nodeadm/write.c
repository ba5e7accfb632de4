/* Settings as a NodeConfig. */

#include "../writing.h"
#include "nodeboot/doc/merge.h"
#include "nodeboot/doc/toml.h"
#include "nodeboot/doc/yaml.h"
#include "volumes.h"

/* containerd 2 still reads the older table, so that one serves both. */
static void write_containerd(Layer *given, Doc *out) {
    Arena *arena = out->arena;
    Doc *config = given_take(given, SETTING_CONTAINERD_CONFIG, NULL);
    Doc *cri = doc_merge(arena, given_take(given, SETTING_CRI_RUNTIME, NULL),
                         given_take(given, SETTING_CRI_IMAGES, NULL));
    /* That table has no place for this key, so it is left to be named as a loss. */
    Doc *chunk_size = doc_take(cri, "concurrent_layer_fetch_buffer");
    if (chunk_size)
        doc_set(layer_ensure(given, SETTING_CRI_IMAGES, DOC_MAP), "concurrent_layer_fetch_buffer",
                chunk_size);
    if (doc_count(cri)) {
        Doc *under = doc_new_map(arena);
        doc_set(doc_ensure(under, "plugins", DOC_MAP), "io.containerd.grpc.v1.cri", cri);
        config = doc_merge(arena, under, config);
    }
    if (doc_count(config))
        doc_set_at(out, "spec.containerd.config",
                   doc_new_string(arena, toml_write(arena, config), out->origin));
}

static void write_kubelet(Layer *given, Doc *out) {
    Doc *dns = given_take(given, SETTING_DNS, NULL),
        *config = layer_ensure(given, SETTING_KUBELET_CONFIG, DOC_MAP);
    if (dns)
        doc_set(config, "clusterDNS", dns);
    if (config->count)
        doc_set_at(out, "spec.kubelet.config", given_take(given, SETTING_KUBELET_CONFIG, NULL));
    Strings flags = given_take_arguments(given);
    if (flags.count)
        doc_set_strings(doc_ensure(doc_get(out, "spec"), "kubelet", DOC_MAP), "flags", &flags);
}

static void write_environment(Layer *given, Doc *out) {
    Doc *services = doc_new_map(out->arena),
        *own = given_take(given, SETTING_OWN_ENVIRONMENT, NULL);
    if (doc_count(own))
        doc_set(services, "default", own);
    doc_merge(out->arena, services, given_take(given, SETTING_ENVIRONMENT, NULL));
    if (services->count)
        doc_set_at(out, "spec.instance.environment", services);
}

/* nodeadm demands the service CIDR, and only takes the DNS address and the IP family from it. */
static void infer_cidr(Layer *given, bool is_ipv6) {
    Arena *arena = given->findings->arena;
    const Doc *dns = given->settings[SETTING_DNS], *last = doc_count(dns) ? dns->last->value : NULL;
    if (given->settings[SETTING_SERVICE_CIDR] || !last || text_after(last->text, "169.254.") ||
        is_ipv6 == !strchr(last->text, ':'))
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
    findings_note(given->findings, last->origin,
                  "nodeadm demands a service CIDR; %s is inferred from the DNS address", cidr);
}

const char *nodeadm_write(Layer *given, const Spec *spec) {
    Arena *arena = spec->arena;
    Doc *out =
        yaml_built_in(arena, "NodeConfig",
                      "{apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig, spec: {cluster: {}}}");
    given_fold_flags(given, spec, false);
    given_spell_out(given);
    infer_cidr(given, text_equal(spec_text(spec, SETTING_IP_FAMILY), "ipv6"));
    given_write_fields(given, &nodeadm_fields, field_set, out);
    if (given->settings[SETTING_OUTPOST])
        doc_set_at(out, "spec.cluster.enableOutpost", given_take(given, SETTING_OUTPOST, NULL));
    write_kubelet(given, out);
    write_containerd(given, out);
    write_environment(given, out);
    write_volumes(given, out);

    Strings lacking = {0};
    for (const char *const *key = STRINGS("apiServerEndpoint", "certificateAuthority", "cidr");
         *key; key++) {
        if (!doc_get(doc_at(out, "spec.cluster"), *key))
            VECTOR_PUSH(arena, &lacking, *key);
    }
    if (lacking.count)
        findings_note(
            given->findings, (Origin){given->origin.source},
            "nodeadm itself also needs these in spec.cluster, which nodeboot does not: %s",
            strings_join(arena, &lacking, ", "));
    return yaml_write(arena, out);
}

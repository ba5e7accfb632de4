/* Settings as Bottlerocket's TOML. */

#include "../writing.h"
#include "model.h"
#include "nodeboot/base/address.h"
#include "nodeboot/doc/toml.h"
#include "nodeboot/doc/yaml.h"
#include "readers.h"

/* As Karpenter asks for RAID0. */
static const char ephemeral_storage[] =
    "commands: [[apiclient, ephemeral-storage, init], [apiclient, ephemeral-storage, "
    "bind]]\nessential: true\nmode: always\n";

static void write_dns(Layer *given, Doc *kubernetes) {
    const Doc *cidr = given_take(given, SETTING_SERVICE_CIDR, NULL);
    Doc *dns = given_take(given, SETTING_DNS, NULL);
    Network network;
    Address address;
    if (dns)
        doc_set(kubernetes, "cluster-dns-ip", dns->count == 1 ? dns->first->value : dns);
    else if (cidr && network_parse(cidr->text, &network) && network_address(&network, 10, &address))
        doc_set_string(kubernetes, "cluster-dns-ip", address_format(kubernetes->arena, &address));
}

static void write_node(Layer *given, Doc *kubernetes) {
    Arena *arena = kubernetes->arena;
    DOC_EACH (taint, given_take(given, SETTING_TAINTS, NULL)) {
        const char *key, *effect = text_cut(arena, taint->key, ':', &key);
        doc_append(doc_ensure(doc_ensure(kubernetes, "node-taints", DOC_MAP), key, DOC_LIST),
                   doc_new_string(arena, arena_printf(arena, "%s:%s", taint->value->text, effect),
                                  taint->origin));
    }
    if (given_take(given, SETTING_NAME_BY_INSTANCE_ID, NULL))
        doc_set_string(kubernetes, "hostname-override-source", "instance-id");

    Doc *verbosity = given_take(given, SETTING_KUBELET_CONFIG, "logging.verbosity");
    const Doc *provider = layer_take_flag(given, "cloud-provider");
    if (verbosity)
        doc_set(kubernetes, "log-level", verbosity);
    if (provider)
        doc_set(kubernetes, "cloud-provider", provider->last->value);
}

static Doc *take_proxy_variable(Layer *given, const char *upper, const char *lower) {
    Doc *found = NULL;
    for (const char *const *name = STRINGS(lower, upper); *name; name++) {
        Doc *own = given_take(given, SETTING_OWN_ENVIRONMENT, *name),
            *shared = doc_take(doc_get(given->settings[SETTING_ENVIRONMENT], "default"), *name);
        found = own ? own : shared ? shared : found;
    }
    return found;
}

/* Bottlerocket adds the API server to the hosts that bypass the proxy. */
static void check_bypass(const Layer *given, const Spec *spec, const Doc *proxy,
                         const Strings *hosts) {
    const char *api_host = spec_endpoint_host(spec->arena, spec);
    bool is_bypassed = !api_host || spec->merged.dialect->api_bypasses_proxy;
    VECTOR_EACH (host, hosts)
        is_bypassed = is_bypassed || text_ends_with(api_host, *host + (**host == '*'));
    Origin origin = proxy->origin;
    origin.secret = true;
    if (!is_bypassed)
        findings_warn(
            given->findings, CODE_CONVERSION_LOSS, origin,
            "the input reaches the API server through the proxy, and Bottlerocket does not");
}

static void write_network(Layer *given, const Spec *spec, Doc *out) {
    Arena *arena = out->arena;
    Doc *proxy = take_proxy_variable(given, "HTTPS_PROXY", "https_proxy"),
        *bypass = take_proxy_variable(given, "NO_PROXY", "no_proxy");
    Strings hosts = text_split(arena, bypass ? bypass->text : "", ", ");
    if (proxy) {
        doc_set_at(out, "settings.network.https-proxy", proxy);
        check_bypass(given, spec, proxy, &hosts);
    }
    if (hosts.count)
        doc_set_strings(doc_ensure(doc_get(out, "settings"), "network", DOC_MAP), "no-proxy",
                        &hosts);

    DOC_EACH (host, given_take(given, SETTING_HOSTS, NULL)) {
        Doc *pair = doc_new(arena, DOC_LIST, host->origin);
        doc_append(pair, doc_new_string(arena, host->key, host->origin));
        doc_append(pair, host->value);
        doc_append(
            doc_ensure(doc_ensure(doc_get(out, "settings"), "network", DOC_MAP), "hosts", DOC_LIST),
            pair);
    }
}

static Doc *registry_list(Doc *out, const char *key) {
    return doc_ensure(doc_ensure(doc_get(out, "settings"), "container-registry", DOC_MAP), key,
                      DOC_LIST);
}

static void write_credentials(Doc *images, Doc *out) {
    DOC_EACH (host, doc_at(images, "registry.configs")) {
        Doc *auth = doc_get(host->value, "auth"), *entry = doc_new_map(out->arena);
        doc_set_string(entry, "registry", host->key);
        DOC_EACH (item, auth) {
            if (TEXT_IN(item->key, "username", "password", "auth", "identitytoken"))
                doc_set(entry, item->key, doc_take(auth, item->key));
        }
        if (entry->count > 1)
            doc_append(registry_list(out, "credentials"), entry);
    }
}

/* Moves the keys of one of containerd's CRI tables to where Bottlerocket's rows look for them. */
static void take_cri_keys(Layer *given, Doc *table) {
    for (size_t i = 0; i < bottlerocket_fields.count; i++) {
        const Field *row = &bottlerocket_fields.fields[i];
        bool is_cri = row->setting == SETTING_CRI_RUNTIME || row->setting == SETTING_CRI_IMAGES;
        Doc *value = is_cri ? take_at(table, row->target) : NULL;
        if (value)
            doc_set_at(layer_ensure(given, row->setting, DOC_MAP), row->target, value);
    }
    /* Bottlerocket keeps layers anyway. */
    for (const char *const *key =
             STRINGS("discard_unpacked_layers", "containerd.discard_unpacked_layers");
         *key; key++) {
        if (!doc_bool(doc_at(table, *key), true))
            take_at(table, *key);
    }
    DOC_EACH (mirror, doc_at(table, "registry.mirrors")) {
        Doc *endpoints = doc_take(mirror->value, "endpoint");
        if (endpoints)
            doc_set(doc_ensure(layer_ensure(given, SETTING_REGISTRY_MIRRORS, DOC_MAP), mirror->key,
                               DOC_MAP),
                    "endpoints", endpoints);
    }
}

static void write_containerd(Layer *given, Doc *out) {
    Doc *config = given->settings[SETTING_CONTAINERD_CONFIG];
    doc_take(config, "version");
    for (const char *const *name = CRI_TABLES; *name; name++) {
        take_cri_keys(given, doc_get(doc_get(config, "plugins"), *name));
        write_credentials(doc_get(doc_get(config, "plugins"), *name), out);
    }
    write_credentials(given->settings[SETTING_CRI_IMAGES], out);
    DOC_EACH (mirror, given_take(given, SETTING_REGISTRY_MIRRORS, NULL)) {
        doc_set_string(mirror->value, "registry", mirror->key);
        doc_set(mirror->value, "endpoint", doc_take(mirror->value, "endpoints"));
        doc_append(registry_list(out, "mirrors"), mirror->value);
    }
}

static void check_cluster(const Layer *given, const Spec *spec) {
    if (spec->auth.kind == AUTH_NONE)
        return;
    given_require(given, spec, SETTING_ENDPOINT, "API server endpoint", "Bottlerocket");
    given_require(given, spec, SETTING_CA, "certificate authority (CA)", "Bottlerocket");
    const Doc *dns = given->settings[SETTING_DNS];
    bool is_ipv6 = text_equal(spec_text(spec, SETTING_IP_FAMILY), "ipv6");
    if (doc_count(dns) && !given->settings[SETTING_NODE_IP] &&
        is_ipv6 == !strchr(dns->first->value->text, ':'))
        findings_warn(given->findings, CODE_CONVERSION_LOSS, dns->first->origin,
                      "Bottlerocket takes the family of the node's address from the first DNS "
                      "address, so the node would not be %s",
                      is_ipv6 ? "IPv6" : "IPv4");
}

const char *bottlerocket_write(Layer *given, const Spec *spec) {
    Arena *arena = spec->arena;
    Doc *out = doc_new_map(arena),
        *kubernetes = doc_ensure(doc_ensure(out, "settings", DOC_MAP), "kubernetes", DOC_MAP);
    given_fold_flags(given, spec, true);
    given_spell_out(given, spec);
    check_cluster(given, spec);
    write_network(given, spec, out);
    write_containerd(given, out);
    given_write_fields(given, &bottlerocket_fields, field_set, out);
    given_write_fields(given, &bottlerocket_fields, read_unless_zero, out);
    write_dns(given, kubernetes);
    write_node(given, kubernetes);

    if (given_take(given, SETTING_SOCI, NULL))
        doc_set_at(out, "settings.container-runtime.snapshotter",
                   doc_new_string(arena, "soci", out->origin));
    if (text_equal(doc_text_at(given->settings[SETTING_LOCAL_DISKS], "strategy"), "RAID0") &&
        given_take(given, SETTING_LOCAL_DISKS, "strategy"))
        doc_set_at(out, "settings.bootstrap-commands.local-disks",
                   yaml_built_in(arena, "local disks", ephemeral_storage));
    bottlerocket_model_check(given->findings, doc_get(out, "settings"));
    return toml_write(arena, out);
}

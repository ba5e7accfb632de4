/* Settings as Bottlerocket's TOML. */

#include "../writing.h"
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

static void write_network(Layer *given, Doc *out) {
    Arena *arena = out->arena;
    Doc *proxy = take_proxy_variable(given, "HTTPS_PROXY", "https_proxy"),
        *bypass = take_proxy_variable(given, "NO_PROXY", "no_proxy");
    Strings hosts = text_split(arena, bypass ? bypass->text : "", ", ");
    if (proxy)
        doc_set_at(out, "settings.network.https-proxy", proxy);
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
    DOC_EACH (mirror, given_take(given, SETTING_REGISTRY_MIRRORS, NULL)) {
        doc_set_string(mirror->value, "registry", mirror->key);
        doc_set(mirror->value, "endpoint", doc_take(mirror->value, "endpoints"));
        doc_append(doc_ensure(doc_ensure(doc_get(out, "settings"), "container-registry", DOC_MAP),
                              "mirrors", DOC_LIST),
                   mirror->value);
    }
}

const char *bottlerocket_write(Layer *given, const Spec *spec) {
    Arena *arena = spec->arena;
    Doc *out = doc_new_map(arena),
        *kubernetes = doc_ensure(doc_ensure(out, "settings", DOC_MAP), "kubernetes", DOC_MAP);
    given_fold_flags(given, spec, true);
    given_spell_out(given);
    write_network(given, out);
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
    return toml_write(arena, out);
}

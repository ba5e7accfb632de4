/* The cluster's DNS addresses, the IP family, and the node's own address. */

#include "nodeboot/base/address.h"
#include "nodeboot/doc/expect.h"
#include "steps.h"

enum { DNS_INDEX = 10, RESOLVER_MAX_SERVERS = 3 };

static bool read_service_network(Spec *spec, Network *ret_network) {
    const Doc *cidr = spec_get(spec, SETTING_SERVICE_CIDR);
    Address own;
    if (!doc_string(cidr))
        return false;
    if (!network_parse(cidr->text, ret_network)) {
        findings_error(spec->findings, CODE_SERVICE_CIDR, cidr->origin,
                       "the service CIDR '%s' is not a network such as 10.100.0.0/16", cidr->text);
        return false;
    }
    const char *own_text = ret_network->first.is_ipv6 ? spec->facts->ipv6 : spec->facts->ipv4;
    if (own_text && address_parse(own_text, &own) && network_contains(ret_network, &own)) {
        findings_warn(spec->findings, CODE_SERVICE_CIDR, cidr->origin,
                      "the service CIDR %s holds this node's own address, %s, so it looks like the "
                      "VPC's range",
                      cidr->text, own_text);
        findings_help(spec->findings,
                      "set %s to the range of the cluster's Services, or pods will have no DNS",
                      spec_spelling(spec, SETTING_SERVICE_CIDR));
    }
    return true;
}

static void set_one_dns(Spec *spec, const char *address, Origin origin) {
    doc_append(layer_ensure(&spec->merged, SETTING_DNS, DOC_LIST),
               doc_new_string(spec->arena, address, origin));
}

/* nodeadm and bootstrap.sh edit the CIDR's text, which goes wrong unless it ends in a round number.
 */
static const char *dns_by_text(Arena *arena, const char *cidr, bool is_ipv6) {
    const char *end = strrchr(cidr, is_ipv6 ? '/' : '.');
    return arena_printf(arena, "%.*s%s", (int)(end - cidr), cidr, is_ipv6 ? "a" : ".10");
}

static void derive_dns(Spec *spec, const Network *network) {
    const Doc *cidr = spec_get(spec, SETTING_SERVICE_CIDR);
    Address address, theirs;
    if (!network_address(network, DNS_INDEX, &address)) {
        findings_error(spec->findings, CODE_SERVICE_CIDR, cidr->origin,
                       "the service CIDR %s is too small to hold the cluster's DNS address",
                       cidr->text);
        return;
    }
    const char *text = address_format(spec->arena, &address);
    const char *their_text = dns_by_text(spec->arena, cidr->text, address.is_ipv6);
    if (!address_parse(their_text, &theirs) ||
        !text_equal(text, address_format(spec->arena, &theirs)))
        findings_warn(
            spec->findings, CODE_CLUSTER_DNS, cidr->origin,
            "the cluster's DNS address is %s, the tenth of this network; %s would have used %s",
            text, spec->merged.dialect->name, their_text);
    spec->tools_dns = their_text;
    set_one_dns(spec, text, cidr->origin);
}

static void guess_dns(Spec *spec) {
    Findings *findings = spec->findings;
    /* Without these the cluster is yet to be described, or there is an error already. */
    if (!spec_get(spec, SETTING_ENDPOINT) || !spec_get(spec, SETTING_CA) ||
        spec_get(spec, SETTING_SERVICE_CIDR))
        return;

    if (!eks_is_possible(spec)) {
        findings_warn(findings, CODE_CLUSTER_DNS, spec->merged.origin,
                      "no cluster DNS address is given, so pods cannot look up Services");
        findings_help(findings, "set %s", spec_spelling(spec, SETTING_DNS));
        return;
    }
    const char *guess = eks_guess_dns(spec);
    if (guess)
        set_one_dns(spec, guess, origin_built_in(spec->arena, "guessed from the VPC's range"));
}

static void add_addresses(Spec *spec, const Doc *from, Doc *list, Doc *seen) {
    DOC_EACH (entry, from) {
        Address address;
        if (!address_parse(entry->value->text, &address)) {
            findings_error(spec->findings, CODE_CLUSTER_DNS, entry->origin,
                           "the cluster DNS address '%s' is not an IP address", entry->value->text);
            continue;
        }
        const char *text = address_format(spec->arena, &address);
        if (doc_get(seen, text))
            continue;
        doc_set(seen, text, entry->value);
        doc_append(list, doc_new_string(spec->arena, text, entry->origin));
        if (list->count == RESOLVER_MAX_SERVERS + 1)
            findings_warn(spec->findings, CODE_CLUSTER_DNS, entry->origin,
                          "a pod's resolver uses only %d DNS addresses, so %s and any after it are "
                          "never asked",
                          RESOLVER_MAX_SERVERS, text);
    }
}

/* A node-local cache often comes first, and may be of the other family than the cluster. */
static bool dns_is_ipv6(const Doc *list) {
    DOC_EACH (entry, list) {
        if (!text_after(entry->value->text, "169.254."))
            return strchr(entry->value->text, ':');
    }
    return false;
}

static void resolve_family(Spec *spec, const Network *network) {
    const Doc *given = spec_get(spec, SETTING_IP_FAMILY);
    bool is_ipv6 = network ? network->first.is_ipv6 : dns_is_ipv6(spec_get(spec, SETTING_DNS));
    const char *family = is_ipv6 ? "ipv6" : "ipv4";
    if (network && doc_string(given) && !text_equal(given->text, family))
        findings_error(spec->findings, CODE_SERVICE_CIDR, given->origin,
                       "the IP family is given as %s, but the service CIDR %s is %s", given->text,
                       spec_text(spec, SETTING_SERVICE_CIDR), family);
    spec_derive(spec, SETTING_IP_FAMILY, family,
                network ? "the service CIDR" : "the cluster's DNS address");
}

static void resolve_node_ip(Spec *spec) {
    const Doc *flags = layer_take_flag(&spec->merged, "node-ip");
    if (flags)
        layer_set(&spec->merged, SETTING_NODE_IP, flags->last->value);
    bool is_ipv6 = text_equal(spec_text(spec, SETTING_IP_FAMILY), "ipv6");
    spec_derive(spec, SETTING_NODE_IP, is_ipv6 ? spec->facts->ipv6 : spec->facts->ipv4,
                "instance metadata");

    const Doc *given = spec_get(spec, SETTING_NODE_IP);
    if (!given) {
        eks_require_node_ip(spec, is_ipv6);
        return;
    }
    Strings addresses = text_split(spec->arena, given->text, ",");
    VECTOR_EACH (address, &addresses) {
        if (!address_is_valid(*address))
            findings_error(spec->findings, CODE_NODE_ADDRESS, given->origin,
                           "the node's address '%s' is not an IP address", *address);
    }
}

void network_resolve(Spec *spec) {
    /* A flag beats the config file, whichever layer it came from, and repeats of it add up. */
    Doc *flags = layer_take_flag(&spec->merged, "cluster-dns");
    if (flags)
        layer_set(&spec->merged, SETTING_DNS, expect_words(spec->findings, flags, "--cluster-dns"));

    Network network;
    bool has_network = read_service_network(spec, &network);
    if (!spec_get(spec, SETTING_DNS) && has_network)
        derive_dns(spec, &network);
    else if (!spec_get(spec, SETTING_DNS))
        guess_dns(spec);
    resolve_family(spec, has_network ? &network : NULL);
    resolve_node_ip(spec);

    Doc *list = doc_new(spec->arena, DOC_LIST, spec->merged.origin),
        *seen = doc_new_map(spec->arena);
    add_addresses(spec, dns_cache_address(spec), list, seen);
    add_addresses(spec, spec_get(spec, SETTING_DNS_PREPEND), list, seen);
    add_addresses(spec, spec_get(spec, SETTING_DNS), list, seen);
    add_addresses(spec, spec_get(spec, SETTING_DNS_APPEND), list, seen);
    if (list->count || doc_is(spec_get(spec, SETTING_DNS), DOC_LIST))
        layer_set(&spec->merged, SETTING_DNS, list);
}

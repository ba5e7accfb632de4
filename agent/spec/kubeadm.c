/* The spec of a kubeadm join. It has none of EKS's defaults and takes no other layer, since
 * `kubeadm upgrade node` writes kubelet's config anew from the cluster's. */

#include "nodeboot/spec/kubeadm.h"

#include <strings.h>

#include "nodeboot/base/address.h"
#include "nodeboot/base/clock.h"
#include "nodeboot/base/encoding.h"
#include "steps.h"

enum { HASH_DIGITS = 64 };

static Doc *join_at(const Spec *spec, const char *key) {
    return doc_at(spec_get(spec, SETTING_KUBEADM_JOIN), key);
}

const char *kubeadm_setting(const Spec *spec, const char *key) {
    return doc_text_at(spec_get(spec, SETTING_KUBEADM_JOIN), key);
}

uint64_t kubeadm_timeout_usec(const Spec *spec, const char *name, unsigned default_seconds) {
    double seconds = 0;
    duration_parse(doc_text_at(join_at(spec, "timeouts"), name), &seconds);
    return (uint64_t)((seconds > 0 && seconds < INT32_MAX ? seconds : default_seconds) *
                      USEC_PER_SEC);
}

bool kubeadm_ignores(const Spec *spec, const char *check) {
    bool ignores = doc_count(join_at(spec, "skipPhases"));
    DOC_EACH (name, join_at(spec, "ignorePreflightErrors"))
        ignores |= !strcasecmp(name->value->text, check) || !strcasecmp(name->value->text, "all");
    return ignores;
}

bool kubeadm_is_extra_argument(const Spec *spec, const Doc *value) {
    const Doc *file = join_at(spec, "extraArgs.content");
    return file && value->origin.source == file->origin.source;
}

const char *kubeadm_pin_mismatch(Arena *arena, const Spec *spec, Bytes pem) {
    const Doc *hashes = join_at(spec, "caCertHashes");
    if (!doc_count(hashes))
        return NULL;
    Strings pins = pem_pins(arena, pem);
    DOC_EACH (hash, hashes) {
        if (strings_contain(&pins, hash->value->text))
            return NULL;
    }
    return pins.count ? strings_join(arena, &pins, " and ") : "none, since it is no certificate";
}

static void check_discovery_endpoint(Spec *spec, Doc *endpoint) {
    Arena *arena = spec->arena;
    const char *text = text_after(endpoint->text, "https://");
    text = text ? text_without_suffix(arena, text, "/") : endpoint->text;
    const char *colon = strrchr(text, ':'),
               *host =
                   text_lower(arena, arena_copy(arena, text, colon ? (size_t)(colon - text) : 0));
    bool is_host = *host == '[' && text_ends_with(host, "]")
                       ? address_is_valid(text_without_suffix(arena, host + 1, "]"))
                       : is_dns_name(host);
    int64_t port;
    if (!is_host || !text_to_int(colon + 1, &port) || port < 1 || port > UINT16_MAX) {
        findings_error(spec->findings, CODE_CLUSTER_ENDPOINT, endpoint->origin,
                       "the API server's endpoint '%s' is not HOST:PORT", endpoint->text);
        findings_help(spec->findings,
                      "the port is usually 6443, and an IPv6 address goes in brackets");
    } else if (text != endpoint->text) {
        findings_warn(spec->findings, CODE_CLUSTER_ENDPOINT, endpoint->origin,
                      "kubeadm refuses an endpoint with https://; reading it as HOST:PORT");
        *endpoint = *doc_new_string(arena, text, endpoint->origin);
    }
}

static void check_hash(Spec *spec, Doc *hash) {
    const char *lower = text_lower(spec->arena, hash->text), *digits = text_after(lower, "sha256:");
    bool has_prefix = digits;
    digits = digits ? digits : lower;
    if (strlen(digits) != HASH_DIGITS || !text_made_of(digits, TEXT_DIGITS "abcdef")) {
        findings_error(spec->findings, CODE_KUBEADM_DISCOVERY, hash->origin,
                       "the CA's hash '%s' is not sha256: and %d hex digits", hash->text,
                       HASH_DIGITS);
        findings_help(spec->findings, "'kubeadm token create --print-join-command' prints it");
    } else if (!has_prefix) {
        findings_warn(spec->findings, CODE_KUBEADM_DISCOVERY, hash->origin,
                      "kubeadm refuses a hash with no sha256: before it; reading it as that");
    }
    *hash =
        *doc_new_string(spec->arena, arena_printf(spec->arena, "sha256:%s", digits), hash->origin);
}

static void check_token_discovery(Spec *spec) {
    Findings *findings = spec->findings;
    Origin origin = spec->merged.origin;
    Doc *endpoint = join_at(spec, "endpoint"), *hashes = join_at(spec, "caCertHashes");
    const Doc *unsafe = join_at(spec, "unsafeSkipCAVerification"), *token = join_at(spec, "token");
    if (endpoint) {
        check_discovery_endpoint(spec, endpoint);
    } else {
        findings_error(findings, CODE_KUBEADM_DISCOVERY, origin, "the join names no API server");
        findings_help(findings, "give HOST:PORT or --discovery-file; in a JoinConfiguration, "
                                "discovery.bootstrapToken.apiServerEndpoint or discovery.file");
        return;
    }
    if (!token) {
        findings_error(findings, CODE_KUBEADM_DISCOVERY, origin,
                       "the join has no token for discovery");
        findings_help(findings, "give --token, or discovery.bootstrapToken.token");
    } else if (!spec_get(spec, SETTING_BOOTSTRAP_TOKEN)) {
        layer_set(&spec->merged, SETTING_BOOTSTRAP_TOKEN, token);
    } else if (!text_equal(token->text, spec_text(spec, SETTING_BOOTSTRAP_TOKEN))) {
        bootstrap_token_check(spec, token);
    }

    DOC_EACH (hash, hashes)
        check_hash(spec, hash->value);
    if (!doc_count(hashes) && doc_bool(unsafe, false)) {
        findings_warn(findings, CODE_INSECURE_JOIN, unsafe->origin,
                      "with no hash of the CA, whoever knows the token can pose as the cluster");
    } else if (!doc_count(hashes)) {
        findings_error(findings, CODE_KUBEADM_DISCOVERY, origin,
                       "the join has no hash by which to know the cluster's CA");
        findings_help(findings, "give --discovery-token-ca-cert-hash, or caCertHashes; 'kubeadm "
                                "token create --print-join-command' prints it");
    }
}

static void check_file_discovery(Spec *spec, const Doc *file) {
    if (join_at(spec, "endpoint") || join_at(spec, "token")) {
        findings_error(spec->findings, CODE_KUBEADM_DISCOVERY, file->origin,
                       "discovery is by a file or by a token, and this join has both");
        findings_help(spec->findings,
                      "with a file, give only --tls-bootstrap-token, and no endpoint");
    }
    if (spec_get(spec, SETTING_CLIENT_CERTIFICATE))
        spec_require(spec, SETTING_CLIENT_KEY, "client certificate's key");
    else
        spec_require(spec, SETTING_BOOTSTRAP_TOKEN, "bootstrap token");
}

/* From discovery on, the endpoint is the one that cluster-info names. Only anonymous may read that,
 * so a discovery file with credentials has the last word. */
static void take_cluster(Spec *spec, bool is_sound) {
    const Facts *facts = spec->facts;
    if (!join_at(spec, "fileHasCredentials")) {
        spec_derive(spec, SETTING_ENDPOINT, facts->cluster_endpoint, "the cluster's cluster-info");
        spec_derive(spec, SETTING_CA, facts->cluster_ca, "the cluster's cluster-info");
    }
    if (!spec_get(spec, SETTING_ENDPOINT))
        layer_set(&spec->merged, SETTING_ENDPOINT, join_at(spec, "server"));
    if (!spec_get(spec, SETTING_CA))
        layer_set(&spec->merged, SETTING_CA, join_at(spec, "certificateAuthority"));
    cluster_check_address(spec);
    if (!is_sound)
        return;

    Bytes pem;
    const char *ca = spec_text(spec, SETTING_CA);
    const char *actual = ca && base64_decode(spec->arena, bytes_of(ca), &pem)
                             ? kubeadm_pin_mismatch(spec->arena, spec, pem)
                             : NULL;
    if (actual)
        findings_error(spec->findings, CODE_KUBEADM_DISCOVERY,
                       join_at(spec, "caCertHashes")->first->value->origin,
                       "this is not the hash of the cluster's CA, which is %s", actual);
    if (!ca || !spec_get(spec, SETTING_ENDPOINT))
        spec_need(spec, NEED_DISCOVERY, "its endpoint, its CA and kubelet's config", "cluster");
    else if (!facts->cluster_kubelet_config)
        spec_need(spec, NEED_DISCOVERY, "kubelet's config", "cluster.kubeletConfig");
}

static void resolve_cluster(Spec *spec, bool partial) {
    size_t errors = findings_errors(spec->findings);
    const Doc *file = join_at(spec, "discoveryFile");
    if (file && !partial)
        check_file_discovery(spec, file);
    else if (!partial)
        check_token_discovery(spec);
    bootstrap_token_check(spec, spec_get(spec, SETTING_BOOTSTRAP_TOKEN));
    spec->auth = (Auth){
        spec_get(spec, SETTING_CLIENT_CERTIFICATE) ? AUTH_CLIENT_CERTIFICATE : AUTH_BOOTSTRAP_TOKEN,
        .bootstraps_certificate = true, .is_in_settings = true, .detail = "of the discovery file"};
    take_cluster(spec, !partial && findings_errors(spec->findings) == errors);
}

static void report_other_layers(Spec *spec, const Layers *layers, const Layer *join) {
    if (layers_name_a_cluster(layers)) {
        findings_error(spec->findings, CODE_TWO_CLUSTERS, join->origin,
                       "this joins with kubeadm, but other settings name a cluster too");
        findings_help(spec->findings, "a node joins one cluster; remove one of the two");
        return;
    }
    layer_take_the_daemons(&spec->merged, layers);
    VECTOR_EACH (layer, layers) {
        Strings names = {0};
        for (Setting setting = 0; *layer != join && setting < SETTING_COUNT; setting++) {
            if ((*layer)->settings[setting] && !setting_is_the_daemons(setting))
                VECTOR_PUSH(spec->arena, &names, setting_name(setting));
        }
        if (!names.count || (*layer)->settings[SETTING_KUBEADM_JOIN])
            continue;
        findings_warn(spec->findings, CODE_NOT_APPLIED, (*layer)->origin,
                      "a kubeadm join takes its settings from the cluster, so these are not "
                      "applied: %s",
                      strings_join(spec->arena, &names, ", "));
        findings_help(spec->findings, "use kubeletExtraArgs, or a patch of kubelet's config");
    }
}

static Strings names_of_extra_flags(const Spec *spec) {
    Strings names = {0};
    DOC_EACH (flag, spec_get(spec, SETTING_KUBELET_FLAGS)) {
        const char *name;
        text_cut(spec->arena, flag->value->text, '=', &name);
        if (kubeadm_is_extra_argument(spec, flag->value))
            VECTOR_PUSH(spec->arena, &names, name);
    }
    return names;
}

static void check_flags(Spec *spec) {
    Strings given = names_of_extra_flags(spec);
    size_t errors = findings_errors(spec->findings);
    kubelet_flags_check(spec);
    Strings kept = names_of_extra_flags(spec);
    VECTOR_EACH (name, &given) {
        if (!strings_contain(&kept, *name) && findings_errors(spec->findings) == errors)
            findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT,
                           join_at(spec, "extraArgs.path")->origin,
                           "kubelet would exit over '%s', and nodeboot cannot drop it from %s",
                           *name, kubeadm_setting(spec, "extraArgs.path"));
    }
}

void kubeadm_resolve(Spec *spec, const Layers *layers, const Layer *layer, bool partial) {
    spec->merged.dialect = layer->dialect;
    spec->merged.origin = layer->origin;
    for (Setting setting = 0; setting < SETTING_COUNT; setting++)
        layer_set(&spec->merged, setting, layer->settings[setting]);
    report_other_layers(spec, layers, layer);
    VECTOR_EACH (each, layers) {
        if ((*each)->settings[SETTING_KUBEADM_JOIN])
            VECTOR_PUSH(spec->arena, &spec->layers, *each);
    }

    kubelet_config_check(spec);
    check_flags(spec);
    resolve_cluster(spec, partial);
    node_resolve(spec);
    spec->given = spec->merged;
    kubelet_flags_apply(spec);
    kubelet_rules_check(spec);
    upkeep_check(spec);
    kubelet_flags_apply(spec); /* again, for the fields that the rules set */
    layer_set(&spec->merged, SETTING_DNS, doc_get(spec->effective, "clusterDNS"));
}

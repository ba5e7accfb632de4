/* Which cluster the node joins, and as whom. */

#include "nodeboot/base/encoding.h"
#include "steps.h"

static void check_name(Spec *spec, Setting setting, const char *what) {
    const Doc *name = spec_get(spec, setting);
    if (!doc_string(name) || (text_made_of(name->text, TEXT_ALNUM "._-") && *name->text != '-'))
        return;
    findings_error(spec->findings, CODE_INVALID_VALUE, name->origin, "'%s' is not a valid %s",
                   name->text, what);
    findings_help(
        spec->findings,
        "use letters, digits, '.', '-' and '_'; if this is a template's placeholder, fill it in");
}

static void check_endpoint(Spec *spec) {
    Doc *endpoint = spec_get(spec, SETTING_ENDPOINT);
    if (!doc_string(endpoint))
        return;
    const char *lower = text_lower(spec->arena, endpoint->text), *host = lower;
    if (text_after(lower, "https://") || text_after(lower, "http://"))
        host = strstr(lower, "//") + 2;

    size_t host_size = strcspn(host, "/");
    if (!host_size || strspn(host, TEXT_ALNUM "._-:[]") != host_size ||
        host[host_size - 1] == ':' || strpbrk(host, " ?#@")) {
        findings_error(spec->findings, CODE_CLUSTER_ENDPOINT, endpoint->origin,
                       "the API server's endpoint is not an https URL: '%s'", endpoint->text);
        findings_help(spec->findings, "write https://HOST or https://HOST:PORT");
    } else if (host == lower) {
        findings_warn(spec->findings, CODE_CLUSTER_ENDPOINT, endpoint->origin,
                      "the API server's endpoint has no scheme; using https");
        *endpoint = *doc_new_string(
            spec->arena, arena_printf(spec->arena, "https://%s", endpoint->text), endpoint->origin);
    } else if (text_after(lower, "http://")) {
        findings_warn(
            spec->findings, CODE_INSECURE_JOIN, endpoint->origin,
            "the API server's endpoint is not https, so the node will send it no credentials");
    }
}

static void check_ca(Spec *spec) {
    const Doc *ca = spec_get(spec, SETTING_CA);
    Bytes pem, inner;
    /* The CA that stands for Karpenter's or EKS's is only an example. */
    if (!doc_string(ca) || (origin_is_made(ca->origin) && origin_is_built_in(ca->origin)) ||
        !base64_decode(spec->arena, bytes_of(ca->text), &pem) || pem_has_certificate(pem))
        return;
    findings_add(
        spec->findings, spec_boot_severity(spec), CODE_INVALID_CERTIFICATE, ca->origin,
        "the cluster's certificate authority is not a PEM certificate, so kubelet would exit");
    if (base64_decode(spec->arena, pem, &inner) && pem_has_certificate(inner))
        findings_help(spec->findings,
                      "it is encoded as base64 twice; EKS's value is base64 already");
    else
        findings_help(spec->findings, "use certificateAuthority.data from 'aws eks "
                                      "describe-cluster', or the CA's file in base64");
}

void cluster_check_address(Spec *spec) {
    check_endpoint(spec);
    check_ca(spec);
}

static Origin secret_origin(const Doc *value) {
    Origin origin = value->origin;
    origin.secret = true;
    return origin;
}

void bootstrap_token_check(Spec *spec, const Doc *token) {
    if (!doc_string(token))
        return;
    const char *id, *secret = text_cut(spec->arena, token->text, '.', &id);
    if (!secret || strlen(id) != 6 || strlen(secret) != 16 ||
        !text_made_of(id, TEXT_LOWER TEXT_DIGITS) || !text_made_of(secret, TEXT_LOWER TEXT_DIGITS))
        findings_error(
            spec->findings, CODE_BOOTSTRAP_TOKEN, secret_origin(token),
            "the bootstrap token is not 6 and 16 lower-case letters or digits, joined by a dot");
}

static void check_given_token(Spec *spec) {
    const Doc *token = spec_get(spec, SETTING_BOOTSTRAP_TOKEN);
    if (spec->auth.kind == AUTH_BOOTSTRAP_TOKEN) {
        bootstrap_token_check(spec, token);
    } else if (spec->auth.kind != AUTH_NONE && doc_string(token)) {
        findings_warn(spec->findings, CODE_BOOTSTRAP_TOKEN, secret_origin(token),
                      "the bootstrap token is not used, since the node authenticates with AWS");
        findings_help(spec->findings, "to use it, set %s to \"tls\"",
                      spec_spelling(spec, SETTING_AUTHENTICATION));
    }
}

static AuthKind choose_authentication(Spec *spec) {
    static const struct {
        const char *name;
        AuthKind kind;
    } modes[] = {{"aws", AUTH_EKS_TOKEN},
                 {"tls", AUTH_BOOTSTRAP_TOKEN},
                 {"certificate", AUTH_CLIENT_CERTIFICATE}};
    bool prefers_token = spec_get(spec, SETTING_BOOTSTRAP_TOKEN) && !eks_is_possible(spec);
    spec_derive(spec, SETTING_AUTHENTICATION, prefers_token ? "tls" : "aws", "default");
    ARRAY_EACH (mode, modes) {
        if (text_equal(mode->name, spec_text(spec, SETTING_AUTHENTICATION)))
            return mode->kind;
    }
    return AUTH_NONE; /* The dialect has refused the value. */
}

static void require_endpoint_and_ca(Spec *spec) {
    spec_require(spec, SETTING_ENDPOINT, "cluster's API server endpoint");
    spec_require(spec, SETTING_CA, "cluster's certificate authority");
}

static void require_credentials(Spec *spec) {
    switch (spec->auth.kind) {
    case AUTH_NONE:
    case AUTH_UNUSABLE:
        break;
    case AUTH_EKS_TOKEN:
        eks_resolve_cluster(spec);
        break;
    case AUTH_BOOTSTRAP_TOKEN:
        require_endpoint_and_ca(spec);
        spec_require(spec, SETTING_BOOTSTRAP_TOKEN, "bootstrap token");
        break;
    case AUTH_CLIENT_CERTIFICATE:
        require_endpoint_and_ca(spec);
        spec_require(spec, SETTING_CLIENT_CERTIFICATE, "client certificate");
        spec_require(spec, SETTING_CLIENT_KEY, "client certificate's key");
        break;
    }
}

void cluster_resolve(Spec *spec, bool partial) {
    if (spec_is_on(spec, SETTING_STANDALONE))
        return;

    spec->auth.kind = choose_authentication(spec);
    spec->auth.bootstraps_certificate = spec->auth.kind == AUTH_BOOTSTRAP_TOKEN;
    spec_derive(spec, SETTING_REGION, spec->facts->region, "instance metadata");
    if (!partial)
        require_credentials(spec);
    if (spec->auth.kind == AUTH_EKS_TOKEN)
        eks_describe_token(spec);
    check_name(spec, SETTING_CLUSTER_NAME, "cluster name");
    check_name(spec, SETTING_CLUSTER_ID, "cluster ID");
    check_name(spec, SETTING_REGION, "region");
    cluster_check_address(spec);
    check_given_token(spec);
}

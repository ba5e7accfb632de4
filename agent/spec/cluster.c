/* Which cluster the node joins, and as whom. */

#include "nodeboot/base/encoding.h"
#include "steps.h"

static void require(Spec *spec, Setting setting, const char *what) {
    if (spec_get(spec, setting))
        return;
    findings_error(spec->findings, spec->merged.origin, "the %s is missing", what);
    findings_help(spec->findings, "set %s", spec_spelling(spec, setting));
}

static void check_name(Spec *spec, Setting setting, const char *what) {
    const Doc *name = spec_get(spec, setting);
    if (!doc_string(name) || (text_made_of(name->text, TEXT_ALNUM "._-") && *name->text != '-'))
        return;
    findings_error(spec->findings, name->origin, "'%s' is not a valid %s", name->text, what);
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
        host[host_size - 1] == ':' || strpbrk(host, " ?#")) {
        findings_error(spec->findings, endpoint->origin,
                       "the API server's endpoint is not an https URL: '%s'", endpoint->text);
        findings_help(spec->findings, "write https://HOST or https://HOST:PORT");
    } else if (host == lower) {
        findings_warn(spec->findings, endpoint->origin,
                      "the API server's endpoint has no scheme; using https");
        *endpoint = *doc_new_string(
            spec->arena, arena_printf(spec->arena, "https://%s", endpoint->text), endpoint->origin);
    } else if (text_after(lower, "http://")) {
        findings_warn(
            spec->findings, endpoint->origin,
            "the API server's endpoint is not https, so the node will send it no credentials");
    }
}

static void check_ca(Spec *spec) {
    const Doc *ca = spec_get(spec, SETTING_CA);
    Bytes pem, inner;
    if (!doc_string(ca) || !base64_decode(spec->arena, bytes_of(ca->text), &pem) ||
        pem_has_certificate(pem))
        return;
    findings_add(
        spec->findings, spec_boot_severity(spec), ca->origin,
        "the cluster's certificate authority is not a PEM certificate, so kubelet would exit");
    if (base64_decode(spec->arena, pem, &inner) && pem_has_certificate(inner))
        findings_help(spec->findings,
                      "it is encoded as base64 twice; EKS's value is base64 already");
    else
        findings_help(spec->findings, "use certificateAuthority.data from 'aws eks "
                                      "describe-cluster', or the CA's file in base64");
}

static void check_bootstrap_token(Spec *spec, bool is_used) {
    const Doc *token = spec_get(spec, SETTING_BOOTSTRAP_TOKEN);
    if (!doc_string(token))
        return;
    const char *id, *secret = text_cut(spec->arena, token->text, '.', &id);
    Origin origin = token->origin;
    origin.secret = true;

    if (!is_used) {
        findings_warn(spec->findings, origin,
                      "the bootstrap token is not used, since the node authenticates with AWS");
        findings_help(spec->findings, "to use it, set %s to \"tls\"",
                      spec_spelling(spec, SETTING_AUTHENTICATION));
    } else if (!secret || strlen(id) != 6 || strlen(secret) != 16 ||
               !text_made_of(id, TEXT_LOWER TEXT_DIGITS) ||
               !text_made_of(secret, TEXT_LOWER TEXT_DIGITS)) {
        findings_error(
            spec->findings, origin,
            "the bootstrap token is not 6 and 16 lower-case letters or digits, joined by a dot");
    }
}

/* What the user data leaves out, EKS can tell. */
static void complete_from_eks(Spec *spec) {
    const Facts *facts = spec->facts;
    spec_derive(spec, SETTING_ENDPOINT, facts->cluster_endpoint, "EKS DescribeCluster");
    spec_derive(spec, SETTING_CA, facts->cluster_ca, "EKS DescribeCluster");
    spec_derive(spec, SETTING_SERVICE_CIDR, facts->cluster_service_cidr, "EKS DescribeCluster");
    spec_derive(spec, SETTING_CLUSTER_ID, facts->cluster_id, "EKS DescribeCluster");
    if (facts->cluster_id && !spec_get(spec, SETTING_OUTPOST))
        layer_set(
            &spec->merged, SETTING_OUTPOST,
            doc_new_bool(spec->arena, true, origin_built_in(spec->arena, "EKS DescribeCluster")));

    if (!spec_get(spec, SETTING_ENDPOINT) || !spec_get(spec, SETTING_CA))
        spec_need(spec, NEED_CLUSTER,
                  "the cluster's endpoint and certificate authority (eks:DescribeCluster)",
                  "cluster");
}

static void require_for_aws(Spec *spec) {
    require(spec, SETTING_CLUSTER_NAME, "cluster's name");
    if (!facts_on_aws(spec->facts)) {
        findings_error(
            spec->findings, spec->merged.origin,
            "the node would authenticate with an EC2 role, but this machine is not on EC2");
        findings_help(
            spec->findings,
            "use a bootstrap token; or, if this is EC2, set 'cloud: aws' in nodeboot.yaml");
    } else if (spec_text(spec, SETTING_CLUSTER_NAME)) {
        complete_from_eks(spec);
        require(spec, SETTING_REGION, "region");
    }
    if (spec_is_on(spec, SETTING_OUTPOST) && !(spec->needs->facts & NEED_CLUSTER))
        require(spec, SETTING_CLUSTER_ID, "ID of the cluster on the outpost");
}

void cluster_resolve(Spec *spec, bool partial) {
    if (spec_is_on(spec, SETTING_STANDALONE))
        return;

    bool has_name = spec_get(spec, SETTING_CLUSTER_NAME),
         has_token = spec_get(spec, SETTING_BOOTSTRAP_TOKEN);
    bool token_is_the_way = has_token && (!has_name || !facts_on_aws(spec->facts));
    spec_derive(spec, SETTING_AUTHENTICATION, token_is_the_way ? "tls" : "aws", "default");
    spec_derive(spec, SETTING_REGION, spec->facts->region, "instance metadata");
    bool uses_token = text_equal(spec_text(spec, SETTING_AUTHENTICATION), "tls");

    bool has_certificate = text_equal(spec_text(spec, SETTING_AUTHENTICATION), "certificate");
    if (!partial && (uses_token || has_certificate)) {
        require(spec, SETTING_ENDPOINT, "cluster's API server endpoint");
        require(spec, SETTING_CA, "cluster's certificate authority");
        require(spec, uses_token ? SETTING_BOOTSTRAP_TOKEN : SETTING_CLIENT_KEY,
                uses_token ? "bootstrap token" : "client certificate's key");
    } else if (!partial) {
        require_for_aws(spec);
    }
    check_name(spec, SETTING_CLUSTER_NAME, "cluster name");
    check_name(spec, SETTING_CLUSTER_ID, "cluster ID");
    check_name(spec, SETTING_REGION, "region");
    check_endpoint(spec);
    check_ca(spec);
    check_bootstrap_token(spec, uses_token);
}

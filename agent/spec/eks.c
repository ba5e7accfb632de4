/* The rules that only hold on EC2 and EKS. No other step of the spec asks which cloud this is. */

#include "steps.h"

bool eks_is_possible(const Spec *spec) {
    return facts_on_aws(spec->facts) && spec_get(spec, SETTING_CLUSTER_NAME);
}

/* EKS's DescribeCluster supplies what the user data leaves out. */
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

void eks_resolve_cluster(Spec *spec) {
    spec_require(spec, SETTING_CLUSTER_NAME, "cluster's name");
    if (!facts_on_aws(spec->facts)) {
        findings_error(
            spec->findings, CODE_NOT_ON_EC2, spec->merged.origin,
            "the node would authenticate with an EC2 role, but this machine is not on EC2");
        findings_help(
            spec->findings,
            "use a bootstrap token; or, if this is EC2, set 'cloud: aws' in nodeboot.yaml");
    } else if (spec_text(spec, SETTING_CLUSTER_NAME)) {
        complete_from_eks(spec);
        spec_require(spec, SETTING_REGION, "region");
    }
    if (spec_is_on(spec, SETTING_OUTPOST) && !(spec->needs->facts & NEED_CLUSTER))
        spec_require(spec, SETTING_CLUSTER_ID, "ID of the cluster on the outpost");
}

void eks_describe_token(Spec *spec) {
    bool is_on_outpost = spec_is_on(spec, SETTING_OUTPOST);
    /* An outpost can lose its link to the region, and a token cannot be verified without it. */
    spec->auth.bootstraps_certificate = is_on_outpost;
    spec->auth.token_cluster =
        spec_text(spec, is_on_outpost ? SETTING_CLUSTER_ID : SETTING_CLUSTER_NAME);
    spec->auth.region = spec_text(spec, SETTING_REGION);
}

const char *eks_guess_dns(Spec *spec) {
    if (text_equal(spec_text(spec, SETTING_IP_FAMILY), "ipv6")) {
        spec_need(spec, NEED_CLUSTER, "the service CIDR of this IPv6 cluster (eks:DescribeCluster)",
                  "cluster.serviceCidr");
        return NULL;
    }
    /* EKS picks the range that cannot clash with the VPC. */
    const char *guess = "10.100.0.10";
    DOC_EACH (cidr, spec->facts->vpc_cidrs)
        guess = text_after(cidr->value->text, "10.") ? "172.20.0.10" : guess;
    spec->needs->facts |= NEED_SERVICE_CIDR;
    findings_warn(spec->findings, CODE_CLUSTER_DNS, spec->merged.origin,
                  "no cluster DNS address or service CIDR is given; %s %s is a guess from the "
                  "VPC's range",
                  purpose_is_on_node(spec->purpose) ? "EKS did not tell, so"
                                                    : "unless EKS tells the node,",
                  guess);
    findings_help(spec->findings, "set %s", spec_spelling(spec, SETTING_DNS));
    return guess;
}

void eks_require_node_ip(Spec *spec, bool is_ipv6) {
    if (!facts_on_aws(spec->facts) || spec->needs->facts & NEED_CLUSTER)
        return;
    findings_error(spec->findings, CODE_NODE_ADDRESS, spec->merged.origin,
                   "the cluster is %s, but this instance has no such address",
                   is_ipv6 ? "IPv6" : "IPv4");
    findings_help(spec->findings, "launch it in a subnet that assigns one");
}

bool eks_resolve_node_name(Spec *spec) {
    if (!facts_on_aws(spec->facts))
        return false;
    spec_derive(spec, SETTING_NODE_NAME, spec->facts->hostname, "the instance's name");
    if (!spec_get(spec, SETTING_NODE_NAME))
        spec_need(spec, NEED_NODE_NAME, "its own name (ec2:DescribeInstances)", "hostname");
    return true;
}

bool eks_limits_pods(const Spec *spec) {
    return facts_on_aws(spec->facts);
}

void eks_check_stack_signal(Spec *spec) {
    const Doc *signal = spec_get(spec, SETTING_STACK_SIGNAL), *enabled = doc_get(signal, "enabled");
    if (doc_bool(enabled, false) &&
        (!doc_get(signal, "stack") || !doc_get(signal, "resource") || !facts_on_aws(spec->facts)))
        findings_error(spec->findings, CODE_MISSING_VALUE, enabled->origin,
                       "a signal to CloudFormation needs the stack's name, the resource's ID, and "
                       "an EC2 instance");
}

bool spec_waits_in_warm_pool(const Spec *spec) {
    const char *lifecycle = spec->facts->lifecycle;
    return lifecycle && text_after(lifecycle, "Warmed:") && !spec->facts->kubelet_may_run &&
           doc_bool(spec_get(spec, SETTING_WAIT_IN_POOL), true);
}

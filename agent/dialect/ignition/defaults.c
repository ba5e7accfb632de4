/* What a Typhoon worker has for what its config does not set: little more than kubelet's own
 * defaults. */

#include "../eks_defaults.h"
#include "../primary.h"

#define RESOLVED_UPSTREAMS "/run/systemd/resolve/resolv.conf"

/* Without a config file, kubelet would let anyone in. */
static const char kubelet_defaults[] =
    "kind: KubeletConfiguration\n"
    "apiVersion: kubelet.config.k8s.io/v1beta1\n"
    "readOnlyPort: 0\n"
    "authentication: {anonymous: {enabled: false}, webhook: {enabled: true}, x509: "
    "{clientCAFile: " PATH_CA "}}\n"
    "authorization: {mode: Webhook}\n"
    "cgroupDriver: systemd\n"
    "containerRuntimeEndpoint: unix:///run/containerd/containerd.sock\n";

static void add_defaults(Spec *spec, Layer *defaults) {
    eks_add_yaml(defaults, SETTING_KUBELET_CONFIG, kubelet_defaults);

    /* Only a real machine has the fact `missing_units`, so only there do we know about its
     * resolver. */
    Doc *given = spec_get(spec, SETTING_KUBELET_CONFIG);
    const char *flag = spec_flag(spec, "resolv-conf");
    if (spec->facts->missing_units && !spec->facts->resolv_conf &&
        text_equal(flag ? flag : doc_text_at(given, "resolvConf"), RESOLVED_UPSTREAMS)) {
        findings_note(
            spec->findings, CODE_IGNITION_CONFIG, spec->merged.origin,
            "the image does not use systemd-resolved's stub, so kubelet reads /etc/resolv.conf");
        layer_take_flag(&spec->merged, "resolv-conf");
        doc_take(given, "resolvConf");
    }
}

const Dialect ignition_dialect = {
    .id = "ignition",
    .name = "Typhoon",
    .spelling =
        {
            [SETTING_CA] = "certificate-authority-data in the kubeconfig",
            [SETTING_BOOTSTRAP_TOKEN] =
                "a token, or a client certificate, for the kubeconfig's user",
            [SETTING_CLIENT_KEY] = "client-key-data in the kubeconfig",
            [SETTING_DNS] = "clusterDNS in kubelet's config, or --cluster-dns",
        },
    .add_defaults = add_defaults,
    .is_ignitions = true,
};

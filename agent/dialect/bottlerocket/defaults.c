/* What a node gets from Bottlerocket for what its settings do not set, except what needs that OS.
 */

#include "../eks_defaults.h"
#include "../primary.h"
#include "nodeboot/spec/capacity.h"

static const char kubelet_defaults[] = "cpuCFSQuota: true\n"
                                       "cpuManagerPolicy: none\n"
                                       "failSwapOn: false\n"
                                       "podPidsLimit: 1048576\n"
                                       "runtimeRequestTimeout: 15m\n"
                                       "seccompDefault: false\n"
                                       "staticPodPath: " PATH_STATIC_PODS "\n"
                                       "volumePluginDir: /var/lib/kubelet/plugins/volume/exec\n";

static const char standalone_defaults[] =
    "address: 127.0.0.1\n"
    "authentication: {anonymous: {enabled: true}, webhook: {enabled: false}, x509: null}\n"
    "authorization: {mode: AlwaysAllow}\n"
    "serverTLSBootstrap: false\n";

static void add_defaults(Spec *spec, Layer *defaults) {
    const Doc *given = spec_get(spec, SETTING_KUBELET_CONFIG);
    Doc *config = eks_add_defaults(spec, defaults);
    eks_add_yaml(defaults, SETTING_KUBELET_CONFIG, kubelet_defaults);
    eks_add_cdi(spec, defaults);

    doc_set_bool(config, "serverTLSBootstrap", facts_on_aws(spec->facts));
    if (!doc_count(doc_get(given, "systemReserved")))
        doc_take(config, "systemReservedCgroup");
    if (spec_is_on(spec, SETTING_STANDALONE))
        eks_add_yaml(defaults, SETTING_KUBELET_CONFIG, standalone_defaults);
    else if (spec->auth.bootstraps_certificate)
        doc_set_bool(config, "rotateCertificates",
                     true); /* Without this the certificate would expire. */

    /* Here the memory follows the user's max-pods, and none is reserved if there is no figure. */
    Capacity capacity;
    int64_t max_pods = doc_int(doc_get(given, "maxPods"), 0);
    if (!max_pods && capacity_find(spec, &capacity))
        max_pods = capacity.max_pods;
    doc_set_int(config, "maxPods", max_pods ? max_pods : DEFAULT_MAX_PODS);
    capacity_reserve(config, spec->facts->cpus, max_pods);
}

const Dialect bottlerocket_dialect = {
    .id = "bottlerocket",
    .name = "Bottlerocket",
    .spelling =
        {
            [SETTING_CLUSTER_NAME] = "settings.kubernetes.cluster-name",
            [SETTING_ENDPOINT] = "settings.kubernetes.api-server",
            [SETTING_CA] = "settings.kubernetes.cluster-certificate",
            [SETTING_DNS] = "settings.kubernetes.cluster-dns-ip",
            [SETTING_AUTHENTICATION] = "settings.kubernetes.authentication-mode",
            [SETTING_BOOTSTRAP_TOKEN] = "settings.kubernetes.bootstrap-token",
            [SETTING_REGION] = "settings.aws.region",
        },
    .add_defaults = add_defaults,
    .has_runtime_spec = true,
    .api_bypasses_proxy = true,
};

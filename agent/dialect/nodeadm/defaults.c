/* What a node gets from nodeadm for what its NodeConfig does not set. */

#include <inttypes.h>

#include "../eks_defaults.h"
#include "../primary.h"
#include "nodeboot/spec/capacity.h"

/* As nodeadm's withVersionToggles. */
static void add_by_version(const Spec *spec, Layer *defaults) {
    if (spec->kubelet_minor >= 33)
        eks_add_gate(spec, defaults, "DynamicResourceAllocation");
    if (spec->kubelet_minor >= 34) {
        eks_add_gate(spec, defaults, "MutableCSINodeAllocatableCount");
        eks_add_yaml(defaults, SETTING_KUBELET_CONFIG,
                     "{shutdownGracePeriod: 2m30s, shutdownGracePeriodCriticalPods: 30s}");
    }
}

static Doc *default_max_pods(Spec *spec, Origin origin) {
    const Doc *expression = spec_get(spec, SETTING_MAX_PODS_EXPRESSION);
    Capacity capacity;
    int64_t result;

    if (!capacity_find(spec, &capacity)) {
        if (doc_string(expression))
            findings_warn(
                spec->findings, CODE_MAX_PODS_EXPRESSION, expression->origin,
                "maxPodsExpression is not used, since the instance's limits are not known");
        return doc_new_int(spec->arena, DEFAULT_MAX_PODS, origin);
    }
    if (doc_string(expression)) {
        const char *failure = capacity_evaluate(&capacity, expression->text, &result);
        if (!failure)
            return doc_new_int(spec->arena, result, expression->origin);
        findings_warn(spec->findings, CODE_MAX_PODS_EXPRESSION, expression->origin,
                      "maxPodsExpression is not used, because %s; keeping the formula's %" PRId64,
                      failure, capacity.max_pods);
        findings_help(spec->findings,
                      "there is no min(); a cap is written as 'max_pods < 110 ? max_pods : 110'");
    }
    return doc_new_int(spec->arena, capacity.max_pods, origin);
}

static void add_defaults(Spec *spec, Layer *defaults) {
    Doc *config = eks_add_amazon_linux_defaults(spec, defaults);
    add_by_version(spec, defaults);
    eks_add_cdi(spec, defaults);
    if (spec->facts->nvidia_gpus && spec->kubelet_minor >= 35)
        doc_set_string(layer_ensure(defaults, SETTING_LABELS, DOC_MAP), "nvidia.com/gpu.present",
                       "true");

    /* The memory follows the expression, but not a maxPods that the user sets outright. */
    Doc *max_pods = default_max_pods(spec, defaults->origin);
    doc_set(config, "maxPods", max_pods);
    capacity_reserve(config, spec->facts->cpus, max_pods->integer);

    /* nodeadm only turns kubelet's drop-in directory on in this case, and scripts rely on it. */
    if (doc_count(spec_get(spec, SETTING_KUBELET_CONFIG)) ||
        doc_count(spec_get(spec, SETTING_TAINTS)))
        layer_add_flag(defaults, "config-dir", PATH_KUBELET_DROP_INS, defaults->origin);
}

const Dialect nodeadm_dialect = {
    .id = "nodeadm",
    .name = "nodeadm",
    .spelling =
        {
            [SETTING_CLUSTER_NAME] = "spec.cluster.name",
            [SETTING_CLUSTER_ID] = "spec.cluster.id",
            [SETTING_ENDPOINT] = "spec.cluster.apiServerEndpoint",
            [SETTING_CA] = "spec.cluster.certificateAuthority",
            [SETTING_SERVICE_CIDR] = "spec.cluster.cidr",
            [SETTING_DNS] = "spec.cluster.cidr, or spec.kubelet.config.clusterDNS",
        },
    .add_defaults = add_defaults,
    .has_runtime_spec = true,
};

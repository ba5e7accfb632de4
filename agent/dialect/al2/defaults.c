/* What a node gets from bootstrap.sh for what its call does not set. */

#include "../eks_defaults.h"
#include "../primary.h"
#include "nodeboot/spec/capacity.h"

static void add_defaults(Spec *spec, Layer *defaults) {
    Doc *config = eks_add_amazon_linux_defaults(spec, defaults);
    eks_add_yaml(defaults, SETTING_CONTAINERD_CONFIG, "imports: [/etc/containerd/config.d/*.toml]");

    layer_set(defaults, SETTING_MOUNT_BPF, doc_new_bool(spec->arena, true, defaults->origin));

    /* A pause image that the image already holds saves a pull, unless the call asks for another. */
    const Doc *pause = spec_get(spec, SETTING_PAUSE_PARTS);
    if (facts_on_aws(spec->facts) && spec->facts->region && (pause || !spec->facts->pause_image))
        layer_set(defaults, SETTING_PAUSE_IMAGE,
                  doc_new_string(spec->arena,
                                 al2_pause_image(spec->arena, spec->facts->region, pause),
                                 defaults->origin));

    /* The memory follows the instance type, whatever --use-max-pods and --max-pods say. */
    const char *type = spec->facts->instance_type;
    const Doc *edited = type ? doc_get(spec_get(spec, SETTING_MAX_PODS_BY_TYPE), type) : NULL;
    Capacity capacity;
    int64_t max_pods = edited                           ? edited->integer
                       : capacity_find(spec, &capacity) ? capacity.max_pods
                                                        : DEFAULT_MAX_PODS;
    if (doc_bool(spec_get(spec, SETTING_USE_MAX_PODS), true))
        doc_set(config, "maxPods",
                doc_new_int(spec->arena, max_pods, edited ? edited->origin : config->origin));
    capacity_reserve(config, spec->facts->cpus, max_pods);
}

const Dialect al2_dialect = {
    .id = "al2",
    .name = "bootstrap.sh",
    .spelling =
        {
            [SETTING_CLUSTER_NAME] = "it as the first argument of /etc/eks/bootstrap.sh",
            [SETTING_CLUSTER_ID] = "--cluster-id",
            [SETTING_ENDPOINT] = "--apiserver-endpoint",
            [SETTING_CA] = "--b64-cluster-ca",
            [SETTING_SERVICE_CIDR] = "--service-ipv4-cidr or --service-ipv6-cidr",
            [SETTING_DNS] = "--dns-cluster-ip, or --service-ipv4-cidr",
        },
    .add_defaults = add_defaults,
};

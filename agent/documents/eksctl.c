/* eksctl's ClusterConfig: its node groups, and what eksctl itself refuses in them. */

#include "eksctl.h"

#include <strings.h>

#include "nodeboot/doc/expect.h"

#define CONFIG_KEYS                                                                                \
    "apiVersion kind metadata accessConfig addons addonsConfig autoModeConfig availabilityZones "  \
    "capabilities cloudWatch "                                                                     \
    "controlPlaneScalingConfig fargateProfiles gitops iam iamIdentityMappings identityProviders "  \
    "karpenter kubeAPIServerConfig "                                                               \
    "kubeControllerManagerConfig kubeSchedulerConfig kubernetesNetworkConfig localZones "          \
    "managedNodeGroups nodeGroups outpost "                                                        \
    "privateCluster remoteNetworkConfig secretsEncryption upgradePolicy vpc zonalShiftConfig"
#define GROUP_KEYS                                                                                 \
    "additionalVolumes ami amiFamily asgSuspendProcesses availabilityZones bottlerocket "          \
    "capacityReservation desiredCapacity "                                                         \
    "disableIMDSv1 disablePodIMDS ebsOptimized efaEnabled enableDetailedMonitoring iam "           \
    "instanceMarketOptions instanceName "                                                          \
    "instancePrefix instanceSelector instanceType labels maxPodsPerNode maxSize minSize name "     \
    "outpostARN overrideBootstrapCommand "                                                         \
    "placement preBootstrapCommands privateNetworking propagateASGTags securityGroups ssh "        \
    "subnets tags taints updateConfig "                                                            \
    "volumeEncrypted volumeIOPS volumeKmsKeyID volumeName volumeSize volumeThroughput volumeType "
#define SELF_MANAGED_KEYS                                                                          \
    "asgMetricsCollection classicLoadBalancerNames clusterDNS containerRuntime cpuCredits "        \
    "enclaveEnabled instancesDistribution "                                                        \
    "kubeletExtraConfig localZones maxInstanceLifetime targetGroupARNs"
#define MANAGED_KEYS "instanceTypes launchTemplate nodeRepairConfig releaseVersion spot"

enum { LAST_AL2_MINOR = 32 };

static void read_family(Resource *resource) {
    static const struct {
        const char *prefix;
        Family family;
    } families[] = {{"AmazonLinux2023", FAMILY_AL2023},
                    {"AmazonLinux2", FAMILY_AL2},
                    {"Ubuntu", FAMILY_AL2},
                    {"Bottlerocket", FAMILY_BOTTLEROCKET},
                    {"WindowsServer", FAMILY_WINDOWS}};
    const Doc *name = manifest_get(&resource->findings, resource->spec, "amiFamily", DOC_STRING);
    resource->family = FAMILY_AL2023;
    if (!name || !*name->text)
        return;
    ARRAY_EACH (row, families) {
        size_t size = strlen(row->prefix);
        if (strncasecmp(name->text, row->prefix, size) == 0 &&
            (*row->prefix != 'A' || !name->text[size])) {
            resource->family = row->family;
            return;
        }
    }
    resource->is_left_out = true;
    findings_error(&resource->findings, CODE_REFUSED_AT_LAUNCH, name->origin,
                   "eksctl has no image family '%s'", name->text);
    findings_help(&resource->findings, "it has AmazonLinux2023, AmazonLinux2, Bottlerocket, and "
                                       "versions of Ubuntu and WindowsServer");
}

static void read_machines(Resource *resource) {
    Arena *arena = resource->findings.arena;
    for (const char *const *path = STRINGS("instanceTypes", "instancesDistribution.instanceTypes");
         *path; path++) {
        if (doc_count(doc_at(resource->spec, *path)))
            resource->instance_types = doc_strings(arena, doc_at(resource->spec, *path));
    }
    const char *type = doc_text_at(resource->spec, "instanceType");
    if (!resource->instance_types.count && strchr(type, '.'))
        VECTOR_PUSH(arena, &resource->instance_types, type);
    const Doc *version = doc_at(resource->parent, "metadata.version");
    unsigned major, minor;
    if (version && version_parse(version->text, &major, &minor))
        resource->kubelet_version = version->text;
}

/* Refuses those of `keys` that `map` has. */
static void refuse_keys(Resource *resource, const Doc *map, const char *const *keys,
                        const char *where) {
    DOC_EACH (entry, map) {
        if (text_in(entry->key, keys) && doc_is_set(entry->value))
            findings_error(&resource->findings, CODE_REFUSED_AT_LAUNCH, entry->origin,
                           "eksctl refuses %s %s", entry->key, where);
    }
}

static void check_bottlerocket(Resource *resource) {
    const Doc *group = resource->spec, *table = doc_at(group, "bottlerocket.settings.kubernetes");
    manifest_check_keys(&resource->findings, doc_get(group, "bottlerocket"), "bottlerocket",
                        "enableAdminContainer settings");
    refuse_keys(resource, group,
                STRINGS("kubeletExtraConfig", "preBootstrapCommands", "overrideBootstrapCommand"),
                "for Bottlerocket");
    refuse_keys(resource, table, STRINGS("node-labels", "node-taints"),
                "here; use the node group's labels and taints");
    if (eksctl_is_managed(resource))
        refuse_keys(resource, table,
                    STRINGS("api-server", "cluster-certificate", "cluster-dns-ip", "cluster-name"),
                    "in a managed node group");
    else
        refuse_keys(resource, table, STRINGS("max-pods"), "here; use maxPodsPerNode");
}

static void check_al2(Resource *resource) {
    Findings *findings = &resource->findings;
    const Doc *group = resource->spec, *family = doc_get(group, "amiFamily");
    unsigned major, minor;
    if (strcasecmp(family->text, "AmazonLinux2") == 0 && resource->kubelet_version &&
        !eksctl_has_own_image(resource) &&
        version_parse(resource->kubelet_version, &major, &minor) && minor > LAST_AL2_MINOR)
        findings_error(findings, CODE_REFUSED_AT_LAUNCH, family->origin,
                       "there is no AL2 image for Kubernetes after 1.%d", LAST_AL2_MINOR);
    if (eksctl_has_own_image(resource) && !doc_is_set(doc_get(group, "overrideBootstrapCommand")))
        findings_warn(findings, CODE_REFUSED_AT_LAUNCH, doc_get(group, "ami")->origin,
                      "with an image of your own, eksctl needs overrideBootstrapCommand");
    if (eksctl_is_managed(resource) && !eksctl_has_own_image(resource))
        refuse_keys(resource, group, STRINGS("overrideBootstrapCommand"),
                    "in a managed node group, unless it sets an ami");
}

static void check_group(Resource *resource) {
    const Doc *group = resource->spec;
    if (eksctl_is_managed(resource))
        refuse_keys(resource, group, STRINGS("kubeletExtraConfig", "clusterDNS"),
                    "in a managed node group");
    refuse_keys(resource, doc_get(group, "kubeletExtraConfig"),
                STRINGS("kind", "apiVersion", "address", "clusterDomain", "authentication",
                        "authorization", "serverTLSBootstrap"),
                "in kubeletExtraConfig");
    if (resource->family == FAMILY_BOTTLEROCKET)
        check_bottlerocket(resource);
    else
        refuse_keys(resource, group, STRINGS("bottlerocket"), "unless amiFamily is Bottlerocket");
    if (resource->family == FAMILY_WINDOWS)
        refuse_keys(resource, group, STRINGS("kubeletExtraConfig"), "for Windows");
    if (resource->family == FAMILY_AL2)
        check_al2(resource);
}

static void read_group(Document *document, const Doc *config, const Doc *group, bool is_managed) {
    const Doc *name = doc_get(group, "name"), *launch_template = doc_get(group, "launchTemplate"),
              *override = doc_get(group, "overrideBootstrapCommand");
    Resource *resource = resource_add(document,
                                      arena_printf(document->findings.arena, "%s/%s",
                                                   is_managed ? "managedNodeGroup" : "nodeGroup",
                                                   name ? name->text : ""),
                                      name ? name->origin : group->origin);
    resource->spec = group;
    resource->parent = config;
    resource->assemble = eksctl_assemble;
    resource->review = eksctl_review;
    manifest_check_keys(&resource->findings, group, "a node group",
                        is_managed ? GROUP_KEYS MANAGED_KEYS : GROUP_KEYS SELF_MANAGED_KEYS);
    read_family(resource);
    read_machines(resource);
    if (!resource->is_left_out)
        check_group(resource);

    /* eksctl gives a managed group of Ubuntu all its user data too. */
    bool eks_adds = is_managed && !eksctl_has_own_image(resource) &&
                    strncasecmp(doc_text_at(group, "amiFamily"), "Ubuntu", strlen("Ubuntu")) != 0;
    resource->launcher = eks_adds ? LAUNCHER_EKS : LAUNCHER_EKSCTL;
    if (doc_is_set(launch_template))
        resource_leave_out(resource, SEVERITY_NOTE, launch_template->origin,
                           "its user data is in that launch template");
    else if (resource->family == FAMILY_WINDOWS && doc_is_set(override))
        resource_leave_out(resource, SEVERITY_WARNING, override->origin,
                           "nodeboot does not follow overrideBootstrapCommand on Windows");
}

void eksctl_read(Document *document, const Doc *manifest, UNUSED const char *name) {
    Findings *findings = &document->findings;
    manifest_check_keys(findings, manifest, "a ClusterConfig", CONFIG_KEYS);
    const Doc *cluster = doc_at(manifest, "metadata.name");
    if (cluster && !text_made_of(cluster->text, TEXT_ALNUM "._-") && !strpbrk(cluster->text, "$<{"))
        findings_error(findings, CODE_INVALID_VALUE, cluster->origin,
                       "'%s' is not a valid cluster name", cluster->text);
    for (const char *const *key = STRINGS("nodeGroups", "managedNodeGroups"); *key; key++) {
        DOC_EACH (group, manifest_get(findings, manifest, *key, DOC_LIST)) {
            if (expect_map(findings, group->value, "a node group"))
                read_group(document, manifest, group->value, **key == 'm');
        }
    }
}

/* Bottlerocket's settings, a row each. */

#include "../dialects.h"
#include "../primary.h"
#include "host_readers.h"
#include "nodeboot/doc/toml.h"
#include "readers.h"

static void only_on_bottlerocket(Layer *layer, UNUSED const Field *field, Doc *value,
                                 const char *what) {
    if (value->kind == DOC_MAP ? value->count : value->kind != DOC_BOOL || value->boolean)
        findings_warn(layer->findings, CODE_BOTTLEROCKET_ONLY, value->origin,
                      "%s only has a meaning on Bottlerocket; it is ignored", what);
}

static void deprecated(Layer *layer, UNUSED const Field *field, Doc *value, const char *what) {
    findings_warn(layer->findings, CODE_DEPRECATED, value->origin,
                  "%s is deprecated and has no effect; the image's pause image is used", what);
}

static void refuse_control(Layer *layer, const Doc *value, const char *what, const char *instead) {
    findings_error(layer->findings, CODE_SECURITY_CONTROL, value->origin,
                   "%s is a security control, and nodeboot cannot enforce it", what);
    findings_help(layer->findings, "%s, and remove this setting", instead);
}

/* The verifiers are programs of Bottlerocket's. Without them containerd admits every image. */
static void read_verifiers(Layer *layer, UNUSED const Field *field, Doc *value, const char *what) {
    if (value->boolean)
        refuse_control(layer, value, what, "verify images in the cluster's admission control");
}

/* terraform-aws-eks's examples have "integrity", so that has to boot. */
static void read_lockdown(Layer *layer, UNUSED const Field *field, Doc *value, const char *what) {
    if (text_equal(value->text, "confidentiality")) {
        refuse_control(layer, value, what, "put lockdown= on the image's kernel command line");
    } else if (!text_equal(value->text, "none")) {
        findings_warn(layer->findings, CODE_SECURITY_CONTROL, value->origin,
                      "%s is not applied, so the kernel is only locked down if the image does that",
                      what);
        findings_help(layer->findings, "put lockdown=integrity on the image's kernel command line");
    }
}

#define K8S "settings.kubernetes."
#define SOCI "settings.container-runtime-plugins.soci-snapshotter."
#define KUBELET(target) field_set, SETTING_KUBELET_CONFIG, (target)

static const Field fields[] = {
    {K8S "api-server", expect_line, field_set, SETTING_ENDPOINT},
    {K8S "authentication-mode", NULL, field_set, SETTING_AUTHENTICATION,
     .choices = STRINGS("aws", "tls")},
    {K8S "bootstrap-token", expect_line, field_set, SETTING_BOOTSTRAP_TOKEN},
    {K8S "cloud-provider", expect_line, read_cloud_provider, .target = "cloud-provider"},
    {K8S "cluster-certificate", expect_base64, field_set, SETTING_CA},
    {K8S "cluster-dns-ip", expect_words, read_dns, SETTING_DNS},
    {K8S "cluster-domain", expect_line, KUBELET("clusterDomain")},
    {K8S "cluster-name", expect_line, field_set, SETTING_CLUSTER_NAME},
    {K8S "hostname-override", expect_line, field_set, SETTING_NODE_NAME},
    {K8S "hostname-override-source", NULL, read_name_source, SETTING_NAME_BY_INSTANCE_ID,
     .choices = STRINGS("private-dns-name", "instance-id")},
    {K8S "node-ip", expect_line, field_set, SETTING_NODE_IP},
    {K8S "node-labels", expect_string_table, field_set, SETTING_LABELS},
    {K8S "node-taints", expect_map, read_taints},
    {K8S "provider-id", expect_line, KUBELET("providerID")},
    {K8S "server-certificate", expect_base64, field_set, SETTING_SERVER_CERTIFICATE},
    {K8S "server-key", expect_base64, field_set, SETTING_SERVER_KEY},
    {K8S "server-tls-bootstrap", expect_bool, KUBELET("serverTLSBootstrap")},
    {K8S "standalone-mode", expect_bool, field_set, SETTING_STANDALONE},

    {K8S "cpu-cfs-quota-enforced", expect_bool, KUBELET("cpuCFSQuota")},
    {K8S "cpu-manager-policy", NULL, KUBELET("cpuManagerPolicy"), STRINGS("none", "static")},
    {K8S "cpu-manager-policy-options", expect_words, read_policy_option_list,
     SETTING_KUBELET_CONFIG, "cpuManagerPolicyOptions"},
    {K8S "cpu-manager-reconcile-period", expect_line, KUBELET("cpuManagerReconcilePeriod")},
    {K8S "eviction-hard", expect_string_table, KUBELET("evictionHard")},
    {K8S "eviction-max-pod-grace-period", expect_int, read_unless_zero, SETTING_KUBELET_CONFIG,
     "evictionMaxPodGracePeriod"},
    {K8S "eviction-soft", expect_string_table, KUBELET("evictionSoft")},
    {K8S "eviction-soft-grace-period", expect_string_table, KUBELET("evictionSoftGracePeriod")},
    {K8S "merge-default-eviction-settings", expect_bool, KUBELET("mergeDefaultEvictionSettings")},
    {K8S "ids-per-pod", expect_int, read_unless_zero, SETTING_KUBELET_CONFIG,
     "userNamespaces.idsPerPod"},
    {K8S "kube-reserved", expect_string_table, KUBELET("kubeReserved")},
    {K8S "kube-reserved-memory-min", NULL, field_not_applied},
    {K8S "max-pods", expect_int, KUBELET("maxPods")},
    {K8S "memory-manager-policy", NULL, read_memory_manager_policy, SETTING_KUBELET_CONFIG,
     "memoryManagerPolicy", STRINGS("None", "Static")},
    {K8S "memory-manager-reserved-memory", expect_map, read_reserved_memory, SETTING_KUBELET_CONFIG,
     "reservedMemory"},
    {K8S "memory-reservation-policy", expect_line, KUBELET("memoryReservationPolicy")},
    {K8S "memory-throttling-factor", NULL, KUBELET("memoryThrottlingFactor")},
    {K8S "memory-swap-behavior", expect_line, KUBELET("memorySwap.swapBehavior")},
    {K8S "pod-pids-limit", expect_int, KUBELET("podPidsLimit")},
    {K8S "reserved-cpus", expect_line, KUBELET("reservedSystemCPUs")},
    {K8S "single-process-oom-kill", expect_bool, read_unless_zero, SETTING_KUBELET_CONFIG,
     "singleProcessOOMKill"},
    {K8S "system-reserved", expect_string_table, KUBELET("systemReserved")},
    {K8S "topology-manager-policy", expect_line, KUBELET("topologyManagerPolicy")},
    {K8S "topology-manager-policy-options", expect_map, read_policy_option_table,
     SETTING_KUBELET_CONFIG, "topologyManagerPolicyOptions"},
    {K8S "topology-manager-scope", expect_line, KUBELET("topologyManagerScope")},

    {K8S "allowed-unsafe-sysctls", expect_words, KUBELET("allowedUnsafeSysctls")},
    {K8S "container-log-max-files", expect_int, KUBELET("containerLogMaxFiles")},
    {K8S "container-log-max-size", expect_line, KUBELET("containerLogMaxSize")},
    {K8S "container-log-max-workers", expect_int, KUBELET("containerLogMaxWorkers")},
    {K8S "container-log-monitor-interval", expect_line, KUBELET("containerLogMonitorInterval")},
    {K8S "container-runtime-endpoint", expect_line, KUBELET("containerRuntimeEndpoint")},
    {K8S "device-ownership-from-security-context", expect_bool, field_set, SETTING_CRI_RUNTIME,
     "device_ownership_from_security_context"},
    {K8S "event-burst", expect_int, KUBELET("eventBurst")},
    {K8S "event-qps", expect_int, KUBELET("eventRecordQPS")},
    {K8S "fail-cgroup-v1", expect_bool, KUBELET("failCgroupV1")},
    {K8S "fail-cgroupv1", expect_bool, KUBELET("failCgroupV1")},
    {K8S "image-gc-high-threshold-percent", expect_percent, KUBELET("imageGCHighThresholdPercent")},
    {K8S "image-gc-low-threshold-percent", expect_percent, KUBELET("imageGCLowThresholdPercent")},
    {K8S "image-maximum-gc-age", expect_line, KUBELET("imageMaximumGCAge")},
    {K8S "image-minimum-gc-age", expect_line, KUBELET("imageMinimumGCAge")},
    {K8S "kube-api-burst", expect_int, KUBELET("kubeAPIBurst")},
    {K8S "kube-api-qps", expect_int, KUBELET("kubeAPIQPS")},
    {K8S "log-level", expect_int, read_flag, .target = "v"},
    {K8S "max-parallel-image-pulls", expect_int, read_unless_zero, SETTING_KUBELET_CONFIG,
     "maxParallelImagePulls"},
    {K8S "pod-infra-container-image", expect_line, deprecated},
    {K8S "registry-burst", expect_int, KUBELET("registryBurst")},
    {K8S "registry-qps", expect_int, KUBELET("registryPullQPS")},
    {K8S "seccomp-default", expect_bool, KUBELET("seccompDefault")},
    {K8S "shutdown-grace-period", expect_line, KUBELET("shutdownGracePeriod")},
    {K8S "shutdown-grace-period-for-critical-pods", expect_line,
     KUBELET("shutdownGracePeriodCriticalPods")},

    {K8S "static-pods-enabled", expect_bool, read_static_pods_enabled, SETTING_KUBELET_CONFIG,
     "staticPodPath"},
    {K8S "static-pods.*.enabled", expect_bool, field_set, SETTING_STATIC_PODS, "*.enabled"},
    {K8S "static-pods.*.manifest", expect_base64, field_set, SETTING_STATIC_PODS, "*.manifest"},
    {K8S "credential-providers.*.enabled", expect_bool, field_set, SETTING_CREDENTIAL_PROVIDERS,
     "*.enabled"},
    {K8S "credential-providers.*.image-patterns", expect_words, field_set,
     SETTING_CREDENTIAL_PROVIDERS, "*.matchImages"},
    {K8S "credential-providers.*.cache-duration", expect_line, field_set,
     SETTING_CREDENTIAL_PROVIDERS, "*.cacheDuration"},
    {K8S "credential-providers.*.environment", expect_string_table, field_set,
     SETTING_CREDENTIAL_PROVIDERS, "*.environment"},

    {"settings.aws.region", expect_line, field_set, SETTING_REGION},
    {"settings.aws.profile", NULL, field_not_applied},
    {"settings.aws.config", NULL, field_not_applied},
    {"settings.aws.credentials", NULL, field_not_applied},
    {"settings.autoscaling.should-wait", expect_bool, field_set, SETTING_WAIT_IN_POOL},
    {"settings.cloudformation.should-signal", expect_bool, field_set, SETTING_STACK_SIGNAL,
     "enabled"},
    {"settings.cloudformation.stack-name", expect_line, field_set, SETTING_STACK_SIGNAL, "stack"},
    {"settings.cloudformation.logical-resource-id", expect_line, field_set, SETTING_STACK_SIGNAL,
     "resource"},
    {"settings.container-registry.mirrors", NULL, read_mirrors},
    {"settings.container-registry.credentials", expect_list, read_registry_credentials},
    {"settings.container-registry.creds", expect_list, read_registry_credentials},
    {"settings.container-runtime.cgroup-writable", expect_bool, field_set, SETTING_CRI_RUNTIME,
     "containerd.runtimes.runc.cgroup_writable"},
    {"settings.container-runtime.concurrent-download-chunk-size", expect_size, field_set,
     SETTING_CRI_IMAGES, "concurrent_layer_fetch_buffer"},
    {"settings.container-runtime.concurrent-layer-fetch-buffer", expect_size, field_set,
     SETTING_CRI_IMAGES, "concurrent_layer_fetch_buffer"},
    {"settings.container-runtime.enable-unprivileged-icmp", expect_bool, field_set,
     SETTING_CRI_RUNTIME, "enable_unprivileged_icmp"},
    {"settings.container-runtime.enable-unprivileged-ports", expect_bool, field_set,
     SETTING_CRI_RUNTIME, "enable_unprivileged_ports"},
    {"settings.container-runtime.log-level", NULL, field_set, SETTING_CONTAINERD_CONFIG,
     "debug.level", STRINGS("trace", "debug", "info", "warn", "error", "fatal", "panic")},
    {"settings.container-runtime.max-concurrent-downloads", expect_int, read_unless_zero,
     SETTING_CRI_IMAGES, "max_concurrent_downloads"},
    {"settings.container-runtime.max-concurrent-unpacks", expect_int, read_unless_zero,
     SETTING_CONTAINERD_UNPACKS},
    {"settings.container-runtime.max-container-log-line-size", expect_int, read_unless_zero,
     SETTING_CRI_RUNTIME, "max_container_log_line_size"},
    {"settings.container-runtime.snapshotter", NULL, read_snapshotter, SETTING_SOCI,
     .choices = STRINGS("overlayfs", "soci")},
    {SOCI "pull-mode", NULL, field_skip, .choices = STRINGS("parallel-pull-unpack")},
    {SOCI "parallel-pull-unpack.concurrent-download-chunk-size", expect_line_or_number, field_set,
     SETTING_SOCI_TUNING, "concurrent_download_chunk_size"},
    {SOCI "parallel-pull-unpack.discard-unpacked-layers", expect_bool, field_set,
     SETTING_SOCI_TUNING, "discard_unpacked_layers"},
    {SOCI "parallel-pull-unpack.max-concurrent-downloads", expect_int, field_set,
     SETTING_SOCI_TUNING, "max_concurrent_downloads"},
    {SOCI "parallel-pull-unpack.max-concurrent-downloads-per-image", expect_int, field_set,
     SETTING_SOCI_TUNING, "max_concurrent_downloads_per_image"},
    {SOCI "parallel-pull-unpack.max-concurrent-unpacks", expect_int, field_set, SETTING_SOCI_TUNING,
     "max_concurrent_unpacks"},
    {SOCI "parallel-pull-unpack.max-concurrent-unpacks-per-image", expect_int, field_set,
     SETTING_SOCI_TUNING, "max_concurrent_unpacks_per_image"},
    {"settings.dns.name-servers", expect_words, field_set, SETTING_NAMESERVERS},
    {"settings.dns.search-list", expect_words, field_set, SETTING_SEARCH_DOMAINS},
    {"settings.image-verifier-plugins.enabled", expect_bool, read_verifiers},
    {"settings.kernel.hugepages.static.essential", expect_bool, field_set, SETTING_HUGE_PAGE_POLICY,
     "essential"},
    {"settings.kernel.hugepages.static.*.count", expect_line_or_number, field_set,
     SETTING_HUGE_PAGES, "*.count"},
    {"settings.kernel.hugepages.transparent.enabled", NULL, field_set, SETTING_HUGE_PAGE_POLICY,
     "transparent", STRINGS("always", "madvise", "never")},
    {"settings.kernel.hugepages.transparent.defrag", NULL, field_set, SETTING_HUGE_PAGE_POLICY,
     "defrag", STRINGS("always", "defer", "defer+madvise", "madvise", "never")},
    {"settings.kernel.lockdown", NULL, read_lockdown,
     .choices = STRINGS("none", "integrity", "confidentiality")},
    {"settings.kernel.modules.*.allowed", expect_bool, field_set, SETTING_MODULES, "*.allowed"},
    {"settings.kernel.modules.*.autoload", expect_bool, field_set, SETTING_MODULES, "*.autoload"},
    {"settings.kernel.sysctl", expect_string_table, field_set, SETTING_SYSCTLS},
    {"settings.motd", expect_string, field_set, SETTING_MOTD},
    {"settings.network.hostname", expect_line, field_set, SETTING_HOSTNAME},
    {"settings.network.hosts", expect_list, read_hosts, SETTING_HOSTS},
    {"settings.network.https-proxy", expect_line, field_set, SETTING_OWN_ENVIRONMENT,
     "HTTPS_PROXY"},
    {"settings.network.no-proxy", expect_words, read_no_proxy, SETTING_OWN_ENVIRONMENT, "NO_PROXY"},
    {"settings.ntp.logging", NULL, field_not_applied},
    {"settings.ntp.options", expect_words, field_set, SETTING_NTP, "options"},
    {"settings.ntp.time-servers", expect_time_servers, field_set, SETTING_NTP, "servers"},
    {"settings.oci-defaults.capabilities", expect_map, read_capabilities, SETTING_CAPABILITIES},
    {"settings.oci-defaults.resource-limits", expect_map, read_resource_limits,
     SETTING_RESOURCE_LIMITS},
    {"settings.pki.*.data", expect_base64, field_set, SETTING_TRUST, "*.data"},
    {"settings.pki.*.trusted", expect_bool, field_set, SETTING_TRUST, "*.trusted"},

    /* bootstrap_steps_read reports these. The rows are for noticing a stray key among them. */
    {"settings.bootstrap-commands.*.commands", NULL, field_skip},
    {"settings.bootstrap-commands.*.essential", NULL, field_skip},
    {"settings.bootstrap-commands.*.mode", NULL, field_skip},
    {"settings.bootstrap-containers.*.command", NULL, field_skip},
    {"settings.bootstrap-containers.*.essential", NULL, field_skip},
    {"settings.bootstrap-containers.*.mode", NULL, field_skip},
    {"settings.bootstrap-containers.*.source", NULL, field_skip},
    {"settings.bootstrap-containers.*.user-data", NULL, field_skip},

    {"settings.boot.*", NULL, only_on_bottlerocket},
    {"settings.ecs.*", NULL, only_on_bottlerocket},
    {"settings.host-containers.*.command", NULL, only_on_bottlerocket},
    {"settings.host-containers.*.enabled", NULL, only_on_bottlerocket},
    {"settings.host-containers.*.source", NULL, only_on_bottlerocket},
    {"settings.host-containers.*.superpowered", NULL, only_on_bottlerocket},
    {"settings.host-containers.*.user-data", NULL, only_on_bottlerocket},
    {"settings.image-verifier-plugins.*.trustpolicy", NULL, only_on_bottlerocket},
    {"settings.kernel.zram", NULL, only_on_bottlerocket},
    {"settings.kubelet-device-plugins.*", NULL, only_on_bottlerocket},
    {"settings.kubelet-dra-drivers.*", NULL, only_on_bottlerocket},
    {"settings.kubelet-dra-drivers-net.*", NULL, only_on_bottlerocket},
    {"settings.measurement.*", NULL, only_on_bottlerocket},
    {"settings.metrics.*", NULL, only_on_bottlerocket},
    {"settings.nvidia-container-runtime.*", NULL, only_on_bottlerocket},
    {"settings.oci-hooks.*", NULL, only_on_bottlerocket},
    {"settings.updates.*", NULL, only_on_bottlerocket},
};

const FieldTable bottlerocket_fields = {fields, COUNT_OF(fields)};

void bottlerocket_read(Reading *reading, const Source *source) {
    /* terraform-aws-eks pastes the user's text after its own [settings.kubernetes]. */
    Doc *doc = toml_read(reading->findings, source, TOML_FORGIVE_REOPENED);
    if (!doc) {
        reading->partial = true;
        return;
    }
    Doc *kubernetes = doc_at(doc, "settings.kubernetes");
    Layer *layer = reading_add_layer(reading, &bottlerocket_dialect,
                                     kubernetes ? kubernetes->origin : doc->origin);

    /* Last, since it depends on the reservations. */
    Doc *policy = doc_take(kubernetes, "memory-manager-policy");
    if (policy)
        doc_set(kubernetes, "memory-manager-policy", policy);

    fields_read(layer, &bottlerocket_fields, doc);
    bootstrap_steps_read(layer, doc_get(doc, "settings"));
}

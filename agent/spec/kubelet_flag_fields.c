/* The flags that set a field of kubelet's config, where we check, use or convert that field. */

#include "steps.h"

static const struct {
    const char *flag, *field;
} flag_fields[] = {
    {"address", "address"},
    {"allowed-unsafe-sysctls", "allowedUnsafeSysctls"},
    {"anonymous-auth", "authentication.anonymous.enabled"},
    {"authentication-token-webhook", "authentication.webhook.enabled"},
    {"authorization-mode", "authorization.mode"},
    {"cgroup-driver", "cgroupDriver"},
    {"cgroup-root", "cgroupRoot"},
    {"cgroups-per-qos", "cgroupsPerQOS"},
    {"client-ca-file", "authentication.x509.clientCAFile"},
    {"cluster-domain", "clusterDomain"},
    {"container-log-max-files", "containerLogMaxFiles"},
    {"container-log-max-size", "containerLogMaxSize"},
    {"container-runtime-endpoint", "containerRuntimeEndpoint"},
    {"cpu-cfs-quota", "cpuCFSQuota"},
    {"cpu-cfs-quota-period", "cpuCFSQuotaPeriod"},
    {"cpu-manager-policy", "cpuManagerPolicy"},
    {"cpu-manager-policy-options", "cpuManagerPolicyOptions"},
    {"cpu-manager-reconcile-period", "cpuManagerReconcilePeriod"},
    {"enable-server", "enableServer"},
    {"enforce-node-allocatable", "enforceNodeAllocatable"},
    {"event-burst", "eventBurst"},
    {"event-qps", "eventRecordQPS"},
    {"eviction-hard", "evictionHard"},
    {"eviction-max-pod-grace-period", "evictionMaxPodGracePeriod"},
    {"eviction-minimum-reclaim", "evictionMinimumReclaim"},
    {"eviction-soft", "evictionSoft"},
    {"eviction-soft-grace-period", "evictionSoftGracePeriod"},
    {"fail-cgroupv1", "failCgroupV1"},
    {"fail-swap-on", "failSwapOn"},
    {"feature-gates", "featureGates"},
    {"hairpin-mode", "hairpinMode"},
    {"healthz-bind-address", "healthzBindAddress"},
    {"healthz-port", "healthzPort"},
    {"image-gc-high-threshold", "imageGCHighThresholdPercent"},
    {"image-gc-low-threshold", "imageGCLowThresholdPercent"},
    {"image-service-endpoint", "imageServiceEndpoint"},
    {"kube-api-burst", "kubeAPIBurst"},
    {"kube-api-qps", "kubeAPIQPS"},
    {"kube-reserved", "kubeReserved"},
    {"kube-reserved-cgroup", "kubeReservedCgroup"},
    {"log-json-info-buffer-size", "logging.options.json.infoBufferSize"},
    {"log-json-split-stream", "logging.options.json.splitStream"},
    {"log-text-info-buffer-size", "logging.options.text.infoBufferSize"},
    {"log-text-split-stream", "logging.options.text.splitStream"},
    {"logging-format", "logging.format"},
    {"max-open-files", "maxOpenFiles"},
    {"max-pods", "maxPods"},
    {"memory-manager-policy", "memoryManagerPolicy"},
    {"minimum-image-ttl-duration", "imageMinimumGCAge"},
    {"node-status-max-images", "nodeStatusMaxImages"},
    {"oom-score-adj", "oomScoreAdj"},
    {"pod-manifest-path", "staticPodPath"},
    {"pod-max-pids", "podPidsLimit"},
    {"pods-per-core", "podsPerCore"},
    {"port", "port"},
    {"protect-kernel-defaults", "protectKernelDefaults"},
    {"provider-id", "providerID"},
    {"qos-reserved", "qosReserved"},
    {"read-only-port", "readOnlyPort"},
    {"registry-burst", "registryBurst"},
    {"registry-qps", "registryPullQPS"},
    {"reserved-cpus", "reservedSystemCPUs"},
    {"resolv-conf", "resolvConf"},
    {"rotate-certificates", "rotateCertificates"},
    {"rotate-server-certificates", "serverTLSBootstrap"},
    {"runonce", "runOnce"},
    {"runtime-request-timeout", "runtimeRequestTimeout"},
    {"seccomp-default", "seccompDefault"},
    {"serialize-image-pulls", "serializeImagePulls"},
    {"sync-frequency", "syncFrequency"},
    {"system-cgroups", "systemCgroups"},
    {"system-reserved", "systemReserved"},
    {"system-reserved-cgroup", "systemReservedCgroup"},
    {"tls-cert-file", "tlsCertFile"},
    {"tls-cipher-suites", "tlsCipherSuites"},
    {"tls-min-version", "tlsMinVersion"},
    {"tls-private-key-file", "tlsPrivateKeyFile"},
    {"topology-manager-policy", "topologyManagerPolicy"},
    {"topology-manager-policy-options", "topologyManagerPolicyOptions"},
    {"topology-manager-scope", "topologyManagerScope"},
    {"v", "logging.verbosity"},
    {"volume-plugin-dir", "volumePluginDir"},
};

const char *kubelet_field_of_flag(const char *flag) {
    ARRAY_EACH (row, flag_fields) {
        if (text_equal(row->flag, flag))
            return row->field;
    }
    return NULL;
}

const char *kubelet_flag_of_field(const char *field) {
    ARRAY_EACH (row, flag_fields) {
        if (text_equal(row->field, field))
            return row->flag;
    }
    return NULL;
}

char kubelet_pair_separator(const char *flag) {
    return TEXT_IN(flag, "eviction-hard", "eviction-soft") ? '<' : '=';
}

/* YAML has other ways to write a switch or a number. */
static const char *scalar_text(Arena *arena, const Doc *value) {
    if (value->kind == DOC_BOOL)
        return value->boolean ? "true" : "false";
    return value->kind == DOC_INT ? doc_new_int(arena, value->integer, value->origin)->text
                                  : value->text;
}

const char *kubelet_flag_value(Arena *arena, const char *flag, const Doc *value) {
    Buffer out = {arena};
    buffer_add(&out, scalar_text(arena, value));
    DOC_EACH (entry, value) {
        if (entry->key)
            buffer_printf(&out, "%s%c", entry->key, kubelet_pair_separator(flag));
        buffer_printf(&out, "%s%s", scalar_text(arena, entry->value), entry->next ? "," : "");
    }
    return buffer_text(&out);
}

/* Settings that kubelet refuses together. Where one of them is only the primary dialect's default,
 * the default gives way. */

#include "kubelet_rules.h"

#include <inttypes.h>

#include "nodeboot/base/address.h"
#include "nodeboot/base/clock.h"

enum { DEFAULT_PORT = 10250 };

static bool has_server(const Spec *spec) {
    return doc_bool(field(spec, "enableServer"), true);
}

static double seconds_of(const Doc *duration) {
    double seconds = 0;
    return duration && duration_parse(duration->text, &seconds) ? seconds : 0;
}

/* `value` may be NULL. */
static void replace_default(Spec *spec, const char *key, const Doc *value) {
    Doc *configs[] = {spec->effective, spec_get(spec, SETTING_KUBELET_CONFIG)};
    ARRAY_EACH (config, configs) {
        doc_take(*config, key);
        if (value)
            doc_set(*config, key, doc_copy(spec->arena, value));
    }
}

static void check_image_collection(Spec *spec) {
    const Doc *high = field(spec, "imageGCHighThresholdPercent"),
              *low = field(spec, "imageGCLowThresholdPercent");
    int64_t high_percent = doc_int(high, 85), low_percent = doc_int(low, 80);
    if (low_percent >= high_percent && (high || low)) {
        findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, (high ? high : low)->origin,
                       "the high threshold for image collection (%" PRId64
                       "%%) must be above the low one (%" PRId64 "%%)",
                       high_percent, low_percent);
        findings_help(spec->findings, "set both; kubelet's defaults are 85 and 80");
    }

    const Doc *oldest = field(spec, "imageMaximumGCAge"),
              *youngest = field(spec, "imageMinimumGCAge");
    double minimum = seconds_of(youngest) > 0 ? seconds_of(youngest) : 120;
    if (seconds_of(oldest) > 0 && seconds_of(oldest) <= minimum)
        findings_error(
            spec->findings, CODE_KUBELET_WOULD_EXIT, oldest->origin,
            "imageMaximumGCAge must be longer than imageMinimumGCAge, which is 2m by default");
}

static void check_image_pulls(Spec *spec) {
    const Doc *parallel = field(spec, "maxParallelImagePulls");
    if (doc_int(parallel, 1) > 1 && doc_bool(field(spec, "serializeImagePulls"), false))
        findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, parallel->origin,
                       "maxParallelImagePulls above 1 needs serializeImagePulls to be false");
}

static void check_soft_eviction(Spec *spec) {
    DOC_EACH (signal, field(spec, "evictionSoft")) {
        /* These two turn the threshold off. */
        if (TEXT_IN(signal->value->text, "0%", "100%") ||
            doc_get(field(spec, "evictionSoftGracePeriod"), signal->key))
            continue;
        findings_error(
            spec->findings, CODE_KUBELET_WOULD_EXIT, signal->origin,
            "the soft eviction threshold for %s has no grace period, and kubelet would exit",
            signal->key);
        findings_help(spec->findings, "give %s a soft eviction grace period, such as 1m",
                      signal->key);
    }
}

static void check_shutdown(Spec *spec) {
    static const char total_key[] = "shutdownGracePeriod",
                      critical_key[] = "shutdownGracePeriodCriticalPods";
    const Doc *total = field(spec, total_key), *critical = field(spec, critical_key);
    const Doc *by_priority = field(spec, "shutdownGracePeriodByPodPriority");

    if (is_given(by_priority) || !kubelet_gate_is_on(spec, "GracefulNodeShutdown")) {
        if (total && origin_is_built_in(total->origin))
            replace_default(spec, total_key, NULL);
        if (critical && origin_is_built_in(critical->origin))
            replace_default(spec, critical_key, NULL);
        if (is_given(by_priority) &&
            (seconds_of(field(spec, total_key)) > 0 || seconds_of(field(spec, critical_key)) > 0))
            findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, by_priority->origin,
                           "shutdownGracePeriodByPodPriority cannot be used with %s or %s",
                           total_key, critical_key);
    } else if (seconds_of(critical) > seconds_of(total) && origin_is_built_in(critical->origin)) {
        if (total)
            findings_warn(
                spec->findings, CODE_VALUE_CORRECTED, total->origin,
                "%s is shorter than the %s that critical pods get by default; they get %s",
                total_key, critical->text, total->text);
        replace_default(spec, critical_key, total);
    } else if (seconds_of(critical) > seconds_of(total)) {
        findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, critical->origin,
                       "%s cannot be longer than %s, which includes it", critical_key, total_key);
    }
}

static void check_reserved_cgroups(Spec *spec) {
    static const struct {
        const char *cgroup, *enforced;
    } reservations[] = {{"kubeReservedCgroup", "kube-reserved"},
                        {"systemReservedCgroup", "system-reserved"}};

    ARRAY_EACH (reservation, reservations) {
        const Doc *cgroup = field(spec, reservation->cgroup);
        if (is_given(cgroup) && is_given(field(spec, "reservedSystemCPUs"))) {
            if (origin_is_built_in(cgroup->origin))
                replace_default(spec, reservation->cgroup, NULL);
            else
                findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, cgroup->origin,
                               "%s cannot be used with reservedSystemCPUs", reservation->cgroup);
        }
        DOC_EACH (level, field(spec, "enforceNodeAllocatable")) {
            if (text_after(level->value->text, reservation->enforced) &&
                !is_given(field(spec, reservation->cgroup)))
                findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, level->origin,
                               "enforcing %s needs %s", level->value->text, reservation->cgroup);
        }
    }
}

/* What is wrong with enforcing `level`, or NULL. `seen` has the levels before it. */
static const char *enforcement_fault(const Spec *spec, const char *level, Doc *seen, size_t count) {
    const char *base = text_without_suffix(spec->arena, level, "-compressible");
    const char *earlier = doc_string(doc_get(seen, base));
    doc_set_string(seen, base, level);
    if (!*level)
        return "as a level; for none, write []";
    if (text_equal(level, "none") && count > 1)
        return "beside others";
    if (!text_equal(base, level) && spec->kubelet_minor < 32)
        return "before kubelet 1.32";
    if (earlier && !text_equal(earlier, level))
        return arena_printf(spec->arena, "beside '%s'", earlier);
    return earlier && spec->kubelet_minor >= 31 ? "twice" : NULL;
}

static void check_enforcement(Spec *spec) {
    const Doc *per_qos = field(spec, "cgroupsPerQOS"),
              *levels = field(spec, "enforceNodeAllocatable");
    Doc *seen = doc_new_map(spec->arena);
    DOC_EACH (level, levels) {
        const char *fault = enforcement_fault(spec, level->value->text, seen, levels->count);
        if (fault)
            findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, level->origin,
                           "kubelet would exit, since enforceNodeAllocatable cannot have '%s' %s",
                           level->value->text, fault);
    }
    bool enforces_nothing =
        levels && (!levels->count || (doc_get(seen, "none") && spec->kubelet_minor >= 31));
    if (!doc_bool(per_qos, true) && !enforces_nothing)
        findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, per_qos->origin,
                       "turning cgroupsPerQOS off needs an empty enforceNodeAllocatable");
}

/* A duration has many spellings, such as 0s and 0m. `text` may be NULL. */
static bool is_same_value(const Doc *value, const char *text) {
    double seconds, other;
    return text_equal(value->text, text) ||
           (text && duration_parse(text, &seconds) && duration_parse(value->text, &other) &&
            seconds == other);
}

/* As ValidateKubeletConfiguration has them. */
static void check_gated_fields(Spec *spec) {
    static const struct {
        const char *field, *gate, *allowed_without;
        const char *only_as_flag; /* kubelet lays this flag's default over the field */
    } gated[] = {
        {"cpuCFSQuotaPeriod", "CustomCPUCFSQuotaPeriod", "100ms"},
        {"cpuManagerPolicyOptions", "CPUManagerPolicyOptions"},
        {"crashLoopBackOff", "KubeletCrashLoopBackOffMax"},
        {"defaultPodSysctls", "DefaultPodSysctls"},
        {"enableSystemLogQuery", "NodeLogQuery"},
        {"imageMaximumGCAge", "ImageMaximumGCAge", "0s"},
        {"imagePullCredentialsVerificationPolicy", "KubeletEnsureSecretPulledImages"},
        {"logging.options.json.infoBufferSize", "LoggingAlphaOptions", "0"},
        {"logging.options.json.splitStream", "LoggingAlphaOptions",
         .only_as_flag = "log-json-split-stream"},
        {"logging.options.text.infoBufferSize", "LoggingAlphaOptions", "0"},
        {"logging.options.text.splitStream", "LoggingAlphaOptions",
         .only_as_flag = "log-text-split-stream"},
        {"memoryReservationPolicy", "MemoryQoS", "None"},
        {"memorySwap.swapBehavior", "NodeSwap"},
        {"serverTLSBootstrap", "RotateKubeletServerCertificate"},
        {"shutdownGracePeriod", "GracefulNodeShutdown", "0s"},
        {"shutdownGracePeriodByPodPriority", "GracefulNodeShutdownBasedOnPodPriority"},
        {"shutdownGracePeriodCriticalPods", "GracefulNodeShutdown", "0s"},
        {"topologyManagerPolicyOptions", "TopologyManagerPolicyOptions"},
        {"tracing", "KubeletTracing"},
    };
    ARRAY_EACH (row, gated) {
        const Doc *value = field(spec, row->field);
        if (!is_given(value) || is_same_value(value, row->allowed_without) ||
            kubelet_gate_is_on(spec, row->gate) ||
            (row->only_as_flag && !spec_flag(spec, row->only_as_flag)))
            continue;
        findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, place_of(spec, value),
                       "%s needs the feature gate %s, or kubelet 1.%u would exit", row->field,
                       row->gate, spec->kubelet_minor);
    }
}

/* Fields that are only allowed with another. */
static void check_needed_fields(Spec *spec) {
    static const struct {
        const char *field, *needed, *value;
        bool is_given_by_default, is_for_server;
    } rows[] = {
        {"enableSystemLogQuery", "enableSystemLogHandler", .is_given_by_default = true},
        {"logging.vmodule", "logging.format", "text", .is_given_by_default = true},
        {"preloadedImagesVerificationAllowlist", "imagePullCredentialsVerificationPolicy",
         "NeverVerifyAllowlistedImages"},
        {"systemCgroups", "cgroupRoot"},
        {"tlsCertFile", "tlsPrivateKeyFile", .is_for_server = true},
        {"tlsPrivateKeyFile", "tlsCertFile", .is_for_server = true},
    };
    ARRAY_EACH (row, rows) {
        const Doc *value = field(spec, row->field), *needed = field(spec, row->needed);
        bool is_met = !needed      ? row->is_given_by_default
                      : row->value ? text_equal(needed->text, row->value)
                                   : is_given(needed);
        if (is_given(value) && !is_met && (!row->is_for_server || has_server(spec)))
            findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, place_of(spec, value),
                           "%s needs %s to be %s, or kubelet would exit", row->field, row->needed,
                           row->value ? row->value : "set");
    }
}

/* Go's HTTP/2 server does not start without one of these, unless it only speaks TLS 1.3. */
static void check_cipher_suites(Spec *spec) {
    static const char *const required[] = {"TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
                                           "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", NULL};
    const Doc *suites = field(spec, "tlsCipherSuites");
    if (!doc_count(suites) || !has_server(spec) || field_is(spec, "tlsMinVersion", "VersionTLS13"))
        return;
    DOC_EACH (suite, suites) {
        if (text_in(suite->value->text, required))
            return;
    }
    findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, suites->origin,
                   "tlsCipherSuites lacks the suite that HTTP/2 needs, and kubelet would exit");
    findings_help(spec->findings, "add %s or %s, or set tlsMinVersion to VersionTLS13", required[0],
                  required[1]);
}

/* A burst of 0 means the default in the config, but not as a flag. */
static void check_api_burst(Spec *spec) {
    if (text_equal(spec_flag(spec, "kube-api-burst"), "0") &&
        doc_int(field(spec, "kubeAPIQPS"), 1) > 0 && !spec_is_on(spec, SETTING_STANDALONE))
        findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, field(spec, "kubeAPIBurst")->origin,
                       "--kube-api-burst cannot be zero, and kubelet would exit");
}

static void check_ports(Spec *spec) {
    const Doc *read_only = field(spec, "readOnlyPort");
    int64_t port = doc_int(field(spec, "port"), 0);
    if (has_server(spec) && doc_int(read_only, 0) == (port ? port : DEFAULT_PORT))
        findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, read_only->origin,
                       "readOnlyPort is the same as kubelet's main port, so kubelet would exit");
}

static void check_webhooks(Spec *spec) {
    const Doc *authentication = field(spec, "authentication.webhook.enabled");
    bool authenticates = doc_bool(authentication, true);
    if (!spec_is_on(spec, SETTING_STANDALONE) || spec_flag(spec, "kubeconfig") ||
        (!authenticates && field_is(spec, "authorization.mode", "AlwaysAllow")))
        return;
    findings_error(
        spec->findings, CODE_KUBELET_WOULD_EXIT,
        place_of(spec, authenticates ? authentication : field(spec, "authorization.mode")),
        "a standalone kubelet has no API server for webhook %s, and would exit",
        authenticates ? "authentication" : "authorization");
}

static void check_node_addresses(Spec *spec) {
    const Doc *given = spec_get(spec, SETTING_NODE_IP);
    if (!given)
        return;
    Strings all = text_split(spec->arena, given->text, ",");
    Address first, second;
    if (all.count < 2 || !address_parse(all.items[0], &first) ||
        !address_parse(all.items[1], &second))
        return;
    if (all.count > 2 || first.is_ipv6 == second.is_ipv6 || strings_contain(&all, "0.0.0.0") ||
        strings_contain(&all, "::"))
        findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, given->origin,
                       "kubelet takes one address for the node, or an IPv4 and an IPv6 one of "
                       "which neither is 0.0.0.0 or ::, and would exit");
}

static void check_lone_settings(Spec *spec) {
    const Doc *once = field(spec, "runOnce"), *system = field(spec, "systemCgroups");
    if (is_given(once))
        findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, once->origin,
                       "with runOnce, kubelet would exit");
    if (field_is(spec, "systemCgroups", "/"))
        findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, system->origin,
                       "systemCgroups cannot be the root cgroup, and kubelet would exit");
    const char *lock = spec_flag(spec, "lock-file");
    if (text_equal(spec_flag(spec, "exit-on-lock-contention"), "true") && (!lock || !*lock))
        findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, spec->merged.origin,
                       "--exit-on-lock-contention needs --lock-file, or kubelet would exit");
    const char *levels = spec_flag(spec, "vmodule");
    if (levels && *levels && field_is(spec, "logging.format", "json"))
        findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT,
                       place_of(spec, field(spec, "logging.format")),
                       "--vmodule needs logging.format to be text, or kubelet would exit");

    /* Only a warning: a script may link the socket, as AL2 once did. */
    const Doc *runtime = field(spec, "containerRuntimeEndpoint");
    if (runtime && text_ends_with(runtime->text, "/dockershim.sock") &&
        !doc_at(spec_get(spec, SETTING_CONTAINERD_CONFIG), "grpc.address")) {
        findings_warn(spec->findings, CODE_KUBELET_WOULD_EXIT, runtime->origin,
                      "nothing listens on dockershim.sock, so kubelet will exit");
        findings_help(spec->findings, "leave the container runtime's endpoint out");
    }
}

void kubelet_rules_check(Spec *spec) {
    kubelet_gates_check_together(spec);
    check_image_collection(spec);
    check_image_pulls(spec);
    check_soft_eviction(spec);
    check_shutdown(spec);
    check_reserved_cgroups(spec);
    check_enforcement(spec);
    check_gated_fields(spec);
    check_needed_fields(spec);
    check_cipher_suites(spec);
    check_api_burst(spec);
    check_ports(spec);
    check_webhooks(spec);
    check_node_addresses(spec);
    check_lone_settings(spec);
    kubelet_managers_check(spec);
    kubelet_reservations_check(spec);
}

/* Settings that kubelet refuses together. Where one of them is only the primary dialect's default,
 * the default gives way. */

#include <inttypes.h>

#include "nodeboot/base/clock.h"
#include "steps.h"

static const Doc *field(const Spec *spec, const char *path) {
    return doc_at(spec->effective, path);
}

static bool is_given(const Doc *value) {
    return value && (value->count || (value->kind == DOC_BOOL ? value->boolean : *value->text));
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
        findings_error(spec->findings, (high ? high : low)->origin,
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
            spec->findings, oldest->origin,
            "imageMaximumGCAge must be longer than imageMinimumGCAge, which is 2m by default");
}

static void check_image_pulls(Spec *spec) {
    const Doc *parallel = field(spec, "maxParallelImagePulls");
    if (doc_int(parallel, 1) > 1 && doc_bool(field(spec, "serializeImagePulls"), false))
        findings_error(spec->findings, parallel->origin,
                       "maxParallelImagePulls above 1 needs serializeImagePulls to be false");
}

static void check_soft_eviction(Spec *spec) {
    DOC_EACH (signal, field(spec, "evictionSoft")) {
        if (doc_get(field(spec, "evictionSoftGracePeriod"), signal->key))
            continue;
        findings_error(
            spec->findings, signal->origin,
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
            findings_error(spec->findings, by_priority->origin,
                           "shutdownGracePeriodByPodPriority cannot be used with %s or %s",
                           total_key, critical_key);
    } else if (seconds_of(critical) > seconds_of(total) && origin_is_built_in(critical->origin)) {
        if (total)
            findings_warn(
                spec->findings, total->origin,
                "%s is shorter than the %s that critical pods get by default; they get %s",
                total_key, critical->text, total->text);
        replace_default(spec, critical_key, total);
    } else if (seconds_of(critical) > seconds_of(total)) {
        findings_error(spec->findings, critical->origin,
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
                findings_error(spec->findings, cgroup->origin,
                               "%s cannot be used with reservedSystemCPUs", reservation->cgroup);
        }
        DOC_EACH (level, field(spec, "enforceNodeAllocatable")) {
            if (text_after(level->value->text, reservation->enforced) &&
                !is_given(field(spec, reservation->cgroup)))
                findings_error(spec->findings, level->origin, "enforcing %s needs %s",
                               level->value->text, reservation->cgroup);
        }
    }
}

static void check_enforcement(Spec *spec) {
    const Doc *per_qos = field(spec, "cgroupsPerQOS"),
              *levels = field(spec, "enforceNodeAllocatable");
    if (!doc_bool(per_qos, true) && (!levels || levels->count))
        findings_error(spec->findings, per_qos->origin,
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
    } gated[] = {
        {"cpuCFSQuotaPeriod", "CustomCPUCFSQuotaPeriod", "100ms"},
        {"crashLoopBackOff", "KubeletCrashLoopBackOffMax"},
        {"defaultPodSysctls", "DefaultPodSysctls"},
        {"enableSystemLogQuery", "NodeLogQuery"},
        {"imageMaximumGCAge", "ImageMaximumGCAge", "0s"},
        {"imagePullCredentialsVerificationPolicy", "KubeletEnsureSecretPulledImages"},
        {"memoryReservationPolicy", "MemoryQoS", "None"},
        {"memorySwap", "NodeSwap"},
        {"serverTLSBootstrap", "RotateKubeletServerCertificate"},
        {"shutdownGracePeriod", "GracefulNodeShutdown", "0s"},
        {"shutdownGracePeriodByPodPriority", "GracefulNodeShutdownBasedOnPodPriority"},
        {"shutdownGracePeriodCriticalPods", "GracefulNodeShutdown", "0s"},
    };
    ARRAY_EACH (row, gated) {
        const Doc *value = field(spec, row->field);
        if (!is_given(value) || is_same_value(value, row->allowed_without) ||
            kubelet_gate_is_on(spec, row->gate))
            continue;
        findings_error(spec->findings,
                       origin_is_built_in(value->origin) ? spec->merged.origin : value->origin,
                       "%s needs the feature gate %s, or kubelet 1.%u would exit", row->field,
                       row->gate, spec->kubelet_minor);
    }
}

/* Only a warning: outside a node, the memory in the facts need not be the instance type's. */
static void check_reserved_memory(Spec *spec) {
    const Doc *amounts[] = {field(spec, "kubeReserved.memory"),
                            field(spec, "systemReserved.memory"),
                            doc_get(field(spec, "evictionHard"), "memory.available")};
    double total = 0, bytes;
    ARRAY_EACH (amount, amounts)
        total += *amount && quantity_parse((*amount)->text, &bytes) ? bytes / MIB : 0;
    if (spec->facts->memory_mib && total > (double)spec->facts->memory_mib)
        findings_warn(spec->findings, spec->merged.origin,
                      "%.0f MiB of memory are reserved, but the machine has %" PRId64
                      " MiB, so kubelet will exit",
                      total, spec->facts->memory_mib);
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
    check_reserved_memory(spec);
}

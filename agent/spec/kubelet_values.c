/* The values that kubelet takes for one field, whether they come in its config or as a flag. */

#include <inttypes.h>
#include <stdlib.h>

#include "nodeboot/base/address.h"
#include "nodeboot/base/suggest.h"
#include "nodeboot/doc/expect.h"
#include "steps.h"

bool quantity_parse(const char *text, double *ret_amount) {
    static const struct {
        const char *suffix;
        double factor;
    } suffixes[] = {
        {"", 1},        {"n", 1e-9},    {"u", 1e-6},    {"m", 1e-3},
        {"k", 1e3},     {"M", 1e6},     {"G", 1e9},     {"T", 1e12},
        {"P", 1e15},    {"E", 1e18},    {"Ki", 0x1p10}, {"Mi", 0x1p20},
        {"Gi", 0x1p30}, {"Ti", 0x1p40}, {"Pi", 0x1p50}, {"Ei", 0x1p60},
    };
    char *end;
    double number = strtod(text, &end);
    if (end == text || end > text + strspn(text, TEXT_DIGITS "+-.eE"))
        return false;
    ARRAY_EACH (suffix, suffixes) {
        if (text_equal(end, suffix->suffix)) {
            *ret_amount = number * suffix->factor;
            return true;
        }
    }
    return false;
}

typedef struct Rule Rule;
typedef Doc *Check(Spec *spec, const Rule *rule, Doc *value, const char *what);

struct Rule {
    const char *path;
    Check *check;
    int64_t min, max;
    const char *const *names; /* choices, or the keys that a map may have */
    Expect *each;             /* for the values of such a map */
};

static Doc *in_range(Spec *spec, const Rule *rule, Doc *value, const char *what) {
    if (value->integer >= rule->min && value->integer <= rule->max)
        return value;
    if (rule->max == INT64_MAX)
        findings_error(spec->findings, value->origin, "%s must be at least %" PRId64 ", not %s",
                       what, rule->min, value->text);
    else
        findings_error(spec->findings, value->origin,
                       "%s must be from %" PRId64 " to %" PRId64 ", not %s", what, rule->min,
                       rule->max, value->text);
    return NULL;
}

static Doc *one_of(Spec *spec, const Rule *rule, Doc *value, const char *what) {
    Doc *choice = *value->text ? expect_choice(spec->findings, value, what, rule->names) : value;
    if (choice && !text_equal(choice->text, value->text))
        findings_warn(spec->findings, value->origin,
                      "kubelet spells this value of %s as '%s'; using that", what, choice->text);
    return choice;
}

static Doc *expect_quantity(Findings *findings, Doc *value, const char *what) {
    double amount;
    if (quantity_parse(value->text, &amount) && amount >= 0)
        return value;
    findings_error(findings, value->origin,
                   "%s must be a quantity such as 500Mi, 1G or 250m, not '%s'", what, value->text);
    return NULL;
}

static Doc *expect_threshold(Findings *findings, Doc *value, const char *what) {
    if (!text_ends_with(value->text, "%"))
        return expect_quantity(findings, value, what);
    char *end;
    double percent = strtod(value->text, &end);
    if (end != value->text && text_equal(end, "%") && percent >= 0 && percent <= 100)
        return value;
    findings_error(findings, value->origin, "%s must be a percentage from 0%% to 100%%, not '%s'",
                   what, value->text);
    return NULL;
}

static Doc *quantity(Spec *spec, UNUSED const Rule *rule, Doc *value, const char *what) {
    return expect_quantity(spec->findings, value, what);
}

static Doc *duration(Spec *spec, UNUSED const Rule *rule, Doc *value, const char *what) {
    return kubelet_scalar_check(spec, KUBELET_DURATION, value, what);
}

static Doc *address(Spec *spec, UNUSED const Rule *rule, Doc *value, const char *what) {
    if (!*value->text || address_is_valid(value->text))
        return value;
    findings_error(spec->findings, value->origin, "%s must be an IP address, not '%s'", what,
                   value->text);
    return NULL;
}

static Doc *cpu_set(Spec *spec, UNUSED const Rule *rule, Doc *value, const char *what) {
    if (!*value->text || text_made_of(value->text, TEXT_DIGITS ",-"))
        return value;
    findings_error(spec->findings, value->origin,
                   "%s must be a set of CPUs such as 0-1,4, not '%s'", what, value->text);
    return NULL;
}

static Doc *keyed_by(Spec *spec, const Rule *rule, Doc *map, const char *what) {
    DOC_EACH (entry, map) {
        if (text_in(entry->key, rule->names) || !doc_is_set(entry->value))
            continue;
        Suggestion suggestion = {entry->key};
        Strings names = strings_of(spec->arena, rule->names);
        VECTOR_EACH (name, &names)
            suggestion_offer(&suggestion, *name);
        findings_error(spec->findings, entry->origin,
                       "%s cannot have the key '%s', and kubelet would exit", what, entry->key);
        findings_help(spec->findings, "the keys are: %s", strings_join(spec->arena, &names, ", "));
        findings_suggest(spec->findings, suggestion.nearest);
        doc_remove(map, entry);
    }
    return rule->each ? expect_each(spec->findings, map, what, rule->each) : map;
}

static Doc *gates(Spec *spec, UNUSED const Rule *rule, Doc *map, UNUSED const char *what) {
    kubelet_gates_check(spec, map);
    return map;
}

static Doc *cipher_suite(Spec *spec, UNUSED const Rule *rule, Doc *value, UNUSED const char *what) {
    bool known = kubelet_find(KUBELET_CIPHER_SUITES, value->text, spec->kubelet_minor);
    return known || kubelet_report_unknown(spec, KUBELET_CIPHER_SUITES, value->text, value->origin)
               ? value
               : NULL;
}

static const char *const resources[] = {"cpu", "memory", "ephemeral-storage", "pid", NULL};
static const char *const signals[] = {
    "memory.available",
    "nodefs.available",
    "nodefs.inodesFree",
    "imagefs.available",
    "imagefs.inodesFree",
    "containerfs.available",
    "containerfs.inodesFree",
    "pid.available",
    "allocatableMemory.available",
    NULL,
};

static const Rule rules[] = {
    {"address", address},
    {"apiVersion", one_of, .names = STRINGS("kubelet.config.k8s.io/v1beta1")},
    {"authorization.mode", one_of, .names = STRINGS("Webhook", "AlwaysAllow")},
    {"cgroupDriver", one_of, .names = STRINGS("systemd", "cgroupfs")},
    {"configMapAndSecretChangeDetectionStrategy", one_of,
     .names = STRINGS("Watch", "Cache", "Get")},
    {"containerLogMaxFiles", in_range, 2, INT64_MAX},
    {"containerLogMaxSize", quantity},
    {"containerLogMaxWorkers", in_range, 1, INT64_MAX},
    {"cpuManagerPolicy", one_of, .names = STRINGS("none", "static")},
    {"enforceNodeAllocatable.*", one_of,
     .names = STRINGS("none", "pods", "system-reserved", "kube-reserved",
                      "system-reserved-compressible", "kube-reserved-compressible")},
    {"eventBurst", in_range, 0, INT64_MAX},
    {"eventRecordQPS", in_range, 0, INT64_MAX},
    {"evictionHard", keyed_by, .names = signals, .each = expect_threshold},
    {"evictionMinimumReclaim", keyed_by, .names = signals, .each = expect_threshold},
    {"evictionSoft", keyed_by, .names = signals, .each = expect_threshold},
    {"evictionSoftGracePeriod", keyed_by, .names = signals},
    {"evictionSoftGracePeriod.*", duration},
    {"featureGates", gates},
    {"hairpinMode", one_of, .names = STRINGS("hairpin-veth", "promiscuous-bridge", "none")},
    {"healthzBindAddress", address},
    {"healthzPort", in_range, 0, UINT16_MAX},
    {"imageGCHighThresholdPercent", in_range, 0, 100},
    {"imageGCLowThresholdPercent", in_range, 0, 100},
    {"kind", one_of, .names = STRINGS("KubeletConfiguration")},
    {"kubeAPIBurst", in_range, 0, INT64_MAX},
    {"kubeAPIQPS", in_range, 0, INT64_MAX},
    {"kubeReserved", keyed_by, .names = resources, .each = expect_quantity},
    {"logging.format", one_of, .names = STRINGS("text", "json")},
    {"logging.verbosity", in_range, 0, INT64_MAX},
    {"maxOpenFiles", in_range, 0, INT64_MAX},
    {"maxParallelImagePulls", in_range, 1, INT64_MAX},
    {"maxPods", in_range, 0, INT64_MAX},
    {"memoryManagerPolicy", one_of, .names = STRINGS("None", "Static")},
    {"memoryReservationPolicy", one_of, .names = STRINGS("None", "TieredReservation")},
    {"memorySwap.swapBehavior", one_of, .names = STRINGS("NoSwap", "LimitedSwap", "UnlimitedSwap")},
    {"nodeLeaseDurationSeconds", in_range, 0, INT64_MAX},
    {"nodeStatusMaxImages", in_range, -1, INT64_MAX},
    {"oomScoreAdj", in_range, -1000, 1000},
    {"podsPerCore", in_range, 0, INT64_MAX},
    {"port", in_range, 0, UINT16_MAX},
    {"readOnlyPort", in_range, 0, UINT16_MAX},
    {"registryBurst", in_range, 0, INT64_MAX},
    {"registryPullQPS", in_range, 0, INT64_MAX},
    {"reservedMemory.*.limits.*", quantity},
    {"reservedSystemCPUs", cpu_set},
    {"systemReserved", keyed_by, .names = resources, .each = expect_quantity},
    {"tlsCipherSuites.*", cipher_suite},
    {"tlsMinVersion", one_of,
     .names = STRINGS("VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13")},
    {"topologyManagerPolicy", one_of,
     .names = STRINGS("none", "best-effort", "restricted", "single-numa-node")},
    {"topologyManagerScope", one_of, .names = STRINGS("container", "pod")},
};

Doc *kubelet_value_check(Spec *spec, const char *path, Doc *value, const char *what) {
    ARRAY_EACH (rule, rules) {
        if (text_equal(rule->path, path))
            return rule->check(spec, rule, value, what);
    }
    return value;
}

/* The values that kubelet takes for one field, whether they come in its config or as a flag. */

#include <inttypes.h>
#include <stdlib.h>

#include "kubelet_notation.h"
#include "nodeboot/base/address.h"
#include "nodeboot/base/clock.h"
#include "nodeboot/base/suggest.h"
#include "nodeboot/doc/expect.h"
#include "steps.h"

typedef struct Rule Rule;
typedef Doc *Check(Spec *spec, const Rule *rule, Doc *value, const char *what);

struct Rule {
    const char *path; /* of a field; or a flag with its dashes, for a rule that only it has */
    Check *check;
    int64_t min, max;
    const char *const *names; /* choices, or the keys that a map may have */
    Expect *each;             /* for the values of such a map */
    const char *wanted;       /* the rule in words, where the check has none of its own */
};

static Doc *refuse(Spec *spec, const Doc *value, const char *what, const char *wanted) {
    findings_error(spec->findings, CODE_INVALID_VALUE, value->origin, "%s must be %s, not '%s'",
                   what, wanted, value->text);
    return NULL;
}

static Doc *in_range(Spec *spec, const Rule *rule, Doc *value, const char *what) {
    if (value->integer >= rule->min && value->integer <= rule->max)
        return value;
    if (rule->max == INT64_MAX)
        findings_error(spec->findings, CODE_INVALID_VALUE, value->origin,
                       "%s must be at least %" PRId64 ", not %s", what, rule->min, value->text);
    else
        findings_error(spec->findings, CODE_INVALID_VALUE, value->origin,
                       "%s must be from %" PRId64 " to %" PRId64 ", not %s", what, rule->min,
                       rule->max, value->text);
    return NULL;
}

static Doc *one_of(Spec *spec, const Rule *rule, Doc *value, const char *what) {
    Doc *choice = *value->text ? expect_choice(spec->findings, value, what, rule->names) : value;
    if (choice && !text_equal(choice->text, value->text))
        findings_warn(spec->findings, CODE_VALUE_CORRECTED, value->origin,
                      "kubelet spells this value of %s as '%s'; using that", what, choice->text);
    return choice;
}

static Doc *expect_quantity(Findings *findings, Doc *value, const char *what) {
    double amount;
    if (quantity_parse(value->text, &amount) && amount >= 0)
        return value;
    findings_error(findings, CODE_INVALID_VALUE, value->origin,
                   "%s must be a quantity such as 500Mi, 1G or 250m, not '%s'", what, value->text);
    return NULL;
}

static Doc *expect_amount(Findings *findings, Doc *value, const char *what) {
    if (!text_ends_with(value->text, "%"))
        return expect_quantity(findings, value, what);
    char *end;
    double percent = strtod(value->text, &end);
    if (end != value->text && text_equal(end, "%") && percent >= 0 && percent <= 100)
        return value;
    findings_error(findings, CODE_INVALID_VALUE, value->origin,
                   "%s must be a percentage from 0%% to 100%%, not '%s'", what, value->text);
    return NULL;
}

/* kubelet takes only one of "0" and "0%" in each place. */
static Doc *refuse_zero(Findings *findings, Doc *value, const char *what, bool is_percentage) {
    value = expect_amount(findings, value, what);
    if (!value || strtod(value->text, NULL) != 0 ||
        text_ends_with(value->text, "%") != is_percentage)
        return value;
    findings_error(findings, CODE_KUBELET_WOULD_EXIT, value->origin,
                   "%s cannot be '%s', and kubelet would exit", what, value->text);
    findings_help(findings, "for none, write '%s'", is_percentage ? "0" : "0%");
    return NULL;
}

static Doc *expect_threshold(Findings *findings, Doc *value, const char *what) {
    return refuse_zero(findings, value, what, false);
}

static Doc *expect_reclaim(Findings *findings, Doc *value, const char *what) {
    return refuse_zero(findings, value, what, true);
}

static Doc *expect_whole_percentage(Findings *findings, Doc *value, const char *what) {
    int64_t percent;
    if (text_ends_with(value->text, "%") &&
        text_to_int(text_without_suffix(findings->arena, value->text, "%"), &percent) &&
        percent >= 0 && percent <= 100)
        return value;
    findings_error(findings, CODE_INVALID_VALUE, value->origin,
                   "%s must be a whole percentage from 0%% to 100%%, not '%s'", what, value->text);
    return NULL;
}

static Doc *quantity(Spec *spec, UNUSED const Rule *rule, Doc *value, const char *what) {
    return expect_quantity(spec->findings, value, what);
}

static Doc *address(Spec *spec, UNUSED const Rule *rule, Doc *value, const char *what) {
    if (!*value->text || address_is_valid(value->text))
        return value;
    return refuse(spec, value, what, "an IP address");
}

static Doc *address_or_localhost(Spec *spec, const Rule *rule, Doc *value, const char *what) {
    return text_equal(value->text, "localhost") ? value : address(spec, rule, value, what);
}

static Doc *cpu_set(Spec *spec, UNUSED const Rule *rule, Doc *value, const char *what) {
    int64_t highest;
    if (!*value->text || cpu_set_parse(value->text, &highest))
        return value;
    return refuse(spec, value, what, "a set of CPUs such as 0-1,4");
}

/* With a `max` of 0 there is no upper limit. Both limits are in milliseconds. */
static Doc *duration_within(Spec *spec, const Rule *rule, Doc *value, const char *what) {
    double seconds;
    value = kubelet_scalar_check(spec, KUBELET_DURATION, value, what);
    if (!value || !duration_parse(value->text, &seconds) ||
        (seconds >= (double)rule->min / 1000 &&
         (!rule->max || seconds <= (double)rule->max / 1000)))
        return value;
    return refuse(spec, value, what, rule->wanted);
}

static Doc *zero_or_within(Spec *spec, const Rule *rule, Doc *value, const char *what) {
    double seconds;
    return duration_parse(value->text, &seconds) && seconds == 0
               ? value
               : duration_within(spec, rule, value, what);
}

static Doc *longer_than_zero(Spec *spec, UNUSED const Rule *rule, Doc *value, const char *what) {
    double seconds;
    bool is_longer = duration_parse(value->text, &seconds) && seconds > 0;
    return is_longer ? value : refuse(spec, value, what, "longer than 0s");
}

/* A number counts nanoseconds. */
static Doc *flush_frequency(Spec *spec, const Rule *rule, Doc *value, const char *what) {
    return value->kind == DOC_INT && value->integer >= 0 ? value
                                                         : duration_within(spec, rule, value, what);
}

static Doc *factor(Spec *spec, UNUSED const Rule *rule, Doc *value, const char *what) {
    double number = value->kind == DOC_FLOAT ? value->real : (double)value->integer;
    return number > 0 && number <= 1 ? value : refuse(spec, value, what, "above 0 and at most 1");
}

static Doc *id_count(Spec *spec, UNUSED const Rule *rule, Doc *value, const char *what) {
    if (value->integer > 0 && value->integer <= UINT32_MAX && value->integer % 65536 == 0)
        return value;
    return refuse(spec, value, what, "a multiple of 65536, from that to 4294901760");
}

static Doc *log_size(Spec *spec, UNUSED const Rule *rule, Doc *value, const char *what) {
    double bytes;
    if (!*value->text || quantity_is_integer(value->text))
        return value;
    /* A size such as 100m is a tenth of a byte, though Docker's users mean megabytes. */
    if (!quantity_parse(value->text, &bytes) || !text_ends_with(value->text, "i") || bytes < 1 ||
        bytes > 0x1p53)
        return refuse(spec, value, what, "a quantity of whole bytes, such as 100Mi or 1G");
    const char *text = quantity_format(spec->arena, bytes);
    findings_warn(spec->findings, CODE_VALUE_CORRECTED, value->origin,
                  "kubelet would exit over the fraction in %s; using %s", what, text);
    return doc_new_string(spec->arena, text, value->origin);
}

static Doc *logs_directory(Spec *spec, UNUSED const Rule *rule, Doc *value, const char *what) {
    const char *path = arena_printf(spec->arena, "%s/", value->text);
    /* kubelet cleans a relative path, when it joins it to the config's directory. */
    bool is_clean =
        *path != '/' || (!strstr(path, "//") && !strstr(path, "/./") && !strstr(path, "/../"));
    if ((is_clean && bytes_are_ascii(bytes_of(path))) || text_equal(value->text, "/"))
        return value;
    return refuse(spec, value, what, "a path in ASCII, with no '..' in it or '/' at its end");
}

static Doc *previous_version(Spec *spec, UNUSED const Rule *rule, Doc *value, const char *what) {
    const char *wanted = arena_printf(spec->arena, "1.%u", spec->kubelet_minor - 1);
    if (text_in(value->text, STRINGS("", wanted)))
        return value;
    return refuse(spec, value, what,
                  arena_printf(spec->arena, "the version before kubelet's, %s", wanted));
}

/* For a value that may hold a password, such as a URL. */
static Doc *refuse_unquoted(Spec *spec, const Doc *value, const char *what, const char *wanted) {
    findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, value->origin,
                   "%s must be %s, or kubelet would exit", what, wanted);
    return NULL;
}

static Doc *tracing_endpoint(Spec *spec, UNUSED const Rule *rule, Doc *value, const char *what) {
    const char *scheme;
    text_cut(spec->arena, text_lower(spec->arena, value->text), ':', &scheme);
    if (strstr(value->text, "://") ? TEXT_IN(scheme, "dns", "unix", "unix-abstract")
                                   : !strpbrk(value->text, TEXT_SPACE "{}"))
        return value;
    return refuse_unquoted(spec, value, what,
                           "HOST:PORT with no scheme, or a dns:// or unix:// address");
}

/* kubelet reads it as a URL, of which it only uses the path. So `unix://run/a.sock` is /a.sock. */
static Doc *runtime_socket(Spec *spec, UNUSED const Rule *rule, Doc *value, const char *what) {
    const char *text = text_lower(spec->arena, value->text);
    const char *host = text_after(text, "unix://");
    const char *path = host                        ? strchr(host, '/')
                       : text_after(text, "unix:") ? text + strlen("unix:")
                                                   : text;
    if (*text && (!path || *path != '/'))
        return refuse_unquoted(spec, value, what,
                               "a socket such as unix:///run/containerd/containerd.sock");
    if (host && host != path && !text_after(host, "localhost/"))
        findings_warn(spec->findings, CODE_INVALID_VALUE, value->origin,
                      "%s lacks the third '/' of unix:///, so kubelet will miss the socket's "
                      "first directory, and exit",
                      what);
    return value;
}

static Doc *file_pattern(Spec *spec, UNUSED const Rule *rule, Doc *value, const char *what) {
    if (*value->text && !strpbrk(value->text, "=,"))
        return value;
    return refuse(spec, value, what, "a pattern with no '=' or ',' in it");
}

/* --vmodule=PATTERN=LEVEL,... */
static Doc *module_levels(Spec *spec, UNUSED const Rule *rule, Doc *value, const char *what) {
    Strings items = text_split(spec->arena, value->text, ",");
    VECTOR_EACH (item, &items) {
        const char *pattern, *level = text_cut(spec->arena, *item, '=', &pattern);
        if (!level || !*pattern || !*level || !text_made_of(level, TEXT_DIGITS))
            return refuse(spec, value, what, "pairs such as kubelet*=4");
    }
    return value;
}

/* --manifest-url-header=NAME:VALUE,... */
static Doc *headers(Spec *spec, UNUSED const Rule *rule, Doc *value, const char *what) {
    Strings items = text_split(spec->arena, value->text, ",");
    VECTOR_EACH (item, &items) {
        if (!strchr(*item, ':'))
            return refuse_unquoted(spec, value, what, "pairs written as NAME:VALUE");
    }
    return value;
}

/* As NewAllowlist and GetNamespace have it. */
static Doc *unsafe_sysctl(Spec *spec, UNUSED const Rule *rule, Doc *value, const char *what) {
    static const char *const of_ipc[] = {
        "kernel.sem",
        "kernel.shm",
        "kernel.shmall",
        "kernel.shmmax",
        "kernel.shm_rmid_forced",
        "kernel.shmmni",
        "kernel.msg",
        "kernel.msgmax",
        "kernel.msgmnb",
        "kernel.msgmni",
        NULL,
    };
    if (!sysctl_pattern_is_valid(value->text))
        return refuse(spec, value, what,
                      "a name such as net.core.somaxconn, or one that ends in *");

    const char *name = text_without_suffix(spec->arena, value->text, "*");
    if (name[strcspn(name, "./")] == '/')
        name = text_replace(spec->arena, text_replace(spec->arena, name, ".", " "), "/", ".");
    if (text_in(name, of_ipc) || text_after(name, "net.") || text_after(name, "fs.mqueue."))
        return value;
    findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, value->origin,
                   "pods cannot be allowed the sysctl '%s', since kubelet does not know it to be "
                   "namespaced, and would exit",
                   value->text);
    findings_help(spec->findings, "set it on the host instead; pods can have net.*, fs.mqueue.*, "
                                  "kernel.shm*, kernel.msg* and kernel.sem");
    return NULL;
}

static Doc *swap_behavior(Spec *spec, const Rule *rule, Doc *value, const char *what) {
    bool is_old = spec->kubelet_minor < 30;
    value = one_of(spec, rule, value, what);
    if (!value || !text_equal(value->text, is_old ? "NoSwap" : "UnlimitedSwap"))
        return value;
    findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, value->origin,
                   "%s cannot be %s %s kubelet 1.30, and 1.%u would exit", what, value->text,
                   is_old ? "before" : "from", spec->kubelet_minor);
    findings_help(spec->findings, "use LimitedSwap, or leave it out");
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
        findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, entry->origin,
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

static const char not_negative[] = "0s or longer";
static const char zero_or_a_second[] = "0s, or at least 1s";

static const Rule rules[] = {
    /* In the config, zero means the default. A flag comes after the defaults, and stays zero. */
    {"--global-housekeeping-interval", longer_than_zero},
    {"--log-flush-frequency", longer_than_zero},
    {"--max-open-files", in_range, 1, INT64_MAX},
    {"--port", in_range, 1, UINT16_MAX},
    {"--runtime-request-timeout", longer_than_zero},
    {"--sync-frequency", longer_than_zero},

    {"--healthz-bind-address", address},
    {"--log-json-info-buffer-size", quantity},
    {"--log-text-info-buffer-size", quantity},
    {"--manifest-url-header", headers},
    {"--minimum-container-ttl-duration", duration_within, .wanted = not_negative},
    {"--vmodule", module_levels},

    {"address", address},
    {"allowedUnsafeSysctls.*", unsafe_sysctl},
    {"apiVersion", one_of, .names = STRINGS("kubelet.config.k8s.io/v1beta1")},
    {"authorization.mode", one_of, .names = STRINGS("Webhook", "AlwaysAllow")},
    {"cgroupDriver", one_of, .names = STRINGS("systemd", "cgroupfs")},
    {"configMapAndSecretChangeDetectionStrategy", one_of,
     .names = STRINGS("Watch", "Cache", "Get")},
    {"containerLogMaxFiles", in_range, 2, INT64_MAX},
    {"containerLogMaxSize", log_size},
    {"containerLogMaxWorkers", in_range, 1, INT64_MAX},
    {"containerLogMonitorInterval", duration_within, 3000, .wanted = "at least 3s"},
    {"containerRuntimeEndpoint", runtime_socket},
    {"cpuCFSQuotaPeriod", duration_within, 1, 1000, .wanted = "from 1ms to 1s"},
    {"cpuManagerPolicy", one_of, .names = STRINGS("none", "static")},
    {"crashLoopBackOff.maxContainerRestartPeriod", duration_within, 1000, 300000,
     .wanted = "from 1s to 5m"},
    {"enforceNodeAllocatable.*", one_of,
     .names = STRINGS("none", "pods", "system-reserved", "kube-reserved",
                      "system-reserved-compressible", "kube-reserved-compressible")},
    {"eventBurst", in_range, 0, INT64_MAX},
    {"eventRecordQPS", in_range, 0, INT64_MAX},
    {"evictionHard", keyed_by, .names = signals, .each = expect_threshold},
    {"evictionMinimumReclaim", keyed_by, .names = signals, .each = expect_reclaim},
    {"evictionSoft", keyed_by, .names = signals, .each = expect_threshold},
    {"evictionSoftGracePeriod", keyed_by, .names = signals},
    {"evictionSoftGracePeriod.*", duration_within, .wanted = not_negative},
    {"featureGates", gates},
    {"hairpinMode", one_of, .names = STRINGS("hairpin-veth", "promiscuous-bridge", "none")},
    {"healthzBindAddress", address_or_localhost},
    {"healthzPort", in_range, 0, UINT16_MAX},
    {"imageGCHighThresholdPercent", in_range, 0, 100},
    {"imageGCLowThresholdPercent", in_range, 0, 100},
    {"imageMaximumGCAge", duration_within, .wanted = not_negative},
    {"imagePullCredentialsVerificationPolicy", one_of,
     .names = STRINGS("NeverVerify", "NeverVerifyPreloadedImages", "NeverVerifyAllowlistedImages",
                      "AlwaysVerify")},
    {"imageServiceEndpoint", runtime_socket},
    {"iptablesDropBit", in_range, 0, 31},
    {"iptablesMasqueradeBit", in_range, 0, 31},
    {"kind", one_of, .names = STRINGS("KubeletConfiguration")},
    {"kubeAPIBurst", in_range, 0, INT64_MAX},
    {"kubeAPIQPS", in_range, 0, INT64_MAX},
    {"kubeReserved", keyed_by, .names = resources, .each = expect_quantity},
    {"logging.flushFrequency", flush_frequency, .wanted = not_negative},
    {"logging.format", one_of, .names = STRINGS("text", "json")},
    {"logging.verbosity", in_range, 0, INT64_MAX},
    {"logging.vmodule.*.filePattern", file_pattern},
    {"maxOpenFiles", in_range, 0, INT64_MAX},
    {"maxParallelImagePulls", in_range, 1, INT64_MAX},
    {"maxPods", in_range, 0, INT64_MAX},
    {"memoryManagerPolicy", one_of, .names = STRINGS("None", "Static")},
    {"memoryReservationPolicy", one_of, .names = STRINGS("None", "TieredReservation")},
    {"memorySwap.swapBehavior", swap_behavior,
     .names = STRINGS("NoSwap", "LimitedSwap", "UnlimitedSwap")},
    {"memoryThrottlingFactor", factor},
    {"nodeLeaseDurationSeconds", in_range, 0, INT64_MAX},
    {"nodeStatusMaxImages", in_range, -1, INT64_MAX},
    {"oomScoreAdj", in_range, -1000, 1000},
    {"podLogsDir", logs_directory},
    {"podsPerCore", in_range, 0, INT64_MAX},
    {"port", in_range, 0, UINT16_MAX},
    {"qosReserved", keyed_by, .names = STRINGS("memory"), .each = expect_whole_percentage},
    {"readOnlyPort", in_range, 0, UINT16_MAX},
    {"registryBurst", in_range, 0, INT64_MAX},
    {"registryPullQPS", in_range, 0, INT64_MAX},
    {"reservedMemory.*.limits.*", quantity},
    {"reservedSystemCPUs", cpu_set},
    {"runtimeRequestTimeout", duration_within, .wanted = not_negative},
    {"showHiddenMetricsForVersion", previous_version},
    {"shutdownGracePeriod", zero_or_within, 1000, .wanted = zero_or_a_second},
    {"shutdownGracePeriodCriticalPods", zero_or_within, 1000, .wanted = zero_or_a_second},
    {"syncFrequency", duration_within, .wanted = not_negative},
    {"systemReserved", keyed_by, .names = resources, .each = expect_quantity},
    {"tlsCipherSuites.*", cipher_suite},
    {"tlsMinVersion", one_of,
     .names = STRINGS("VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13")},
    {"topologyManagerPolicy", one_of,
     .names = STRINGS("none", "best-effort", "restricted", "single-numa-node")},
    {"topologyManagerScope", one_of, .names = STRINGS("container", "pod")},
    {"tracing.endpoint", tracing_endpoint},
    {"tracing.samplingRatePerMillion", in_range, 0, 1000000},
    {"userNamespaces.idsPerPod", id_count},
};

Doc *kubelet_value_check(Spec *spec, const char *path, Doc *value, const char *what) {
    ARRAY_EACH (rule, rules) {
        if (text_equal(rule->path, path))
            return rule->check(spec, rule, value, what);
    }
    return value;
}

/* The options of kubelet's CPU and topology managers. Its validation passes over them, and it only
 * exits once it makes its container manager. */

#include "kubelet_notation.h"
#include "kubelet_rules.h"
#include "nodeboot/base/suggest.h"

/* The last kubelet whose options are listed here. A newer one may have others. */
enum { LAST_LISTED_MINOR = 36, NOT_YET = LAST_LISTED_MINOR + 1 };
enum { MIN_NUMA_NODE_LIMIT = 8 };

typedef struct {
    const char *field, *gate_prefix;
} Manager;

static const Manager cpu_manager = {"cpuManagerPolicyOptions", "CPUManagerPolicy"};
static const Manager topology_manager = {"topologyManagerPolicyOptions", "TopologyManagerPolicy"};

typedef struct {
    const Manager *manager;
    const char *name;
    uint8_t first_minor, beta_minor, stable_minor;
    bool is_number;
} Option;

static const Option options[] = {
    {&cpu_manager, "align-by-socket", 0, NOT_YET, NOT_YET},
    {&cpu_manager, "distribute-cpus-across-cores", 31, NOT_YET, NOT_YET},
    {&cpu_manager, "distribute-cpus-across-numa", 0, 33, NOT_YET},
    {&cpu_manager, "full-pcpus-only", 0, 0, 33},
    {&cpu_manager, "prefer-align-cpus-by-uncorecache", 32, 34, 36},
    {&cpu_manager, "strict-cpu-reservation", 32, 33, 35},
    {&topology_manager, "max-allowable-numa-nodes", 31, 31, 35, .is_number = true},
    {&topology_manager, "prefer-closest-numa-nodes", 0, 0, 32},
};

static void check_value(Spec *spec, const Option *option, const Doc *value) {
    int64_t number;
    bool is_on;
    if (option->is_number ? !text_to_int(value->text, &number) || number < MIN_NUMA_NODE_LIMIT
                          : !switch_parse(value->text, &is_on))
        findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, value->origin,
                       "the option '%s' must be %s, not '%s'", option->name,
                       option->is_number ? "a number of at least 8" : "true or false", value->text);
}

static void check_option(Spec *spec, const Manager *manager, const DocEntry *entry) {
    unsigned minor = spec->kubelet_minor;
    Suggestion suggestion = {entry->key};
    const Option *found = NULL;
    ARRAY_EACH (option, options) {
        if (option->manager == manager && option->first_minor <= minor) {
            suggestion_offer(&suggestion, option->name);
            found = text_equal(option->name, entry->key) ? option : found;
        }
    }
    if (!found) {
        bool may_be_new = minor > LAST_LISTED_MINOR;
        findings_add(spec->findings, may_be_new ? SEVERITY_WARNING : SEVERITY_ERROR,
                     CODE_KUBELET_WOULD_EXIT, entry->origin,
                     "kubelet 1.%u has no option '%s' in %s, and exits over it",
                     may_be_new ? LAST_LISTED_MINOR : minor, entry->key, manager->field);
        findings_suggest(spec->findings, suggestion.nearest);
        return;
    }
    const char *gate = arena_printf(spec->arena, "%s%sOptions", manager->gate_prefix,
                                    minor < found->beta_minor ? "Alpha" : "Beta");
    if (minor < found->stable_minor && !kubelet_gate_is_on(spec, gate))
        findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, entry->origin,
                       "the option '%s' needs the feature gate %s, or kubelet 1.%u would exit",
                       entry->key, gate, minor);
    check_value(spec, found, entry->value);
}

static bool is_turned_on(const Doc *chosen, const char *name) {
    const Doc *value = doc_get(chosen, name);
    bool is_on;
    return value && switch_parse(value->text, &is_on) && is_on;
}

static void check_cpu_conflicts(Spec *spec, const Doc *chosen) {
    static const char *const pairs[][2] = {
        {"distribute-cpus-across-cores", "full-pcpus-only"},
        {"distribute-cpus-across-cores", "distribute-cpus-across-numa"},
        {"distribute-cpus-across-cores", "prefer-align-cpus-by-uncorecache"},
        {"distribute-cpus-across-numa", "prefer-align-cpus-by-uncorecache"},
    };
    ARRAY_EACH (pair, pairs) {
        if (is_turned_on(chosen, (*pair)[0]) && is_turned_on(chosen, (*pair)[1]))
            findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, chosen->origin,
                           "the options '%s' and '%s' cannot both be on, and kubelet would exit",
                           (*pair)[0], (*pair)[1]);
    }
    if (is_turned_on(chosen, "align-by-socket") &&
        field_is(spec, "topologyManagerPolicy", "single-numa-node"))
        findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, chosen->origin,
                       "the option 'align-by-socket' cannot be used with the topology manager's "
                       "policy single-numa-node, and kubelet would exit");
}

void kubelet_managers_check(Spec *spec) {
    const Doc *chosen = field(spec, cpu_manager.field);
    if (field_is(spec, "cpuManagerPolicy", "static")) {
        DOC_EACH (entry, chosen)
            check_option(spec, &cpu_manager, entry);
        check_cpu_conflicts(spec, chosen);
    } else if (doc_count(chosen)) {
        findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, chosen->origin,
                       "%s needs cpuManagerPolicy to be static, or kubelet would exit",
                       cpu_manager.field);
    }

    /* With no policy, the topology manager does not look at its options. */
    if (!is_given(field(spec, "topologyManagerPolicy")) ||
        field_is(spec, "topologyManagerPolicy", "none"))
        return;
    DOC_EACH (entry, field(spec, topology_manager.field))
        check_option(spec, &topology_manager, entry);
}

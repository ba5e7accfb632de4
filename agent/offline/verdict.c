/* A resource is planned for each machine, and a fragment also for each program that may merge it.
 * A finding that several of these trials have is kept once, with the list of them. */

#include "verdict.h"

#include <sys/param.h>

#include "nodeboot/base/limits.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/offline/offline.h"

/* What a trial can differ in: its key in JSON, and how a person reads its values. */
static const struct {
    const char *key, *prefix;
} dimensions[] = {{"mergedBy", ""},
                  {"instanceType", ""},
                  {"kubeletVersion", "kubelet "},
                  {"containerdVersion", "containerd "}};

typedef struct {
    Arena *arena;
    const CheckOptions *options;
    ResourceVerdict verdict;
    Doc *trials; /* a list of maps, with the keys of `dimensions` */
    Doc *seen;   /* a finding's identity -> the list of its trials */
    size_t beyond_limit[SEVERITY_COUNT];
} Collector;

static const char *identity(Arena *arena, const Finding *finding) {
    return arena_printf(arena, "%d %s %s", finding->severity,
                        origin_describe(arena, finding->origin), finding->message);
}

/* `trial` is NULL for findings that hold on any machine. True if one of them is new. */
static bool collect(Collector *collector, const Findings *findings, Doc *trial) {
    size_t count = collector->verdict.findings.list.count;
    VECTOR_EACH (finding, &findings->list) {
        const char *key = identity(collector->arena, finding);
        bool is_ignored = collector->options->is_ignored[finding->code];
        if (!doc_get(collector->seen, key) && is_ignored)
            collector->verdict.ignored_count++;
        else if (!doc_get(collector->seen, key))
            findings_repeat(&collector->verdict.findings, finding->severity, finding);
        Doc *trials = doc_ensure(collector->seen, key, DOC_LIST);
        if (trial && (!trials->last || trials->last->value != trial))
            doc_append(trials, trial);
    }
    for (Severity severity = 0; severity < SEVERITY_COUNT; severity++) {
        if (findings->counts[severity] > LIMIT_FINDINGS)
            collector->beyond_limit[severity] =
                MAX(collector->beyond_limit[severity], findings->counts[severity] - LIMIT_FINDINGS);
    }
    return collector->verdict.findings.list.count > count;
}

static Strings values_in(Arena *arena, const Doc *trials, const char *key) {
    Strings values = {0};
    DOC_EACH (trial, trials) {
        if (!strings_contain(&values, doc_text_at(trial->value, key)))
            VECTOR_PUSH(arena, &values, doc_text_at(trial->value, key));
    }
    return values;
}

/* Names the values of `some` in each dimension that has others too. `ret_count` is how many trials
 * that describes. */
static const char *describe_product(Arena *arena, const Doc *some, const Doc *all,
                                    size_t *ret_count) {
    Strings pieces = {0};
    *ret_count = 1;
    ARRAY_EACH (dimension, dimensions) {
        Strings values = values_in(arena, some, dimension->key);
        *ret_count *= values.count;
        if (values.count < values_in(arena, all, dimension->key).count)
            VECTOR_PUSH(
                arena, &pieces,
                arena_printf(arena, "%s%s", dimension->prefix, strings_join(arena, &values, ", ")));
    }
    return pieces.count ? strings_join(arena, &pieces, " with ") : "all";
}

static const char *describe_trials(Arena *arena, const Doc *some, const Doc *all) {
    size_t count;
    const char *text = describe_product(arena, some, all, &count);
    Strings each = {0};
    DOC_EACH (trial, count == some->count ? NULL : some) {
        Doc *one = doc_new(arena, DOC_LIST, some->origin);
        doc_append(one, trial->value);
        VECTOR_PUSH(arena, &each, describe_product(arena, one, all, &count));
    }
    return redact_message(arena, each.count ? strings_join(arena, &each, "; ") : text);
}

/* Where an editor or a pull request can show it: decoded text has no line in the file. */
static Doc *location_of(Arena *arena, const Resource *resource, Origin origin) {
    origin = origin_in_file(origin);
    if (resource &&
        (!origin_line(origin) || !text_equal(origin.source->name, resource->input.name)))
        origin = resource->origin;
    Doc *location = doc_new_map(arena);
    doc_set_string(location, "file", origin.source ? origin.source->name : NULL);
    doc_set_string(location, "line", NULL);
    doc_set_string(location, "column", NULL);
    if (origin_line(origin))
        doc_set_int(location, "line", origin_line(origin));
    if (origin_column(origin))
        doc_set_int(location, "column", origin_column(origin));
    return location;
}

static ResourceVerdict finish(Collector *collector) {
    Arena *arena = collector->arena;
    ResourceVerdict *verdict = &collector->verdict;
    Findings *findings = &verdict->findings;
    findings_sort(findings);
    verdict->finding_docs = findings_to_doc(arena, findings);
    const DocEntry *entry = doc_first(verdict->finding_docs);
    VECTOR_EACH (finding, &findings->list) {
        Doc *trials = doc_get(collector->seen, identity(arena, finding)), *item = entry->value;
        trials = trials->count ? trials : collector->trials;
        /* That a fragment is also read as Karpenter's is not worth a line on each finding. */
        if (trials->count < collector->trials->count || verdict->machines.count > 1)
            finding->applies_to = describe_trials(arena, trials, collector->trials);
        doc_set_string(item, "resource", verdict->resource ? verdict->resource->name : NULL);
        doc_set(item, "location", location_of(arena, verdict->resource, finding->origin));
        doc_set_string(item, "appliesTo", finding->applies_to);
        doc_set(item, "machines", trials);
        entry = entry->next;
    }
    for (Severity severity = 0; severity < SEVERITY_COUNT; severity++)
        findings->counts[severity] += collector->beyond_limit[severity];
    verdict->ok = !findings_errors(findings) &&
                  !(collector->options->is_strict && findings->counts[SEVERITY_WARNING]);
    return *verdict;
}

static Collector collector_new(Arena *arena, const CheckOptions *options,
                               const Resource *resource) {
    return (Collector){.arena = arena,
                       .options = options,
                       .verdict = {resource, {arena}},
                       .trials = doc_new(arena, DOC_LIST, (Origin){0}),
                       .seen = doc_new_map(arena)};
}

static void run_trial(Collector *collector, const Resource *resource,
                      const ExampleMachine *machine) {
    Arena *arena = collector->arena;
    const Doc *described = machine_to_doc(arena, machine);
    Doc *trial = doc_new_map(arena);
    ARRAY_EACH (dimension, dimensions)
        doc_set_string(trial, dimension->key, doc_string(doc_get(described, dimension->key)));
    doc_set_string(trial, "mergedBy", launcher_name(resource->launcher));
    doc_append(collector->trials, trial);

    Input input = resource->input;
    Plan *plan =
        plan_make(arena, &(Inputs){&input, 1, 1}, &machine->facts, PURPOSE_CHECK, SCRIPTS_ARE_READ);
    machine_report_unknown(machine, &plan->findings, resource->origin);
    files_suggest_partial(resource, &plan->findings);
    if (plan->spec.merged.dialect) {
        collector->verdict.dialect = plan->spec.merged.dialect->id;
        collector->verdict.cluster = arena_strdup(arena, offline_cluster_name(&plan->spec));
    }
    /* A finding points into its plan. */
    if (!collect(collector, &plan->findings, trial))
        plan_free(plan);
}

ResourceVerdict verdict_of_resource(Arena *arena, const CheckOptions *options,
                                    const Resource *resource) {
    Collector collector = collector_new(arena, options, resource);
    collect(&collector, &resource->findings, NULL);
    if (!resource->is_left_out)
        collector.verdict.machines = machines_for(arena, &options->machines, resource);
    VECTOR_EACH (machine, &collector.verdict.machines) {
        run_trial(&collector, resource, machine);
        if (resource->launcher == LAUNCHER_EITHER)
            run_trial(&collector, resource_launched_by(arena, resource, LAUNCHER_KARPENTER),
                      machine);
    }
    return finish(&collector);
}

ResourceVerdict verdict_of_findings(Arena *arena, const CheckOptions *options,
                                    const Findings *findings) {
    Collector collector = collector_new(arena, options, NULL);
    collect(&collector, findings, NULL);
    return finish(&collector);
}

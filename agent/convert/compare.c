/* The result's node against the input's, by the config that kubelet ends up with on two instances.
 *
 * What the user set has to be the same. So does the room for pods, which each tool works out by its
 * own formulas and thresholds. Elsewhere the target's defaults apply, and a note lists them. */

#include "nodeboot/doc/json.h"
#include "nodeboot/doc/merge.h"
#include "nodeboot/doc/secrets.h"
#include "nodeboot/doc/yaml.h"
#include "steps.h"

enum { MAX_SHOWN_BYTES = 80 };

/* What kubelet has where no tool sets these. */
static const char kubelets_defaults[] =
    "maxPods: 110\n"
    "evictionHard: {memory.available: 100Mi, nodefs.available: 10%, nodefs.inodesFree: 5%,\n"
    "               imagefs.available: 15%, imagefs.inodesFree: 5%}\n";

#define ROOM_FOR_PODS STRINGS("evictionHard", "kubeReserved", "maxPods", "systemReserved")
/* The second is a part of the first, so neither means the same without the other. */
#define GRACE_PERIODS STRINGS("shutdownGracePeriod", "shutdownGracePeriodCriticalPods")

/* One place in kubelet's config, in each of the four plans. Any may be NULL. */
typedef struct {
    const Doc *input, *result;             /* on the instance of the facts */
    const Doc *other_input, *other_result; /* on the other instance */
    const Doc *given;                      /* as the user wrote it, where null deletes it */
} Values;

typedef struct {
    const char *field;
    const char *key; /* within the field, or NULL for all of it */
    Values values;
    bool matters; /* or else it is only another default */
} Difference;

typedef struct {
    Arena *arena;
    const Plan *result, *other_result;
    Values configs;
    VECTOR(Difference) differences;
} Comparison;

static Values values_at(Values map, const char *key) {
    return (Values){.input = doc_get(map.input, key),
                    .result = doc_get(map.result, key),
                    .other_input = doc_get(map.other_input, key),
                    .other_result = doc_get(map.other_result, key),
                    .given = doc_get(map.given, key)};
}

/* The result's keys are copied, since they may outlive its plan. */
static Strings keys_of_both(Arena *arena, Values maps) {
    Strings keys = doc_keys(arena, maps.input);
    DOC_EACH (entry, maps.result) {
        if (entry->key && !doc_get(maps.input, entry->key))
            VECTOR_PUSH(arena, &keys, bytes_text(arena, bytes_of(entry->key)));
    }
    return keys;
}

static bool is_empty(const Doc *value) {
    return !value || (!value->count && TEXT_IN(value->text, "", "0s"));
}

/* A quantity may be a number in one dialect and a string in another. */
static bool is_same(Arena *arena, const Doc *a, const Doc *b) {
    if (!a || !b)
        return is_empty(a) && is_empty(b);
    return (*a->text && text_equal(a->text, b->text)) || !doc_difference(arena, a, b);
}

/* Whether any of the value comes from the user data. */
static bool is_users(const Doc *value) {
    bool found = value && !value->count && *value->text && !origin_is_built_in(value->origin);
    DOC_EACH (entry, value)
        found |= is_users(entry->value);
    return found;
}

/* Whether the field's defaults have to stay too. */
static bool must_stay(const Comparison *comparison, const char *field) {
    bool sets_period = false;
    for (const char *const *period = GRACE_PERIODS; *period; period++)
        sets_period |= is_users(doc_get(comparison->configs.input, *period));
    return text_in(field, ROOM_FOR_PODS) || (sets_period && text_in(field, GRACE_PERIODS));
}

static bool matters(const Comparison *comparison, const char *field, Values values) {
    return must_stay(comparison, field) || values.given || is_users(values.input);
}

static void compare_value(Comparison *comparison, const char *field, const char *key,
                          Values values) {
    Arena *arena = comparison->arena;
    if (!is_same(arena, values.input, values.result) ||
        !is_same(arena, values.other_input, values.other_result))
        VECTOR_PUSH(arena, &comparison->differences,
                    {field, key, values, .matters = matters(comparison, field, values)});
}

/* A map is compared key by key, unless the user deleted it or it is a default of one tool alone. */
static void compare_field(Comparison *comparison, const char *field, Values values) {
    bool is_map = doc_is(values.input ? values.input : values.result, DOC_MAP);
    if (!is_map || doc_is(values.given, DOC_NULL) ||
        !(matters(comparison, field, values) || (values.input && values.result))) {
        compare_value(comparison, field, NULL, values);
        return;
    }
    Strings keys = keys_of_both(comparison->arena, values);
    VECTOR_EACH (key, &keys)
        compare_value(comparison, field, *key, values_at(values, *key));
}

const Doc *with_kubelets_defaults(Arena *arena, const Doc *effective) {
    Doc *config = doc_copy(arena, effective);
    DOC_EACH (field, yaml_built_in(arena, "kubelet", kubelets_defaults)) {
        if (!doc_get(config, field->key))
            doc_set(config, field->key, field->value);
    }
    return config;
}

/* The result is read as a node would read it. */
static Comparison compare(const Job *job, const char *settings) {
    Arena *arena = job->arena;
    Input text = input_of_result(job, settings);
    Comparison comparison = {.arena = arena,
                             .result = plan_of(arena, &text, job->facts),
                             .other_result = plan_of(arena, &text, job->other_facts)};
    const Doc *result = comparison.result->spec.effective,
              *other_result = comparison.other_result->spec.effective;
    if (!job->plan->spec.effective || !result || !other_result)
        return comparison;

    Values configs = {.input = with_kubelets_defaults(arena, job->plan->spec.effective),
                      .result = with_kubelets_defaults(arena, result),
                      .other_input = with_kubelets_defaults(arena, job->other_config),
                      .other_result = with_kubelets_defaults(arena, other_result),
                      .given = job->plan->spec.given.settings[SETTING_KUBELET_CONFIG]};
    comparison.configs = configs;
    Strings fields = keys_of_both(arena, configs);
    VECTOR_EACH (field, &fields) {
        if (!doc_get(job->named_fields, *field))
            compare_field(&comparison, *field, values_at(configs, *field));
    }
    return comparison;
}

/* Adds a default of the input's tool to the settings, if it is the same on every instance. */
static void keep_default(const Job *job, const char *field, const char *key, Values values) {
    Arena *arena = job->arena;
    if (is_users(values.input) || !is_same(arena, values.input, values.other_input))
        return;
    Doc *value = doc_copy(arena, values.input);
    if (!value && text_in(field, GRACE_PERIODS))
        value = doc_new_string(arena, "0s", job->given->origin);
    /* Only nodeadm can delete a default. */
    if (!value && values.given && job->target->system == SYSTEM_AL2023)
        value = doc_new(arena, DOC_NULL, values.given->origin);
    if (!value)
        return;
    Doc *config = layer_ensure(job->given, SETTING_KUBELET_CONFIG, DOC_MAP);
    doc_set(key ? doc_ensure(config, field, DOC_MAP) : config, key ? key : field, value);
}

void compare_keep_defaults(const Job *job, const char *draft) {
    Comparison comparison = compare(job, draft);
    VECTOR_EACH (difference, &comparison.differences) {
        const char *field = difference->field;
        Values whole = values_at(comparison.configs, field);
        /* bootstrap.sh takes a map as a flag, and that replaces its formulas for the other keys. */
        bool loses_formulas = job->target->system == SYSTEM_AL2 && !is_users(whole.input) &&
                              !is_same(job->arena, whole.input, whole.other_input);
        if (!difference->matters || loses_formulas)
            continue;
        keep_default(job, field, difference->key, difference->values);
        /* A map that kubelet has by default is gone as soon as any key of it is set. */
        bool replaces_map =
            difference->key &&
            (!doc_get(comparison.result->spec.effective, field) ||
             (job->target->system == SYSTEM_AL2 && text_equal(field, "evictionHard")));
        DOC_EACH (entry, replaces_map ? whole.input : NULL)
            keep_default(job, field, entry->key, values_at(whole, entry->key));
    }
    plan_free(comparison.result);
    plan_free(comparison.other_result);
}

static const char *path_of(Arena *arena, const Difference *difference) {
    return difference->key ? arena_printf(arena, "%s.%s", difference->field, difference->key)
                           : difference->field;
}

static const char *describe_value(Arena *arena, const Doc *value) {
    if (!value)
        return "not set";
    const char *text =
        value->count ? text_trim(arena, json_write(arena, value, JSON_ONE_LINE)) : value->text;
    return strlen(text) > MAX_SHOWN_BYTES || doc_has_secret(value) ? doc_describe(value) : text;
}

static void report_difference(const Job *job, const Comparison *comparison,
                              const Difference *difference) {
    Arena *arena = job->arena;
    Values values = difference->values;
    const char *path = path_of(arena, difference),
               *where = job->facts->instance_type ? job->facts->instance_type : "this machine";
    const Doc *before = values.input, *after = values.result;
    if (is_same(arena, before, after)) {
        where = "other instance types";
        before = values.other_input;
        after = values.other_result;
    }

    /* Only the first instance's values know their lines: the other's config is a plain copy. */
    const Doc *own = is_users(values.input) ? values.input : NULL,
              *max_pods = doc_get(comparison->configs.input, "maxPods");
    bool follows_max_pods =
        text_equal(path, "kubeReserved.memory") && before && after && !own && is_users(max_pods);
    const Doc *cause = follows_max_pods ? max_pods : own ? own : values.given;
    findings_warn(job->losses, CODE_CONVERSION_LOSS, cause ? cause->origin : job->given->origin,
                  "kubelet.config.%s changes on %s: it is %s in the input, and %s under %s%s", path,
                  where, describe_value(arena, before), describe_value(arena, after),
                  job->target->name, follows_max_pods ? ", which has another formula for it" : "");
    if (text_equal(difference->field, "kubeReserved"))
        findings_help(job->losses,
                      "set all of kubeReserved in the input: cpu, memory and ephemeral-storage");
}

/* After another warning --strict fails anyway, and the result's are likely to repeat that one. */
static void report_flaws(const Job *job, const Findings *flaws) {
    bool has_warned =
        job->plan->findings.counts[SEVERITY_WARNING] || job->losses->counts[SEVERITY_WARNING];
    VECTOR_EACH (flaw, &flaws->list) {
        bool is_error = flaw->severity == SEVERITY_ERROR;
        if (!is_error && (flaw->severity == SEVERITY_NOTE || has_warned))
            continue;
        findings_warn(job->losses, CODE_CONVERSION_LOSS, (Origin){job->given->origin.source},
                      "the result %s: %s", is_error ? "does not boot as it stands" : "has a flaw",
                      flaw->message);
        if (flaw->help)
            findings_help(job->losses, "%s", flaw->help);
    }
}

void compare_report(const Job *job, const char *settings) {
    Comparison comparison = compare(job, settings);
    Strings other_defaults = {0};
    VECTOR_EACH (difference, &comparison.differences) {
        if (difference->matters)
            report_difference(job, &comparison, difference);
        else
            VECTOR_PUSH(job->arena, &other_defaults, path_of(job->arena, difference));
    }
    report_flaws(job, &comparison.result->findings);
    if (other_defaults.count)
        findings_note(job->losses, CODE_CONVERSION_NOTE, (Origin){job->given->origin.source},
                      "%s has other defaults for these fields of kubelet's config, which the input "
                      "does not set: %s",
                      job->target->name, strings_join(job->arena, &other_defaults, ", "));
}

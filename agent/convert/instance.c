/* What depends on the instance, which settings cannot express.
 *
 * The scripts are read once more with no facts. The reader then knows nothing that a script asks
 * the metadata service, and refuses whatever depends on an answer. That finds every dependence.
 * To name the settings concerned, the input is also planned for a few other instances. */

#include <fnmatch.h>

#include "nodeboot/base/budget.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/doc/merge.h"
#include "steps.h"

enum { MAX_NAMED_INSTANCES = 12, MAX_NAME_BYTES = 32, MAX_LOOK_UP_LINES = 6 };

static const char *other_than(const char *value, const char *one, const char *another) {
    return !value ? NULL : text_equal(value, one) ? another : one;
}

static Facts *another_instance(const Job *job) {
    const Facts *facts = job->facts;
    Facts *other = ARENA_NEW(job->arena, Facts);
    *other = *facts;
    other->instance_id =
        other_than(facts->instance_id, "i-0aaaaaaaaaaaaaaaa", "i-0bbbbbbbbbbbbbbbb");
    other->instance_type = other_than(facts->instance_type, "c6i.4xlarge", "r7g.8xlarge");
    other->account_id = other_than(facts->account_id, "444455556666", "777788889999");
    other->region = other_than(facts->region, "eu-north-1", "ap-south-2");
    other->zone = other_than(facts->zone, "eu-north-1b", "ap-south-2c");
    other->hostname = other_than(facts->hostname, "one.example", "another.example");
    other->mac = other_than(facts->mac, "02:00:00:00:00:fe", "02:00:00:00:00:ff");
    other->ipv4 = other_than(facts->ipv4, "198.51.100.7", "203.0.113.8");
    other->ipv6 = other_than(facts->ipv6, "2001:db8:7::7", "2001:db8:8::8");
    other->architecture = other_than(facts->architecture, "aarch64", "x86_64");
    /* No type has these limits, so every formula gives another figure than for the first. */
    other->max_enis = 8;
    other->ipv4_per_eni = 31;
    other->cpus = facts->cpus + 14;
    other->memory_mib = facts->memory_mib ? facts->memory_mib + 32768 : 0;

    other->metadata = doc_new_map(job->arena);
    VECTOR_EACH (item, &job->plan->needs.metadata)
        doc_set_string(other->metadata, *item, "spot");
    DOC_EACH (item, facts->metadata)
        doc_set_string(other->metadata, item->key,
                       other_than(doc_string(item->value), "spot", "on-demand"));
    return other;
}

typedef struct {
    Job *job;
    Doc *reported; /* a set of names */
    Layer *first;  /* what the user set, as it is on the first instance */
} Search;

static void report(const Search *search, const char *name, Origin origin, const char *why) {
    if (doc_get(search->reported, name))
        return;
    doc_set_bool(search->reported, name, true);
    findings_warn(search->job->losses, CODE_CONVERSION_LOSS, origin,
                  "%s is not carried over, since %s", name, why);
}

/* True if `value` differs as a whole. Otherwise its entries that differ are taken out of `kept`. */
static bool drop_differences(const Search *search, const char *name, const Doc *value,
                             const Doc *other, Doc *kept) {
    Arena *arena = search->job->arena;
    if (!doc_is(value ? value : other, DOC_MAP)) {
        if (value && other ? !doc_difference(arena, other, value) : value == other)
            return false;
        report(search, name, (value ? value : other)->origin,
               value && other ? "its value depends on the instance" : "only some instances get it");
        return true;
    }
    DOC_EACH (entry, value) {
        if (drop_differences(search, arena_printf(arena, "%s.%s", name, entry->key), entry->value,
                             doc_get(other, entry->key), doc_get(kept, entry->key)))
            doc_take(kept, entry->key);
    }
    DOC_EACH (entry, doc_is(other, DOC_MAP) ? other : NULL) {
        if (!doc_get(value, entry->key))
            drop_differences(search, arena_printf(arena, "%s.%s", name, entry->key), NULL,
                             entry->value, NULL);
    }
    return false;
}

/* "--name" -> the list of its uses. */
static Doc *flags_by_name(Arena *arena, const Layer *layer) {
    Doc *flags = doc_new_map(arena);
    DOC_EACH (flag, layer->settings[SETTING_KUBELET_FLAGS]) {
        Doc *uses = doc_ensure(flags, flag_name(arena, flag->value), DOC_LIST);
        uses->origin = flag->value->origin;
        doc_append(uses, flag->value);
    }
    return flags;
}

static void drop_flags(const Search *search, const Layer *other) {
    const Job *job = search->job;
    Doc *ours = flags_by_name(job->arena, search->first),
        *theirs = flags_by_name(job->arena, other),
        *kept = job->given->settings[SETTING_KUBELET_FLAGS];
    DOC_EACH (flag, ours)
        drop_differences(search, flag->key, flag->value, doc_get(theirs, flag->key), NULL);
    DOC_EACH (flag, theirs)
        drop_differences(search, flag->key, doc_get(ours, flag->key), flag->value, NULL);
    DOC_EACH (flag, kept) {
        if (doc_get(search->reported, flag_name(job->arena, flag->value))) {
            given_mark_named(job, SETTING_KUBELET_FLAGS, flag);
            doc_remove(kept, flag);
        }
    }
}

/* Drops the settings that are different in `plan`. */
static void drop_settings(const Search *search, const Plan *plan) {
    Job *job = search->job;
    const Layer *other = given_settings(&plan->spec, &(Findings){job->arena});
    labels_confirm_copies(job, plan);
    drop_flags(search, other);
    for (Setting setting = 0; setting < SETTING_COUNT; setting++) {
        if (setting != SETTING_KUBELET_FLAGS &&
            drop_differences(search, setting_name(setting), search->first->settings[setting],
                             other->settings[setting], job->given->settings[setting]))
            job->given->settings[setting] = NULL;
    }
    DOC_EACH (field, search->first->settings[SETTING_KUBELET_CONFIG]) {
        const Doc *kept = doc_get(job->given->settings[SETTING_KUBELET_CONFIG], field->key);
        if (!kept || doc_count(kept) != doc_count(field->value))
            given_mark_named(job, SETTING_KUBELET_CONFIG, field);
    }
}

/* A plan of a long script is large, so it is freed unless a finding points into it. */
static void compare_and_free(const Search *search, const Plan *plan, bool is_usable) {
    size_t reported = search->reported->count;
    if (is_usable)
        drop_settings(search, plan);
    if (search->reported->count == reported)
        plan_free(plan);
}

/* If the input cannot boot there, the first instance stands in for it. */
static void try_another_instance(const Search *search) {
    Job *job = search->job;
    const Facts *facts = another_instance(job);
    const Plan *plan = plan_of(job->arena, job->input, facts);
    /* A copy that shares no text with the plan. */
    const char *json =
        plan->spec.effective ? json_write(job->arena, plan->spec.effective, JSON_ONE_LINE) : "";
    const Doc *config = json_parse(job->arena, bytes_of(json));
    job->other_facts = config ? facts : job->facts;
    job->other_config = config ? config : job->plan->spec.effective;
    compare_and_free(search, plan, plan->spec.merged.dialect != NULL);
}

/* The other instance, as it would be if a word of a script described it. NULL if the word cannot.
 */
static const Facts *instance_named_by(const Job *job, const char *word) {
    static const struct {
        const char *pattern;
        enum { FAMILY, SIZE, TYPE, PLACE, LIFE_CYCLE } names;
    } shapes[] = {
        {"[a-z]*[0-9]*.*large", TYPE},
        {"[a-z]*[0-9]*.metal*", TYPE},
        {"[a-z][0-9]*", FAMILY},
        {"[a-z][a-z][a-z][0-9]*", FAMILY},
        {"*large", SIZE},
        {"metal*", SIZE},
        {"[a-z][a-z]-*-[0-9]*", PLACE},
        {"on-demand", LIFE_CYCLE},
    };
    ARRAY_EACH (shape, shapes) {
        if (fnmatch(shape->pattern, word, 0) != 0)
            continue;
        Facts *facts = another_instance(job);
        if (shape->names == PLACE)
            facts->zone = facts->region = word;
        else if (shape->names != LIFE_CYCLE)
            facts->instance_type =
                arena_printf(job->arena, "%s%s%s", shape->names == SIZE ? "m5." : "", word,
                             shape->names == FAMILY ? ".large" : "");
        DOC_EACH (item, facts->metadata)
            item->value = doc_new_string(job->arena, word, item->origin);
        return facts;
    }
    return NULL;
}

/* Plans for the instances that the scripts name, such as `g5.*` or `us-east-1a`. This only serves
 * to name a loss, so it leaves most of the budget to the conversion. */
static void try_named_instances(const Search *search) {
    const Job *job = search->job;
    Strings tried = {0};
    VECTOR_EACH (part, &job->parts) {
        Strings words = text_split(job->arena, part->source->text.data, TEXT_SPACE "\"'()*=^|;\\");
        VECTOR_EACH (each, &words) {
            if (tried.count == MAX_NAMED_INSTANCES || budget_used().steps > LIMIT_STEPS / 4 ||
                budget_used().bytes > LIMIT_MEMORY_BYTES / 4)
                return;
            const char *word = text_without_suffix(job->arena, *each + (**each == '.'), ".");
            if (strlen(word) > MAX_NAME_BYTES || strings_contain(&tried, word))
                continue;
            const Facts *facts = instance_named_by(job, word);
            if (!facts)
                continue;
            VECTOR_PUSH(job->arena, &tried, word);
            const Plan *plan = plan_of(job->arena, job->input, facts);
            compare_and_free(search, plan, !findings_errors(&plan->findings));
        }
    }
}

/* Reads the input as on an instance of which nothing is known. */
static Reading read_without_facts(const Job *job) {
    Arena *arena = job->arena;
    Facts *facts = ARENA_NEW(arena, Facts);
    *facts = (Facts){.cloud = job->facts->cloud,
                     .kubelet_version = job->facts->kubelet_version,
                     .containerd_version = job->facts->containerd_version};
    Reading reading = {.arena = arena,
                       .findings = ARENA_NEW(arena, Findings),
                       .facts = facts,
                       .needs = ARENA_NEW(arena, Needs),
                       .delivered = doc_new_map(arena),
                       .trace = ARENA_NEW(arena, Trace)};
    reading.findings->arena = arena;
    dialect_read(&reading, &job->parts);
    return reading;
}

/* The first error or warning that `known` lacks, or NULL. */
static const Finding *first_new(const Findings *findings, const Findings *known) {
    VECTOR_EACH (finding, &findings->list) {
        bool is_new = finding->severity != SEVERITY_NOTE;
        VECTOR_EACH (other, &known->list)
            is_new &= origin_line(other->origin) != origin_line(finding->origin) ||
                      !text_equal(other->message, finding->message);
        if (is_new)
            return finding;
    }
    return NULL;
}

static void report_dependence(const Job *job, Origin origin, const Reading *reading) {
    Arena *arena = job->arena;
    Strings lines = {0};
    VECTOR_EACH (step, reading->trace) {
        if (step->kind != STEP_LOOK_UP || lines.count == MAX_LOOK_UP_LINES)
            continue;
        const char *line = arena_printf(arena, "%u", origin_line(step_origin(step)));
        if (!strings_contain(&lines, line))
            VECTOR_PUSH(arena, &lines, line);
    }
    Buffer how = {arena};
    if (reading->needs->metadata.count)
        buffer_printf(&how, ": on %s", strings_join(arena, &reading->needs->metadata, ", "));
    if (lines.count)
        buffer_printf(&how, ", looked up in line%s %s", lines.count > 1 ? "s" : "",
                      strings_join(arena, &lines, ", "));
    findings_warn(job->losses, CODE_CONVERSION_LOSS, origin,
                  "the result is the same on every instance, but the settings here depend on the "
                  "instance%s",
                  buffer_text(&how));
    findings_help(job->losses, "%sgive each kind of instance its own user data, with plain values",
                  doc_count(job->copied_labels) ? "for anything but labels.fromMetadata, " : "");
}

/* A refused call takes no file as a setting, but the call that was followed did. */
static void copy_setting_marks(Arena *arena, Trace *to, const Trace *from) {
    Doc *marks = doc_new_map(arena);
    VECTOR_EACH (step, from) {
        if (step->kind == STEP_WRITE && step->path)
            doc_set_bool(marks, step->path, step->is_setting);
    }
    VECTOR_EACH (step, to) {
        if (step->kind == STEP_WRITE && step->path)
            step->is_setting |= doc_bool(doc_get(marks, step->path), false);
    }
}

static bool has_commands(const Job *job) {
    bool found = false;
    VECTOR_EACH (part, &job->parts)
        found |= dialect_role(part) == ROLE_SCRIPT || dialect_role(part) == ROLE_CLOUD_CONFIG;
    return found;
}

const Trace *instance_separate(Job *job) {
    Arena *arena = job->arena;
    Search search = {job, doc_new_map(arena), given_settings(&job->plan->spec, &(Findings){arena})};
    if (has_commands(job) && target_runs_scripts(job->target))
        job->copied_labels = labels_find_copies(job, another_instance(job));
    /* labels.c says what becomes of these. */
    DOC_EACH (label, job->copied_labels)
        doc_set_bool(search.reported,
                     arena_printf(arena, "%s.%s", setting_name(SETTING_LABELS), label->key), true);
    try_another_instance(&search);
    if (!has_commands(job))
        return &job->plan->trace;

    Reading reading = read_without_facts(job);
    const Finding *refusal = first_new(reading.findings, &job->plan->findings);
    if (refusal) {
        try_named_instances(&search);
        report_dependence(job, refusal->origin, &reading);
        copy_setting_marks(arena, reading.trace, &job->plan->trace);
    }
    return reading.trace;
}

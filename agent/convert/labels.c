/* Labels that a script copies from the instance's metadata. They become `labels.fromMetadata`.
 *
 * The input is planned for an instance on which each item has a value of its own. A label with such
 * a value is taken for a copy, unless it has another value on any other instance that is tried. */

#include "nodeboot/doc/yaml.h"
#include "steps.h"

enum { MAX_TRIES = 4 };

/* From each value of `labels.fromMetadata` to what it gives on this instance. */
static Doc *sources_of(Arena *arena, const Facts *facts) {
    Doc *sources = doc_new_map(arena);
    const char *const known[][2] = {{"accountId", facts->account_id},
                                    {"instanceId", facts->instance_id},
                                    {"instanceType", facts->instance_type},
                                    {"region", facts->region},
                                    {"zone", facts->zone}};
    ARRAY_EACH (fact, known) {
        if ((*fact)[1])
            doc_set_string(sources, (*fact)[0], (*fact)[1]);
    }
    DOC_EACH (item, facts->metadata) {
        const char *tag = text_after(item->key, "tags/instance/");
        if (doc_string(item->value))
            doc_set_string(
                sources,
                arena_printf(arena, "%s%s", tag ? "tag:" : "meta-data/", tag ? tag : item->key),
                item->value->text);
    }
    return sources;
}

static bool is_a_copy_on(Arena *arena, const Plan *plan, const DocEntry *copy) {
    const char *value = doc_string(doc_get(sources_of(arena, plan->spec.facts), copy->value->text));
    const Doc *label = doc_get(plan->spec.given.settings[SETTING_LABELS], copy->key);
    return !value || text_equal(doc_string(label), value);
}

/* The usual edits of a value, such as `tr` and `cut`, change one of this form. */
static const char *mark(Arena *arena, const char *word, size_t number) {
    return arena_printf(arena, "%s-%zu.a_b", word, number);
}

static bool is_value_of_a_label(const Plan *plan, const Doc *value) {
    DOC_EACH (label, plan->spec.given.settings[SETTING_LABELS]) {
        if (text_equal(doc_string(label->value), value->text))
            return true;
    }
    return false;
}

void labels_assume_items(Job *job) {
    Arena *arena = job->arena;
    Facts *facts = ARENA_NEW(arena, Facts);
    *facts = *job->facts;
    Doc *items = facts->metadata ? doc_copy(arena, facts->metadata) : doc_new_map(arena);
    facts->metadata = items;
    const Plan *plan = job->plan;
    /* The reader may stop at one unknown item, and only then come to the next. */
    for (size_t tries = 0; tries < MAX_TRIES && plan->needs.metadata.count; tries++) {
        VECTOR_EACH (item, &plan->needs.metadata)
            doc_set_string(items, *item, mark(arena, "Example", items->count));
        if (tries)
            plan_free(plan);
        plan = plan_of(arena, job->input, facts);
    }
    bool suits = !findings_errors(&plan->findings);
    DOC_EACH (item, items)
        suits &= doc_get(job->facts->metadata, item->key) || is_value_of_a_label(plan, item->value);
    if (suits) {
        job->plan = plan;
        job->facts = facts;
    }
}

Doc *labels_find_copies(const Job *job, Facts *facts) {
    Arena *arena = job->arena;
    size_t count = 0;
    DOC_EACH (item, facts->metadata)
        item->value = doc_new_string(arena, mark(arena, "Item", count++), item->origin);
    const Plan *plan = plan_of(arena, job->input, facts);
    Doc *copies = doc_new_map(arena), *sources = sources_of(arena, facts);
    DOC_EACH (label, plan->spec.given.settings[SETTING_LABELS]) {
        DOC_EACH (source, sources) {
            if (text_equal(doc_string(label->value), source->value->text))
                doc_set(copies, label->key,
                        doc_new_string(arena, source->key, label->value->origin));
        }
    }
    /* A plain label may have such a value by chance. */
    DOC_EACH (copy, copies) {
        if (!is_a_copy_on(arena, job->plan, copy))
            doc_remove(copies, copy);
    }
    if (!copies->count)
        plan_free(plan);
    return copies;
}

void labels_confirm_copies(const Job *job, const Plan *plan) {
    DOC_EACH (copy, job->copied_labels) {
        if (is_a_copy_on(job->arena, plan, copy))
            continue;
        findings_warn(job->losses, CODE_CONVERSION_LOSS, copy->value->origin,
                      "%s.%s is not carried over, since its value depends on the instance",
                      setting_name(SETTING_LABELS), copy->key);
        doc_remove(job->copied_labels, copy);
    }
}

const char *labels_write_copies(const Job *job) {
    DOC_EACH (copy, job->copied_labels) {
        findings_warn(job->losses, CODE_CONVERSION_LOSS, copy->value->origin,
                      "%s.%s is carried over as labels.fromMetadata, which only nodeboot reads",
                      setting_name(SETTING_LABELS), copy->key);
    }
    Doc *settings = doc_new_map(job->arena);
    if (!doc_count(job->copied_labels))
        return NULL;
    doc_set_at(settings, "labels.fromMetadata", job->copied_labels);
    return yaml_write(job->arena, settings);
}

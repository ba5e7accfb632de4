/* Going back to the inputs before a reload, and telling which of its changes was at fault. */

#include <ctype.h>

#include "nodeboot/base/budget.h"
#include "steps.h"

enum { NAMED_MAX = 3 };

typedef struct {
    Arena *arena;
    const Spec *good, *bad;
    const Problem *failure;
    Strings all, named; /* the changes, in words */
    Strings all_keys, named_keys;
} Blame;

/* "cpuManagerPolicy" and "cpu-manager-policy" as cpu, manager and policy. */
static Strings words_of(Arena *arena, const char *name) {
    Buffer spaced = {arena};
    for (const char *at = name; *at; at++) {
        if (at > name && isupper((unsigned char)*at) && islower((unsigned char)at[-1]))
            buffer_add_char(&spaced, '-');
        buffer_add_char(&spaced, *at);
    }
    return text_split(arena, buffer_text(&spaced), "-_");
}

/* A program's complaint has the words of the setting's name, or else its value. */
static bool is_named_in(Arena *arena, const Doc *change, const char *evidence) {
    const char *name = strrchr(doc_text_at(change, "key"), '.'), *value = doc_text_at(change, "to");
    Strings words = words_of(arena, name ? name + 1 : "");
    bool has_words = words.count;
    VECTOR_EACH (word, &words)
        has_words &= strcasestr(evidence, *word) != NULL;
    return has_words ||
           (strlen(value) > 3 && !TEXT_IN(value, "true", "false") && strstr(evidence, value));
}

static void find_suspects(void *context) {
    Blame *blame = context;
    Arena *arena = blame->arena;
    bool is_containerds = problem_kind(blame->failure->code)->link == LINK_CONTAINERD;
    DOC_EACH (entry, spec_changes(arena, blame->good, blame->bad)) {
        const Doc *change = entry->value;
        const char *key = doc_text_at(change, "key"), *to = doc_string(doc_get(change, "to"));
        const char *text =
            to ? arena_printf(arena, "%s = %s (%s)", key, to, doc_text_at(change, "origin"))
               : arena_printf(arena, "%s removed", key);
        if (is_containerds && text_after(key, "kubelet."))
            continue;
        VECTOR_PUSH(arena, &blame->all, text);
        VECTOR_PUSH(arena, &blame->all_keys, key);
        if (is_named_in(arena, change, blame->failure->evidence)) {
            VECTOR_PUSH(arena, &blame->named, text);
            VECTOR_PUSH(arena, &blame->named_keys, key);
        }
    }
}

static const char *list_of(Arena *arena, Strings items) {
    size_t count = items.count;
    items.count = count < NAMED_MAX ? count : NAMED_MAX;
    const char *list = strings_join(arena, &items, ", ");
    if (count <= 1)
        return count ? list : "the new files";
    return arena_printf(arena, "one of %s%s", list,
                        count > NAMED_MAX ? arena_printf(arena, " and %zu more", count - NAMED_MAX)
                                          : "");
}

static Problem describe_rollback(Arena *arena, const Spec *good, const Spec *bad,
                                 const Problem *failure) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Blame blame = {scratch, good, bad, failure};
    if (!budget_try(find_suspects, &blame))
        blame = (Blame){0};
    const char *program =
        problem_kind(failure->code)->link == LINK_CONTAINERD ? "containerd" : "kubelet";
    return (Problem){
        PROBLEM_RELOAD_ROLLED_BACK,
        arena_printf(arena, "%s did not come back with %s: %s", program,
                     list_of(scratch, blame.named.count ? blame.named : blame.all),
                     failure->evidence),
        arena_printf(arena, "%s did not come back with %s: %s", program,
                     list_of(scratch, blame.named.count ? blame.named_keys : blame.all_keys),
                     problem_public_evidence(failure))};
}

/* A first load has them from the record, if a crash or a reboot has cut their trial short. */
static const Record *last_that_worked(const Config *config, const Config *current,
                                      bool current_works) {
    if (!current || !plan_has_files(current->plan))
        return config->record.previous;
    return current->record.previous ? current->record.previous
           : current_works          ? &current->record
                                    : NULL;
}

void config_keep_good_inputs(Config *config, const Config *current, bool current_works,
                             bool may_roll_back) {
    SCOPED_ARENA Arena *arena = arena_new();
    const Record *good = last_that_worked(config, current, current_works);
    bool needs_them = may_roll_back && good && plan_has_files(config->plan) &&
                      !text_equal(inputs_digest(arena, &good->inputs),
                                  inputs_digest(arena, &config->record.inputs));
    config->record.previous = needs_them ? record_copy_inputs(config->arena, good) : NULL;
}

Config *config_rolled_back(Arena *arena, const LoadRequest *request, const Problem *failure) {
    const Config *bad = request->current;
    Config *config = config_new(arena, bad->root);
    Record *record = record_copy_inputs(config->arena, bad->record.previous);
    if (!record)
        return NULL;
    record->scripts_have_ended = bad->record.scripts_have_ended;
    if (!plan_from_record(config, request, record, NULL) || !config->plan->is_complete ||
        !plan_has_files(config->plan))
        return NULL;
    config->record.rejected_digest = inputs_digest(config->arena, &bad->record.inputs);
    config->record.rejection =
        describe_rollback(config->arena, &config->plan->spec, &bad->plan->spec, failure);
    return config;
}

bool config_was_rejected(const Config *config, const Record *record) {
    SCOPED_ARENA Arena *arena = arena_new();
    return record && record->rejected_digest &&
           text_equal(record->rejected_digest, inputs_digest(arena, &config->record.inputs));
}

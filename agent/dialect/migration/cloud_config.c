/* What is left of cloud-config. cloud-init runs it on both Amazon Linuxes, before nodeadm starts
 * kubelet. */

#include "nodeboot/doc/merge.h"
#include "nodeboot/doc/yaml.h"
#include "verdict.h"

static unsigned last_line_of(const Doc *doc) {
    if (doc->last)
        return last_line_of(doc->last->value);
    /* A block starts below its key, and each of its lines ends in a line break. */
    unsigned line = origin_line(doc->origin);
    bool is_block = text_ends_with(doc->text, "\n");
    for (const char *at = doc->text; is_block && *at; at++)
        line += *at == '\n';
    return line;
}

/* Reports an entry that is kept or left out as a whole. True if it is kept. */
static bool settle(const Migration *migration, const Outcome *outcome, const DocEntry *entry) {
    bool is_kept = !outcome->is_left_out && target_runs_scripts(migration->target);
    outcome_report(migration, outcome,
                   (Placement){entry->origin, last_line_of(entry->value), .is_kept = is_kept});
    return is_kept;
}

/* A file, or a command that is given as a list of words. */
static Outcome outcome_of_item(Migration *migration, const Source *part, const DocEntry *item) {
    const Outcome *traced = migration_find(migration, part, item->origin, (Origin){0});
    if (traced)
        return *traced;
    Outcome outcome = {0};
    outcome_add(migration, &outcome,
                doc_is(item->value, DOC_LIST) && item->value->count
                    ? judge_run(migration, item->value)
                    : verdict_unsure(migration, FATE_UNSURE, "an item of cloud-config"));
    return outcome;
}

/* The list is emptied if nothing in it does any work. True if it had the call. */
static bool cut_list(Migration *migration, const Source *part, Doc *list, bool has_commands) {
    Outcome sum = {0};
    DOC_EACH (item, list) {
        bool is_kept;
        if (has_commands && doc_string(item->value)) {
            const char *text = migrate_item(migration, part, item, &sum);
            is_kept = text != NULL;
            if (is_kept)
                item->value = doc_new_string(migration->arena, text, item->origin);
        } else {
            Outcome outcome = outcome_of_item(migration, part, item);
            is_kept = settle(migration, &outcome, item);
            sum.has_call |= outcome.has_call;
            sum.has_work |= is_kept;
        }
        if (!is_kept)
            doc_remove(list, item);
    }
    DOC_EACH (item, sum.has_work ? NULL : list)
        doc_remove(list, item);
    return sum.has_call;
}

static Verdict judge_key(const Migration *migration, const DocEntry *entry) {
    const char *what = arena_printf(migration->arena, "cloud-config's '%s'", entry->key);
    Strings names = doc_strings(migration->arena, entry->value);
    if (text_equal(entry->key, "packages") && names.count == entry->value->count)
        return judge_packages(migration, &names);
    if (TEXT_IN(entry->key, "final_message", "merge_how", "merge_type", "output"))
        return (Verdict){FATE_SCRATCH, what};
    if (TEXT_IN(entry->key, "groups", "ssh_authorized_keys", "timezone", "users"))
        return (Verdict){FATE_SAME, what};
    return verdict_unsure(migration, FATE_UNSURE, what);
}

Remainder migrate_cloud_config(Migration *migration, const Source *part) {
    Arena *arena = migration->arena;
    Doc *config = yaml_read(&(Findings){arena}, part);
    if (!config || (doc_is_set(config) && config->kind != DOC_MAP)) {
        bool is_kept = report_unjudged(migration, "cloud-config that nodeboot cannot read",
                                       (Origin){part, 1}, 0);
        return (Remainder){is_kept ? part->text.data : NULL};
    }
    const Doc *original = doc_copy(arena, config);
    bool had_call = false;
    DOC_EACH (entry, config) {
        Doc *value = entry->value;
        Outcome outcome = {0};
        if (value->kind == DOC_LIST && TEXT_IN(entry->key, "bootcmd", "runcmd", "write_files"))
            had_call |= cut_list(migration, part, value, !text_equal(entry->key, "write_files"));
        else if (doc_is_set(value) && (value->count || *value->text))
            outcome_add(migration, &outcome, judge_key(migration, entry));
        if (!settle(migration, &outcome, entry) || !doc_is_set(value) ||
            (value->kind == DOC_LIST && !value->count))
            doc_remove(config, entry);
    }
    migration_report_unfound(migration, part);

    if (!config->count)
        return (Remainder){.had_call = had_call};
    if (!doc_difference(arena, original, config))
        return (Remainder){part->text.data};
    return (Remainder){arena_printf(arena, "#cloud-config\n%s", yaml_write(arena, config)),
                       .had_call = had_call};
}

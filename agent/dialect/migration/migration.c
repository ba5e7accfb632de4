/* Judges each step of the trace, and adds the verdicts up by the command that made it. */

#include "verdict.h"

static const char *place_key(const Migration *migration, const Source *part, Origin item,
                             Origin at) {
    return arena_printf(migration->arena, "%u %u:%u %u:%u", part->part, item.line, item.column,
                        at.line, at.column);
}

static const char *place_of(const Migration *migration, const Step *step) {
    return place_key(migration, step->part, step->item, step->at);
}

static Outcome *outcome_at(const Migration *migration, const char *place) {
    const Doc *index = doc_get(migration->places, place);
    return index ? &migration->outcomes.items[index->integer] : NULL;
}

const Outcome *migration_find(Migration *migration, const Source *part, Origin item, Origin at) {
    Outcome *outcome = outcome_at(migration, place_key(migration, part, item, at));
    if (outcome)
        outcome->is_found = true;
    return outcome;
}

void migration_report_unfound(Migration *migration, const Source *part) {
    VECTOR_EACH (step, migration->trace) {
        if (step->part->part != part->part)
            continue;
        Outcome *outcome = outcome_at(migration, place_of(migration, step));
        const Outcome *item =
            outcome_at(migration, place_key(migration, part, step->item, (Origin){0}));
        if (outcome->is_found || (item && item->is_found) ||
            !(outcome->is_left_out || outcome->verdicts.count))
            continue;
        outcome->is_found = true;
        Origin origin = step_origin(step);
        origin.secret = true;
        findings_warn(migration->given->findings, CODE_CONVERSION_LOSS, origin,
                      "a command (line %u) may be lost, or do something else on %s: nodeboot "
                      "cannot find where it starts and ends",
                      origin_line(origin), migration->target->system_name);
        findings_help(migration->given->findings, "give it a line of its own, with no backquotes");
    }
}

/* kubelet's flags may come from a file that has other effects too, so settings.c decides those. */
static bool has_become_settings(const Migration *migration, const Step *step) {
    return step->is_setting && !look_up(migration->systemd_files, step->path);
}

/* A file that is only read to make a setting, as in `jq ... >/tmp/new && mv /tmp/new ...`. */
static void take_temporary_files(Migration *migration) {
    Doc *makes_setting = doc_new_map(migration->arena),
        *is_temporary = doc_new_map(migration->arena);
    VECTOR_EACH (step, migration->trace) {
        if (step->kind == STEP_CALL ||
            (step->kind == STEP_WRITE && has_become_settings(migration, step)))
            doc_set_bool(makes_setting, place_of(migration, step), true);
    }
    VECTOR_EACH (step, migration->trace) {
        if (step->kind == STEP_READ && look_up(migration->files, step->path))
            doc_set_bool(is_temporary, step->path,
                         doc_bool(doc_get(is_temporary, step->path), true) &&
                             doc_get(makes_setting, place_of(migration, step)));
    }
    DOC_EACH (file, is_temporary) {
        Fate fate = path_fate(migration, file->key);
        if (file->value->boolean && (fate == FATE_SCRATCH || fate == FATE_UNSURE) &&
            !doc_get(migration->systemd_files, file->key))
            doc_set_string(migration->taken, file->key, "");
    }
}

static Verdict judge_written(const Migration *migration, const Step *step) {
    const char *why_lost = doc_string(look_up(migration->taken, step->path));
    if (why_lost && *why_lost)
        return (Verdict){FATE_LOST, arena_printf(migration->arena, "a part of %s", step->path),
                         why_lost};
    if (why_lost || has_become_settings(migration, step))
        return (Verdict){FATE_SETTING};
    return judge_write(migration, step->path);
}

static Verdict judge(Migration *migration, const Step *step) {
    switch (step->kind) {
    case STEP_RUN:
        return settings_take_command(migration, step) ? (Verdict){FATE_SETTING}
                                                      : judge_run(migration, step->words);
    case STEP_LOOK_UP:
        return judge_look_up(migration, step->words);
    case STEP_READ:
        return judge_read(migration, step->path);
    case STEP_WRITE:
        return judge_written(migration, step);
    case STEP_CALL:
        migration->is_after_call = true;
        break;
    }
    return (Verdict){FATE_SETTING};
}

static void add_at(Migration *migration, const char *place, const Step *step, Verdict verdict) {
    if (!doc_get(migration->places, place)) {
        doc_set_int(migration->places, place, (int64_t)migration->outcomes.count);
        VECTOR_PUSH(migration->arena, &migration->outcomes, {0});
    }
    Outcome *outcome = outcome_at(migration, place);
    outcome->has_call |= step->kind == STEP_CALL;
    outcome_add(migration, outcome, verdict);
}

Migration *migration_new(Layer *given, const Target *target, const Trace *trace) {
    Arena *arena = given->findings->arena;
    Migration *migration = ARENA_NEW(arena, Migration);
    *migration = (Migration){.arena = arena,
                             .given = given,
                             .target = target,
                             .trace = trace,
                             .files = doc_new_map(arena),
                             .taken = doc_new_map(arena),
                             .systemd_files = doc_new_map(arena),
                             .places = doc_new_map(arena)};
    settings_take_files(migration);
    take_temporary_files(migration);

    VECTOR_EACH (step, trace) {
        Verdict verdict = judge(migration, step);
        VECTOR_PUSH(arena, &migration->fates, verdict.fate);
        add_at(migration, place_of(migration, step), step, verdict);
        /* In cloud-config it also counts for its item as a whole. */
        if (step->item.line && step->at.line)
            add_at(migration, place_key(migration, step->part, step->item, (Origin){0}), step,
                   verdict);
    }
    return migration;
}

bool migration_is_other_work(const Migration *migration, size_t index) {
    StepKind kind = migration->trace->items[index].kind;
    Fate fate = migration->fates.items[index];
    return (kind == STEP_RUN || kind == STEP_WRITE) && fate >= FATE_SAME && fate != FATE_SETTING;
}

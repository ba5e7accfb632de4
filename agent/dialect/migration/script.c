/* Which statements of a script are kept: those that do some work on the target, and whatever they
 * need. So an assignment that only served the call goes with it. */

#include "nodeboot/dialect/call.h"
#include "statements.h"

#define NAME_CHARACTERS TEXT_ALNUM "_"

/* The statements from `first` up to `end`, as one script. */
typedef struct {
    size_t first, end;
    bool *is_chosen; /* for each statement before `end` */
    bool has_work;
} Choice;

/* What any function does counts wherever some function is called. Printing counts as work unless
 * it stands beside a command that is left out, where it only tells of that command. */
static void settle_effects(Statements *statements) {
    bool functions_work = false, functions_change_shell = false;
    VECTOR_EACH (each, &statements->list) {
        each->has_work |= each->prints && (!each->has_cut || each->is_function);
        if (!each->has_function)
            continue;
        functions_work |= each->has_work;
        /* One definition is its own name. */
        functions_change_shell |= each->changes_shell || each->exits || each->defines.count > 1;
    }
    VECTOR_EACH (each, &statements->list) {
        each->has_work |= each->calls_function && functions_work;
        each->has_work &= !each->is_function;
        each->changes_shell |= each->calls_function && functions_change_shell;
    }
}

static void add_names(Doc *names, const char *text) {
    while (*text) {
        size_t size = strspn(text, NAME_CHARACTERS);
        if (size)
            doc_set_bool(names, arena_copy(names->arena, text, size), true);
        text += size ? size : 1;
    }
}

/* A function's name may have other characters than a variable's, so its first word stands for it.
 */
static bool defines_any(const Statement *statement, const Doc *names) {
    VECTOR_EACH (name, &statement->defines) {
        if (doc_find(names, (Bytes){*name, strspn(*name, NAME_CHARACTERS)}))
            return true;
    }
    return false;
}

/* Any exported variable may be for a program that is kept, unless only bootstrap.sh reads it. */
static bool exports_for_others(const Statement *statement) {
    VECTOR_EACH (name, &statement->defines) {
        if (!call_uses_variable(*name) || text_in(*name, PROXY_VARIABLES) ||
            text_after(*name, "AWS_"))
            return statement->exports;
    }
    return false;
}

/* `names` has each word of the statements that are chosen so far. */
static bool is_needed(const Statement *statement, bool is_in_range, const Doc *names) {
    if (defines_any(statement, names))
        return true;
    if (statement->is_function)
        return false;
    if (exports_for_others(statement) || statement->changes_shell)
        return true;
    return is_in_range && (statement->has_work || statement->exits ||
                           (!statement->has_cut && !statement->defines.count));
}

/* A later part is a new shell, so it takes the options and definitions that it needs along. */
static Choice choose(Arena *arena, const Statements *statements, size_t first, size_t end) {
    Choice choice = {first, end, .is_chosen = arena_alloc(arena, end + 1)};
    Doc *names = doc_new_map(arena);
    for (size_t i = first; i < end; i++)
        choice.has_work |= statements->list.items[i].has_work;
    /* A function may use a variable that is set further down, so one pass is not enough. */
    for (bool has_grown = choice.has_work; has_grown;) {
        has_grown = false;
        for (size_t i = end; i--; cost_steps(1)) {
            const Statement *statement = &statements->list.items[i];
            if (choice.is_chosen[i] || !is_needed(statement, i >= first, names))
                continue;
            choice.is_chosen[i] = has_grown = true;
            add_names(names, statement->text);
        }
    }
    return choice;
}

/* NULL if there is nothing to run. */
static const char *keep(Arena *arena, Statements *statements, Choice choice) {
    Buffer out = {arena};
    buffer_add(&out, statements->head);
    for (size_t i = 0; i < choice.end; i++) {
        statements->list.items[i].is_kept |= choice.is_chosen[i];
        buffer_add(&out, choice.is_chosen[i] ? statements->list.items[i].text : "");
    }
    return choice.has_work ? buffer_text(&out) : NULL;
}

/* Whether the statements that it takes along from before its start can be run a second time. */
static bool stands_alone(const Statements *statements, Choice choice) {
    for (size_t i = 0; i < choice.first; i++) {
        const Statement *statement = &statements->list.items[i];
        if (choice.is_chosen[i] && !statement->is_function &&
            (statement->runs_once || statement->has_work || statement->calls_function))
            return false;
    }
    return true;
}

/* The script becomes two if there is work on both sides of the call, and each can stand alone. */
static Remainder split_at_call(Arena *arena, Statements *statements, size_t call) {
    size_t count = statements->list.count;
    Choice before = choose(arena, statements, 0, call),
           after = choose(arena, statements, call, count);
    bool had_call = call < count, is_between = had_call && !after.is_chosen[call];
    if (is_between && before.has_work && after.has_work && stands_alone(statements, after))
        return (Remainder){keep(arena, statements, before), keep(arena, statements, after), true};

    const char *whole = keep(arena, statements, choose(arena, statements, 0, count));
    return is_between && !before.has_work ? (Remainder){.after = whole, .had_call = true}
                                          : (Remainder){.before = whole, .had_call = had_call};
}

static void report(const Migration *migration, const Statements *statements) {
    const Statement *previous = NULL;
    bool has_ended = false;
    VECTOR_EACH (statement, &statements->list) {
        VECTOR_EACH (notice, &statement->notices) {
            bool is_needed = statement->is_kept && !notice->is_inside_cut;
            if (statement->is_kept || !notice->is_unreached)
                outcome_report(migration, &notice->outcome,
                               (Placement){.origin = notice->origin,
                                           .last_line = notice->last_line,
                                           .is_kept = is_needed && !notice->outcome.is_left_out,
                                           .is_needed = is_needed});
        }
        Origin origin = statement->origin;
        origin.secret = true;
        if (statement->is_kept && previous && previous->has_call && strstr(statement->text, "$?"))
            findings_warn(migration->given->findings, CODE_CONVERSION_LOSS, origin,
                          "$? is no longer the status of bootstrap.sh here");
        if (statement->is_kept && has_ended)
            findings_warn(migration->given->findings, CODE_CONVERSION_LOSS, origin,
                          "this now runs, since the 'exec' of bootstrap.sh before it is gone");
        has_ended |= statement->ends_script;
        previous = statement;
    }
}

Remainder migrate_script(Migration *migration, const Source *part) {
    Statements statements;
    if (!statements_read(migration, part, (Origin){0}, part, &statements)) {
        Origin end = source_locate(part, part->text.data + bytes_trim(part->text).size, 0);
        bool is_kept = report_unjudged(migration, "a script that nodeboot cannot read",
                                       (Origin){part, 1}, origin_line(end));
        return (Remainder){is_kept ? part->text.data : NULL};
    }
    settle_effects(&statements);
    size_t call = 0;
    while (call < statements.list.count && !statements.list.items[call].has_call)
        call++;
    Remainder remainder = {.had_call = call < statements.list.count};
    if (target_runs_scripts(migration->target))
        remainder = split_at_call(migration->arena, &statements, call);
    report(migration, &statements);
    migration_report_unfound(migration, part);
    return remainder;
}

/* The items of a list share one shell, so any definition may be for another item. */
const char *migrate_item(Migration *migration, const Source *part, const DocEntry *item,
                         Outcome *sum) {
    const Source *text =
        source_embed(migration->arena, item->value->origin, "a command", item->value->text);
    Statements statements;
    if (!statements_read(migration, part, item->origin, text, &statements)) {
        bool is_kept =
            report_unjudged(migration, "a command that nodeboot cannot read", item->origin, 0);
        sum->has_work |= is_kept;
        return is_kept ? text->text.data : NULL;
    }
    settle_effects(&statements);
    Buffer out = {migration->arena};
    VECTOR_EACH (each, &statements.list) {
        each->is_kept = target_runs_scripts(migration->target) &&
                        (each->has_work || each->defines.count || each->changes_shell ||
                         each->exits || !each->has_cut);
        sum->has_call |= each->has_call;
        sum->has_work |=
            each->is_kept && (each->has_work || each->is_function || each->notices.count);
        buffer_add(&out, each->is_kept ? each->text : "");
    }
    report(migration, &statements);
    return out.size ? buffer_text(&out) : NULL;
}

/* Splits a script into statements, finds the outcome of each command in them, and cuts out the
 * commands that cannot stay. */

#include "statements.h"

#include <stdlib.h>

typedef struct {
    Bytes span;
    const char *replacement;
} Cut;

typedef struct {
    Migration *migration;
    Arena *arena;
    const Source *part, *source;
    Origin item;
    Doc *functions; /* a set of names */

    /* Of the statement being looked at. */
    Statement statement;
    VECTOR(Cut) cuts;
    const char *end; /* of its last word or here-document */
} Walk;

/* Where a command stands. */
typedef struct {
    bool is_cut, is_captured, is_in_loop, is_in_function, reads_pipe;
} Context;

static void walk_command(Walk *walk, const Command *command, Context context);

static const char *end_of(Bytes span) {
    return span.data + span.size;
}

static const char *next_line(const char *at) {
    at += strcspn(at, "\n");
    return *at ? at + 1 : at;
}

static const char *start_of(const Command *command) {
    return command->written.size || !command->children.count ? command->written.data
                                                             : start_of(command->children.items[0]);
}

/* The parser works on a copy of what is in backquotes, if that has backslashes. Such a command is
 * reported as not found. */
static bool is_in_text(const Walk *walk, const Command *command) {
    return (uintptr_t)start_of(command) - (uintptr_t)walk->source->text.data <
           walk->source->text.size;
}

/* Its body and its end marker. Empty for another redirection. */
static Bytes here_document(const Redirection *redirection) {
    Bytes body = redirection->target->written;
    return TEXT_IN(redirection->operation, "<<", "<<-")
               ? (Bytes){body.data, (size_t)(next_line(end_of(body)) - body.data)}
               : (Bytes){body.data, 0};
}

/* The last character of the command or of its here-documents. */
static const char *last_of(const Command *command) {
    const char *end = end_of(command->written);
    VECTOR_EACH (redirection, &command->redirections) {
        Bytes document = here_document(*redirection);
        end = document.size && end_of(document) > end ? end_of(document) : end;
    }
    return end - 1;
}

static void add_notice(Walk *walk, const Command *command, Notice notice) {
    if (!notice.outcome.verdicts.count)
        return;
    /* The lines of an item only map to the user's file if it is a block. */
    bool has_own_lines = !walk->item.line || walk->source->lines_before;
    notice.origin = has_own_lines ? command->origin : walk->item;
    notice.last_line = origin_line(notice.origin);
    const char *last = has_own_lines && command->written.size ? last_of(command) : NULL;
    for (const char *at = command->written.data; last && at < last; at++, cost_steps(1))
        notice.last_line += *at == '\n';
    VECTOR_PUSH(walk->arena, &walk->statement.notices, notice);
}

static void add_cut(Walk *walk, Bytes span, const char *replacement) {
    if (span.size)
        VECTOR_PUSH(walk->arena, &walk->cuts, {span, replacement});
}

/* Of a compound command only the redirections go, since its commands have their own outcomes. */
static void cut_out(Walk *walk, const Command *command, Context context) {
    if (command->kind == COMMAND_SIMPLE)
        add_cut(walk, command->written, context.reads_pipe ? "cat >/dev/null" : ":");
    VECTOR_EACH (redirection, &command->redirections) {
        if (command->kind != COMMAND_SIMPLE && !here_document(*redirection).size &&
            !text_ends_with((*redirection)->operation, "&"))
            add_cut(walk, (*redirection)->target->written, "/dev/null");
    }
}

static Notice judge_command(Walk *walk, const Command *command, Context context) {
    bool is_simple = command->kind == COMMAND_SIMPLE;
    /* A list or a pipeline has the origin of its first command. */
    const Outcome *traced =
        is_simple || command->redirections.count
            ? migration_find(walk->migration, walk->part, walk->item, command->origin)
            : NULL;
    Notice notice = {.outcome = traced ? *traced : (Outcome){0},
                     .is_inside_cut = context.is_cut,
                     .is_unreached = !traced && context.is_in_function};
    const Doc *words = words_as_written(walk->arena, command);
    if (command->kind == COMMAND_COMPARISON ||
        (is_simple && TEXT_IN(program_of(words), "[", "test")))
        judge_file_tests(walk->migration, words, context.is_in_loop, &notice.outcome);
    if (!is_simple)
        return notice;
    if (text_equal(program_of(words), "cd"))
        outcome_add(walk->migration, &notice.outcome,
                    judge_read(walk->migration, doc_string(words->last->value)));

    bool is_function = look_up(walk->functions, program_of(words)) != NULL;
    if (!traced)
        judge_as_written(walk->migration, command, is_function, &notice.outcome);
    walk->statement.calls_function |=
        !notice.outcome.is_left_out && (is_function || !program_of(words));
    walk->statement.ends_script |= notice.outcome.has_call && text_equal(program_of(words), "exec");
    walk->statement.prints |= TEXT_IN(program_of(words), "cat", "echo", "printf") &&
                              !context.is_captured && !context.is_cut &&
                              !notice.outcome.is_left_out;
    return notice;
}

static void walk_word(Walk *walk, const Word *word, Context context) {
    if (!word)
        return;
    context.is_captured = true;
    context.reads_pipe = false;
    VECTOR_EACH (piece, &word->pieces) {
        if (piece->command && is_in_text(walk, piece->command))
            walk_command(walk, piece->command, context);
        statement_note_piece(walk->arena, &walk->statement, piece);
        walk_word(walk, piece->index, context);
        walk_word(walk, piece->operand, context);
        walk_word(walk, piece->second, context);
    }
}

static void walk_words(Walk *walk, const Command *command, Context context) {
    VECTOR_EACH (word, &command->words)
        walk_word(walk, *word, context);
    VECTOR_EACH (assignment, &command->assignments) {
        VECTOR_EACH (word, &assignment->values)
            walk_word(walk, *word, context);
    }
    VECTOR_EACH (redirection, &command->redirections) {
        walk_word(walk, (*redirection)->target, context);
        if (context.is_cut && command->kind == COMMAND_SIMPLE)
            add_cut(walk, here_document(*redirection), "");
    }
}

/* A loop that waits for the node would never end, so it goes whole. `before` is the statement as it
 * was at the start of the loop. */
static void cut_loop_if_it_waits(Walk *walk, const Command *loop, const Statement *before) {
    Statement *statement = &walk->statement;
    const Outcome *waiting = NULL;
    for (size_t i = statement->notices.count; i-- > before->notices.count; cost_steps(1)) {
        if (statement->notices.items[i].outcome.waits)
            waiting = &statement->notices.items[i].outcome;
    }
    if (!waiting)
        return;
    Notice whole = {0};
    outcome_add(
        walk->migration, &whole.outcome,
        verdict_waits(walk->migration, arena_printf(walk->arena, "the loop that waits with %s",
                                                    waiting->verdicts.items[0].what)));
    /* A loop around this one can now end. */
    whole.outcome.waits = false;
    statement->notices.count = before->notices.count;
    add_notice(walk, loop, whole);
    add_cut(walk, loop->written, ":");
    VECTOR_EACH (redirection, &loop->redirections)
        add_cut(walk, here_document(*redirection), "");
    statement->has_work = before->has_work;
}

static void walk_children(Walk *walk, const Command *command, Context context) {
    bool is_loop = command->kind == COMMAND_WHILE || command->kind == COMMAND_FOR,
         is_pipeline = command->kind == COMMAND_PIPELINE;
    Statement before = walk->statement;
    context.is_in_loop |= is_loop;
    context.is_in_function |= command->kind == COMMAND_FUNCTION;
    for (size_t i = 0; i < command->children.count; i++) {
        Context inner = context;
        inner.reads_pipe = is_pipeline && i > 0;
        inner.is_captured |= is_pipeline && i + 1 < command->children.count;
        walk_command(walk, command->children.items[i], inner);
    }
    if (is_loop)
        cut_loop_if_it_waits(walk, command, &before);
}

static void walk_command(Walk *walk, const Command *command, Context context) {
    Statement *statement = &walk->statement;
    if (command->kind == COMMAND_FUNCTION)
        doc_set_bool(walk->functions, command->name, true);
    if (command->written.size && last_of(command) > walk->end)
        walk->end = last_of(command);

    Notice notice = judge_command(walk, command, context);
    const Outcome *outcome = &notice.outcome;
    add_notice(walk, command, notice);
    if (outcome->is_left_out)
        cut_out(walk, command, context);
    if (!outcome->is_left_out || command->kind != COMMAND_SIMPLE)
        statement_note_command(walk->arena, statement, command);
    statement->has_work |= outcome->has_work && !outcome->is_left_out && !context.is_cut;
    statement->runs_once |= outcome->verdicts.count > 0;
    statement->has_call |= outcome->has_call;
    statement->has_cut |= outcome->is_left_out;

    walk_children(walk, command, context);
    context.is_cut |= outcome->is_left_out;
    walk_words(walk, command, context);
}

/* By their starts, and a longer one before those that it holds. */
static int compare_cuts(const void *left, const void *right) {
    Bytes a = ((const Cut *)left)->span, b = ((const Cut *)right)->span;
    if (a.data != b.data)
        return a.data < b.data ? -1 : 1;
    return (a.size < b.size) - (a.size > b.size);
}

static const char *apply_cuts(Walk *walk, const char *start, const char *end) {
    Buffer out = {walk->arena};
    if (walk->cuts.count)
        qsort(walk->cuts.items, walk->cuts.count, sizeof(Cut), compare_cuts);
    VECTOR_EACH (cut, &walk->cuts) {
        if (cut->span.data < start)
            continue;
        buffer_add_bytes(&out, (Bytes){start, (size_t)(cut->span.data - start)});
        buffer_add(&out, cut->replacement);
        start = end_of(cut->span);
    }
    buffer_add_bytes(&out, (Bytes){start, (size_t)(end - start)});
    walk->cuts.count = 0;
    return buffer_text(&out);
}

/* A statement ends with the line of its last word, unless the next command is joined to it. */
static void read_statements(Walk *walk, const Command *script, const char *start,
                            Statements *statements) {
    size_t count = script->children.count;
    for (size_t i = 0; i < count; i++) {
        const Command *command = script->children.items[i],
                      *next = i + 1 < count ? script->children.items[i + 1] : NULL;
        bool is_first = !walk->statement.origin.line;
        walk->statement.is_function = is_first && command->kind == COMMAND_FUNCTION;
        if (is_first)
            walk->statement.origin = command->origin;
        walk_command(walk, command, (Context){0});

        const char *end = next ? next_line(walk->end) : end_of(walk->source->text);
        if (next && (next->joined != JOINED_ALWAYS || start_of(next) < end))
            continue;
        walk->statement.text = apply_cuts(walk, start, end);
        VECTOR_PUSH(walk->arena, &statements->list, walk->statement);
        walk->statement = (Statement){0};
        start = end;
    }
}

static bool is_for_shell(Arena *arena, const char *head) {
    const char *line = strstr(head, "#!");
    Strings words = text_split(arena, line ? line : "sh", " \t\n/!");
    return strings_contain(&words, "bash") || strings_contain(&words, "sh");
}

bool statements_read(Migration *migration, const Source *part, Origin item, const Source *text,
                     Statements *ret_statements) {
    Arena *arena = migration->arena;
    const char *start = text->text.data;
    while (text_after(start, "#!") || text_after(start, "#cloud-boothook"))
        start = next_line(start);
    const char *head = arena_copy(arena, text->text.data, (size_t)(start - text->text.data));
    const Command *script =
        is_for_shell(arena, head) ? shell_parse(&(Findings){arena}, text, SEVERITY_NOTE) : NULL;
    if (!script)
        return false;

    Walk walk = {.migration = migration,
                 .arena = arena,
                 .part = part,
                 .source = text,
                 .item = item,
                 .functions = doc_new_map(arena),
                 .end = start};
    *ret_statements = (Statements){head};
    read_statements(&walk, script, start, ret_statements);
    return true;
}

/* What is left of a script once its call of bootstrap.sh has become settings.
 *
 * The script is cut into its outermost statements, as whole lines. Those that only AL2 can run are
 * dropped; within a larger statement such a command becomes `:`. Assignments that only they used
 * go with them. */

#include "../shell/syntax.h"
#include "al2.h"
#include "nodeboot/dialect/call.h"
#include "nodeboot/dialect/write.h"

typedef struct {
    Buffer text;
    VECTOR(const Command *) commands;
    enum { PLAIN, SHELL_OPTION, DEFINITION } kind;
    Strings defines;
    bool is_dropped, has_call;
} Statement;

typedef struct {
    Findings *findings;
    Arena *arena;
    Strings al2_variables; /* that hold a path which only AL2 has */
    VECTOR(Statement) statements;

    /* Of the statement being looked at. */
    VECTOR(Bytes) al2_spans;
    bool has_call, has_more;
} Cutter;

static bool mentions(const char *text, const char *name) {
    for (const char *at = text; *name && (at = strstr(at, name)); at++) {
        if ((at == text || !strchr(TEXT_ALNUM "_", at[-1])) &&
            !strspn(at + strlen(name), TEXT_ALNUM "_"))
            return true;
    }
    return false;
}

bool is_only_for_al2(const char *text) {
    for (const char *const *path =
             STRINGS("/bootstrap.sh", "/kubelet-config.json", "/etc/eks/containerd/",
                     "/etc/eks/eni-max-pods.txt", "/eksctl/");
         *path; path++) {
        if (strstr(text, *path) && (!text_equal(*path, "/bootstrap.sh") ||
                                    strstr(text, BOOTSTRAP_PATH) || strstr(text, "./bootstrap.sh")))
            return true;
    }
    return false;
}

static bool word_is_al2s(const Cutter *cutter, const Word *word) {
    const char *text = bytes_text(cutter->arena, word->written);
    bool holds = is_only_for_al2(text);
    VECTOR_EACH (name, &cutter->al2_variables)
        holds |= strchr(text, '$') && mentions(text, *name);
    return holds;
}

static const char *program_of(Arena *arena, const Command *command) {
    return command->words.count ? bytes_text(arena, command->words.items[0]->written) : "";
}

static void look_at_simple(Cutter *cutter, const Command *command) {
    const char *program = program_of(cutter->arena, command);
    VECTOR_EACH (assignment, &command->assignments) {
        if (assignment->values.count && word_is_al2s(cutter, assignment->values.items[0]) &&
            cutter->al2_variables.count < 64)
            VECTOR_PUSH(cutter->arena, &cutter->al2_variables, assignment->name);
    }
    bool is_al2s = false, is_talk = text_in(program, STRINGS("echo", "printf", "logger")),
         has_document = false, is_redirected = false;
    const char *end = NULL;
    VECTOR_EACH (word, &command->words) {
        is_al2s |= !is_talk && word_is_al2s(cutter, *word);
        end = (*word)->written.data + (*word)->written.size;
    }
    VECTOR_EACH (each, &command->redirections) {
        const Word *target = (*each)->target;
        has_document |= text_after((*each)->operation, "<<") != NULL;
        is_redirected |= !text_after((*each)->operation, "<<") && word_is_al2s(cutter, target);
        if (!has_document && end && target->written.data > end)
            end = target->written.data + target->written.size;
    }
    if (!end || !(is_al2s || is_redirected)) {
        cutter->has_more |= !text_in(program, STRINGS("exit", "tee", "true", "logger"));
        return;
    }
    VECTOR_PUSH(cutter->arena, &cutter->al2_spans,
                {command->words.items[0]->written.data,
                 (size_t)(end - command->words.items[0]->written.data)});
    bool is_edit = is_redirected || text_in(program, STRINGS("sed", "jq", "cp", "mv", "rm", "tee",
                                                             "cat", "yq", "awk", "perl"));
    cutter->has_call |= !is_edit && !text_in(program, STRINGS("chmod", "mkdir", "test", "["));
    /* The reader follows the usual edits of bootstrap.sh, and warns of the others itself. */
    if (is_edit &&
        !strstr(bytes_text(cutter->arena, cutter->al2_spans.items[cutter->al2_spans.count - 1]),
                BOOTSTRAP_PATH))
        findings_warn(cutter->findings, command->origin,
                      "this command, which changes a file of AL2's, is not carried over");
}

static void look_at(Cutter *cutter, const Command *command) {
    if (command->kind == COMMAND_SIMPLE)
        look_at_simple(cutter, command);
    else
        cutter->has_more |= command->kind != COMMAND_PIPELINE;
    VECTOR_EACH (child, &command->children)
        look_at(cutter, *child);
}

static void classify(Arena *arena, Statement *statement) {
    const Command *command = statement->commands.items[0];
    const char *program = program_of(arena, command);
    if (statement->commands.count > 1 ||
        (command->kind != COMMAND_SIMPLE && command->kind != COMMAND_FUNCTION))
        return;
    if (command->kind == COMMAND_FUNCTION)
        VECTOR_PUSH(arena, &statement->defines, command->name);
    else if (text_in(program, STRINGS("set", "shopt", "cd", "source", ".", "exec", "umask")))
        statement->kind = SHELL_OPTION;
    else if (!text_in(program, STRINGS("", "export", "readonly")))
        return;
    VECTOR_EACH (assignment, &command->assignments)
        VECTOR_PUSH(arena, &statement->defines, assignment->name);
    for (size_t i = 1; i < command->words.count && statement->kind != SHELL_OPTION; i++) {
        const char *name;
        text_cut(arena, bytes_text(arena, command->words.items[i]->written), '=', &name);
        VECTOR_PUSH(arena, &statement->defines, name);
    }
    statement->kind =
        statement->defines.count && statement->kind == PLAIN ? DEFINITION : statement->kind;
}

static void fill(Cutter *cutter, Statement *statement, const char *start, const char *end) {
    cutter->al2_spans.count = 0;
    cutter->has_call = cutter->has_more = false;
    VECTOR_EACH (command, &statement->commands)
        look_at(cutter, *command);
    classify(cutter->arena, statement);
    statement->has_call = cutter->has_call;
    statement->is_dropped = cutter->al2_spans.count && !cutter->has_more;
    VECTOR_EACH (span, &cutter->al2_spans) {
        if (statement->is_dropped || span->data < start || span->data + span->size > end)
            continue;
        buffer_printf(&statement->text, "%.*s:", (int)(span->data - start), start);
        start = span->data + span->size;
    }
    buffer_add_bytes(&statement->text, (Bytes){start, (size_t)(end - start)});
}

/* Comments go with the statement that follows them. Returns where the first one starts. */
static const char *cut(Cutter *cutter, const Source *source, const Command *script) {
    VECTOR(const char *) lines = {0}, starts = {0};
    for (Bytes rest = source->text, line; bytes_take_line(&rest, &line);)
        VECTOR_PUSH(cutter->arena, &lines, line.data);
    VECTOR_EACH (each, &script->children) {
        size_t line = (*each)->origin.line - 1;
        if (line >= lines.count)
            continue;
        bool starts_line = strspn(lines.items[line], " \t") + 1 == (*each)->origin.column;
        if (!starts.count || ((*each)->joined == JOINED_ALWAYS && starts_line)) {
            while (line &&
                   strchr("#\n", lines.items[line - 1][strspn(lines.items[line - 1], " \t")]) &&
                   !text_after(lines.items[line - 1], "#!"))
                line--;
            VECTOR_PUSH(cutter->arena, &starts, lines.items[line]);
            VECTOR_PUSH(cutter->arena, &cutter->statements, {{cutter->arena}});
        }
        VECTOR_PUSH(cutter->arena, &cutter->statements.items[cutter->statements.count - 1].commands,
                    *each);
    }
    const char *end = source->text.data + source->text.size;
    for (size_t i = 0; i < starts.count; i++)
        fill(cutter, &cutter->statements.items[i], starts.items[i],
             i + 1 < starts.count ? starts.items[i + 1] : end);
    return starts.count ? starts.items[0] : end;
}

/* The words of some statements, as a set. */
static void add_words(Doc *set, const char *text) {
    while (*text) {
        size_t size = strspn(text, TEXT_ALNUM "_");
        if (size)
            doc_set_bool(set, arena_copy(set->arena, text, size), true);
        text += size ? size : 1;
    }
}

static bool defines_any(const Statement *statement, const Doc *words) {
    VECTOR_EACH (name, &statement->defines) {
        if (doc_get(words, *name))
            return true;
    }
    return false;
}

static void drop_what_served_the_call(Cutter *cutter) {
    Doc *of_dropped = doc_new_map(cutter->arena), *of_kept = doc_new_map(cutter->arena);
    for (size_t i = cutter->statements.count; i--;) {
        Statement *statement = &cutter->statements.items[i];
        const char *text = buffer_text(&statement->text),
                   *name = statement->defines.count == 1 ? statement->defines.items[0] : "";
        /* Any other exported variable may be for a program that is kept. */
        bool is_for_call = call_uses_variable(name) && !text_in(name, PROXY_VARIABLES) &&
                           !text_after(name, "AWS_");
        if (statement->kind == DEFINITION && !defines_any(statement, of_kept))
            statement->is_dropped |=
                is_for_call || strings_contain(&cutter->al2_variables, name) ||
                (defines_any(statement, of_dropped) && !mentions(text, "export"));
        add_words(statement->is_dropped ? of_dropped : of_kept, text);
    }
}

/* A later part is a new shell, so it starts with the options and definitions that it needs. */
static const char *join(const Cutter *cutter, const char *head, size_t first, size_t end) {
    Doc *used = doc_new_map(cutter->arena);
    Strings texts = {0};
    bool has_work = false;
    for (size_t i = end; i--;) {
        const Statement *statement = &cutter->statements.items[i];
        const char *text = buffer_text(&statement->text);
        if (statement->is_dropped ||
            (i < first && statement->kind != SHELL_OPTION &&
             !(statement->kind == DEFINITION &&
               (defines_any(statement, used) || mentions(text, "export")))))
            continue;
        has_work |= i >= first && (statement->kind == PLAIN ||
                                   (statement->kind == DEFINITION && strpbrk(text, "(`")));
        add_words(used, text);
        VECTOR_PUSH(cutter->arena, &texts, text);
    }
    Buffer out = {cutter->arena};
    buffer_add(&out, head);
    while (texts.count)
        buffer_add(&out, texts.items[--texts.count]);
    return has_work ? buffer_text(&out) : NULL;
}

Remainder script_without_call(Findings *findings, const Source *script) {
    Arena *arena = findings->arena;
    Cutter cutter = {findings, arena};
    const char *first_line;
    text_cut(arena, script->text.data, '\n', &first_line);
    bool is_shell = !text_after(first_line, "#!") || strstr(first_line, "sh");
    const Command *commands =
        is_shell ? shell_parse(&(Findings){arena}, script, SEVERITY_NOTE) : NULL;
    if (!commands)
        return (Remainder){script->text.data};

    const char *head = arena_copy(arena, script->text.data,
                                  (size_t)(cut(&cutter, script, commands) - script->text.data));
    drop_what_served_the_call(&cutter);
    size_t count = cutter.statements.count, call = count;
    for (size_t i = count; i--;)
        call = cutter.statements.items[i].has_call ? i : call;
    size_t middle = call < count && cutter.statements.items[call].is_dropped ? call : count;
    if (call + 1 < count && strstr(buffer_text(&cutter.statements.items[call + 1].text), "$?"))
        findings_warn(findings, cutter.statements.items[call + 1].commands.items[0]->origin,
                      "$? is no longer the status of bootstrap.sh here");
    return (Remainder){join(&cutter, head, 0, middle), join(&cutter, head, middle, count),
                       call < count};
}

#include "powershell.h"

#include "nodeboot/base/limits.h"

#define ENDS_A_WORD " \t\n;|{}(),"

typedef struct {
    Findings *findings;
    Arena *arena;
    const char *at; /* in a copy that ends where the script does */
    const char *counted;
    Origin origin;       /* of `counted` */
    VECTOR(bool) blocks; /* whether each open one may not run */
    size_t conditions, spent_bytes;
    PowerShellScript script;
} Reader;

typedef struct {
    Buffer text;
    const char *unknown;
} Value;

static Origin here(Reader *reader) {
    for (; reader->counted < reader->at; reader->counted++) {
        if (*reader->counted == '\n')
            reader->origin.line++;
        reader->origin.column = *reader->counted == '\n' ? 1 : reader->origin.column + 1;
    }
    return reader->origin;
}

static void skip_past(Reader *reader, const char *closer) {
    const char *found = strstr(reader->at, closer);
    reader->at = found ? found + strlen(closer) : reader->at + strlen(reader->at);
}

static void skip_blanks(Reader *reader) {
    for (;;) {
        reader->at += strspn(reader->at, " \t");
        if (text_after(reader->at, "`\n"))
            reader->at += 2;
        else if (text_after(reader->at, "<#"))
            skip_past(reader, "#>");
        else if (*reader->at == '#')
            reader->at += strcspn(reader->at, "\n");
        else
            return;
    }
}

/* From an opening bracket to past its partner. */
static void skip_brackets(Reader *reader) {
    char quote = '\0';
    for (size_t depth = 0; *reader->at;) {
        char character = *reader->at++;
        if (character == '`' && quote != '\'' && *reader->at)
            reader->at++;
        else if (character == quote || (!quote && strchr("\"'", character)))
            quote = (char)(quote ? '\0' : character);
        else if (!quote && strchr("({[", character))
            depth++;
        else if (!quote && strchr(")}]", character) && !--depth)
            return;
    }
}

/* At a '$'. NULL if no name follows. */
static const char *take_name(Reader *reader) {
    bool is_braced = reader->at[1] == '{';
    const char *name = reader->at + 1 + is_braced;
    size_t size = strspn(name, TEXT_ALNUM "_");
    if (name[size] == ':' && strspn(name + size + 1, TEXT_ALNUM "_"))
        size += 1 + strspn(name + size + 1, TEXT_ALNUM "_");
    if (!size)
        return NULL;
    reader->at = name + size + (is_braced && name[size] == '}');
    return text_lower(reader->arena, arena_copy(reader->arena, name, size));
}

static void add_variable(Reader *reader, Value *value) {
    const char *start = reader->at, *name = take_name(reader);
    const Doc *known = name ? doc_get(reader->script.variables, name) : NULL;
    if (!name && start[1] == '(') {
        reader->at++;
        skip_brackets(reader);
        value->unknown = "an expression";
    } else if (!name) {
        buffer_add_char(&value->text, *reader->at++);
    } else if (!doc_string(known)) {
        value->unknown = arena_copy(reader->arena, start, (size_t)(reader->at - start));
    } else if ((reader->spent_bytes += known->text_size) <= LIMIT_EXPANDED_BYTES) {
        buffer_add(&value->text, known->text);
    } else {
        value->unknown = "more than 8 MiB of text";
    }
}

static void add_character(Reader *reader, Value *value, bool expands) {
    if (expands && *reader->at == '$') {
        add_variable(reader, value);
        return;
    }
    bool is_escaped = expands && *reader->at == '`' && reader->at[1];
    char character = reader->at[is_escaped];
    reader->at += 1 + is_escaped;
    if (is_escaped && strchr("nt", character))
        buffer_add(&value->text, character == 'n' ? "\n" : "\t");
    else
        buffer_add_char(&value->text, character);
}

/* At its quote. A here-string ends at a quote and an @ that start a line. */
static void add_string(Reader *reader, Value *value, bool is_here_string) {
    Origin origin = here(reader);
    char quote = *reader->at;
    const char *closer = is_here_string ? (char[]){'\n', quote, '@', 0} : (char[]){quote, 0};
    reader->at += 1 + is_here_string;
    while (*reader->at) {
        if (!is_here_string && *reader->at == quote && reader->at[1] == quote) {
            buffer_add_char(&value->text, quote);
            reader->at += 2;
        } else if (text_after(reader->at, closer)) {
            reader->at += strlen(closer);
            return;
        } else {
            add_character(reader, value, quote == '"');
        }
    }
    findings_error(reader->findings, CODE_SCRIPT_SYNTAX, origin, "this string has no closing %c",
                   quote);
}

static Doc *read_value(Reader *reader) {
    Origin origin = here(reader);
    const char *start = reader->at;
    Value value = {{reader->arena}};
    do {
        bool is_here_string = text_after(reader->at, "@\"\n") || text_after(reader->at, "@'\n");
        reader->at += is_here_string;
        if (strchr("\"'", *reader->at)) {
            add_string(reader, &value, is_here_string);
        } else if (*reader->at == '(' || (reader->at == start && *start == '@')) {
            reader->at += *reader->at == '@' ? 1 + strspn(reader->at + 1, TEXT_ALNUM) : 0;
            if (*reader->at && strchr("({", *reader->at))
                skip_brackets(reader);
            value.unknown = "an expression, a table or a splat";
        } else {
            add_character(reader, &value, true);
        }
    } while (*reader->at &&
             (*reader->at == '(' || *reader->at == ',' || !strchr(ENDS_A_WORD, *reader->at)) &&
             !text_after(reader->at, "`\n"));

    origin = origin_sized(origin, (size_t)(reader->at - start));
    Doc *doc = doc_new_string(reader->arena, buffer_text(&value.text), origin);
    if (value.unknown) {
        doc->kind = DOC_NULL;
        /* What is known of it can still show which script a path leads to. */
        doc->text = arena_printf(reader->arena, "%s%s", value.unknown, doc->text);
    }
    return doc;
}

static PowerShellWord read_word(Reader *reader) {
    bool is_parameter = *reader->at == '-' && reader->at[1] != '-';
    size_t size = is_parameter ? strspn(reader->at + 1, TEXT_ALNUM "-") : 0;
    if (!size)
        return (PowerShellWord){read_value(reader)};
    Origin origin = origin_sized(here(reader), size + 1);
    Doc *name = doc_new_bytes(
        reader->arena, (Bytes){arena_copy(reader->arena, reader->at + 1, size), size}, origin);
    reader->at += 1 + size + (reader->at[1 + size] == ':');
    return (PowerShellWord){name, true};
}

static PowerShellCommand read_words(Reader *reader) {
    PowerShellCommand command = {.is_conditional = reader->conditions};
    for (skip_blanks(reader); *reader->at && !strchr("\n;|{}", *reader->at); skip_blanks(reader)) {
        size_t digits = strspn(reader->at, TEXT_DIGITS "*");
        if (reader->at[digits] != '>') {
            VECTOR_PUSH(reader->arena, &command.words, read_word(reader));
            continue;
        }
        reader->at += digits + strspn(reader->at + digits, ">");
        skip_blanks(reader);
        if (*reader->at && !strchr("\n;|{}", *reader->at))
            read_value(reader); /* where the output goes */
    }
    return command;
}

/* `[type]$name =`. NULL, having moved nowhere, if the statement is no assignment. */
static const char *take_assigned_name(Reader *reader, bool *ret_appends) {
    const char *start = reader->at;
    if (*reader->at == '[')
        reader->at += strspn(reader->at, TEXT_ALNUM "[]. ");
    const char *name = *reader->at == '$' ? take_name(reader) : NULL;
    reader->at += strspn(reader->at, " \t");
    *ret_appends = text_after(reader->at, "+=");
    bool assigns = name && reader->at[*ret_appends] == '=';
    reader->at = assigns ? reader->at + 1 + *ret_appends : start;
    return assigns ? name : NULL;
}

static void assign(Reader *reader, const char *name, bool appends, const PowerShellCommand *value,
                   bool is_literal) {
    Doc *result = doc_new(reader->arena, DOC_NULL, here(reader));
    const Doc *old = doc_get(reader->script.variables, name);
    result->text = "a command's output, or a condition";
    if (is_literal && value->words.count == 1 && !reader->conditions)
        result = value->words.items[0].value;
    if (appends && doc_string(old) && doc_string(result) &&
        (reader->spent_bytes += old->text_size) <= LIMIT_EXPANDED_BYTES)
        result = doc_new_string(reader->arena,
                                arena_printf(reader->arena, "%s%s", old->text, result->text),
                                old->origin);
    else if (appends)
        result->kind = DOC_NULL;
    doc_set(reader->script.variables, name, result);
}

static void read_statement(Reader *reader) {
    bool appends;
    const char *name = take_assigned_name(reader, &appends);
    skip_blanks(reader);
    bool is_literal = *reader->at && strchr("\"'$@" TEXT_DIGITS, *reader->at);
    PowerShellCommand command = read_words(reader);
    if (name)
        assign(reader, name, appends, &command, is_literal);
    if (command.words.count && !(name && is_literal))
        VECTOR_PUSH(reader->arena, &reader->script.commands, command);

    if (*reader->at == '{') {
        bool is_conditional =
            !command.words.count || strcasecmp(command.words.items[0].value->text, "try") != 0;
        VECTOR_PUSH(reader->arena, &reader->blocks, is_conditional);
        reader->conditions += is_conditional;
    } else if (*reader->at == '}' && reader->blocks.count) {
        reader->conditions -= reader->blocks.items[--reader->blocks.count];
    }
    reader->at += *reader->at != '\0';
}

PowerShellScript powershell_read(Findings *findings, const Source *source, const char *start,
                                 const char *end) {
    Arena *arena = findings->arena;
    const char *text = arena_copy(arena, start, (size_t)(end - start));
    Reader reader = {findings,
                     arena,
                     text,
                     text,
                     source_locate(source, start, 1),
                     .script.variables = doc_new_map(arena)};
    doc_set_string(reader.script.variables, "env:programfiles", "C:\\Program Files");
    for (skip_blanks(&reader); *reader.at; skip_blanks(&reader))
        read_statement(&reader);
    return reader.script;
}

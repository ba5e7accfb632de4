/* Commands: simple ones, pipelines, lists and the compound commands. */

#include <stdlib.h>

#include "parser.h"

static const char *const closing_words[] = {"then", "elif", "else", "fi", "do",
                                            "done", "esac", "}",    NULL};

static void skip_blanks(Parser *parser) {
    while (parser_accept(parser, " ") || parser_accept(parser, "\t") ||
           parser_accept(parser, "\\\n"))
        continue;
    if (parser_peek(parser) == '#')
        parser->at += strcspn(parser->at, parser->in_backquotes ? "`\n" : "\n");
}

static void skip_lines(Parser *parser) {
    for (skip_blanks(parser); parser_accept(parser, "\n"); skip_blanks(parser))
        parse_here_documents(parser);
}

static bool at_keyword(const Parser *parser, const char *keyword) {
    const char *rest = parser_peek(parser) ? text_after(parser->at, keyword) : NULL;
    return rest && strchr(" \t\n;&|<>()`", *rest);
}

static bool accept_keyword(Parser *parser, const char *keyword) {
    skip_blanks(parser);
    return at_keyword(parser, keyword) && parser_accept(parser, keyword);
}

static void expect_keyword(Parser *parser, const Command *command, const char *keyword) {
    if (!accept_keyword(parser, keyword))
        parser_fail(parser, command->origin,
                    arena_printf(parser->arena, "'%s' is missing after this", keyword));
}

static Command *command_new(Parser *parser, CommandKind kind) {
    Command *command = ARENA_NEW(parser->arena, Command);
    *command = (Command){.kind = kind, .origin = parser_here(parser)};
    return command;
}

static void add_child(Parser *parser, Command *command, Command *child) {
    VECTOR_PUSH(parser->arena, &command->children, child);
}

static bool add_word(Parser *parser, Words *words) {
    skip_blanks(parser);
    Word *word = parse_word(parser);
    if (word)
        VECTOR_PUSH(parser->arena, words, word);
    return word;
}

static void await_here_document(Parser *parser, Redirection *redirection) {
    const Word *word = redirection->target;
    Buffer tag = {parser->arena};
    for (size_t i = 0; i < word->written.size; i++) {
        if (!strchr("'\"\\", word->written.data[i]))
            buffer_add_char(&tag, word->written.data[i]);
    }
    VECTOR_PUSH(parser->arena, &parser->pending,
                {redirection, buffer_text(&tag), tag.size != word->written.size, word->origin});
}

static bool parse_redirection(Parser *parser, Command *command) {
    static const char *const operations[] = {"&>>", "&>", "<<<", "<<-", "<<", ">>",
                                             ">&",  "<&", ">|",  "<>",  ">",  "<"};
    skip_blanks(parser);
    const char *start = parser->at;
    size_t digits = parser_peek(parser) ? strspn(start, TEXT_DIGITS) : 0;
    if (!parser_peek(parser) || text_after(start, ">(") || text_after(start, "<("))
        return false;

    ARRAY_EACH (operation, operations) {
        if (!text_after(start + digits, *operation))
            continue;
        Origin origin = parser_here(parser);
        Redirection *redirection = ARENA_NEW(parser->arena, Redirection);
        parser->at += digits + strlen(*operation);
        skip_blanks(parser);
        *redirection = (Redirection){*operation, digits ? (int)strtol(start, NULL, 10) : -1,
                                     parse_word(parser)};
        if (!redirection->target) {
            parser_fail(parser, origin, "this redirection has no target");
            return false;
        }
        if (text_in(*operation, STRINGS("<<", "<<-")))
            await_here_document(parser, redirection);
        VECTOR_PUSH(parser->arena, &command->redirections, redirection);
        return true;
    }
    return false;
}

static bool parse_assignment(Parser *parser, Command *command) {
    size_t size = parser_peek(parser) ? strspn(parser->at, TEXT_ALNUM "_") : 0;
    const char *after = parser->at + size;
    if (!size || strchr(TEXT_DIGITS, *parser->at) || (*after != '=' && !text_after(after, "+=")))
        return false;

    Assignment assignment = {arena_copy(parser->arena, parser->at, size), *after == '+',
                             .origin = parser_here(parser)};
    parser->at = after + (assignment.appends ? 2 : 1);
    assignment.is_array = parser_accept(parser, "(");
    if (assignment.is_array) {
        do {
            skip_lines(parser);
        } while (add_word(parser, &assignment.values));
        if (!parser_accept(parser, ")"))
            parser_fail(parser, assignment.origin, "this array has no closing )");
    } else {
        Word *value = parse_word(parser);
        if (value)
            VECTOR_PUSH(parser->arena, &assignment.values, value);
    }
    VECTOR_PUSH(parser->arena, &command->assignments, assignment);
    return true;
}

static Command *parse_command(Parser *parser);

static void parse_function_body(Parser *parser, Command *command) {
    command->kind = COMMAND_FUNCTION;
    command->name =
        command->words.count ? bytes_text(parser->arena, command->words.items[0]->written) : "";
    skip_blanks(parser);
    if (parser_accept(parser, "(")) {
        skip_blanks(parser);
        if (!parser_accept(parser, ")"))
            parser_fail(parser, command->origin,
                        "a '(' stands in the middle of a command; quote it");
    }
    skip_lines(parser);
    add_child(parser, command, parse_command(parser));
}

/* Assignments stand before the command, or after one that declares variables. */
static bool takes_assignments(Parser *parser, const Command *command) {
    if (!command->words.count)
        return true;
    Bytes name = command->words.items[0]->written;
    return name.size < 16 && text_in(bytes_text(parser->arena, name),
                                     STRINGS("export", "local", "declare", "readonly", "typeset"));
}

static void parse_simple(Parser *parser, Command *command) {
    while (parse_redirection(parser, command) ||
           (takes_assignments(parser, command) && parse_assignment(parser, command)) ||
           add_word(parser, &command->words))
        continue;
    if (command->words.count)
        command->origin = command->words.items[0]->origin;
    if (parser_peek(parser) == '(' && command->words.count)
        parse_function_body(parser, command);
    else if (!command->words.count && !command->assignments.count && !command->redirections.count)
        parser_fail(parser, command->origin, "a command is missing here");
}

static void parse_function(Parser *parser, Command *command) {
    add_word(parser, &command->words);
    parse_function_body(parser, command);
}

static void parse_group(Parser *parser, Command *command) {
    add_child(parser, command, parse_list(parser));
    expect_keyword(parser, command, "}");
}

static void parse_if(Parser *parser, Command *command) {
    do {
        add_child(parser, command, parse_list(parser));
        expect_keyword(parser, command, "then");
        add_child(parser, command, parse_list(parser));
    } while (accept_keyword(parser, "elif"));
    if (accept_keyword(parser, "else"))
        add_child(parser, command, parse_list(parser));
    expect_keyword(parser, command, "fi");
}

static void parse_loop_body(Parser *parser, Command *command) {
    expect_keyword(parser, command, "do");
    add_child(parser, command, parse_list(parser));
    expect_keyword(parser, command, "done");
}

static void parse_while(Parser *parser, Command *command) {
    add_child(parser, command, parse_list(parser));
    parse_loop_body(parser, command);
}

static void parse_until(Parser *parser, Command *command) {
    parse_while(parser, command);
    command->children.items[0]->negated = true;
}

static void parse_for(Parser *parser, Command *command) {
    Words name = {0};
    skip_blanks(parser);
    if (parser_accept(parser, "(")) {
        parse_skip_balanced(parser, '(', ')');
    } else if (add_word(parser, &name) && accept_keyword(parser, "in")) {
        command->name = bytes_text(parser->arena, name.items[0]->written);
        while (add_word(parser, &command->words))
            continue;
    }
    skip_blanks(parser);
    parser_accept(parser, ";");
    skip_lines(parser);
    parse_loop_body(parser, command);
}

static void parse_case(Parser *parser, Command *command) {
    if (!add_word(parser, &command->words))
        parser_fail(parser, command->origin, "'case' needs a word");
    skip_lines(parser);
    expect_keyword(parser, command, "in");
    for (skip_lines(parser); parser_peek(parser) && !at_keyword(parser, "esac");
         skip_lines(parser)) {
        Words patterns = {0};
        parser_accept(parser, "(");
        do {
            add_word(parser, &patterns);
            skip_blanks(parser);
        } while (parser_accept(parser, "|"));
        if (!parser_accept(parser, ")"))
            parser_fail(parser, parser_here(parser), "a pattern has no closing )");

        Command *body = parse_list(parser);
        body->patterns = patterns;
        add_child(parser, command, body);
        if (!parser_accept(parser, ";;&") && !parser_accept(parser, ";;"))
            parser_accept(parser, ";&");
    }
    expect_keyword(parser, command, "esac");
}

/* Operators and the brackets of a regular expression become words of one character each. */
static void parse_test(Parser *parser, Command *command) {
    for (skip_lines(parser); parser_peek(parser) && !at_keyword(parser, "]]"); skip_lines(parser)) {
        if (add_word(parser, &command->words) || parser->failed)
            continue;
        Word *word = ARENA_NEW(parser->arena, Word);
        *word = (Word){.written = {parser->at, 1}, .origin = parser_here(parser)};
        VECTOR_PUSH(parser->arena, &word->pieces,
                    {PIECE_TEXT, true, arena_copy(parser->arena, parser->at++, 1)});
        VECTOR_PUSH(parser->arena, &command->words, word);
    }
    expect_keyword(parser, command, "]]");
}

static void parse_parenthesized(Parser *parser, Command *command) {
    if (parser_peek(parser) == '(') {
        command->kind = COMMAND_OPAQUE;
        parse_skip_balanced(parser, '(', ')');
        return;
    }
    command->kind = COMMAND_SUBSHELL;
    add_child(parser, command, parse_list(parser));
    if (!parser_accept(parser, ")"))
        parser_fail(parser, command->origin, "this has no closing )");
}

static const struct {
    const char *keyword;
    CommandKind kind;
    void (*parse)(Parser *parser, Command *command);
} compounds[] = {
    {"{", COMMAND_LIST, parse_group},      {"if", COMMAND_IF, parse_if},
    {"while", COMMAND_WHILE, parse_while}, {"until", COMMAND_WHILE, parse_until},
    {"for", COMMAND_FOR, parse_for},       {"case", COMMAND_CASE, parse_case},
    {"[[", COMMAND_TEST, parse_test},      {"function", COMMAND_FUNCTION, parse_function},
};

static Command *parse_command(Parser *parser) {
    skip_blanks(parser);
    Command *command = command_new(parser, COMMAND_SIMPLE);
    void (*parse)(Parser *, Command *) =
        parser_accept(parser, "(") ? parse_parenthesized : parse_simple;
    ARRAY_EACH (compound, compounds) {
        if (parse == parse_simple && accept_keyword(parser, compound->keyword)) {
            command->kind = compound->kind;
            command->origin.width = (unsigned)strlen(compound->keyword);
            parse = compound->parse;
        }
    }
    if (parser_descend(parser))
        parse(parser, command);
    parser->depth--;
    while (parse_redirection(parser, command))
        continue;
    return command;
}

static bool accept_pipe(Parser *parser) {
    skip_blanks(parser);
    if (text_after(parser->at, "||") ||
        (!parser_accept(parser, "|&") && !parser_accept(parser, "|")))
        return false;
    skip_lines(parser);
    return true;
}

static Command *parse_pipeline(Parser *parser) {
    accept_keyword(parser, "time");
    bool negated = accept_keyword(parser, "!");
    Command *command = parse_command(parser);
    if (accept_pipe(parser)) {
        Command *pipeline = command_new(parser, COMMAND_PIPELINE);
        pipeline->origin = command->origin;
        add_child(parser, pipeline, command);
        do {
            add_child(parser, pipeline, parse_command(parser));
        } while (accept_pipe(parser));
        command = pipeline;
    }
    command->negated = negated;
    return command;
}

static bool at_list_end(const Parser *parser) {
    char next = parser_peek(parser);
    for (const char *const *word = closing_words; *word; word++) {
        if (at_keyword(parser, *word))
            return true;
    }
    return !next || next == ')' || (next == '`' && parser->in_backquotes) ||
           text_after(parser->at, ";;") || text_after(parser->at, ";&");
}

Command *parse_list(Parser *parser) {
    skip_lines(parser);
    Command *list = command_new(parser, COMMAND_LIST);
    __typeof__(list->joined) joined = JOINED_ALWAYS;

    for (; joined != JOINED_ALWAYS || !at_list_end(parser); skip_lines(parser)) {
        Command *command = parse_pipeline(parser);
        command->joined = joined;
        add_child(parser, list, command);

        joined = parser_accept(parser, "&&")   ? JOINED_BY_AND
                 : parser_accept(parser, "||") ? JOINED_BY_OR
                                               : JOINED_ALWAYS;
        if (joined == JOINED_ALWAYS && !at_list_end(parser) && !parser_accept(parser, ";"))
            parser_accept(parser, "&");
    }
    return list;
}

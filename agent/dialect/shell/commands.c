/* Simple commands, pipelines and lists. */

#include <stdlib.h>

#include "parser.h"

static const char *const closing_words[] = {"then", "elif", "else", "fi", "do",
                                            "done", "esac", "}",    NULL};

static void await_here_document(Parser *parser, Redirection *redirection) {
    const Word *word = redirection->target;
    Buffer tag = {parser->arena};
    for (size_t i = 0; i < word->written.size; i++) {
        if (!strchr("'\"\\", word->written.data[i]))
            buffer_add_char(&tag, word->written.data[i]);
    }
    VECTOR_EACH (piece, &word->pieces) {
        if (piece->kind != PIECE_TEXT || strpbrk(piece->text, "'\"\\"))
            parser_fail(parser, word->origin,
                        "a here-document's end marker has to be a plain word");
    }
    VECTOR_PUSH(parser->arena, &parser->pending,
                {redirection, buffer_text(&tag), tag.size != word->written.size, word->origin});
}

static bool parse_redirection(Parser *parser, Command *command) {
    static const char *const operations[] = {"&>>", "&>", "<<<", "<<-", "<<", ">>",
                                             ">&",  "<&", ">|",  "<>",  ">",  "<"};
    parser_skip_blanks(parser);
    const char *start = parser->at;
    size_t digits = parser_peek(parser) ? strspn(start, TEXT_DIGITS) : 0;
    if (!parser_peek(parser) || text_after(start, ">(") || text_after(start, "<("))
        return false;

    ARRAY_EACH (operation, operations) {
        if (!text_after(start + digits, *operation) || (digits && **operation == '&') ||
            digits > 9 || text_after(start + digits + 1, "("))
            continue;
        Origin origin = parser_here(parser);
        Redirection *redirection = ARENA_NEW(parser->arena, Redirection);
        parser->at += digits + strlen(*operation);
        parser_skip_blanks(parser);
        *redirection = (Redirection){*operation, digits ? (int)strtol(start, NULL, 10) : -1,
                                     parse_word(parser)};
        if (!redirection->target) {
            parser_fail(parser, origin, "this redirection has no target");
            return false;
        }
        if (TEXT_IN(*operation, "<<", "<<-"))
            await_here_document(parser, redirection);
        VECTOR_PUSH(parser->arena, &command->redirections, redirection);
        return true;
    }
    return false;
}

static bool parse_assignment(Parser *parser, Command *command) {
    size_t size = parser_peek(parser) ? strspn(parser->at, TEXT_ALNUM "_") : 0;
    if (!size || strchr(TEXT_DIGITS, *parser->at))
        return false;
    Parser ahead = *parser;
    ahead.at += size;
    const char *index_end =
        parser_accept(&ahead, "[") ? parser_find_closing(&ahead, '[', ']') : NULL;
    const char *after = index_end ? index_end + 1 : parser->at + size;
    if (*after != '=' && !text_after(after, "+="))
        return false;

    Assignment assignment = {arena_copy(parser->arena, parser->at, size), *after == '+',
                             .is_argument = command->words.count, .origin = parser_here(parser)};
    parser->at = ahead.at;
    assignment.index = index_end ? parse_word_until(parser, index_end) : NULL;
    parser->at = parser->failed ? parser->end : after + (assignment.appends ? 2 : 1);
    assignment.is_array = parser_accept(parser, "(");
    if (assignment.is_array) {
        do {
            parser_skip_lines(parser);
        } while (parser_add_word(parser, &assignment.values));
        if (!parser_accept(parser, ")"))
            parser_fail(parser, assignment.origin, "this array has no closing )");
        if (!strchr(" \t\n;&|<>)", parser_peek(parser)))
            parser_fail(parser, assignment.origin, "this array is followed by more text");
    } else {
        Word *value = parse_word(parser);
        if (value)
            VECTOR_PUSH(parser->arena, &assignment.values, value);
    }
    VECTOR_PUSH(parser->arena, &command->assignments, assignment);
    VECTOR_PUSH(parser->arena, parser->assigned, assignment.name);
    return true;
}

bool is_declaration(const char *name) {
    return TEXT_IN(name, "export", "local", "declare", "readonly", "typeset");
}

/* Assignments stand before the command, or after one that declares variables. */
static bool takes_assignments(Parser *parser, const Command *command) {
    if (!command->words.count)
        return true;
    Bytes name = command->words.items[0]->written;
    return name.size < 16 && is_declaration(bytes_text(parser->arena, name));
}

static void parse_simple(Parser *parser, Command *command) {
    while (parse_redirection(parser, command) ||
           (takes_assignments(parser, command) && parse_assignment(parser, command)) ||
           parser_add_word(parser, &command->words))
        continue;
    if (command->words.count)
        command->origin = command->words.items[0]->origin;
    if (parser_peek(parser) == '(' && command->words.count)
        parse_function_body(parser, command);
    else if (!command->words.count && !command->assignments.count && !command->redirections.count)
        parser_fail(parser, command->origin, "a command is missing here");
}

static bool at_any_keyword(const Parser *parser, const char *const *keywords) {
    while (*keywords && !parser_at_keyword(parser, *keywords))
        keywords++;
    return *keywords;
}

Command *parse_command(Parser *parser) {
    parser_skip_blanks(parser);
    const char *start = parser->at;
    Command *command = parser_new_command(parser, COMMAND_SIMPLE);
    if (at_any_keyword(parser, closing_words) || at_any_keyword(parser, STRINGS("!", "in", "]]")))
        parser_fail(parser, command->origin, "a command is missing before this word");
    if (at_any_keyword(parser, STRINGS("select", "coproc")))
        parser_fail(parser, command->origin, "the reader does not know this keyword");
    if (parser_descend(parser) && !parse_compound(parser, command))
        parse_simple(parser, command);
    parser->depth--;
    while (parse_redirection(parser, command))
        continue;
    command->written = (Bytes){start, parser->failed ? 0 : (size_t)(parser->blanks - start)};
    return command;
}

/* `|&` stands for `2>&1 |`. */
static bool accept_pipe(Parser *parser, Command *before) {
    static Piece one = {PIECE_TEXT, .text = "1"};
    parser_skip_blanks(parser);
    if (text_after(parser->at, "||") || !parser_accept(parser, "|"))
        return false;
    if (parser_accept(parser, "&")) {
        Redirection *redirection = ARENA_NEW(parser->arena, Redirection);
        *redirection = (Redirection){">&", 2, ARENA_NEW(parser->arena, Word)};
        *redirection->target = (Word){{&one, 1, 1}, {parser->at - 1, 1}, parser_here(parser)};
        VECTOR_PUSH(parser->arena, &before->redirections, redirection);
    }
    parser_skip_lines(parser);
    return true;
}

static Command *parse_pipeline(Parser *parser) {
    bool is_timed = parser_accept_keyword(parser, "time");
    bool negated = parser_accept_keyword(parser, "!");
    if (is_timed && parser_peek(parser) == '-')
        parser_fail(parser, parser_here(parser), "the reader does not know the options of 'time'");
    Command *command = parse_command(parser);
    if (accept_pipe(parser, command)) {
        Command *pipeline = parser_new_command(parser, COMMAND_PIPELINE);
        pipeline->origin = command->origin;
        parser_add_child(parser, pipeline, command);
        do {
            command = parse_command(parser);
            parser_add_child(parser, pipeline, command);
        } while (accept_pipe(parser, command));
        command = pipeline;
    }
    command->negated = negated;
    return command;
}

static bool at_list_end(const Parser *parser) {
    char next = parser_peek(parser);
    return !next || next == ')' || at_any_keyword(parser, closing_words) ||
           text_after(parser->at, ";;") || text_after(parser->at, ";&");
}

/* & applies to all the commands that && and || have joined. */
static void move_to_background(Parser *parser, Command *list, size_t first) {
    Command *job = parser_new_command(parser, COMMAND_BACKGROUND),
            *chain = parser_new_command(parser, COMMAND_LIST);
    job->origin = chain->origin = list->children.items[first]->origin;
    for (size_t i = first; i < list->children.count; i++)
        parser_add_child(parser, chain, list->children.items[i]);
    parser_add_child(parser, job, chain);
    list->children.count = first;
    parser_add_child(parser, list, job);
}

Command *parse_list(Parser *parser) {
    parser_skip_lines(parser);
    Command *list = parser_new_command(parser, COMMAND_LIST);
    __typeof__(list->joined) joined = JOINED_ALWAYS;
    size_t first = 0;

    for (; joined != JOINED_ALWAYS || !at_list_end(parser); parser_skip_lines(parser)) {
        Command *command = parse_pipeline(parser);
        command->joined = joined;
        first = joined == JOINED_ALWAYS ? list->children.count : first;
        parser_add_child(parser, list, command);

        joined = parser_accept(parser, "&&")   ? JOINED_BY_AND
                 : parser_accept(parser, "||") ? JOINED_BY_OR
                                               : JOINED_ALWAYS;
        if (joined != JOINED_ALWAYS || at_list_end(parser) || parser_accept(parser, ";"))
            continue;
        if (parser_accept(parser, "&"))
            move_to_background(parser, list, first);
        else if (parser_peek(parser) != '\n')
            parser_fail(parser, parser_here(parser),
                        "a ';' or a line break is missing before this");
    }
    return list;
}

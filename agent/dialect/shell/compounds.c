/* The commands that start with a keyword or a bracket. */

#include "parser.h"

/* bash wants at least one command between two keywords. */
static void add_list(Parser *parser, Command *command) {
    Command *list = parse_list(parser);
    if (!list->children.count)
        parser_fail(parser, list->origin, "a command is missing here");
    parser_add_child(parser, command, list);
}

static const char *plain_word(Parser *parser, const Words *words, const char *characters) {
    const char *text = words->count == 1 ? bytes_text(parser->arena, words->items[0]->written) : "";
    return text_made_of(text, characters) ? text : NULL;
}

void parse_function_body(Parser *parser, Command *command) {
    command->kind = COMMAND_FUNCTION;
    command->name = plain_word(parser, &command->words, TEXT_ALNUM "_-:./");
    parser_skip_blanks(parser);
    bool has_brackets = parser_accept(parser, "(");
    parser_skip_blanks(parser);
    if (!command->name || command->assignments.count || command->redirections.count ||
        (has_brackets && !parser_accept(parser, ")")))
        parser_fail(parser, command->origin, "a '(' stands in the middle of a command; quote it");
    parser_skip_lines(parser);
    Command *body = parse_command(parser);
    if (body->kind == COMMAND_SIMPLE || body->kind == COMMAND_FUNCTION)
        parser_fail(parser, body->origin, "a function's body has to be in { and }");
    parser_add_child(parser, command, body);
}

static void parse_function(Parser *parser, Command *command) {
    parser_add_word(parser, &command->words);
    parse_function_body(parser, command);
}

static void parse_group(Parser *parser, Command *command) {
    add_list(parser, command);
    parser_expect_keyword(parser, command, "}");
}

static void parse_if(Parser *parser, Command *command) {
    do {
        add_list(parser, command);
        parser_expect_keyword(parser, command, "then");
        add_list(parser, command);
    } while (parser_accept_keyword(parser, "elif"));
    if (parser_accept_keyword(parser, "else"))
        add_list(parser, command);
    parser_expect_keyword(parser, command, "fi");
}

static void parse_loop_body(Parser *parser, Command *command) {
    parser_expect_keyword(parser, command, "do");
    add_list(parser, command);
    parser_expect_keyword(parser, command, "done");
}

static void parse_while(Parser *parser, Command *command) {
    add_list(parser, command);
    parse_loop_body(parser, command);
}

static void parse_until(Parser *parser, Command *command) {
    parse_while(parser, command);
    command->is_until = true;
}

/* The `count` expressions in (( )), with a ';' between each two. */
static void parse_expressions(Parser *parser, Command *command, const char *end, size_t count) {
    parser_accept(parser, "((");
    while (count-- && !parser->failed) {
        const char *stop = count ? memchr(parser->at, ';', (size_t)(end - parser->at)) : end;
        if (!stop)
            parser_fail(parser, command->origin, "'for ((' needs three expressions");
        else
            VECTOR_PUSH(parser->arena, &command->words, parse_word_until(parser, stop));
        parser_accept(parser, count ? ";" : "))");
    }
}

static void parse_for_words(Parser *parser, Command *command) {
    static Piece all_arguments = {PIECE_VARIABLE, true, "@"};
    Words name = {0};
    parser_add_word(parser, &name);
    command->name = plain_word(parser, &name, TEXT_ALNUM "_");
    if (!command->name)
        parser_fail(parser, command->origin, "'for' needs a variable's name");
    parser_skip_lines(parser);
    if (parser_accept_keyword(parser, "in")) {
        while (parser_add_word(parser, &command->words))
            continue;
        return;
    }
    Word *word = ARENA_NEW(parser->arena, Word);
    *word = (Word){{&all_arguments, 1, 1}, {parser->at}, command->origin};
    VECTOR_PUSH(parser->arena, &command->words, word);
}

static void parse_for(Parser *parser, Command *command) {
    parser_skip_blanks(parser);
    const char *end = parser_find_arithmetic_end(parser);
    if (end)
        parse_expressions(parser, command, end, 3);
    else
        parse_for_words(parser, command);
    parser_skip_blanks(parser);
    parser_accept(parser, ";");
    parser_skip_lines(parser);
    parse_loop_body(parser, command);
}

static void parse_case(Parser *parser, Command *command) {
    if (!parser_add_word(parser, &command->words))
        parser_fail(parser, command->origin, "'case' needs a word");
    parser_skip_lines(parser);
    parser_expect_keyword(parser, command, "in");
    for (bool goes_on = true; goes_on;) {
        parser_skip_lines(parser);
        if (!parser_peek(parser) || parser_at_keyword(parser, "esac"))
            break;
        Words patterns = {0};
        bool has_word;
        parser_accept(parser, "(");
        do {
            has_word = parser_add_word(parser, &patterns);
            parser_skip_blanks(parser);
        } while (has_word && parser_accept(parser, "|"));
        if (!has_word || !parser_accept(parser, ")"))
            parser_fail(parser, parser_here(parser), "a pattern has no closing )");

        Command *body = parse_list(parser);
        body->patterns = patterns;
        body->falls_through = parser_accept(parser, ";;&") || parser_accept(parser, ";&");
        goes_on = body->falls_through || parser_accept(parser, ";;");
        parser_add_child(parser, command, body);
    }
    parser_expect_keyword(parser, command, "esac");
}

static void parse_parenthesized(Parser *parser, Command *command) {
    const char *end = parser_find_arithmetic_end(parser);
    command->kind = end ? COMMAND_ARITHMETIC : COMMAND_SUBSHELL;
    if (end) {
        parse_expressions(parser, command, end, 1);
        return;
    }
    parser_accept(parser, "(");
    add_list(parser, command);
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

bool parse_compound(Parser *parser, Command *command) {
    if (parser_peek(parser) == '(') {
        parse_parenthesized(parser, command);
        return true;
    }
    ARRAY_EACH (compound, compounds) {
        if (!parser_accept_keyword(parser, compound->keyword))
            continue;
        command->kind = compound->kind;
        command->origin = origin_sized(command->origin, strlen(compound->keyword));
        compound->parse(parser, command);
        return true;
    }
    return false;
}

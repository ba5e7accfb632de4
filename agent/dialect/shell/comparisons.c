/* What stands between [[ and ]]. */

#include "parser.h"

static bool add_operand(Parser *parser, Command *command) {
    parser_skip_blanks(parser);
    return !parser_at_keyword(parser, "]]") && parser_add_word(parser, &command->words);
}

static const char *written(Parser *parser, const Command *command, size_t index) {
    return bytes_text(parser->arena, command->words.items[index]->written);
}

static bool parse_comparison(Parser *parser, Command *command) {
    if (!add_operand(parser, command))
        return false;
    const char *first = written(parser, command, 0);
    if (strlen(first) == 2 && *first == '-' && strchr("abcdefghknoprstuvwxzGLNORS", first[1]))
        return add_operand(parser, command);

    parser_skip_blanks(parser);
    if (parser_peek(parser) == '<' || parser_peek(parser) == '>')
        VECTOR_PUSH(parser->arena, &command->words, parse_word_until(parser, parser->at + 1));
    else if (!add_operand(parser, command))
        return parser_peek(parser) != '\n';

    const char *operation = written(parser, command, 1);
    if (!text_equal(operation, "=~"))
        return TEXT_IN(operation, "=", "==", "!=", "<", ">", "-eq", "-ne", "-lt", "-le", "-gt",
                       "-ge", "-nt", "-ot", "-ef") &&
               add_operand(parser, command);
    parser_skip_blanks(parser);
    VECTOR_PUSH(parser->arena, &command->words, parse_regular_expression(parser));
    return command->words.items[2]->written.size;
}

static Command *parse_joined(Parser *parser, bool by_or);

static Command *parse_term(Parser *parser) {
    parser_skip_lines(parser);
    bool negated = parser_accept_keyword(parser, "!"), is_valid = parser_descend(parser);
    parser_skip_blanks(parser);
    Command *command = parser_new_command(parser, COMMAND_COMPARISON);
    if (is_valid && parser_accept(parser, "(")) {
        command = parse_joined(parser, true);
        is_valid = parser_accept(parser, ")");
    } else {
        is_valid = !parser_at_keyword(parser, "!") && parse_comparison(parser, command);
    }
    if (!is_valid)
        parser_fail(parser, command->origin, "this condition is not complete");
    parser->depth--;
    parser_skip_lines(parser);
    command->negated = negated;
    return command;
}

/* Unlike between commands, && binds more tightly than || here. */
static Command *parse_joined(Parser *parser, bool by_or) {
    Command *list = parser_new_command(parser, COMMAND_LIST);
    do {
        Command *child = by_or ? parse_joined(parser, false) : parse_term(parser);
        if (list->children.count)
            child->joined = by_or ? JOINED_BY_OR : JOINED_BY_AND;
        parser_add_child(parser, list, child);
    } while (parser_accept(parser, by_or ? "||" : "&&"));
    return list;
}

void parse_test(Parser *parser, Command *command) {
    parser_add_child(parser, command, parse_joined(parser, true));
    parser_expect_keyword(parser, command, "]]");
}

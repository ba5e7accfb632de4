#include "parser.h"

#include "nodeboot/base/limits.h"

char parser_peek(const Parser *parser) {
    if (parser->at >= parser->end)
        return '\0';
    return *parser->at;
}

bool parser_accept(Parser *parser, const char *token) {
    if (parser_peek(parser) != *token ||
        !bytes_start_with((Bytes){parser->at, (size_t)(parser->end - parser->at)}, token))
        return false;
    parser->at += strlen(token);
    return true;
}

Origin parser_here(Parser *parser) {
    for (; parser->counted < parser->at; parser->counted++) {
        if (*parser->counted == '\n') {
            parser->line++;
            parser->line_start = parser->counted + 1;
        }
    }
    /* After a look-ahead, lines may have been counted beyond the current position. */
    unsigned column =
        parser->at >= parser->line_start ? (unsigned)(parser->at - parser->line_start) + 1 : 0;
    return origin_new(parser->source, parser->line, column, 1);
}

void parser_fail(Parser *parser, Origin origin, const char *message) {
    if (!parser->failed)
        findings_add(parser->findings, parser->severity, CODE_SCRIPT_SYNTAX, origin,
                     "this script cannot be read: %s", message);
    parser->failed = true;
    parser->at = parser->end;
}

bool parser_descend(Parser *parser) {
    if (++parser->depth > LIMIT_NESTING)
        parser_fail(
            parser, parser_here(parser),
            arena_printf(parser->arena, "it is nested more than %d levels deep", LIMIT_NESTING));
    else if (++parser->nodes > LIMIT_NODES)
        parser_fail(parser, parser_here(parser),
                    arena_printf(parser->arena, "it has more than %d nodes", LIMIT_NODES));
    return !parser->failed;
}

void parser_skip_blanks(Parser *parser) {
    if (parser->at != parser->blanks_end)
        parser->blanks = parser->at;
    while (parser_accept(parser, " ") || parser_accept(parser, "\t") ||
           parser_accept(parser, "\\\n"))
        continue;
    for (bool is_comment = parser_peek(parser) == '#';
         is_comment && !strchr("\n", parser_peek(parser));)
        parser->at++;
    parser->blanks_end = parser->at;
}

void parser_skip_lines(Parser *parser) {
    for (parser_skip_blanks(parser); parser_accept(parser, "\n"); parser_skip_blanks(parser))
        parse_here_documents(parser);
}

bool parser_at_keyword(const Parser *parser, const char *keyword) {
    const char *rest = parser_peek(parser) ? text_after(parser->at, keyword) : NULL;
    return rest && (rest == parser->end || strchr(" \t\n;&|<>()", *rest));
}

bool parser_accept_keyword(Parser *parser, const char *keyword) {
    parser_skip_blanks(parser);
    return parser_at_keyword(parser, keyword) && parser_accept(parser, keyword);
}

void parser_expect_keyword(Parser *parser, const Command *command, const char *keyword) {
    if (!parser_accept_keyword(parser, keyword))
        parser_fail(parser, command->origin,
                    arena_printf(parser->arena, "'%s' is missing after this", keyword));
}

Command *parser_new_command(Parser *parser, CommandKind kind) {
    Command *command = ARENA_NEW(parser->arena, Command);
    *command = (Command){.kind = kind, .origin = parser_here(parser)};
    return command;
}

void parser_add_child(Parser *parser, Command *command, Command *child) {
    VECTOR_PUSH(parser->arena, &command->children, child);
}

bool parser_add_word(Parser *parser, Words *words) {
    parser_skip_blanks(parser);
    Word *word = parse_word(parser);
    if (word)
        VECTOR_PUSH(parser->arena, words, word);
    return word;
}

const char *parser_find_closing(const Parser *parser, char open, char close) {
    size_t level = 1;
    for (const char *at = parser->at; at < parser->end; at++, cost_steps(1)) {
        level += *at == open;
        level -= *at == close;
        if (!level)
            return at;
    }
    return NULL;
}

const char *parser_find_arithmetic_end(const Parser *parser) {
    Parser inside = *parser;
    const char *end = parser_accept(&inside, "((") ? parser_find_closing(&inside, '(', ')') : NULL;
    return end && end + 1 < parser->end && end[1] == ')' ? end : NULL;
}

Command *shell_parse(Findings *findings, const Source *source, Severity severity) {
    const char *text = source->text.data;
    Parser parser = {findings, findings->arena,     source,          severity,
                     text,     text + strlen(text), .counted = text, .line_start = text,
                     .line = 1};
    parser.assigned = ARENA_NEW(parser.arena, Strings);
    Command *script = parse_list(&parser);
    script->assigned = parser.assigned;
    if (parser_peek(&parser))
        parser_fail(&parser, parser_here(&parser), "nothing is open that this could close");
    return parser.failed ? NULL : script;
}

#include "parser.h"

#include "nodeboot/base/limits.h"

char parser_peek(const Parser *parser) {
    if (parser->at >= parser->end)
        return '\0';
    return *parser->at;
}

bool parser_accept(Parser *parser, const char *token) {
    if (!bytes_start_with((Bytes){parser->at, (size_t)(parser->end - parser->at)}, token))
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
    return (Origin){parser->source, parser->line, column, 1};
}

void parser_fail(Parser *parser, Origin origin, const char *message) {
    if (!parser->failed)
        findings_add(parser->findings, parser->severity, origin, "this script cannot be read: %s",
                     message);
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

Command *shell_parse(Findings *findings, const Source *source, Severity severity) {
    const char *text = source->text.data;
    Parser parser = {findings, findings->arena,     source,          severity,
                     text,     text + strlen(text), .counted = text, .line_start = text,
                     .line = 1};
    Command *script = parse_list(&parser);
    if (parser_peek(&parser))
        parser_fail(&parser, parser_here(&parser), "nothing is open that this could close");
    return parser.failed ? NULL : script;
}

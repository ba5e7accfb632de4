/* Words: quotes, escapes, expansions and here-documents. */

#include "parser.h"

#define NAME_CHARACTERS TEXT_ALNUM "_"

/* A word being built. Runs of text with the same quoting become one piece. */
typedef struct {
    Parser *parser;
    Word *word;
    Buffer text;
    bool has_text, quoted;
} Builder;

static Builder builder_start(Parser *parser) {
    Word *word = ARENA_NEW(parser->arena, Word);
    *word = (Word){.written = {parser->at}, .origin = parser_here(parser)};
    parser_descend(parser);
    return (Builder){parser, word, {parser->arena}};
}

static void push(Builder *builder, Piece piece) {
    builder->parser->nodes++;
    VECTOR_PUSH(builder->parser->arena, &builder->word->pieces, piece);
}

static void flush_text(Builder *builder) {
    if (builder->has_text)
        push(builder, (Piece){PIECE_TEXT, builder->quoted, buffer_text(&builder->text)});
    builder->text = (Buffer){builder->parser->arena};
    builder->has_text = false;
}

static void add_text(Builder *builder, Bytes text, bool quoted) {
    if (builder->quoted != quoted)
        flush_text(builder);
    builder->has_text = true;
    builder->quoted = quoted;
    buffer_add_bytes(&builder->text, text);
}

static void take_character(Builder *builder, bool quoted) {
    if (parser_peek(builder->parser))
        add_text(builder, (Bytes){builder->parser->at++, 1}, quoted);
}

static void add_piece(Builder *builder, Piece piece) {
    flush_text(builder);
    push(builder, piece);
    parser_descend(builder->parser);
    builder->parser->depth--;
}

static Word *builder_finish(Builder *builder) {
    Word *word = builder->word;
    flush_text(builder);
    builder->parser->depth--;
    word->written.size = (size_t)(builder->parser->at - word->written.data);
    word->origin = origin_sized(word->origin, word->written.size);
    return word;
}

static void expect_closing(Parser *parser, const char *token, Origin opened) {
    if (!parser_accept(parser, token))
        parser_fail(parser, opened, arena_printf(parser->arena, "this has no closing %s", token));
}

static void scan(Builder *builder, const char *stops, bool quoted);

static const char *take_name(Parser *parser, bool braced) {
    char first = parser_peek(parser);
    if (first && (strchr("?$!#@*-", first) || (!braced && strchr(TEXT_DIGITS, first))))
        return arena_copy(parser->arena, parser->at++, 1);

    Buffer name = {parser->arena};
    do {
        while (parser_peek(parser) && strchr(NAME_CHARACTERS, *parser->at))
            buffer_add_char(&name, *parser->at++);
    } while (parser_accept(parser, "\\\n"));
    return name.size ? buffer_text(&name) : NULL;
}

static Word *parse_operand(Parser *parser, const char *stops, bool quoted) {
    Builder operand = builder_start(parser);
    scan(&operand, stops, quoted);
    return builder_finish(&operand);
}

Word *parse_word_until(Parser *parser, const char *end) {
    const char *text_end = parser->end;
    parser->end = end;
    Word *word = parse_operand(parser, "", true);
    parser->end = text_end;
    parser->at = parser->failed ? text_end : end;
    return word;
}

static void parse_index(Parser *parser, Piece *piece) {
    if (parser_accept(parser, "[@]") || parser_accept(parser, "[*]")) {
        piece->items = parser->at[-2];
    } else if (parser_accept(parser, "[")) {
        piece->index = parse_operand(parser, "]}", true);
        piece->kind = parser_accept(parser, "]") ? piece->kind : PIECE_OPAQUE;
    }
}

static void scan_braced(Builder *builder, bool quoted, Origin opened) {
    static const char *const operations[] = {":-", ":=", ":+", ":?", "-", "=", "+",  "?", "%%", "%",
                                             "##", "#",  ",,", "^^", ",", "^", "//", "/", ":"};
    Parser *parser = builder->parser;
    Piece piece = {PIECE_VARIABLE, quoted};
    piece.is_length = !text_after(parser->at, "#}") && parser_accept(parser, "#");
    piece.is_indirect =
        !piece.is_length && !text_after(parser->at, "!}") && parser_accept(parser, "!");
    piece.text = take_name(parser, true);
    if (piece.text && strchr(TEXT_DIGITS, *piece.text) && !text_made_of(piece.text, TEXT_DIGITS))
        piece.text = NULL;
    if (piece.text && strchr(NAME_CHARACTERS, *piece.text) && !strchr(TEXT_DIGITS, *piece.text))
        parse_index(parser, &piece);
    ARRAY_EACH (operation, operations) {
        if (!piece.operation && !piece.is_length && parser_accept(parser, *operation))
            piece.operation = *operation;
    }
    if (!piece.text || (!piece.operation && parser_peek(parser) != '}') ||
        ((piece.operation || piece.is_indirect) && strchr("!#?$-", *piece.text)) ||
        (piece.is_indirect && (strchr("@*", *piece.text) || (piece.items && piece.operation))))
        piece.kind = PIECE_OPAQUE;

    /* A pattern is only quoted by quotes of its own. */
    const char *operation = piece.operation ? piece.operation : "-";
    const char *stops = *operation == '/' ? "/}" : text_equal(operation, ":") ? ":}" : "}";
    bool is_quoted = quoted && !strchr("%#/^,", *operation);
    piece.operand = parse_operand(parser, stops, is_quoted);
    if (stops[1] && parser_accept(parser, *stops == '/' ? "/" : ":"))
        piece.second = parse_operand(parser, "}", is_quoted);
    /* Within double quotes, what a single quote does here depends on bash's version. */
    if (is_quoted && memchr(piece.operand->written.data, '\'', piece.operand->written.size))
        piece.kind = PIECE_OPAQUE;
    expect_closing(parser, "}", opened);
    add_piece(builder, piece);
}

static Command *parse_substitution(Parser *parser, Origin opened) {
    __typeof__(parser->pending) outer = parser->pending;
    parser->pending = (__typeof__(outer)){0};
    Command *command = parse_list(parser);
    if (parser->pending.count)
        parser_fail(parser, opened, "a here-document that starts in here has to end in here");
    parser->pending = outer;
    expect_closing(parser, ")", opened);
    return command;
}

/* The text between backquotes loses one level of backslashes, and is then a script of its own. */
static void scan_backquotes(Builder *builder, bool in_double_quotes, bool quoted, Origin opened) {
    Parser *parser = builder->parser, inner = *parser;
    Buffer text = {parser->arena};
    for (; parser_peek(parser) && *parser->at != '`'; parser->at++) {
        bool is_escape = *parser->at == '\\' && parser->at + 1 < parser->end &&
                         strchr(in_double_quotes ? "$`\\\"" : "$`\\", parser->at[1]);
        parser->at += is_escape;
        buffer_add_char(&text, *parser->at);
    }
    expect_closing(parser, "`", opened);
    /* Without escapes it is read in place, so that its commands keep their columns. */
    if (inner.at + text.size + 1 != parser->at)
        inner.at = inner.counted = inner.line_start = buffer_text(&text);
    inner.end = inner.at + text.size;
    inner.pending = (__typeof__(inner.pending)){0};
    inner.failed = parser->failed;
    Command *command = parse_list(&inner);
    if (parser_peek(&inner))
        parser_fail(&inner, opened, "nothing is open that this could close");
    parser->nodes = inner.nodes;
    parser->failed = inner.failed;
    parser->at = inner.failed ? parser->end : parser->at;
    add_piece(builder, (Piece){PIECE_COMMAND, quoted, .command = command});
}

static void scan_ansi_c(Builder *builder, Origin opened) {
    static const char names[] = "nrte\\'\"", values[] = "\n\r\t\033\\'\"";
    Parser *parser = builder->parser;
    add_text(builder, bytes_of(""), true);
    while (parser_peek(parser) && parser_peek(parser) != '\'') {
        if (parser_accept(parser, "\\033")) {
            add_text(builder, bytes_of("\033"), true);
            continue;
        }
        if (!parser_accept(parser, "\\")) {
            take_character(builder, true);
            continue;
        }
        const char *name = parser_peek(parser) ? strchr(names, *parser->at++) : NULL;
        if (name)
            add_text(builder, (Bytes){values + (name - names), 1}, true);
        else
            add_piece(builder, (Piece){PIECE_ESCAPE, true});
    }
    expect_closing(parser, "'", opened);
}

static void scan_dollar(Builder *builder, bool quoted, Origin opened) {
    Parser *parser = builder->parser;
    const char *name, *end = parser_find_arithmetic_end(parser);
    if (end) {
        parser->at += 2;
        add_piece(builder,
                  (Piece){PIECE_ARITHMETIC, quoted, .operand = parse_word_until(parser, end)});
        parser_accept(parser, "))");
    } else if (parser_accept(parser, "(")) {
        add_piece(builder,
                  (Piece){PIECE_COMMAND, quoted, .command = parse_substitution(parser, opened)});
    } else if (parser_peek(parser) == '[' || (!quoted && parser_peek(parser) == '"') ||
               text_after(parser->at, "\\\n")) {
        add_piece(builder, (Piece){PIECE_OPAQUE, quoted});
    } else if (parser_accept(parser, "{")) {
        scan_braced(builder, quoted, opened);
    } else if (!quoted && parser_accept(parser, "'")) {
        scan_ansi_c(builder, opened);
    } else if ((name = take_name(parser, false))) {
        add_piece(builder, (Piece){PIECE_VARIABLE, quoted, name});
    } else {
        add_text(builder, bytes_of("$"), quoted);
    }
}

static void scan_escape(Builder *builder, const char *stops, bool quoted) {
    Parser *parser = builder->parser;
    if (parser_accept(parser, "\n"))
        return;
    const char *escaped = strchr(stops, '}') ? "$`\\\"}" : *stops == '"' ? "$`\\\"" : "$`\\";
    if (parser_peek(parser) && (!quoted || strchr(escaped, parser_peek(parser))))
        take_character(builder, true);
    else
        add_text(builder, bytes_of("\\"), true);
}

/* With no `stops` but a line break, this is a here-document, in which quotes are plain text. */
static void scan(Builder *builder, const char *stops, bool quoted) {
    Parser *parser = builder->parser;
    for (char next; (next = parser_peek(parser)) && !strchr(stops, next);) {
        Origin opened = parser_here(parser);
        if (parser_accept(parser, "\\")) {
            scan_escape(builder, stops, quoted);
        } else if (parser_accept(parser, "$")) {
            scan_dollar(builder, quoted, opened);
        } else if (parser_accept(parser, "`")) {
            scan_backquotes(builder, *stops == '"', quoted, opened);
        } else if (!strchr("\n", *stops) && parser_accept(parser, "\"")) {
            if (parser_peek(parser) == '"')
                add_text(builder, bytes_of(""), true);
            scan(builder, "\"", true);
            expect_closing(parser, "\"", opened);
        } else if (!quoted && parser_accept(parser, "'")) {
            add_text(builder, bytes_of(""), true);
            while (parser_peek(parser) && parser_peek(parser) != '\'')
                take_character(builder, true);
            expect_closing(parser, "'", opened);
        } else {
            take_character(builder, quoted);
        }
    }
}

Word *parse_word(Parser *parser) {
    Builder builder = builder_start(parser);
    if (parser_accept(parser, ">(") || parser_accept(parser, "<(")) {
        const char *direction = parser->at[-2] == '<' ? "<" : ">";
        add_piece(&builder, (Piece){PIECE_PROCESS, true, direction,
                                    .command = parse_substitution(parser, builder.word->origin)});
    }
    scan(&builder, " \t\n;&|<>()", false);
    Word *word = builder_finish(&builder);
    if (word->written.size && (text_after(parser->at, "<(") || text_after(parser->at, ">(")))
        parser_fail(parser, parser_here(parser), "a space is missing before this");
    return word->written.size && !parser->failed ? word : NULL;
}

Word *parse_regular_expression(Parser *parser) {
    Builder builder = builder_start(parser);
    for (size_t level = 0;;) {
        scan(&builder, level ? "()" : " \t\n;&<>()", false);
        if (parser_peek(parser) != '(' && (!level || !parser_peek(parser)))
            return builder_finish(&builder);
        level = *parser->at == '(' ? level + 1 : level - 1;
        take_character(&builder, false);
    }
}

/* Whether a backslash joins the next line to this one. */
static bool is_continued(Bytes line) {
    size_t count = 0;
    while (count < line.size && line.data[line.size - 1 - count] == '\\')
        count++;
    return count % 2;
}

static void parse_here_document(Parser *parser, const PendingHereDocument *pending) {
    bool strips_tabs = text_equal(pending->redirection->operation, "<<-");
    const char *text_end = parser->end, *body_end = NULL;
    Bytes rest = {parser->at, (size_t)(text_end - parser->at)}, line;

    for (bool is_joined = false; !body_end && bytes_take_line(&rest, &line);
         is_joined = !pending->is_literal && is_continued(line)) {
        if (!is_joined && bytes_equal(bytes_from(line, strips_tabs ? strspn(line.data, "\t") : 0),
                                      bytes_of(pending->tag)))
            body_end = line.data;
    }
    if (!body_end) {
        findings_warn(parser->findings, CODE_SCRIPT_SYNTAX, pending->origin,
                      "this here-document never ends, so it swallows the rest of the script");
        findings_help(parser->findings,
                      "'%s' has to stand alone on its line, with no spaces around it",
                      pending->tag);
    }

    Builder builder = builder_start(parser);
    parser->end = body_end ? body_end : text_end;
    while (parser_peek(parser)) {
        while (strips_tabs && parser_accept(parser, "\t"))
            continue;
        if (pending->is_literal) {
            while (parser_peek(parser) && parser_peek(parser) != '\n')
                take_character(&builder, true);
        } else {
            scan(&builder, strips_tabs ? "\n" : "", true);
        }
        take_character(&builder, true);
    }
    pending->redirection->target = builder_finish(&builder);
    pending->redirection->target->origin = pending->origin;
    parser->end = text_end;
    parser->at = parser->failed ? text_end : rest.data;
}

void parse_here_documents(Parser *parser) {
    __typeof__(parser->pending) pending = parser->pending;
    parser->pending = (__typeof__(pending)){0};
    VECTOR_EACH (document, &pending)
        parse_here_document(parser, document);
}

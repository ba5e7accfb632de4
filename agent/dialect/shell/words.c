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
    word->origin.width = (unsigned)word->written.size;
    return word;
}

static void expect_closing(Parser *parser, const char *token, Origin opened) {
    if (!parser_accept(parser, token))
        parser_fail(parser, opened, arena_printf(parser->arena, "this has no closing %s", token));
}

void parse_skip_balanced(Parser *parser, char open, char close) {
    Origin opened = parser_here(parser);
    for (size_t level = 1; level; parser->at++) {
        if (!parser_peek(parser)) {
            parser_fail(parser, opened,
                        arena_printf(parser->arena, "this has no closing %c", close));
            return;
        }
        level += *parser->at == open;
        level -= *parser->at == close;
    }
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

static void scan_braced(Builder *builder, bool quoted, Origin opened) {
    static const char *const operations[] = {":-", ":=", ":+", ":?", "-", "=",  "+",
                                             "?",  "%%", "%",  "##", "#", ",,", "^^"};
    Parser *parser = builder->parser;
    Piece piece = {PIECE_VARIABLE, quoted, take_name(parser, true)};

    if (parser_accept(parser, "[@]") || parser_accept(parser, "[*]"))
        piece.items = parser->at[-2];
    ARRAY_EACH (operation, operations) {
        if (!piece.operation && parser_accept(parser, *operation))
            piece.operation = *operation;
    }
    if (!piece.text || (!piece.operation && parser_peek(parser) != '}'))
        piece.kind = PIECE_OPAQUE;

    /* A pattern is only quoted by quotes of its own. */
    Builder operand = builder_start(parser);
    scan(&operand, "}", quoted && !(piece.operation && strchr("%#", *piece.operation)));
    piece.operand = builder_finish(&operand);
    expect_closing(parser, "}", opened);
    add_piece(builder, piece);
}

static void scan_substitution(Builder *builder, const char *closing, bool quoted, Origin opened) {
    Parser *parser = builder->parser;
    bool was_in_backquotes = parser->in_backquotes;
    parser->in_backquotes = *closing == '`';
    Command *command = parse_list(parser);
    parser->in_backquotes = was_in_backquotes;
    expect_closing(parser, closing, opened);
    add_piece(builder, (Piece){PIECE_COMMAND, quoted, .command = command});
}

static void scan_ansi_c(Builder *builder, Origin opened) {
    static const char names[] = "nt\\'\"", values[] = "\n\t\\'\"";
    Parser *parser = builder->parser;
    while (parser_peek(parser) && parser_peek(parser) != '\'') {
        if (!parser_accept(parser, "\\")) {
            take_character(builder, true);
            continue;
        }
        const char *name = parser_peek(parser) ? strchr(names, *parser->at++) : NULL;
        if (name)
            add_text(builder, (Bytes){values + (name - names), 1}, true);
        else
            add_piece(builder, (Piece){PIECE_OPAQUE, true});
    }
    expect_closing(parser, "'", opened);
}

static void scan_dollar(Builder *builder, bool quoted, Origin opened) {
    Parser *parser = builder->parser;
    const char *name;
    if (parser_accept(parser, "((")) {
        parser->at--;
        parse_skip_balanced(parser, '(', ')');
        add_piece(builder, (Piece){PIECE_OPAQUE, quoted});
    } else if (parser_accept(parser, "(")) {
        scan_substitution(builder, ")", quoted, opened);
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
    if (!quoted || strchr("$`\\", parser_peek(parser)) || strchr(stops, parser_peek(parser)))
        take_character(builder, true);
    else
        add_text(builder, bytes_of("\\"), true);
}

/* With no `stops` this is a here-document, in which quotes are plain text. */
static void scan(Builder *builder, const char *stops, bool quoted) {
    Parser *parser = builder->parser;
    for (char next; (next = parser_peek(parser)) && !strchr(stops, next);) {
        Origin opened = parser_here(parser);
        if (next == '`' && parser->in_backquotes)
            return;
        if (parser_accept(parser, "\\")) {
            scan_escape(builder, stops, quoted);
        } else if (parser_accept(parser, "$")) {
            scan_dollar(builder, quoted, opened);
        } else if (parser_accept(parser, "`")) {
            scan_substitution(builder, "`", quoted, opened);
        } else if (*stops && parser_accept(parser, "\"")) {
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
        parse_list(parser);
        expect_closing(parser, ")", builder.word->origin);
        add_piece(&builder, (Piece){PIECE_OPAQUE});
    }
    scan(&builder, " \t\n;&|<>()", false);
    Word *word = builder_finish(&builder);
    return word->written.size && !parser->failed ? word : NULL;
}

static void parse_here_document(Parser *parser, const PendingHereDocument *pending) {
    bool strips_tabs = text_equal(pending->redirection->operation, "<<-");
    const char *text_end = parser->end, *body_end = NULL;
    Bytes rest = {parser->at, (size_t)(text_end - parser->at)}, line;

    while (!body_end && bytes_take_line(&rest, &line)) {
        if (bytes_equal(bytes_from(line, strips_tabs ? strspn(line.data, "\t") : 0),
                        bytes_of(pending->tag)))
            body_end = line.data;
    }
    if (!body_end) {
        findings_warn(parser->findings, pending->origin,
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

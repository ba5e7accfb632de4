/* Finds each character of a scalar's value in the file, by reading both side by side. White space
 * is passed over on both sides, since that is all that indentation and folding change. */

#include <ctype.h>

#include "compose.h"

typedef struct {
    const char *at;
    unsigned line, column;
} Cursor;

static void advance(Cursor *cursor, size_t count) {
    for (; count && *cursor->at; count--) {
        bool ends_line = *cursor->at++ == '\n';
        cursor->line += ends_line;
        cursor->column = ends_line ? 1 : cursor->column + 1;
    }
}

static size_t character_size(const char *text) {
    size_t size = 1;
    while (((unsigned char)text[size] & 0xC0) == 0x80)
        size++;
    return size;
}

/* Past any anchor, tag and block header. libyaml counts columns in characters. */
static Cursor find_start(Origin origin) {
    Bytes rest = origin.source->text, line;
    for (unsigned number = 1; number < origin.line; number++)
        bytes_take_line(&rest, &line);
    Cursor cursor = {rest.data, origin.line, 1};
    cost_steps(origin.column);
    for (unsigned column = 1; column < origin.column && *cursor.at; column++)
        advance(&cursor, character_size(cursor.at));
    while (*cursor.at == '&' || *cursor.at == '!') {
        advance(&cursor, strcspn(cursor.at, TEXT_SPACE));
        advance(&cursor, strspn(cursor.at, TEXT_SPACE));
    }
    if (*cursor.at == '|' || *cursor.at == '>')
        advance(&cursor, strcspn(cursor.at, "\n"));
    return cursor;
}

static void skip_space(Cursor *cursor, bool has_escapes) {
    for (;;) {
        const char *at = cursor->at;
        if (has_escapes && *at == '\\' && at[1] && strchr("fnrtv" TEXT_SPACE, at[1]))
            advance(cursor, 2);
        else if (isspace((unsigned char)*at))
            advance(cursor, 1);
        else
            return;
    }
}

/* How many bytes of the file stand for the character at `inner`. 0 if they stand for another. */
static size_t written_size(const char *outer, const char *inner, char quote) {
    size_t size = character_size(inner);
    if (quote != '"' || *outer != '\\')
        return strncmp(outer, inner, size) != 0 ? 0 : size + (quote == '\'' && *inner == '\'');
    /* JSON writes a character of four bytes as two escapes. */
    return outer[1] == 'x' ? 4 : outer[1] == 'U' ? 10 : outer[1] != 'u' ? 2 : size == 4 ? 12 : 6;
}

static bool continues(const Spans *spans, Cursor inner, Cursor outer) {
    const Span *last = spans->count ? &spans->items[spans->count - 1] : NULL;
    return last && last->line == inner.line && last->origin.line == outer.line &&
           inner.column - last->column == outer.column - last->origin.column;
}

const Source *scalar_source(Arena *arena, const Doc *scalar) {
    const Source *file = scalar->origin.source;
    Source *source = source_new(arena, file->name, (Bytes){scalar->text, scalar->text_size});
    Spans *spans = ARENA_NEW(arena, Spans);
    source->spans = spans;

    Cursor inner = {source->text.data, 1, 1}, outer = find_start(scalar->origin);
    char quote = (char)(*outer.at == '"' || *outer.at == '\'' ? *outer.at : '\0');
    advance(&outer, quote != '\0');
    cost_steps(source->text.size);
    for (skip_space(&inner, false); *inner.at; skip_space(&inner, false)) {
        skip_space(&outer, quote == '"');
        size_t size = written_size(outer.at, inner.at, quote);
        if (!size) {
            VECTOR_PUSH(arena, spans, {inner.line, inner.column, scalar->origin});
            break;
        }
        if (!continues(spans, inner, outer))
            VECTOR_PUSH(
                arena, spans,
                {inner.line, inner.column, origin_new(file, outer.line, outer.column, 0), true});
        advance(&inner, character_size(inner.at));
        advance(&outer, size);
    }
    return source;
}

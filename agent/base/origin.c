#include "nodeboot/base/origin.h"

#include <sys/param.h>

/* Finding the exact column reads the source from its start, so large inputs do without it. */
enum { NARROW_MAX_BYTES = 32768 };
/* A name may come from the input, and each finding and each described setting repeats it. */
enum { NAME_MAX_BYTES = 400 };

Origin origin_moved(Origin origin, size_t line, size_t column) {
    origin.line = MIN(line, ORIGIN_MAX_PLACE) & ORIGIN_MAX_PLACE;
    origin.column = MIN(column, ORIGIN_MAX_PLACE) & ORIGIN_MAX_PLACE;
    return origin;
}

Origin origin_sized(Origin origin, size_t width) {
    origin.width = MIN(width, ORIGIN_MAX_WIDTH) & ORIGIN_MAX_WIDTH;
    return origin;
}

Origin origin_new(const Source *source, size_t line, size_t column, size_t width) {
    return origin_sized(origin_moved((Origin){source}, line, column), width);
}

Source *source_new(Arena *arena, const char *name, Bytes text) {
    Source *source = ARENA_NEW(arena, Source);
    *source = (Source){.name = text_shorten(arena, name, NAME_MAX_BYTES),
                       .text = {bytes_text(arena, text), text.size}};
    return source;
}

static bool line_at(const Source *source, unsigned number, Bytes *ret_line) {
    Bytes rest = source->text;
    for (unsigned i = 0; i < number; i++) {
        if (!bytes_take_line(&rest, ret_line))
            return false;
    }
    return number > 0;
}

/* The line and column in the whole text that the source is a part of, or 0. */
static unsigned own_line(Origin origin) {
    if (!origin.source || origin.source->built_in || !origin.line)
        return 0;
    return origin.source->lines_before + origin.line;
}

static unsigned own_column(Origin origin) {
    return own_line(origin) && origin.column ? origin.source->indent + origin.column : 0;
}

/* NULL if the source has none. White space before a line's first span counts as that span. */
static const Span *span_at(Origin origin) {
    unsigned line = own_line(origin), column = own_column(origin);
    const Spans *spans = line ? origin.source->spans : NULL;
    if (!spans || !spans->count)
        return NULL;
    size_t low = 0, high = spans->count;
    while (high - low > 1) {
        const Span *middle = &spans->items[low + (high - low) / 2];
        bool is_after = middle->line > line || (middle->line == line && middle->column > column);
        *(is_after ? &high : &low) = (size_t)(middle - spans->items);
    }
    bool is_before_first =
        spans->items[low].line < line && high < spans->count && spans->items[high].line == line;
    return &spans->items[is_before_first ? high : low];
}

static Origin follow(Origin origin, const Span *span) {
    Origin outer = span->origin;
    outer.secret |= origin.secret;
    if (span->is_copy) {
        unsigned column = own_column(origin);
        outer.width = origin.width;
        if (own_line(origin) == span->line && column > span->column)
            outer = origin_moved(outer, outer.line, (size_t)outer.column + column - span->column);
    }
    outer.column = origin.column ? outer.column : 0;
    return outer;
}

Origin origin_resolve(Origin origin) {
    for (const Span *span; (span = span_at(origin));)
        origin = follow(origin, span);
    return origin;
}

Origin origin_as_written(Origin origin) {
    for (const Span *span; (span = span_at(origin)) && !span->is_copy;)
        origin = follow(origin, span);
    return origin;
}

Origin origin_in_file(Origin origin) {
    origin = origin_resolve(origin);
    return origin.source && origin.source->holder.source ? origin_in_file(origin.source->holder)
                                                         : origin;
}

bool origin_is_made(Origin origin) {
    const Span *span = span_at(origin);
    return span && !span->is_copy;
}

bool origin_is_secret(Origin origin) {
    return origin.secret || (origin.source && origin.source->is_secret);
}

const Source *source_embed(Arena *arena, Origin origin, const char *label, const char *text) {
    Source *source = source_new(arena, label, bytes_of(text));
    if (!origin.source)
        return source;
    source->part = origin.source->part;
    source->is_secret = origin.source->is_secret;

    Bytes inner, outer;
    if (origin.line && line_at(source, 1, &inner) &&
        line_at(origin.source, origin.line + 1, &outer) &&
        bytes_equal(bytes_trim(inner), bytes_trim(outer)) && outer.size >= inner.size) {
        source->name = origin.source->name;
        source->spans = origin.source->spans;
        source->holder = origin.source->holder;
        source->lines_before = own_line(origin);
        source->indent = origin.source->indent + (unsigned)(outer.size - inner.size);
    } else {
        source->name = arena_printf(arena, "%s (%s)", origin.source->name, source->name);
        source->holder = origin;
    }
    return source;
}

const Source *source_made_at(Arena *arena, Origin origin, const char *text) {
    Source *source =
        source_new(arena, origin.source ? origin.source->name : "nodeboot", bytes_of(text));
    Spans *spans = ARENA_NEW(arena, Spans);
    VECTOR_PUSH(arena, spans, {1, 1, origin});
    source->spans = origin.source ? spans : NULL;
    source->is_secret = origin.source && origin.source->is_secret;
    return source;
}

Origin source_locate(const Source *source, const char *at, size_t width) {
    size_t line = 1, column = 1;
    cost_bytes(2 * (size_t)(at - source->text.data));
    for (const char *scan = source->text.data; scan < at; scan++) {
        line += *scan == '\n';
        column = *scan == '\n' ? 1 : column + 1;
    }
    return origin_new(source, line, column, width);
}

Origin origin_built_in(Arena *arena, const char *name) {
    Source *source = source_new(arena, name, bytes_of(""));
    source->built_in = true;
    return (Origin){.source = source};
}

bool origin_is_built_in(Origin origin) {
    const Source *source = origin_resolve(origin).source;
    return source && source->built_in;
}

unsigned origin_line(Origin origin) {
    return own_line(origin_resolve(origin));
}

unsigned origin_column(Origin origin) {
    return own_column(origin_resolve(origin));
}

const char *origin_describe(Arena *arena, Origin origin) {
    Buffer out = {arena};
    origin = origin_resolve(origin);
    buffer_add(&out, origin.source ? origin.source->name : "nodeboot");
    if (own_line(origin))
        buffer_printf(&out, ":%u", own_line(origin));
    if (own_column(origin))
        buffer_printf(&out, ":%u", own_column(origin));
    return buffer_text(&out);
}

bool origin_text(Origin origin, Bytes *ret_line) {
    return own_line(origin) && !origin_is_secret(origin) &&
           line_at(origin.source, origin.line, ret_line);
}

Origin origin_narrow(Origin origin, const char *text) {
    Bytes line;
    if (!own_column(origin) || origin.source->text.size > NARROW_MAX_BYTES || !*text ||
        !origin_text(origin, &line) || origin.column > line.size)
        return origin;
    Bytes rest = bytes_from(line, origin.column - 1);
    cost_bytes(rest.size / 4);
    const char *found = memmem(rest.data, rest.size, text, strlen(text));
    if (!found)
        return origin;
    return origin_sized(origin_moved(origin, origin.line, (size_t)(found - line.data) + 1),
                        strlen(text));
}

#include "nodeboot/base/origin.h"

/* Finding the exact column reads the source from its start, so large inputs do without it. */
enum { NARROW_MAX_BYTES = 32768 };
/* A name may come from the input, and each finding and each described setting repeats it. */
enum { NAME_MAX_BYTES = 400 };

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

const Source *source_embed(Arena *arena, Origin origin, const char *label, const char *text) {
    Source *source = source_new(arena, label, bytes_of(text));
    if (!origin.source)
        return source;
    source->part = origin.source->part;

    Bytes inner, outer;
    if (origin.line && line_at(source, 1, &inner) &&
        line_at(origin.source, origin.line + 1, &outer) &&
        bytes_equal(bytes_trim(inner), bytes_trim(outer)) && outer.size >= inner.size) {
        source->name = origin.source->name;
        source->lines_before = origin_line(origin);
        source->indent = origin.source->indent + (unsigned)(outer.size - inner.size);
    } else {
        source->name = arena_printf(arena, "%s (%s)", origin.source->name, source->name);
    }
    return source;
}

Origin source_locate(const Source *source, const char *at, size_t width) {
    Origin origin = {.source = source, .line = 1, .column = 1, .width = (unsigned)width};
    cost_bytes(2 * (size_t)(at - source->text.data));
    for (const char *scan = source->text.data; scan < at; scan++) {
        origin.line += *scan == '\n';
        origin.column = *scan == '\n' ? 1 : origin.column + 1;
    }
    return origin;
}

Origin origin_built_in(Arena *arena, const char *name) {
    Source *source = source_new(arena, name, bytes_of(""));
    source->built_in = true;
    return (Origin){.source = source};
}

bool origin_is_built_in(Origin origin) {
    return origin.source && origin.source->built_in;
}

unsigned origin_line(Origin origin) {
    if (!origin.source || origin.source->built_in || !origin.line)
        return 0;
    return origin.source->lines_before + origin.line;
}

unsigned origin_column(Origin origin) {
    return origin_line(origin) && origin.column ? origin.source->indent + origin.column : 0;
}

const char *origin_describe(Arena *arena, Origin origin) {
    Buffer out = {arena};
    buffer_add(&out, origin.source ? origin.source->name : "nodeboot");
    if (origin_line(origin))
        buffer_printf(&out, ":%u", origin_line(origin));
    if (origin_column(origin))
        buffer_printf(&out, ":%u", origin_column(origin));
    return buffer_text(&out);
}

bool origin_text(Origin origin, Bytes *ret_line) {
    return origin_line(origin) && !origin.secret && line_at(origin.source, origin.line, ret_line);
}

Origin origin_narrow(Origin origin, const char *text) {
    Bytes line;
    if (!origin_column(origin) || origin.source->text.size > NARROW_MAX_BYTES || !*text ||
        !origin_text(origin, &line) || origin.column > line.size)
        return origin;
    Bytes rest = bytes_from(line, origin.column - 1);
    cost_bytes(rest.size / 4);
    const char *found = memmem(rest.data, rest.size, text, strlen(text));
    if (found) {
        origin.column = (unsigned)(found - line.data) + 1;
        origin.width = (unsigned)strlen(text);
    }
    return origin;
}

/* Where a value came from. */
#pragma once

#include "nodeboot/base/text.h"

typedef struct Source Source;

/* Nearly every call hands one on. At 16 bytes it goes in registers, which saves much code. */
typedef struct {
    const Source *source;            /* NULL for "the input as a whole" */
    uint64_t line : 24, column : 24; /* from 1, columns in bytes; 0 if not known */
    uint64_t width : 15;
    bool secret : 1; /* neither the value nor its line is to be shown; see redact.h */
} Origin;

/* The lines and columns are enough for LIMIT_YAML_BYTES. A larger file of JSON has a source for
 * each value that is read, whose `lines_before` and `indent` say where it stands. */
enum { ORIGIN_MAX_PLACE = (1 << 24) - 1, ORIGIN_MAX_WIDTH = (1 << 15) - 1 };

/* These hold each number to its limit. */
Origin origin_new(const Source *source, size_t line, size_t column, size_t width);
Origin origin_moved(Origin origin, size_t line, size_t column);
Origin origin_sized(Origin origin, size_t width);

/* Says where a stretch of a text is from, up to the next span. */
typedef struct {
    unsigned line, column; /* of its start, with the source's `lines_before` and `indent` added */
    Origin origin;
    bool is_copy; /* it stands there letter for letter; or else it was made of the value there */
} Span;

typedef VECTOR(Span) Spans;

/* A text that was read: a file, a MIME part, or a document embedded in another. */
struct Source {
    const char *name;
    unsigned part;         /* from 1; 0 outside MIME */
    Bytes text;            /* what origins count in; LF line ends, followed by a NUL */
    unsigned lines_before; /* so that lines are reported as the user's editor counts them */
    unsigned indent;       /* columns that were removed from every line */
    bool built_in;         /* a default or a formula of ours: it has no lines to show */
    bool is_secret;        /* all of it, as if each origin in it were marked */
    /* For a text that was put together from a manifest, in order. Its places are reported as the
     * manifest's. */
    const Spans *spans;
    Origin holder; /* if its lines are not those of any file: where it stands in encoded form */
};

Source *source_new(Arena *arena, const char *name, Bytes text);
/* A source for `text`, the value found at `origin`. Its lines map back to the outer source if it
 * appears there line for line, as a YAML block does. Otherwise they count from its own start. */
const Source *source_embed(Arena *arena, Origin origin, const char *label, const char *text);
/* A source whose every place is reported as `origin`. */
const Source *source_made_at(Arena *arena, Origin origin, const char *text);
/* The origin of `width` bytes at `at`, which points into the source's text. */
Origin source_locate(const Source *source, const char *at, size_t width);

/* Follows the spans to their end: a place in the user's file, or a built-in origin. */
Origin origin_resolve(Origin origin);
/* Follows them only as far as the text was made by us, to a line that the user would recognise. */
Origin origin_as_written(Origin origin);
/* As origin_resolve, and then out of any decoded text, to where that stands. */
Origin origin_in_file(Origin origin);
/* Whether the text at `origin` was made by us, in the place of the program that launches a node. */
bool origin_is_made(Origin origin);
bool origin_is_secret(Origin origin);

Origin origin_built_in(Arena *arena, const char *name);
bool origin_is_built_in(Origin origin);
/* The line and column in the user's file, or 0. */
unsigned origin_line(Origin origin);
unsigned origin_column(Origin origin);
/* "user-data:12:5", or as much of that as is known. */
const char *origin_describe(Arena *arena, Origin origin);
/* The text of the origin's line. False if there is none to show. */
bool origin_text(Origin origin, Bytes *ret_line);
/* Narrows an origin to `text`, if that appears in its line at or after it. */
Origin origin_narrow(Origin origin, const char *text);

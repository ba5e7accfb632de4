/* Where a value came from. */
#pragma once

#include "nodeboot/base/text.h"

/* A text that was read: a file, a MIME part, or a document embedded in another. */
typedef struct {
    const char *name;
    unsigned part;         /* from 1; 0 outside MIME */
    Bytes text;            /* what origins count in; LF line ends, followed by a NUL */
    unsigned lines_before; /* so that lines are reported as the user's editor counts them */
    unsigned indent;       /* columns that were removed from every line */
    bool built_in;         /* a default or a formula of ours: it has no lines to show */
} Source;

typedef struct {
    const Source *source;  /* NULL for "the input as a whole" */
    unsigned line, column; /* from 1, columns in bytes; 0 if not known */
    unsigned width;
    bool secret; /* neither the value nor its line is to be shown; see redact.h */
} Origin;

Source *source_new(Arena *arena, const char *name, Bytes text);
/* A source for `text`, the value found at `origin`. Its lines map back to the outer source if it
 * appears there line for line, as a YAML block does. Otherwise they count from its own start. */
const Source *source_embed(Arena *arena, Origin origin, const char *label, const char *text);
/* The origin of `width` bytes at `at`, which points into the source's text. */
Origin source_locate(const Source *source, const char *at, size_t width);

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

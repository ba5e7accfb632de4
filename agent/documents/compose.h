/* Writing user data whose every stretch knows its place in the user's file. */
#pragma once

#include "nodeboot/doc/doc.h"

typedef struct {
    Source *source;
    Spans *spans;
    Buffer text;
    unsigned line, column; /* of what comes next */
    unsigned indent;       /* for each line from now on, as within a YAML block */
} Composer;

typedef enum { AS_YAML, AS_TOML } Notation;

Composer composer_new(Arena *arena, const char *file);
const Source *composer_finish(const Composer *composer);

/* Text that we make of the value at `origin`. */
void compose(Composer *composer, Origin origin, const char *format, ...) PRINTF_LIKE(3);
/* The user's own lines. */
void compose_copy(Composer *composer, const Source *source);
/* A value in flow style. */
void compose_value(Composer *composer, const Doc *value, Notation notation);
/* A whole TOML document. */
void compose_toml(Composer *composer, const Doc *map);
/* A YAML block that holds `source`, for a key or item that is indented by `indent`. */
void compose_block(Composer *composer, const Source *source, unsigned indent);

/* scalar.c: the text of a YAML or JSON scalar, with the place of each character in the file. */
const Source *scalar_source(Arena *arena, const Doc *scalar);

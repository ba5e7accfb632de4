/* TOML 1.0.0. */
#pragma once

#include "nodeboot/base/findings.h"
#include "nodeboot/doc/doc.h"

typedef enum {
    TOML_STRICT,
    /* A second header for a table adds to it, with a warning. A repeated key is still an error. */
    TOML_FORGIVE_REOPENED,
} TomlMode;

/* NULL after errors. A bad line is skipped, so that later ones are reported too. */
Doc *toml_read(Findings *findings, const Source *source, TomlMode mode);

/* `doc` is a map with no nulls. */
const char *toml_write(Arena *arena, const Doc *doc);

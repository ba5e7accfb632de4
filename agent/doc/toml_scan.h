/* TOML's tokens: keys, strings, numbers and dates. toml_read.c builds the tables. */
#pragma once

#include "nodeboot/doc/toml.h"

#define TOML_BARE_KEY TEXT_ALNUM "_-"

typedef struct {
    Findings *findings;
    const Source *source;
    const char *at, *end; /* a NUL follows `end`, so looking ahead stops there */
    const char *line_start;
    unsigned line;
} TomlScanner;

/* The origin of the text from `start`, which is on the current line, to the current position. */
Origin toml_span(const TomlScanner *scanner, const char *start);
/* Reports an error at the current position. Returns false. */
bool toml_fail(TomlScanner *scanner, const char *format, ...) PRINTF_LIKE(2);

bool toml_accept(TomlScanner *scanner, const char *token);
bool toml_accept_newline(TomlScanner *scanner);
void toml_skip_spaces(TomlScanner *scanner);
/* Spaces, then a comment if there is one. False after an error. */
bool toml_skip_comment(TomlScanner *scanner);

/* These return NULL after an error. A key is a list of its dotted pieces. */
Doc *toml_scan_key(TomlScanner *scanner);
Doc *toml_scan_scalar(TomlScanner *scanner);

/* From toml_number.c: types a string as an integer, float or date, if it is one. */
bool toml_type_bare_value(Doc *value);

#pragma once

#include "nodeboot/base/findings.h"
#include "nodeboot/doc/doc.h"

/* NULL after an error. json-c keeps no positions, so values have a source and no line. */
Doc *json_read(Findings *findings, const Source *source);
/* For a machine's reply, where nobody could act on the details: NULL if it is not JSON. */
Doc *json_parse(Arena *arena, Bytes text);
/* The same without the search for secrets, which takes most of the time for a long text. */
Doc *json_parse_unmarked(Arena *arena, Bytes text);

typedef enum { JSON_ONE_LINE, JSON_INDENTED } JsonStyle;

/* Ends in a line break. */
const char *json_write(Arena *arena, const Doc *doc, JsonStyle style);

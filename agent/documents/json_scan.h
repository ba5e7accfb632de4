/* Walks JSON where it lies. A Terraform plan is too large for a tree, and json-c keeps no lines. */
#pragma once

#include "nodeboot/base/findings.h"
#include "nodeboot/doc/doc.h"

/* The start of a value. Functions take an absent one, whose `at` is NULL, as empty. */
typedef struct {
    const char *file, *at, *line_start;
    unsigned line;
} JsonPlace;

typedef struct {
    JsonPlace key, value; /* a list's item has no key */
    JsonPlace rest;
} JsonMember;

/* `text` ends in a NUL. False unless it is one value; `ret_place` is then where it goes wrong. */
bool json_open(const char *file, Bytes text, JsonPlace *ret_place);

bool json_next(JsonMember *member);
#define JSON_EACH(member, place) for (JsonMember member = {.rest = (place)}; json_next(&(member));)
JsonPlace json_get(JsonPlace map, const char *key);
/* Whether it is this string, with no escapes. */
bool json_is(JsonPlace place, const char *text);
bool json_is_true(JsonPlace place);

/* Its source holds only the value's own text, so no excerpt shows a neighbour's secret. */
Origin json_origin(Arena *arena, JsonPlace place);
/* False, with one error, once too much of a file is kept in the arena of `findings`. */
bool file_has_room(Findings *findings, const char *file);
/* NULL for an absent value, or after an error. */
Doc *json_to_doc(Findings *findings, JsonPlace place);

/* A script of sed, parsed. */
#pragma once

#include "pattern.h"

/* With no member set, there is no address. */
typedef struct {
    Pattern *pattern;
    size_t line;
    bool is_last;
} SedAddress;

typedef struct {
    SedAddress from, to;
    char name; /* one of s, a, i, c, d and p */

    /* Of a, i and c: lines. Of s: the replacement, where \0 to \9 and \\ are the only escapes. */
    const char *text;
    Pattern *pattern;
    bool is_global, prints;

    enum { RANGE_AHEAD, RANGE_OPEN, RANGE_CLOSED } range; /* changes as the script runs */
} SedCommand;

typedef VECTOR(SedCommand) SedScript;

static inline bool sed_address_is_set(const SedAddress *address) {
    return address->pattern || address->line || address->is_last;
}

/* Adds the commands of one expression. False if it is not valid, or is outside the list. */
bool sed_script_add(Arena *arena, SedScript *script, const char *expression, PatternSyntax syntax);

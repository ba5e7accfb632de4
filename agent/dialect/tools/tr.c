/* tr with sets of ASCII characters: it translates, deletes or squeezes them. */

#include <ctype.h>

#include "nodeboot/base/cost.h"
#include "tool.h"

static const struct {
    const char *name;
    int (*has)(int character);
} classes[] = {
    {"[:lower:]", islower}, {"[:upper:]", isupper}, {"[:digit:]", isdigit},
    {"[:space:]", isspace}, {"[:blank:]", isblank},
};

/* NUL at an escape that is outside the list. */
static char read_character(const char **at) {
    char character = *(*at)++;
    if (character != '\\')
        return character;
    character = tool_escape(**at, "nrt\\\"/");
    *at += character ? 1 : 0;
    return character;
}

/* Writes out a class, which has to be the whole set, or else the ranges. NULL if that fails. */
static const char *read_set(Arena *arena, const char *at, bool *ret_is_class) {
    Buffer set = {arena};
    ARRAY_EACH (class, classes) {
        for (int character = 1; text_equal(at, class->name) && character < 128; character++) {
            if (class->has(character))
                buffer_add_char(&set, (char)character);
        }
    }
    *ret_is_class = set.size;
    if (set.size)
        return buffer_text(&set);
    if (!bytes_are_ascii(bytes_of(at)) || (strchr(at, '[') && strpbrk(strchr(at, '['), ":=*")))
        return NULL;
    while (*at) {
        char first = read_character(&at), last = first;
        if (first && at[0] == '-' && at[1]) {
            at++;
            last = read_character(&at);
        }
        if (!first || last < first)
            return NULL;
        for (int character = (unsigned char)first; character <= last; character++)
            buffer_add_char(&set, (char)character);
    }
    return set.size ? buffer_text(&set) : NULL;
}

bool tool_tr(Tool *tool) {
    if (!tool_read_options(tool, "+ds", STRINGS("d--delete", "s--squeeze-repeats")))
        return false;
    const Strings *sets = &tool->operands;
    bool deletes = tool->options['d'], squeezes = tool->options['s'], is_class;
    if ((deletes && squeezes) || sets->count < (deletes || squeezes ? 1 : 2) ||
        sets->count > (deletes ? 1 : 2))
        return false;
    const char *from = read_set(tool->arena, sets->items[0], &is_class),
               *to = read_set(tool->arena, sets->items[sets->count - 1], &is_class);
    /* A class can be the target only of a change of case. */
    if (!from || !to ||
        (sets->count == 2 && is_class &&
         !(TEXT_IN(sets->items[0], "[:lower:]", "[:upper:]") && isalpha((unsigned char)*to))))
        return false;

    /* A shorter second set is filled up with its last character. */
    char becomes[256] = {0};
    bool is_squeezed[256] = {0};
    for (const char *target = to; *from; from++, target += target[1] ? 1 : 0)
        becomes[(unsigned char)*from] = *target;
    for (; squeezes && *to; to++)
        is_squeezed[(unsigned char)*to] = true;

    const char *text = tool_input(tool, sets->count);
    for (char previous = '\0'; text && *text; text++) {
        char changed = becomes[(unsigned char)*text], character = (char)(changed ? changed : *text);
        cost_steps(1);
        if (!(deletes && changed) &&
            !(character == previous && is_squeezed[(unsigned char)character]))
            buffer_add_char(&tool->out, character);
        previous = character;
    }
    return text;
}

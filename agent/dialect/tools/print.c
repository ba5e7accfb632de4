/* echo and printf. Under sudo or env a script gets the programs of coreutils and not bash's own, so
 * the list has only what both print alike. */

#include <inttypes.h>

#include "nodeboot/base/cost.h"
#include "tool.h"

static bool print_octal(Tool *tool, const char **at) {
    unsigned code = 0;
    for (int i = 0; i < 3 && **at >= '0' && **at <= '7'; i++)
        code = code * 8 + (unsigned)(*(*at)++ - '0');
    buffer_add_char(&tool->out, (char)code);
    return code > 0 && code < 256;
}

/* `at` is just past a backslash. One that starts no escape is printed. */
static bool print_escape(Tool *tool, const char **at, bool is_format) {
    char letter = **at, meaning = tool_escape(letter, is_format ? "abefnrtv\\\"" : "abefnrtv\\");
    if (is_format ? letter >= '0' && letter <= '7' : letter == '0') {
        *at += !is_format;
        return print_octal(tool, at);
    }
    if (letter && strchr(is_format ? "cxuUE'?%" : "cxuUE1234567", letter))
        return false;
    buffer_add_char(&tool->out, (char)(meaning ? meaning : '\\'));
    *at += meaning ? 1 : 0;
    return true;
}

/* Prints up to the end, or up to the next conversion of a format. */
static bool print_escaped(Tool *tool, const char **at, bool is_format) {
    for (;;) {
        size_t size = strcspn(*at, is_format ? "\\%" : "\\");
        buffer_add_bytes(&tool->out, (Bytes){*at, size});
        *at += size;
        if (**at != '\\')
            return true;
        ++*at;
        if (!print_escape(tool, at, is_format))
            return false;
    }
}

bool tool_echo(Tool *tool) {
    const Strings *words = &tool->run->words;
    if (words->count == 2 && TEXT_IN(words->items[1], "--help", "--version"))
        return false;

    bool ends_line = true, has_escapes = false;
    size_t first = 1;
    for (; first < words->count; first++) {
        const char *letters = text_after(words->items[first], "-");
        if (!letters || !text_made_of(letters, "neE"))
            break;
        for (; *letters; letters++) {
            ends_line &= *letters != 'n';
            has_escapes = *letters == 'n' ? has_escapes : *letters == 'e';
        }
    }
    for (size_t i = first; i < words->count; i++) {
        const char *word = words->items[i];
        buffer_add(&tool->out, i > first ? " " : "");
        if (!has_escapes)
            buffer_add(&tool->out, word);
        else if (!print_escaped(tool, &word, false))
            return false;
    }
    buffer_add(&tool->out, ends_line ? "\n" : "");
    return true;
}

/* %s or %d. `value` is NULL if no argument is left. */
static bool print_conversion(Tool *tool, char letter, const char *value) {
    value = value ? value : letter == 'd' ? "0" : "";
    buffer_add(&tool->out, value);
    /* A leading zero would make the number octal. */
    int64_t number;
    return letter == 's' || (letter == 'd' && text_to_int(value, &number) &&
                             text_equal(value, arena_printf(tool->arena, "%" PRId64, number)));
}

bool tool_printf(Tool *tool) {
    const Strings *words = &tool->run->words;
    size_t next = words->count > 1 && text_equal(words->items[1], "--") ? 2 : 1;
    if (next == words->count || (next == 1 && *words->items[1] == '-'))
        return false;
    const char *format = words->items[next++];

    /* The format is used again while arguments are left. */
    do {
        size_t before = next;
        cost_steps(4 * strlen(format));
        for (const char *at = format; *at;) {
            if (*at != '%') {
                if (!print_escaped(tool, &at, true))
                    return false;
            } else if (*++at == '%') {
                buffer_add_char(&tool->out, *at++);
            } else {
                if (!print_conversion(tool, *at++, next < words->count ? words->items[next] : NULL))
                    return false;
                next++;
            }
        }
        /* coreutils warns of arguments that nothing uses. */
        if (next == before)
            return next == words->count;
    } while (next < words->count);
    return true;
}

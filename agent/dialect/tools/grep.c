/* GNU grep, with one expression and one file. */

#include "pattern.h"
#include "tool.h"

/* Since version 3.8, grep warns of a backslash that has no effect. */
static bool has_stray_backslash(const char *text) {
    while ((text = strchr(text, '\\'))) {
        if (!text[1] || !strchr("\\.[]*^$(){}|+?sSwW", text[1]))
            return true;
        text += 2;
    }
    return false;
}

static Pattern *read_pattern(Tool *tool, const char *text) {
    PatternSyntax syntax = tool->options['F']   ? PATTERN_FIXED
                           : tool->options['E'] ? PATTERN_EXTENDED
                                                : PATTERN_BASIC;
    if (strchr(text, '\n') ||
        (tool->options['F'] ? !!tool->options['E'] : has_stray_backslash(text)))
        return NULL;
    return pattern_new(tool->arena, text, syntax, tool->options['i']);
}

static void print_found(Tool *tool, size_t number, Bytes text) {
    if (tool->options['n'])
        buffer_printf(&tool->out, "%zu:", number);
    tool_print_line(tool, text);
}

/* `groups` holds the first match. */
static void print_matches(Tool *tool, Pattern *pattern, Bytes line, size_t number,
                          regmatch_t *groups, bool *gave_up) {
    size_t from;
    do {
        size_t start = (size_t)groups[0].rm_so, end = (size_t)groups[0].rm_eo;
        if (end > start)
            print_found(tool, number, (Bytes){line.data + start, end - start});
        from = end + (start == end);
    } while (from < line.size && pattern_find(pattern, line, from, groups, gave_up));
}

bool tool_grep(Tool *tool) {
    if (!tool_read_options(tool, "qsvFEiocxne:",
                           STRINGS("q--quiet", "q--silent", "v--invert-match", "F--fixed-strings",
                                   "E--extended-regexp", "i--ignore-case", "o--only-matching",
                                   "c--count", "e--regexp")))
        return false;
    const char *const *options = tool->options;
    size_t first_file = options['e'] ? 0 : 1;
    if (tool->expressions.count > 1 || tool->operands.count < first_file ||
        (options['o'] && (options['v'] || options['x'])))
        return false;
    Pattern *pattern = read_pattern(tool, first_file ? tool->operands.items[0] : options['e']);
    const char *rest = pattern ? tool_input(tool, first_file) : NULL;
    /* Whether other text counts as binary depends on the locale. */
    if (!rest || (!options['q'] && !bytes_are_ascii(bytes_of(rest))))
        return false;

    size_t count = 0;
    bool gave_up = false, prints = !options['q'] && !options['c'];
    Bytes line;
    for (size_t number = 1; !gave_up && tool_take_line(&rest, &line); number++) {
        regmatch_t groups[PATTERN_GROUPS];
        bool matches = pattern_find(pattern, line, 0, groups, &gave_up) &&
                       (!options['x'] || (size_t)(groups[0].rm_eo - groups[0].rm_so) == line.size);
        if (matches == !!options['v'])
            continue;
        count++;
        if (prints && options['o'])
            print_matches(tool, pattern, line, number, groups, &gave_up);
        else if (prints)
            print_found(tool, number, line);
    }
    if (options['c'] && !options['q'])
        buffer_printf(&tool->out, "%zu\n", count);
    tool->run->status = count ? 0 : 1;
    return !gave_up;
}

/* Shell patterns, as in `case` and ${name%pattern}. */

#include <fnmatch.h>

#include "shell.h"

bool is_ascii(const char *text) {
    Bytes bytes = {text, strlen(text)};
    cost_bytes(bytes.size);
    return bytes_are_ascii(bytes);
}

/* Extended patterns and unfinished brackets are left out, and so is what depends on the locale. */
static bool is_followed(const char *text, const char *pattern) {
    const char *bracket = strrchr(pattern, '[');
    return !strchr(pattern, '(') && !text_ends_with(pattern, "\\") &&
           (!bracket || (bracket > pattern && bracket[-1] == '\\') || strchr(bracket, ']')) &&
           (!strpbrk(pattern, "?[") || (is_ascii(text) && is_ascii(pattern)));
}

static bool matches(const char *pattern, const char *text, size_t size) {
    size_t pattern_size = strlen(pattern);
    cost_steps(4 + (strchr(pattern, '*') ? (size + 1) * pattern_size : size + pattern_size) / 2);
    return fnmatch(pattern, text, 0) == 0;
}

static bool matches_part(const char *pattern, char *text, size_t start, size_t end) {
    char after = text[end];
    text[end] = '\0';
    bool result = matches(pattern, text + start, end - start);
    text[end] = after;
    return result;
}

void shell_match(Shell *shell, const Value *text, const Value *pattern) {
    const char *subject = value_text(shell->arena, text), *glob = value_text(shell->arena, pattern);
    if (is_text(pattern) && text_equal(glob, "*"))
        shell_set_status(shell, 0);
    else if (is_unknown(text) || is_unknown(pattern))
        shell_expect(shell, EXPECT_NOTHING, is_unknown(text) ? text : pattern);
    else if (!is_followed(subject, glob))
        shell_expect(shell, EXPECT_NOTHING,
                     shell_unknown(shell, "whether a pattern matches", NULL));
    else
        shell_set_status(shell, !matches(glob, subject, text->size));
}

static const char *trim(char *text, const char *operation, const char *pattern) {
    size_t size = strlen(text);
    for (size_t i = 0; i <= size; i++) {
        size_t cut = operation[1] ? size - i : i;
        if (*operation == '#' && matches_part(pattern, text, 0, cut))
            return text + cut;
        if (*operation == '%' && matches_part(pattern, text, size - cut, size)) {
            text[size - cut] = '\0';
            break;
        }
    }
    return text;
}

static const char *replace(Arena *arena, char *text, bool all, const char *pattern,
                           const char *replacement) {
    Buffer out = {arena};
    size_t size = strlen(text), start = 0, longest = strchr(pattern, '*') ? size : strlen(pattern);
    for (bool goes_on = true; goes_on && start < size;) {
        size_t end = size - start > longest ? start + longest : size;
        while (end > start && !matches_part(pattern, text, start, end))
            end--;
        if (end == start) {
            buffer_add_char(&out, text[start++]);
            continue;
        }
        buffer_add(&out, replacement);
        start = end;
        goes_on = all;
    }
    buffer_add(&out, text + start);
    return buffer_text(&out);
}

const char *pattern_edit(Arena *arena, const char *text, const char *operation, const char *pattern,
                         const char *replacement) {
    if (!is_followed(text, pattern))
        return NULL;
    if (*operation != '/')
        return trim(arena_strdup(arena, text), operation, pattern);
    /* A first # or % anchors the pattern, and since bash 5.2 an & stands for the match. */
    if (!*pattern || strchr("#%", *pattern) || strpbrk(replacement, "&\\") ||
        (!*text && strchr(pattern, '*')))
        return NULL;
    return replace(arena, arena_strdup(arena, text), operation[1], pattern, replacement);
}

bool shape_may_be(Arena *arena, const char *shape, const char *text) {
    size_t size = strcspn(shape, "[\\");
    return matches(shape[size] ? arena_printf(arena, "%.*s*", (int)size, shape) : shape, text,
                   strlen(text));
}

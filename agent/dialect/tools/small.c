/* The tools of coreutils that take a few lines each. */

#include "nodeboot/base/encoding.h"
#include "tool.h"

static bool to_count(const char *text, size_t *ret_count) {
    return tool_take_count(&text, ret_count) && !*text;
}

/* The value of -n for head or tail, which may also be written as in `head -1`. */
static const char *read_line_count(Tool *tool) {
    const Strings *words = &tool->run->words;
    const char *digits = words->count > 1 ? text_after(words->items[1], "-") : NULL;
    if (!digits || !text_made_of(digits, TEXT_DIGITS)) {
        if (!tool_read_options(tool, "n:", STRINGS("n--lines")))
            return NULL;
        return tool->options['n'] ? tool->options['n'] : "10";
    }
    if (words->count > 3 || (words->count == 3 && *words->items[2] == '-'))
        return NULL;
    if (words->count == 3)
        VECTOR_PUSH(tool->arena, &tool->operands, words->items[2]);
    return digits;
}

static const char *skip_lines(const char *text, size_t count) {
    for (Bytes line; count && tool_take_line(&text, &line);)
        count--;
    return text;
}

bool tool_head(Tool *tool) {
    size_t count;
    const char *number = read_line_count(tool);
    const char *text = number && to_count(number, &count) ? tool_input(tool, 0) : NULL;
    if (text)
        buffer_add_bytes(&tool->out, (Bytes){text, (size_t)(skip_lines(text, count) - text)});
    return text;
}

bool tool_tail(Tool *tool) {
    size_t count, total = 0;
    const char *number = read_line_count(tool);
    bool is_from_start = number && *number == '+';
    const char *text =
        number && to_count(number + is_from_start, &count) ? tool_input(tool, 0) : NULL;
    /* `tail +2` is an old way to write `tail -n +2`. */
    if (!text || (tool->operands.count && *tool->operands.items[0] == '+'))
        return false;
    Bytes line;
    for (const char *rest = text; tool_take_line(&rest, &line);)
        total++;
    size_t skipped = is_from_start ? count - (count > 0) : total - (count < total ? count : total);
    buffer_add(&tool->out, skip_lines(text, skipped));
    return true;
}

/* Versions disagree on text that base64 itself would not have written. */
static bool decode(Tool *tool, const char *text) {
    const char *joined = text_replace(tool->arena, text, "\n", "");
    Bytes bytes;
    if (!base64_decode(tool->arena, bytes_of(joined), &bytes) ||
        !text_equal(base64_encode(tool->arena, bytes), joined) || strlen(bytes.data) != bytes.size)
        return false;
    buffer_add_bytes(&tool->out, bytes);
    return true;
}

bool tool_base64(Tool *tool) {
    size_t width = 76;
    if (!tool_read_options(tool, "dw:", STRINGS("d--decode", "w--wrap")) ||
        (tool->options['w'] && !to_count(tool->options['w'], &width)))
        return false;
    const char *text = tool_input(tool, 0);
    if (!text || tool->options['d'])
        return text && decode(tool, text);

    Bytes rest = bytes_of(base64_encode(tool->arena, bytes_of(text)));
    while (width && rest.size) {
        size_t size = width < rest.size ? width : rest.size;
        tool_print_line(tool, (Bytes){rest.data, size});
        rest = bytes_from(rest, size);
    }
    buffer_add_bytes(&tool->out, rest);
    return true;
}

/* Counts upwards, in whole numbers. */
bool tool_seq(Tool *tool) {
    enum { NUMBERS_MAX = 10000 };
    const Strings *words = &tool->run->words;
    size_t first = 1, step = 1, last;
    if (words->count < 2 || words->count > 4 || !to_count(words->items[words->count - 1], &last) ||
        (words->count > 2 && !to_count(words->items[1], &first)) ||
        (words->count > 3 && !to_count(words->items[2], &step)) || !step ||
        (last > first && (last - first) / step >= NUMBERS_MAX))
        return false;
    for (; first <= last; first += step)
        buffer_printf(&tool->out, "%zu\n", first);
    return true;
}

/* Drops the slashes at the end, but for the root's. */
static Bytes without_slashes(Bytes path) {
    while (path.size > 1 && path.data[path.size - 1] == '/')
        path.size--;
    return path;
}

bool tool_basename(Tool *tool) {
    const Strings *operands = &tool->operands;
    if (!tool_read_options(tool, "+", NULL) || !operands->count || operands->count > 2)
        return false;
    const char *name = bytes_text(tool->arena, without_slashes(bytes_of(operands->items[0])));
    if (!text_equal(name, "/"))
        name = text_base_name(name);
    if (operands->count == 2 && !text_equal(name, operands->items[1]))
        name = text_without_suffix(tool->arena, name, operands->items[1]);
    tool_print_line(tool, bytes_of(name));
    return true;
}

bool tool_dirname(Tool *tool) {
    if (!tool_read_options(tool, "", NULL) || tool->operands.count != 1)
        return false;
    Bytes path = without_slashes(bytes_of(tool->operands.items[0]));
    while (path.size && path.data[path.size - 1] != '/')
        path.size--;
    tool_print_line(tool, path.size ? without_slashes(path) : bytes_of("."));
    return true;
}

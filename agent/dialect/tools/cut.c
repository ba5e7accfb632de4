/* cut, by fields or by characters. */

#include "tool.h"

typedef struct {
    size_t first, last;
} Range;

typedef VECTOR(Range) Ranges;

/* A list such as "1,3-5,7-". */
static bool read_ranges(Arena *arena, const char *at, Ranges *ranges) {
    do {
        Range range = {1, SIZE_MAX};
        bool has_first = tool_take_count(&at, &range.first);
        if (*at == '-') {
            at++;
            if (!tool_take_count(&at, &range.last) && !has_first)
                return false;
        } else {
            range.last = has_first ? range.first : 0;
        }
        if (!range.first || range.first > range.last)
            return false;
        VECTOR_PUSH(arena, ranges, range);
    } while (*at++ == ',');
    return !at[-1];
}

static bool is_wanted(const Ranges *ranges, size_t number) {
    VECTOR_EACH (range, ranges) {
        if (number >= range->first && number <= range->last)
            return true;
    }
    return false;
}

static void print_fields(Tool *tool, Bytes line, const Ranges *ranges, char delimiter) {
    bool is_first = true;
    for (size_t number = 1;; number++) {
        const char *end = memchr(line.data, delimiter, line.size);
        size_t size = end ? (size_t)(end - line.data) : line.size;
        if (is_wanted(ranges, number)) {
            buffer_add_bytes(&tool->out, (Bytes){&delimiter, !is_first});
            buffer_add_bytes(&tool->out, (Bytes){line.data, size});
            is_first = false;
        }
        if (!end)
            break;
        line = bytes_from(line, size + 1);
    }
    buffer_add_char(&tool->out, '\n');
}

static void print_characters(Tool *tool, Bytes line, const Ranges *ranges) {
    for (size_t i = 0; i < line.size; i++) {
        if (is_wanted(ranges, i + 1))
            buffer_add_char(&tool->out, line.data[i]);
    }
    buffer_add_char(&tool->out, '\n');
}

bool tool_cut(Tool *tool) {
    if (!tool_read_options(tool, "d:f:c:", STRINGS("d--delimiter", "f--fields", "c--characters")))
        return false;
    const char *fields = tool->options['f'], *characters = tool->options['c'];
    const char *delimiter = tool->options['d'] ? tool->options['d'] : "\t";
    Ranges ranges = {0};
    if (!fields == !characters || (characters && tool->options['d']) || strlen(delimiter) != 1 ||
        *delimiter == '\n' || !bytes_are_ascii(bytes_of(delimiter)) ||
        !read_ranges(tool->arena, fields ? fields : characters, &ranges))
        return false;

    const char *rest = tool_input(tool, 0);
    if (!rest || (characters && !bytes_are_ascii(bytes_of(rest))))
        return false;
    for (Bytes line; tool_take_line(&rest, &line);) {
        if (characters)
            print_characters(tool, line, &ranges);
        else if (memchr(line.data, *delimiter, line.size))
            print_fields(tool, line, &ranges, *delimiter);
        else
            tool_print_line(tool, line);
    }
    return true;
}

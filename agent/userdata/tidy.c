#include "nodeboot/userdata/tidy.h"

#include <ctype.h>

Bytes tidy_skip_bom(Bytes text) {
    return bytes_start_with(text, "\xEF\xBB\xBF") ? bytes_from(text, 3) : text;
}

Bytes tidy_lone_returns(Arena *arena, Bytes text) {
    if (memchr(text.data, '\n', text.size))
        return text;
    char *copy = arena_copy(arena, text.data, text.size);
    for (char *at = copy; (at = strchr(at, '\r'));)
        *at = '\n';
    return (Bytes){copy, text.size};
}

Bytes tidy_skip_blank_lines(Bytes text) {
    Bytes rest = text, line;
    while (bytes_take_line(&rest, &line) && !bytes_trim(line).size)
        text = rest;
    return text;
}

Bytes tidy_first_indent(Bytes text) {
    size_t size = 0;
    while (size < text.size && isblank((unsigned char)text.data[size]))
        size++;
    return (Bytes){text.data, size};
}

static size_t shared_size(Bytes a, Bytes b) {
    size_t size = 0;
    while (size < a.size && size < b.size && a.data[size] == b.data[size])
        size++;
    return size;
}

Bytes tidy_common_indent(Bytes text) {
    Bytes indent = tidy_first_indent(tidy_skip_blank_lines(text)), line;
    while (indent.size && bytes_take_line(&text, &line)) {
        if (bytes_trim(line).size)
            indent.size = shared_size(indent, line);
    }
    return indent;
}

Bytes tidy_lines(Arena *arena, Bytes text, Bytes indent) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Buffer out = {scratch};
    Bytes line;
    while (bytes_take_line(&text, &line)) {
        buffer_add_bytes(
            &out, bytes_from(line, shared_size(indent, line) == indent.size ? indent.size : 0));
        buffer_add_char(&out, '\n');
    }
    return (Bytes){bytes_text(arena, buffer_bytes(&out)), out.size};
}

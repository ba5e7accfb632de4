#include "nodeboot/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

/* The C library's searches and comparisons take this many bytes in the time of one of ours. */
enum { FAST_BYTES = 8 };

Bytes bytes_of(const char *text) {
    size_t size = strlen(text);
    cost_bytes(size / FAST_BYTES);
    return (Bytes){text, size};
}

bool bytes_are_ascii(Bytes bytes) {
    for (size_t i = 0; i < bytes.size; i++) {
        if (bytes.data[i] & 0x80)
            return false;
    }
    return true;
}

bool bytes_equal(Bytes a, Bytes b) {
    cost_bytes(a.size == b.size ? a.size / FAST_BYTES : 0);
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

bool bytes_start_with(Bytes bytes, const char *prefix) {
    size_t size = bytes_of(prefix).size;
    return bytes.size >= size && memcmp(bytes.data, prefix, size) == 0;
}

bool bytes_contain(Bytes bytes, const char *word) {
    return bytes.size && memmem(bytes.data, bytes.size, word, strlen(word));
}

Bytes bytes_from(Bytes bytes, size_t offset) {
    return (Bytes){bytes.data + offset, bytes.size - offset};
}

Bytes bytes_trim(Bytes bytes) {
    size_t size = bytes.size;
    while (bytes.size && isspace((unsigned char)bytes.data[0]))
        bytes = bytes_from(bytes, 1);
    while (bytes.size && isspace((unsigned char)bytes.data[bytes.size - 1]))
        bytes.size--;
    cost_bytes(size - bytes.size);
    return bytes;
}

bool bytes_take_line(Bytes *rest, Bytes *ret_line) {
    if (!rest->size)
        return false;
    const char *end = memchr(rest->data, '\n', rest->size);
    Bytes line = {rest->data, end ? (size_t)(end - rest->data) : rest->size};
    cost_bytes(line.size / FAST_BYTES);
    *rest = bytes_from(*rest, line.size + (end ? 1 : 0));
    if (line.size && line.data[line.size - 1] == '\r')
        line.size--;
    *ret_line = line;
    return true;
}

const char *bytes_text(Arena *arena, Bytes bytes) {
    return arena_copy(arena, bytes.data, bytes.size);
}

size_t bytes_utf8_prefix(Bytes bytes) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *data = (const unsigned char *)bytes.data;
    size_t at = 0;

    cost_bytes(bytes.size);
    while (at < bytes.size) {
        if (data[at] < 0x80) {
            at++;
            continue;
        }
        size_t length = data[at] >= 0xF0 ? 4 : data[at] >= 0xE0 ? 3 : 2;
        if (data[at] < 0xC0 || data[at] > 0xF7 || length > bytes.size - at)
            return at;
        uint32_t point = data[at] & (0x7FU >> length);
        for (size_t i = 1; i < length; i++) {
            if ((data[at + i] & 0xC0) != 0x80)
                return at;
            point = point << 6 | (data[at + i] & 0x3FU);
        }
        if (point < smallest[length] || point > 0x10FFFF || (point >= 0xD800 && point <= 0xDFFF))
            return at;
        at += length;
    }
    return at;
}

bool text_equal(const char *a, const char *b) {
    if (!a || !b)
        return a == b;
    return *a == *b && bytes_equal(bytes_of(a), bytes_of(b));
}

const char *text_after(const char *text, const char *prefix) {
    size_t size = bytes_of(prefix).size;
    return strncmp(text, prefix, size) == 0 ? text + size : NULL;
}

bool text_ends_with(const char *text, const char *suffix) {
    size_t size = bytes_of(text).size, suffix_size = bytes_of(suffix).size;
    return size >= suffix_size && strcmp(text + size - suffix_size, suffix) == 0;
}

bool text_made_of(const char *text, const char *characters) {
    size_t size = strspn(text, characters);
    cost_bytes(size + strlen(characters));
    return size && !text[size];
}

bool text_is_plain(const char *text) {
    cost_bytes(bytes_of(text).size);
    for (const char *at = text; *at; at++) {
        if (iscntrl((unsigned char)*at))
            return false;
    }
    return !text[bytes_utf8_prefix(bytes_of(text))];
}

bool text_in(const char *text, const char *const *choices) {
    while (*choices && !text_equal(text, *choices))
        choices++;
    return *choices;
}

const char *text_trim(Arena *arena, const char *text) {
    return bytes_text(arena, bytes_trim(bytes_of(text)));
}

const char *text_shorten(Arena *arena, const char *text, size_t max_bytes) {
    if (strnlen(text, max_bytes + 1) <= max_bytes)
        return text;
    return arena_printf(arena, "%.*s...", (int)bytes_utf8_prefix((Bytes){text, max_bytes}), text);
}

const char *text_lower(Arena *arena, const char *text) {
    char *lower = arena_strdup(arena, text);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return lower;
}

const char *text_upper_snake(Arena *arena, const char *text) {
    char *upper = arena_strdup(arena, text);
    for (char *at = upper; *at; at++)
        *at = (char)(*at == '-' ? '_' : toupper((unsigned char)*at));
    return upper;
}

const char *text_shell_quote(Arena *arena, const char *text) {
    return arena_printf(arena, "'%s'", text_replace(arena, text, "'", "'\\''"));
}

const char *text_without_suffix(Arena *arena, const char *text, const char *suffix) {
    return text_ends_with(text, suffix) ? arena_copy(arena, text, strlen(text) - strlen(suffix))
                                        : text;
}

const char *text_replace(Arena *arena, const char *text, const char *from, const char *to) {
    Buffer out = {arena};
    cost_bytes(bytes_of(text).size);
    for (const char *found; (found = strstr(text, from)); text = found + strlen(from)) {
        buffer_add_bytes(&out, (Bytes){text, (size_t)(found - text)});
        buffer_add(&out, to);
    }
    buffer_add(&out, text);
    return buffer_text(&out);
}

const char *text_base_name(const char *path) {
    const char *slash = strrchr(bytes_of(path).data, '/');
    return slash ? slash + 1 : path;
}

const char *text_cut(Arena *arena, const char *text, char separator, const char **ret_head) {
    size_t size = strcspn(text, (char[]){separator, '\0'});
    cost_bytes(size / FAST_BYTES);
    *ret_head = text[size] ? arena_copy(arena, text, size) : text;
    return text[size] ? text + size + 1 : NULL;
}

Strings text_split(Arena *arena, const char *text, const char *separators) {
    Strings pieces = {0};
    while (*text) {
        size_t size = strcspn(text, separators);
        cost_bytes(size);
        Bytes piece = bytes_trim((Bytes){text, size});
        if (piece.size)
            VECTOR_PUSH(arena, &pieces, bytes_text(arena, piece));
        text += size + (text[size] ? 1 : 0);
    }
    return pieces;
}

bool text_to_int(const char *text, int64_t *ret_number) {
    if (!text_made_of(text + (*text == '-' || *text == '+'), TEXT_DIGITS))
        return false;
    errno = 0;
    int64_t number = strtoll(text, NULL, 10);
    if (errno)
        return false;
    *ret_number = number;
    return true;
}

bool strings_contain(const Strings *strings, const char *text) {
    VECTOR_EACH (item, strings) {
        if (text_equal(*item, text))
            return true;
    }
    return false;
}

Strings strings_of(Arena *arena, const char *const *items) {
    Strings strings = {0};
    for (; *items; items++)
        VECTOR_PUSH(arena, &strings, *items);
    return strings;
}

const char *strings_join(Arena *arena, const Strings *strings, const char *separator) {
    Buffer out = {arena};
    VECTOR_EACH (item, strings) {
        buffer_add(&out, item == strings->items ? "" : separator);
        buffer_add(&out, *item);
    }
    return buffer_text(&out);
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(Strings *strings) {
    if (strings->count)
        qsort(strings->items, strings->count, sizeof(*strings->items), compare_strings);
}

void buffer_add_bytes(Buffer *buffer, Bytes bytes) {
    cost_bytes(bytes.size / FAST_BYTES);
    if (!bytes.size)
        return;
    if (!buffer->data || buffer->size + bytes.size >= buffer->capacity) {
        size_t capacity = 2 * buffer->size + bytes.size + 15;
        char *grown = arena_alloc(buffer->arena, capacity);
        buffer->data = memcpy(grown, buffer_text(buffer), buffer->size);
        buffer->capacity = capacity;
    }
    memcpy(buffer->data + buffer->size, bytes.data, bytes.size);
    buffer->size += bytes.size;
    buffer->data[buffer->size] = '\0';
}

void buffer_add(Buffer *buffer, const char *text) {
    buffer_add_bytes(buffer, bytes_of(text));
}

void buffer_add_char(Buffer *buffer, char character) {
    if (buffer->size + 1 >= buffer->capacity) {
        buffer_add_bytes(buffer, (Bytes){&character, 1});
        return;
    }
    cost_steps(1);
    buffer->data[buffer->size++] = character;
    buffer->data[buffer->size] = '\0';
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    SCOPED_ARENA Arena *scratch = arena_new();
    va_list args;
    va_start(args, format);
    const char *text = arena_vprintf(scratch, format, args);
    va_end(args);
    buffer_add(buffer, text);
}

const char *buffer_text(const Buffer *buffer) {
    return buffer->data ? buffer->data : "";
}

Bytes buffer_bytes(const Buffer *buffer) {
    return (Bytes){buffer_text(buffer), buffer->size};
}

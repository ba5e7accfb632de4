/* Strings, byte ranges and a buffer to build them in. */
#pragma once

#include <string.h>

#include "nodeboot/base/arena.h"

#define TEXT_SPACE " \t\r\n"
#define TEXT_DIGITS "0123456789"
#define TEXT_LOWER "abcdefghijklmnopqrstuvwxyz"
#define TEXT_ALNUM TEXT_DIGITS TEXT_LOWER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* May hold NULs, and need not end in one. */
typedef struct {
    const char *data;
    size_t size;
} Bytes;

Bytes bytes_of(const char *text);
bool bytes_equal(Bytes a, Bytes b);
bool bytes_are_ascii(Bytes bytes);
bool bytes_start_with(Bytes bytes, const char *prefix);
bool bytes_contain(Bytes bytes, const char *word);
Bytes bytes_from(Bytes bytes, size_t offset);
Bytes bytes_trim(Bytes bytes);
/* Moves the first line of `rest` to `ret_line`, less its LF or CRLF. False once `rest` is empty. */
bool bytes_take_line(Bytes *rest, Bytes *ret_line);
const char *bytes_text(Arena *arena, Bytes bytes);
/* How many leading bytes are well-formed UTF-8. */
size_t bytes_utf8_prefix(Bytes bytes);

typedef VECTOR(const char *) Strings;

/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
/* What follows `prefix`, or NULL if `text` does not start with it. */
const char *text_after(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* Whether `text` is not empty and has only these characters. */
bool text_made_of(const char *text, const char *characters);
/* Whether `text` is UTF-8 with no control character. */
bool text_is_plain(const char *text);
bool text_in(const char *text, const char *const *choices);
/* The same for constant choices. STRINGS() would build their list on the stack at each call. */
#define TEXT_IN(text, ...)                                                                         \
    text_in((text), __extension__({                                                                \
                static const char *const constant_choices[] = {__VA_ARGS__, NULL};                 \
                constant_choices;                                                                  \
            }))
const char *text_trim(Arena *arena, const char *text);
/* At most `max_bytes` of it, and "..." if there was more. */
const char *text_shorten(Arena *arena, const char *text, size_t max_bytes);
const char *text_lower(Arena *arena, const char *text);
/* "net-raw" as "NET_RAW". */
const char *text_upper_snake(Arena *arena, const char *text);
/* As one word of a shell script. */
const char *text_shell_quote(Arena *arena, const char *text);
const char *text_without_suffix(Arena *arena, const char *text, const char *suffix);
const char *text_replace(Arena *arena, const char *text, const char *from, const char *to);
const char *text_base_name(const char *path);
/* Splits at the first `separator`. Without one the head is all, and the result is NULL. */
const char *text_cut(Arena *arena, const char *text, char separator, const char **ret_head);
/* Splits at any of `separators`, trims the pieces and drops the empty ones. */
Strings text_split(Arena *arena, const char *text, const char *separators);
/* Decimal, with an optional sign and nothing else. */
bool text_to_int(const char *text, int64_t *ret_number);

bool strings_contain(const Strings *strings, const char *text);
Strings strings_of(Arena *arena, const char *const *items);
const char *strings_join(Arena *arena, const Strings *strings, const char *separator);
void strings_sort(Strings *strings);

/* Start one as `Buffer out = {arena}`. */
typedef struct {
    Arena *arena;
    char *data;
    size_t size, capacity;
} Buffer;

void buffer_add_bytes(Buffer *buffer, Bytes bytes);
void buffer_add(Buffer *buffer, const char *text);
void buffer_add_char(Buffer *buffer, char character);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
/* Both end in a NUL and are never NULL. */
const char *buffer_text(const Buffer *buffer);
Bytes buffer_bytes(const Buffer *buffer);

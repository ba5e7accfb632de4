#include "mime.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

/* Top-level keys of a NodeConfig. They look like headers where the blank line was forgotten. */
static const char *const body_keys[] = {"apiVersion", "kind", "metadata", "spec", NULL};

static const char *header_name(Arena *arena, Bytes line) {
    size_t size = 0;
    while (size < line.size &&
           (isalnum((unsigned char)line.data[size]) || (size && line.data[size] == '-')))
        size++;
    if (!size || size == line.size || line.data[size] != ':')
        return NULL;
    const char *name = arena_copy(arena, line.data, size);
    return text_in(name, body_keys) ? NULL : name;
}

static bool is_continuation(Bytes rest) {
    Bytes line;
    return bytes_take_line(&rest, &line) && bytes_trim(line).size &&
           isblank((unsigned char)*line.data);
}

static const char *parameter(Arena *arena, const char *header, const char *name) {
    for (const char *at = strchr(header, ';'); at; at = strchr(at, ';')) {
        at += strspn(at, "; \t");
        if (strncasecmp(at, name, strlen(name)) != 0)
            continue;
        at += strlen(name);
        at += strspn(at, " \t");
        if (*at != '=')
            continue;
        at += 1 + strspn(at + 1, " \t");
        if (*at == '"')
            return arena_copy(arena, at + 1, strcspn(at + 1, "\""));
        return arena_copy(arena, at, strcspn(at, "; \t"));
    }
    return NULL;
}

static const char *first_token(Arena *arena, const char *value) {
    value += strspn(value, " \t");
    return text_lower(arena, arena_copy(arena, value, strcspn(value, "; \t")));
}

MimeEntity mime_read(Arena *arena, Bytes text) {
    MimeEntity entity = {.body = text};
    Bytes rest = text, line;

    while (bytes_take_line(&rest, &line)) {
        if (!bytes_trim(line).size) {
            entity.body = rest;
            break;
        }
        const char *name = header_name(arena, line);
        if (!name)
            break;
        Buffer value = {arena};
        buffer_add_bytes(&value, bytes_from(line, strlen(name) + 1));
        while (is_continuation(rest) && bytes_take_line(&rest, &line))
            buffer_add_bytes(&value, line);
        entity.body = rest;

        if (strcasecmp(name, "Content-Type") == 0 && !entity.media_type) {
            entity.media_type = first_token(arena, buffer_text(&value));
            entity.boundary = parameter(arena, buffer_text(&value), "boundary");
        } else if (strcasecmp(name, "Content-Transfer-Encoding") == 0) {
            entity.encoding = first_token(arena, buffer_text(&value));
        }
    }
    return entity;
}

bool mime_is_message(Arena *arena, Bytes text) {
    return mime_read(arena, text).media_type;
}

/* What is left at the end when user data is copied out of a string in another language. */
#define STRAY_ENDS "\\\"'`;, "

static bool is_delimiter(MimeCursor *cursor, Bytes line) {
    line = bytes_trim(line);
    if (!bytes_start_with(line, "--") || !bytes_start_with(bytes_from(line, 2), cursor->boundary))
        return false;
    Bytes tail = bytes_from(line, 2 + strlen(cursor->boundary));
    size_t size = bytes_start_with(tail, "--") ? 2 : 0;
    while (size && size < tail.size && tail.data[size] && strchr(STRAY_ENDS, tail.data[size]))
        size++;
    cursor->closed = size && size == tail.size;
    if (cursor->closed && size > 2)
        cursor->marred_end = line;
    return cursor->closed || !tail.size;
}

bool mime_next(MimeCursor *cursor, Bytes *ret_text) {
    if (cursor->closed || !cursor->rest.size)
        return false;
    Bytes text = cursor->rest, line;
    while (bytes_take_line(&cursor->rest, &line)) {
        if (is_delimiter(cursor, line)) {
            text.size = (size_t)(line.data - text.data);
            break;
        }
    }
    *ret_text = text;
    return true;
}

const char *mime_find_stray_delimiter(Bytes part) {
    Bytes line, before = {0};
    while (bytes_take_line(&part, &line)) {
        line = bytes_trim(line);
        /* A multipart within has boundaries of its own, also one that a script writes. */
        if (memmem(line.data, line.size, "multipart/", strlen("multipart/")) ||
            memmem(line.data, line.size, "<<", 2))
            return NULL;
        if (bytes_start_with(before, "--") && bytes_start_with(line, "Content-T"))
            return before.data;
        before = line;
    }
    return NULL;
}

Bytes mime_decode_quoted_printable(Arena *arena, Bytes text) {
    Buffer out = {arena};
    Bytes line;
    while (bytes_take_line(&text, &line)) {
        bool continues = line.size && line.data[line.size - 1] == '=';
        for (size_t i = 0; i < line.size - continues; i++) {
            const char *at = line.data + i;
            if (*at == '=' && i + 2 < line.size && isxdigit((unsigned char)at[1]) &&
                isxdigit((unsigned char)at[2])) {
                buffer_add_char(&out, (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16));
                i += 2;
            } else {
                buffer_add_char(&out, *at);
            }
        }
        buffer_add(&out, continues ? "" : "\n");
    }
    return buffer_bytes(&out);
}

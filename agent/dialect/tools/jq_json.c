#include "jq_json.h"

#include <stdlib.h>

#include "nodeboot/base/cost.h"
#include "nodeboot/base/limits.h"
#include "tool.h"

bool jq_take(const char **at, const char *token) {
    *at += strspn(*at, " \t\n");
    return tool_take(at, token);
}

static Doc *read_string(Arena *arena, const char **at) {
    Buffer text = {arena};
    for (++*at; **at != '"'; ++*at) {
        char character = **at;
        if ((unsigned char)character < ' ')
            return NULL;
        if (text_after(*at, "\\u00") && strspn(*at + 4, TEXT_DIGITS "abcdefABCDEF") >= 2) {
            /* Terraform's jsonencode writes <, > and & in this way. */
            character = (char)strtol((char[]){(*at)[4], (*at)[5], '\0'}, NULL, 16);
            *at += 5;
            if (character & 0x80)
                return NULL;
        } else if (character == '\\') {
            character = tool_escape(*++*at, "bfnrt\\\"/");
        }
        if (!character)
            return NULL;
        buffer_add_char(&text, character);
    }
    ++*at;
    return bytes_utf8_prefix(buffer_bytes(&text)) == text.size
               ? doc_new_string(arena, buffer_text(&text), (Origin){0})
               : NULL;
}

static Doc *read_number(Arena *arena, const char *text) {
    const char *whole, *fraction = text_cut(arena, text + (*text == '-'), '.', &whole);
    if (strlen(text) > 15 || !text_made_of(whole, TEXT_DIGITS) || (whole[0] == '0' && whole[1]) ||
        text_equal(text, "-0"))
        return NULL;
    if (!fraction)
        return doc_new_int(arena, strtoll(text, NULL, 10), (Origin){0});
    /* A very small number is printed with an exponent. */
    if (!text_made_of(fraction, TEXT_DIGITS) || text_ends_with(fraction, "0") ||
        text_after(fraction, "000"))
        return NULL;
    Doc *number = doc_new_string(arena, text, (Origin){0});
    number->kind = DOC_FLOAT;
    return number;
}

Doc *jq_read_scalar(Arena *arena, const char **at) {
    if (**at == '"')
        return read_string(arena, at);
    size_t size = (**at == '-') + strspn(*at + (**at == '-'), TEXT_ALNUM "._");
    const char *word = arena_copy(arena, *at, size);
    *at += size;
    if (text_equal(word, "null"))
        return doc_new(arena, DOC_NULL, (Origin){0});
    if (TEXT_IN(word, "true", "false"))
        return doc_new_bool(arena, *word == 't', (Origin){0});
    return read_number(arena, word);
}

/* Data may also hold CRs, which jq 1.6 does not allow in a program. */
static bool take(const char **at, const char *token) {
    size_t spaces = strspn(*at, TEXT_SPACE);
    cost_bytes(spaces);
    *at += spaces;
    return tool_take(at, token);
}

static Doc *read_value(Arena *arena, const char **at, unsigned depth) {
    bool is_map = take(at, "{");
    if (!is_map && !take(at, "["))
        return jq_read_scalar(arena, at);
    if (depth == LIMIT_NESTING)
        return NULL;
    Doc *container = doc_new(arena, is_map ? DOC_MAP : DOC_LIST, (Origin){0});
    const char *end = is_map ? "}" : "]";
    if (take(at, end))
        return container;
    do {
        take(at, "");
        const char *key = is_map ? doc_string(jq_read_scalar(arena, at)) : NULL;
        Doc *value = !is_map || (key && take(at, ":")) ? read_value(arena, at, depth + 1) : NULL;
        if (!value)
            return NULL;
        if (is_map)
            doc_set(container, key, value);
        else
            doc_append(container, value);
    } while (take(at, ","));
    return take(at, end) ? container : NULL;
}

Doc *jq_read_value(Arena *arena, const char **at) {
    Doc *value = read_value(arena, at, 0);
    bool is_word = value && !doc_is(value, DOC_MAP) && !doc_is(value, DOC_LIST);
    if (!value || (is_word && !strchr(TEXT_SPACE, **at)))
        return NULL;
    take(at, "");
    return value;
}

static void write_string(Buffer *out, const char *text) {
    static const char special[] = "\b\f\n\r\t\\\"", letters[] = "bfnrt\\\"";
    buffer_add_char(out, '"');
    for (; *text; text++) {
        const char *found = strchr(special, *text);
        if (found)
            buffer_add_bytes(out, (Bytes){(char[]){'\\', letters[found - special]}, 2});
        else if ((unsigned char)*text < ' ' || *text == 0x7f)
            buffer_printf(out, "\\u%04x", (unsigned)*text);
        else
            buffer_add_char(out, *text);
    }
    buffer_add_char(out, '"');
}

static void start_line(Buffer *out, bool is_compact, int depth) {
    if (!is_compact)
        buffer_printf(out, "\n%*s", 2 * depth, "");
}

static bool write_value(Buffer *out, const Doc *value, bool is_compact, int depth) {
    if (value->kind == DOC_STRING) {
        write_string(out, value->text);
        return true;
    }
    if (value->kind != DOC_MAP && value->kind != DOC_LIST) {
        buffer_add(out, value->kind == DOC_NULL ? "null" : value->text);
        return true;
    }
    buffer_add(out, value->kind == DOC_MAP ? "{" : "[");
    DOC_EACH (entry, value) {
        buffer_add(out, entry->previous ? "," : "");
        start_line(out, is_compact, depth + 1);
        if (entry->key) {
            write_string(out, entry->key);
            buffer_add(out, is_compact ? ":" : ": ");
        }
        if (depth == LIMIT_NESTING || !write_value(out, entry->value, is_compact, depth + 1))
            return false;
    }
    if (value->count)
        start_line(out, is_compact, depth);
    buffer_add(out, value->kind == DOC_MAP ? "}" : "]");
    return true;
}

bool jq_write(Buffer *out, const Doc *value, bool is_compact) {
    return write_value(out, value, is_compact, 0);
}

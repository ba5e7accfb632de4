#include "toml_scan.h"

#include <stdlib.h>

#include "nodeboot/base/limits.h"

Origin toml_span(const TomlScanner *scanner, const char *start) {
    return origin_new(scanner->source, scanner->line, (size_t)(start - scanner->line_start) + 1,
                      (size_t)(scanner->at - start));
}

bool toml_fail(TomlScanner *scanner, const char *format, ...) {
    va_list args;
    va_start(args, format);
    findings_addv(scanner->findings, SEVERITY_ERROR, CODE_SYNTAX_ERROR,
                  toml_span(scanner, scanner->at), format, args);
    va_end(args);
    return false;
}

bool toml_accept(TomlScanner *scanner, const char *token) {
    const char *rest = text_after(scanner->at, token);
    if (rest)
        scanner->at = rest;
    return rest;
}

bool toml_accept_newline(TomlScanner *scanner) {
    if (!toml_accept(scanner, "\n") && !toml_accept(scanner, "\r\n"))
        return false;
    scanner->line++;
    scanner->line_start = scanner->at;
    return true;
}

void toml_skip_spaces(TomlScanner *scanner) {
    scanner->at += strspn(scanner->at, " \t");
}

static bool is_control(char character) {
    return ((unsigned char)character < 0x20 && character != '\t') || character == 0x7F;
}

static bool at_line_end(const TomlScanner *scanner) {
    return scanner->at == scanner->end || *scanner->at == '\n' || text_after(scanner->at, "\r\n");
}

bool toml_skip_comment(TomlScanner *scanner) {
    toml_skip_spaces(scanner);
    if (*scanner->at != '#')
        return true;
    for (; !at_line_end(scanner); scanner->at++) {
        if (is_control(*scanner->at))
            return toml_fail(scanner, "a TOML comment cannot hold a control character");
    }
    return true;
}

static bool scan_code_point(TomlScanner *scanner, size_t digit_count, Buffer *out) {
    char digits[9] = {0};
    if (strspn(scanner->at, TEXT_DIGITS "abcdefABCDEF") < digit_count)
        return toml_fail(scanner, "this escape needs %zu hexadecimal digits", digit_count);
    unsigned long point = strtoul(memcpy(digits, scanner->at, digit_count), NULL, 16);
    if (point > 0x10FFFF || (point >= 0xD800 && point <= 0xDFFF))
        return toml_fail(scanner, "this escape is not a Unicode character");
    scanner->at += digit_count;

    static const unsigned lead[] = {0x00, 0xC0, 0xE0, 0xF0};
    unsigned more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    buffer_add_char(out, (char)(lead[more] | point >> 6 * more));
    while (more--)
        buffer_add_char(out, (char)(0x80 | (point >> 6 * more & 0x3F)));
    return true;
}

static bool scan_escape(TomlScanner *scanner, bool multiline, Buffer *out) {
    static const char names[] = "btnfr\"\\", values[] = "\b\t\n\f\r\"\\";
    const char *name = *scanner->at ? strchr(names, *scanner->at) : NULL;
    if (name) {
        buffer_add_char(out, values[name - names]);
        scanner->at++;
        return true;
    }
    if (toml_accept(scanner, "u"))
        return scan_code_point(scanner, 4, out);
    if (toml_accept(scanner, "U"))
        return scan_code_point(scanner, 8, out);

    toml_skip_spaces(scanner);
    if (!multiline || !toml_accept_newline(scanner)) {
        toml_fail(scanner, "TOML has no such escape");
        findings_help(scanner->findings, "double the backslash, or use single quotes");
        return false;
    }
    do {
        toml_skip_spaces(scanner);
    } while (toml_accept_newline(scanner));
    return true;
}

/* Up to two quotes of the content may stand right before the closing three. */
static bool scan_closing(TomlScanner *scanner, char quote, bool multiline, Buffer *out) {
    size_t count = 0;
    while (count < 5 && scanner->at[count] == quote)
        count++;
    if (count < (multiline ? 3 : 1))
        return false;
    if (multiline)
        buffer_add_bytes(out, (Bytes){scanner->at, count - 3});
    scanner->at += multiline ? count : 1;
    return true;
}

static Doc *scan_string(TomlScanner *scanner, bool is_key) {
    const char *start = scanner->at;
    Origin origin = toml_span(scanner, start);
    Buffer out = {scanner->findings->arena};
    char quote = *scanner->at++;
    bool multiline = !is_key && toml_accept(scanner, quote == '"' ? "\"\"" : "''");

    if (multiline)
        toml_accept_newline(scanner);
    while (!scan_closing(scanner, quote, multiline, &out)) {
        if (multiline && toml_accept_newline(scanner)) {
            buffer_add_char(&out, '\n');
        } else if (at_line_end(scanner)) {
            findings_error(scanner->findings, CODE_SYNTAX_ERROR, origin,
                           "this string has no closing quote");
            return NULL;
        } else if (is_control(*scanner->at)) {
            toml_fail(scanner, "a TOML string cannot hold a control character");
            return NULL;
        } else if (quote == '"' && toml_accept(scanner, "\\")) {
            if (!scan_escape(scanner, multiline, &out))
                return NULL;
        } else {
            buffer_add_char(&out, *scanner->at++);
        }
    }
    if (scanner->line == origin.line)
        origin = toml_span(scanner, start);
    return doc_new_bytes(out.arena, buffer_bytes(&out), origin);
}

static void refuse_key(TomlScanner *scanner, const char *start) {
    size_t size = strcspn(start, "=] \t\r\n");
    if (!size) {
        toml_fail(scanner, "a TOML key is missing here");
        return;
    }
    Origin origin = origin_sized(toml_span(scanner, start), size);
    /* With no value after it, this is no key, and may be the rest of a secret that was cut. */
    const char *value = text_after(start + size + strspn(start + size, " \t"), "=");
    origin.secret = !value || !strspn(value + strspn(value, " \t"), TEXT_ALNUM "\"'[{");
    findings_error(scanner->findings, CODE_SYNTAX_ERROR, origin, "'%.*s' is not a valid TOML key",
                   (int)size, start);
    findings_help(
        scanner->findings,
        "a key with other characters than letters, digits, '-' and '_' needs quotes: \"%.*s\"",
        (int)size, start);
}

Doc *toml_scan_key(TomlScanner *scanner) {
    Arena *arena = scanner->findings->arena;
    toml_skip_spaces(scanner);
    const char *key_start = scanner->at;
    Doc *key = doc_new(arena, DOC_LIST, (Origin){0});

    do {
        toml_skip_spaces(scanner);
        const char *start = scanner->at;
        Doc *piece;
        if (*start == '"' || *start == '\'') {
            piece = scan_string(scanner, true);
        } else {
            scanner->at += strspn(start, TOML_BARE_KEY);
            if (scanner->at == start || !strchr(".=] \t\r\n", *scanner->at)) {
                refuse_key(scanner, key_start);
                return NULL;
            }
            piece = doc_new_bytes(arena, (Bytes){start, (size_t)(scanner->at - start)},
                                  toml_span(scanner, start));
        }
        if (!piece)
            return NULL;
        doc_append(key, piece);
        key->origin = toml_span(scanner, key_start);
        toml_skip_spaces(scanner);
    } while (toml_accept(scanner, "."));
    return key;
}

Doc *toml_scan_scalar(TomlScanner *scanner) {
    static const char bare[] = TEXT_ALNUM "+-_.:";
    Arena *arena = scanner->findings->arena;
    const char *start = scanner->at;

    if (*start == '"' || *start == '\'')
        return scan_string(scanner, false);

    scanner->at += strspn(start, bare);
    /* A space may stand between a date and its time. */
    if (scanner->at - start == 10 && start[4] == '-' && start[10] == ' ' &&
        strspn(start + 11, TEXT_DIGITS))
        scanner->at += 1 + strspn(start + 11, bare);

    Doc *value = doc_new_bytes(arena, (Bytes){start, (size_t)(scanner->at - start)},
                               toml_span(scanner, start));
    if (TEXT_IN(value->text, "true", "false"))
        return doc_new_bool(arena, *start == 't', value->origin);
    if (toml_type_bare_value(value))
        return value;
    findings_error(scanner->findings, CODE_SYNTAX_ERROR, value->origin, "this is not a TOML value");
    findings_help(scanner->findings, "text needs straight quotes, and booleans are true or false");
    return NULL;
}

#include "nodeboot/base/redact.h"

#include <ctype.h>

enum { TOKEN_ID_BYTES = 6, TOKEN_SECRET_BYTES = 16, BLOB_BYTES = 60 };

static const char *const secret_words[] = {
    "token", "passw", "secret", "credentials", "server-key", "_key", "auth ", "auth=", "user-data",
};

static char *printable(Arena *arena, Bytes text) {
    char *copy = arena_copy(arena, text.data, text.size);
    for (size_t at = 0; at < text.size; at++) {
        if (iscntrl((unsigned char)copy[at]))
            copy[at] = isspace((unsigned char)copy[at]) ? ' ' : '?';
    }
    for (size_t at = 0; at < text.size; at++) {
        at += bytes_utf8_prefix((Bytes){copy + at, text.size - at});
        if (at < text.size)
            copy[at] = '?';
    }
    return copy;
}

static void mask_url_credentials(char *text) {
    while ((text = strstr(text, "://"))) {
        text += 3;
        const char *at_sign = memrchr(text, '@', strcspn(text, " /"));
        if (at_sign)
            memset(text, '*', (size_t)(at_sign - text));
    }
}

/* Bootstrap tokens, and runs of base64 long enough to be a key. */
static void mask_by_shape(char *text) {
    while (*text) {
        size_t size = strspn(text, TEXT_ALNUM "+/");
        if (size == TOKEN_ID_BYTES && text[size] == '.' &&
            strspn(text + size + 1, TEXT_LOWER TEXT_DIGITS) == TOKEN_SECRET_BYTES)
            memset(text + size + 1, '*', TOKEN_SECRET_BYTES);
        if (size >= BLOB_BYTES)
            memset(text + 8, '*', size - 8);
        text += size ? size : 1;
    }
}

static void mask_secret_assignments(char *text) {
    ARRAY_EACH (word, secret_words) {
        char *name = strcasestr(text, *word);
        if (!name)
            continue;
        char *value = name + strspn(name, TEXT_ALNUM "_-\"'");
        size_t separator = strspn(value, " =:");
        if (separator)
            memset(value + separator, '*', strlen(value + separator));
    }
}

const char *redact_message(Arena *arena, const char *text) {
    char *line = printable(arena, bytes_of(text));
    mask_url_credentials(line);
    return line;
}

const char *redact_source_line(Arena *arena, Bytes line) {
    char *text = printable(arena, line);
    mask_url_credentials(text);
    mask_secret_assignments(text);
    mask_by_shape(text);
    return text;
}

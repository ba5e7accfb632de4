#include "nodeboot/base/redact.h"

#include <ctype.h>

enum { TOKEN_ID_BYTES = 6, TOKEN_SECRET_BYTES = 16, BLOB_BYTES = 60 };

bool redact_sounds_secret(Bytes name) {
    static const char *const words[] = {"token",      "passw", "secret", "credentials",
                                        "server-key", "_key",  "header", "user-data"};
    SCOPED_ARENA Arena *arena = arena_new();
    const char *lower = text_lower(arena, bytes_text(arena, name));
    ARRAY_EACH (word, words) {
        if (strstr(lower, *word))
            return true;
    }
    return text_in(lower, STRINGS("auth", "creds", "env"));
}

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

/* NAME = VALUE, NAME: VALUE, --NAME VALUE, and a line that starts with NAME, each to its end. */
static void mask_secret_assignments(char *text) {
    const char *first = text + strspn(text, " ");
    while (*text) {
        size_t size = strspn(text, TEXT_ALNUM "_-"), gap = strspn(text + size, "\"' ");
        bool has_sign = text[size + gap] == '=' || text[size + gap] == ':';
        char *value = text + size + gap + (has_sign ? 1 + strspn(text + size + gap + 1, " ") : 0);
        if (size && (has_sign || text == first || text_after(text, "--")) &&
            redact_sounds_secret((Bytes){text, size})) {
            memset(value, '*', strlen(value));
            return;
        }
        text += size ? size : 1;
    }
}

const char *redact_message(Arena *arena, const char *text) {
    char *line = printable(arena, bytes_of(text));
    mask_url_credentials(line);
    return line;
}

/* Just past the key "environment", or NULL if the line has no such key. */
static const char *after_environment_key(Bytes line) {
    static const char key[] = "environment";
    const char *found = memmem(line.data, line.size, key, strlen(key));
    const char *after = found ? found + strlen(key) + strspn(found + strlen(key), "\"' ") : NULL;
    return after && *after && strchr(":=.]", *after) ? after : NULL;
}

/* Whether an earlier line opened an environment block, in YAML or TOML, that is still open. */
static bool is_in_environment_block(Origin origin) {
    Bytes rest = origin.source->text, line;
    bool is_open = false, is_table = false;
    size_t block_indent = 0;

    for (unsigned number = 1; number <= origin.line && bytes_take_line(&rest, &line); number++) {
        size_t indent = strspn(line.data, " \t");
        bool is_header = line.data[indent] == '[';
        if (indent >= line.size || line.data[indent] == '#')
            continue;
        is_open &= is_table ? !is_header : indent > block_indent;
        if (!is_open && number < origin.line && after_environment_key(line)) {
            is_open = true;
            is_table = is_header;
            block_indent = indent;
        }
    }
    return is_open;
}

static void mask_environment_values(char *text, Origin origin) {
    const char *key_end = after_environment_key(bytes_of(text));
    if (!key_end && !is_in_environment_block(origin))
        return;
    char *value = strpbrk(text + (key_end ? key_end - text : 0), ":=");
    if (value)
        value += 1 + strspn(value + 1, " ");
    else if (!key_end)
        value = text + strspn(text, " ");
    if (value)
        memset(value, '*', strlen(value));
}

const char *redact_excerpt(Arena *arena, Origin origin) {
    Bytes line;
    if (!origin_text(origin, &line))
        return NULL;
    char *text = printable(arena, line);
    mask_environment_values(text, origin);
    mask_url_credentials(text);
    mask_secret_assignments(text);
    mask_by_shape(text);
    return text;
}

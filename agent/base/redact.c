#include "nodeboot/base/redact.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/param.h>

#include "nodeboot/base/cost.h"
#include "secret_shapes.h"

enum { KNOWN_SECRET_BYTES = 6, EVIDENCE_LINE_BYTES = 360 };

static Finder *const value_finders[] = {find_login,    find_cut_login,  find_query,
                                        find_labelled, find_assignment, find_bootstrap_token};

bool redact_looks_secret(const char *value) {
    cost_steps(strlen(value) / 2);
    ARRAY_EACH (find, value_finders) {
        if ((*find)(value).size)
            return true;
    }
    return false;
}

static char *masked_value(Arena *arena, const char *value) {
    char *copy = arena_copy(arena, value, strlen(value));
    ARRAY_EACH (find, value_finders)
        mask(copy, value, *find);
    return copy;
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

const char *redact_message(Arena *arena, const char *text) {
    char *line = printable(arena, bytes_of(text));
    mask(line, line, find_login_in_sentence);
    mask(line, line, find_query);
    return line;
}

bool redact_file_looks_secret(Bytes content) {
    SCOPED_ARENA Arena *arena = arena_new();
    for (Bytes line; bytes_take_line(&content, &line);) {
        const char *text = bytes_text(arena, line);
        if (find_login_in_sentence(text).size || find_cut_login(text).size ||
            strstr(text, "PRIVATE KEY-----"))
            return true;
    }
    return false;
}

bool redact_edit_looks_secret(Bytes content) {
    SCOPED_ARENA Arena *arena = arena_new();
    for (Bytes line; bytes_take_line(&content, &line);) {
        const char *text = bytes_text(arena, line);
        if (redact_looks_secret(text) || find_assignment_in_line(text).size)
            return true;
    }
    return false;
}

const char *redact_value(Arena *arena, Origin origin, const char *value) {
    return origin_is_secret(origin) ? REDACT_HIDDEN
                                    : printable(arena, bytes_of(masked_value(arena, value)));
}

/* `format` is the start of one that the compiler has checked. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
#pragma GCC diagnostic ignored "-Wmissing-format-attribute"
static size_t printed_size(const char *format, va_list args) {
    va_list copy;
    va_copy(copy, args);
    int size = vsnprintf(NULL, 0, format, copy);
    va_end(copy);
    return size > 0 ? (size_t)size : 0;
}
#pragma GCC diagnostic pop

/* Whether the word of `format` that holds `at` starts with a quote. */
static bool is_in_quotes(const char *format, const char *at) {
    while (at > format && at[-1] != ' ')
        at--;
    return *at == '\'' || *at == '"';
}

/* The C library does the formatting. Printing the format up to a %s, and up to its end, shows
 * which bytes of the result are that argument's. */
const char *redact_vformat(Arena *arena, bool hides_quoted, const char *format, va_list args) {
    SCOPED_ARENA Arena *scratch = arena_new();
    va_list copy;
    va_copy(copy, args);
    const char *whole = arena_vprintf(scratch, format, copy);
    va_end(copy);

    Buffer out = {scratch};
    size_t size = strlen(whole), done = 0;
    for (const char *at = format, *end; (at = strchr(at, '%')); at = end) {
        end = at + 1 + strspn(at + 1, TEXT_DIGITS "-.*") + 1;
        if (end[-1] != 's')
            continue;
        size_t from = printed_size(arena_copy(scratch, format, (size_t)(at - format)), args),
               to = printed_size(arena_copy(scratch, format, (size_t)(end - format)), args);
        cost_bytes(from + to);
        if (to > size) /* A %c has printed a NUL, which ends the text. */
            break;
        buffer_add_bytes(&out, (Bytes){whole + done, from - done});
        done = to;
        bool is_quoted = is_in_quotes(format, at);
        if (is_quoted && hides_quoted) {
            buffer_add(&out, text_ends_with(buffer_text(&out), REDACT_HIDDEN) ? "" : REDACT_HIDDEN);
            continue;
        }
        char *value = masked_value(scratch, arena_copy(scratch, whole + from, to - from));
        if (is_quoted)
            mask(value, value, find_blob);
        buffer_add(&out, value);
    }
    buffer_add(&out, whole + done);
    return redact_message(arena, buffer_text(&out));
}

/* Just past the key "environment" or "env", or NULL if the line has no such key. */
static const char *after_environment_key(Bytes line) {
    cost_steps(2 + line.size / 32);
    const char *found = memmem(line.data, line.size, "environment", strlen("environment")),
               *start = line.data + strspn(line.data, " \t-");
    const char *after = found ? found + strlen("environment") : text_after(start, "env");
    after = after ? after + strspn(after, "\"' ") : NULL;
    return after && *after && strchr(":=.]", *after) ? after : NULL;
}

/* The first "env" in the text, or else its end. */
static const char *find_env(Bytes text) {
    const char *found = memmem(text.data, text.size, "env", strlen("env"));
    found = found ? found : text.data + text.size;
    cost_bytes((size_t)(found - text.data) / 2);
    return found;
}

/* Whether an earlier line opened an environment block, in YAML or TOML, that is still open. */
static bool is_in_environment_block(Origin origin) {
    Bytes rest = origin.source->text, line;
    bool is_open = false, is_table = false;
    size_t block_indent = 0;
    const char *next_env = find_env(rest);

    for (unsigned number = 1; number <= origin.line && bytes_take_line(&rest, &line); number++) {
        /* This runs for each finding, so lines that can open no block are passed over quickly. */
        if (next_env < line.data)
            next_env = find_env((Bytes){line.data, (size_t)(rest.data + rest.size - line.data)});
        if (!is_open && next_env >= rest.data)
            continue;
        size_t indent = strspn(line.data, " \t");
        bool is_header = line.data[indent] == '[';
        if (indent >= line.size || line.data[indent] == '#')
            continue;
        /* YAML lets the items of a list start right below their key. */
        is_open &= is_table ? !is_header : indent + (line.data[indent] == '-') > block_indent;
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
    const char *text = printable(arena, line);
    char *copy = masked_value(arena, text);
    mask(copy, text, find_assignment_in_line);
    mask(copy, text, find_login_after_equals_sign);
    mask(copy, text, find_blob);
    mask(copy, text, find_url_path);
    mask_environment_values(copy, origin);
    /* A marked value that does not look secret, such as the word after `--password`. */
    size_t at = MIN(origin.column - 1, line.size), width = MIN(origin.width, line.size - at);
    if (origin.secret && memcmp(copy + at, text + at, width) == 0)
        memset(copy + at, '*', width);
    return copy;
}

bool redact_masks_place(Origin origin) {
    SCOPED_ARENA Arena *arena = arena_new();
    const char *line = origin.column ? redact_excerpt(arena, origin) : NULL;
    Bytes plain;
    size_t at = origin.column - 1;
    return line && at < strlen(line) && origin_text(origin, &plain) && line[at] == '*' &&
           (plain.data[at] != '*' || line[at + 1] != plain.data[at + 1]);
}

const char *redact_fragment(Arena *arena, Origin origin, const char *word) {
    /* The word may also be a URL's start, cut off in its password and then read as a path. */
    Origin last = origin.column && origin.width
                      ? origin_moved(origin, origin.line, (size_t)origin.column + origin.width - 1)
                      : origin;
    bool has_unknown_end = origin.width == ORIGIN_MAX_WIDTH;
    bool is_masked = redact_masks_place(origin) ||
                     (strchr(word, ':') && (has_unknown_end || redact_masks_place(last)));
    return is_masked ? REDACT_HIDDEN : redact_value(arena, origin, word);
}

/* As a line of a source, but its first colon need not start a login. */
static Finder *const output_finders[] = {
    find_login_in_sentence, find_login_in_word, find_query,
    find_labelled,          find_assignment,    find_assignment_in_line,
    find_bootstrap_token,   find_signed_token,  find_blob};

void redact_learn_value(Arena *arena, Strings *secrets, const char *value) {
    if (strlen(value) >= KNOWN_SECRET_BYTES && !strings_contain(secrets, value))
        VECTOR_PUSH(arena, secrets, arena_strdup(arena, value));
}

/* Most finders take the rest of the line. The value is its start: a quoted text, or a word. */
static const char *value_at(Arena *arena, Bytes found) {
    const char *text = text_trim(arena, bytes_text(arena, found));
    bool is_quoted = *text == '"' || *text == '\'';
    return arena_copy(arena, text + is_quoted,
                      strcspn(text + is_quoted, is_quoted ? (char[]){*text, 0} : " ;\"'"));
}

void redact_learn_text(Arena *arena, Strings *secrets, Bytes text) {
    for (Bytes line; bytes_take_line(&text, &line);) {
        SCOPED_ARENA Arena *scratch = arena_new();
        const char *plain = printable(scratch, line);
        cost_steps(line.size);
        ARRAY_EACH (find, output_finders) {
            if (*find == find_blob)
                continue;
            for (Bytes found = (*find)(plain); found.size;) {
                const char *value = value_at(scratch, found), *colon = strrchr(value, ':');
                redact_learn_value(arena, secrets, value);
                /* A password may be printed without its user. */
                if (colon && colon[1] != '/')
                    redact_learn_value(arena, secrets, colon + 1);
                cost_bytes(found.size);
                found = (*find)(found.data + MIN(found.size, strlen(value) + 1));
            }
        }
    }
}

const char *redact_known(Arena *arena, const char *text, const Strings *secrets) {
    /* All are marked before any is replaced, since one secret may be part of another. */
    char *copy = arena_strdup(arena, text);
    VECTOR_EACH (secret, secrets) {
        for (const char *at = text; (at = strstr(at, *secret)); at++)
            memset(copy + (at - text), '\0', strlen(*secret));
    }
    Buffer out = {arena};
    for (size_t at = 0; text[at]; at++) {
        if (copy[at])
            buffer_add_char(&out, copy[at]);
        else if (!at || copy[at - 1])
            buffer_add(&out, REDACT_HIDDEN);
    }
    return buffer_text(&out);
}

const char *redact_output(Arena *arena, Bytes line, const Strings *secrets) {
    const char *text = redact_known(arena, printable(arena, line), secrets);
    char *copy = arena_strdup(arena, text);
    ARRAY_EACH (find, output_finders)
        mask(copy, text, *find);
    return copy;
}

const char *redact_evidence(Arena *arena, const char *line, const Strings *secrets) {
    if (!line || !secrets)
        return NULL;
    char *copy = arena_strdup(arena, redact_output(arena, bytes_trim(bytes_of(line)), secrets));
    mask(copy, copy, find_random_word);
    return text_shorten(arena, copy, EVIDENCE_LINE_BYTES);
}

#include "nodeboot/base/redact.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/param.h>

#include "nodeboot/base/cost.h"

enum { TOKEN_ID_BYTES = 6, TOKEN_SECRET_BYTES = 16, BLOB_BYTES = 60, NAME_MAX_BYTES = 100 };

/* How many letters, digits and `others` start the text. With so many characters to look for,
 * strspn would take twenty times as long over a short word. */
static size_t word_size(const char *text, const char *others) {
    size_t size = 0;
    while (isalnum((unsigned char)text[size]) || (text[size] && strchr(others, text[size])))
        size++;
    cost_steps(1 + size / 8);
    return size;
}

bool redact_sounds_secret(Bytes name) {
    static const char *const words[] = {
        "token",     "passw",      "passphrase",    "secret",        "credentials",
        "-key",      "_key",       "apikey",        "header",        "accesskey",
        "user-data", "privatekey", "docker-config", "activationcode"};
    static const char *const secret_ends[] = {"auth", "creds", "pass", "pwd"};
    /* These name where a secret is or how it is handled, as in tls-private-key-file. */
    static const char *const plain_ends[] = {"file", "path", "dir", "ttl", "policy", "strategy"};

    char lower[NAME_MAX_BYTES + 1] = "";
    cost_steps(COUNT_OF(words));
    for (size_t i = 0; i < name.size && i < NAME_MAX_BYTES; i++)
        lower[i] = (char)tolower((unsigned char)name.data[i]);
    ARRAY_EACH (end, plain_ends) {
        if (text_ends_with(lower, *end))
            return false;
    }
    ARRAY_EACH (end, secret_ends) {
        if (text_ends_with(lower, *end))
            return true;
    }
    ARRAY_EACH (word, words) {
        if (strstr(lower, *word))
            return true;
    }
    return false;
}

/* Each find_ function gives the first secret of its kind in `text`, or no bytes. */
typedef Bytes Finder(const char *text);

static Bytes between(const char *start, const char *end) {
    return (Bytes){start, end > start ? (size_t)(end - start) : 0};
}

/* The last '@' that does not start an image's digest, or `text`. */
static const char *last_at_sign(const char *text, size_t size) {
    const char *at = text + size;
    while ((at = memrchr(text, '@', (size_t)(at - text))) && text_after(at, "@sha256:"))
        continue;
    return at ? at : text;
}

/* USER:PASSWORD@, with or without a scheme. People do not encode their passwords, so one may hold
 * any character, and only the last '@' of the value ends it. */
static Bytes find_login(const char *text) {
    const char *colon = strchr(text, ':');
    while (colon && colon[1] == ' ')
        colon = strchr(colon + 1, ':');
    if (!colon)
        return (Bytes){0};
    const char *start = text_after(colon, "://"), *end = last_at_sign(colon, strlen(colon));
    if (end == colon)
        return (Bytes){0};
    if (!start) {
        for (start = colon; start > text && !strchr(" =\"'", start[-1]);)
            start--;
    }
    return between(start, end);
}

/* Whether the host that starts `text` is followed by a colon and something that is no port. It is
 * then a user with a password. */
static bool starts_login(const char *text) {
    const char *colon = text + strcspn(text, ":/[ ");
    return *colon == ':' && !strchr(" /:,\"')", colon[1 + strspn(colon + 1, TEXT_DIGITS)]);
}

/* What is left of a URL when a shell has cut it off at a '&' or a space in its password. */
static Bytes find_cut_login(const char *text) {
    const char *start = strstr(text, "://");
    return start && !strpbrk(start, "@ ") && starts_login(start + 3) ? bytes_of(start + 3)
                                                                     : (Bytes){0};
}

/* In a sentence a URL ends at a space, unless that is in a password. */
static Bytes find_login_in_sentence(const char *text) {
    while ((text = strstr(text, "://"))) {
        text += 3;
        size_t size = starts_login(text) ? strlen(text) : strcspn(text, " ");
        Bytes login = between(text, last_at_sign(text, size));
        if (login.size)
            return login;
        text += size;
    }
    return (Bytes){0};
}

/* A signed URL has its secret in the query. */
static Bytes find_query(const char *text) {
    while ((text = strstr(text, "://"))) {
        text += strcspn(text, "?" TEXT_SPACE);
        if (*text == '?' && !strchr(TEXT_SPACE "\"'", text[1]))
            return (Bytes){text + 1, strcspn(text + 1, TEXT_SPACE "\"'")};
    }
    return (Bytes){0};
}

static Bytes find_labelled(const char *text) {
    static const char *const labels[] = {"authorization:", "bearer ", "private key-----"};
    ARRAY_EACH (label, labels) {
        const char *found = strcasestr(text, *label);
        if (found)
            return bytes_of(found + strlen(*label));
    }
    return (Bytes){0};
}

/* The name of a switch or a feature gate may sound secret, as in --anonymous-auth=false. */
static bool is_switch_value(const char *value) {
    size_t size = strcspn(value, ", \"'\n");
    return bytes_equal((Bytes){value, size}, bytes_of("true")) ||
           bytes_equal((Bytes){value, size}, bytes_of("false"));
}

/* NAME=VALUE, to the end of the text. */
static Bytes find_assignment(const char *text) {
    while (*text) {
        size_t size = word_size(text, "_-"), gap = size ? strspn(text + size, " ") : 0;
        const char *value = size ? text_after(text + size + gap, "=") : NULL;
        if (value && redact_sounds_secret((Bytes){text, size}) &&
            !is_switch_value(value += strspn(value, " ")))
            return bytes_of(value);
        text += size ? size : 1;
    }
    return (Bytes){0};
}

/* In a line of a source also NAME: VALUE, --NAME VALUE, anything after a first word NAME, and a
 * list or map that is called env. */
static Bytes find_assignment_in_line(const char *text) {
    const char *first_end = text + strspn(text, " ");
    first_end += strcspn(first_end, " =:");
    while (*text) {
        Bytes name = {text, word_size(text, "_-")};
        const char *value = text + name.size + (name.size ? strspn(text + name.size, "\"' ") : 0);
        bool has_sign = name.size && (*value == '=' || *value == ':');
        value += has_sign ? 1 + strspn(value + 1, " ") : 0;
        bool has_value = has_sign || text + name.size == first_end ||
                         (text_after(text, "--") && !text_after(value, "--"));
        if (has_value && (redact_sounds_secret(name)
                              ? !is_switch_value(value)
                              : bytes_equal(name, bytes_of("env")) && strchr("[{", *value)))
            return bytes_of(value);
        text += name.size ? name.size : 1;
    }
    return (Bytes){0};
}

/* After an '=', a colon and a space are no YAML, so they may well start a password. */
static Bytes find_login_after_equals_sign(const char *text) {
    const char *sign = strchr(text, '='), *colon = sign ? strstr(sign, ": ") : NULL;
    return colon ? between(colon, last_at_sign(colon, strlen(colon))) : (Bytes){0};
}

static Bytes find_bootstrap_token(const char *text) {
    while (*text) {
        size_t size = word_size(text, "");
        if (size == TOKEN_ID_BYTES && text[size] == '.' &&
            strspn(text + size + 1, TEXT_LOWER TEXT_DIGITS) == TOKEN_SECRET_BYTES)
            return (Bytes){text + size + 1, TOKEN_SECRET_BYTES};
        text += size ? size : 1;
    }
    return (Bytes){0};
}

/* A run of base64 that is long enough to be a key. Its start stays, to know it by. */
static Bytes find_blob(const char *text) {
    while (*text) {
        size_t size = word_size(text, "+/");
        if (size >= BLOB_BYTES)
            return (Bytes){text + 8, size - 8};
        text += size ? size : 1;
    }
    return (Bytes){0};
}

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

/* Searches `text` and masks `copy`, so that one mask cannot cover the sign of another secret. */
static void mask(char *copy, const char *text, Finder *find) {
    cost_steps(strlen(text) / 8);
    for (Bytes found = find(text); found.size; found = find(found.data + found.size))
        memset(copy + (found.data - text), '*', found.size);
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
    return origin.secret ? REDACT_HIDDEN : printable(arena, bytes_of(masked_value(arena, value)));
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
    Origin last = origin;
    last.column += origin.column && origin.width ? origin.width - 1 : 0;
    bool is_masked = redact_masks_place(origin) || (strchr(word, ':') && redact_masks_place(last));
    return is_masked ? REDACT_HIDDEN : redact_value(arena, origin, word);
}

/* What a secret looks like, in text that has no marks. */

#include "secret_shapes.h"

#include <ctype.h>

#include "nodeboot/base/cost.h"
#include "nodeboot/base/redact.h"

enum { TOKEN_ID_BYTES = 6, TOKEN_SECRET_BYTES = 16, BLOB_BYTES = 60, NAME_MAX_BYTES = 100 };
enum { RANDOM_BYTES = 16 };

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

static Bytes between(const char *start, const char *end) {
    return (Bytes){start, end > start ? (size_t)(end - start) : 0};
}

/* The last '@' that does not start an image's digest, or `text`. */
static const char *last_at_sign(const char *text, size_t size) {
    const char *at = text + size;
    while (at > text && (*--at != '@' || text_after(at, "@sha256:")))
        continue;
    return at;
}

/* USER:PASSWORD@, with or without a scheme. People do not encode their passwords, so one may hold
 * any character, and only the last '@' of the value ends it. */
Bytes find_login(const char *text) {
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
Bytes find_cut_login(const char *text) {
    const char *start = strstr(text, "://");
    return start && !strpbrk(start, "@ ") && starts_login(start + 3) ? bytes_of(start + 3)
                                                                     : (Bytes){0};
}

/* In a sentence a URL ends at a space, unless that is in a password. */
Bytes find_login_in_sentence(const char *text) {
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
Bytes find_query(const char *text) {
    while ((text = strstr(text, "://"))) {
        text += strcspn(text, "?" TEXT_SPACE);
        if (*text == '?' && !strchr(TEXT_SPACE "\"'", text[1]))
            return (Bytes){text + 1, strcspn(text + 1, TEXT_SPACE "\"'")};
    }
    return (Bytes){0};
}

Bytes find_labelled(const char *text) {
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
Bytes find_assignment(const char *text) {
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
Bytes find_assignment_in_line(const char *text) {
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
Bytes find_login_after_equals_sign(const char *text) {
    const char *sign = strchr(text, '='), *colon = sign ? strstr(sign, ": ") : NULL;
    return colon ? between(colon, last_at_sign(colon, strlen(colon))) : (Bytes){0};
}

Bytes find_bootstrap_token(const char *text) {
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
Bytes find_blob(const char *text) {
    while (*text) {
        size_t size = word_size(text, "+/");
        if (size >= BLOB_BYTES)
            return (Bytes){text + 8, size - 8};
        text += size ? size : 1;
    }
    return (Bytes){0};
}

/* What follows the host in the value of a key `url`, as a webhook's settings have it. */
Bytes find_url_path(const char *text) {
    for (const char *key = text; (key = strstr(key, "url")); key++) {
        const char *after = key + strlen("url"), *host = strstr(after, "://");
        cost_bytes(host ? (size_t)(host - after) : strlen(after));
        if (!host)
            break;
        if ((key == text || strchr(" \t{,\"'", key[-1])) && after[strspn(after, "\"' ")] == ':')
            return bytes_of(host + 3 + strcspn(host + 3, "/"));
    }
    return (Bytes){0};
}

/* A JSON web token, or EKS's. */
Bytes find_signed_token(const char *text) {
    while (*text) {
        size_t size = word_size(text, "_-.");
        if (size >= RANDOM_BYTES && (text_after(text, "eyJ") || text_after(text, "k8s-aws-v1.")))
            return (Bytes){text, size};
        text += size ? size : 1;
    }
    return (Bytes){0};
}

/* USER:PASSWORD@ within one word. A log's line has other colons, such as those of its time. */
Bytes find_login_in_word(const char *text) {
    while (*text) {
        size_t size = strcspn(text, " ");
        const char *at = last_at_sign(text, size);
        if (memchr(text, ':', (size_t)(at - text)) && !memmem(text, size, "://", 3))
            return between(text, at);
        text += size ? size : 1;
    }
    return (Bytes){0};
}

/* A long word of both letters and digits. */
Bytes find_random_word(const char *text) {
    while (*text) {
        size_t size = word_size(text, "");
        if (size >= RANDOM_BYTES && strcspn(text, TEXT_DIGITS) < size &&
            strspn(text, TEXT_DIGITS) < size)
            return (Bytes){text, size};
        text += size ? size : 1;
    }
    return (Bytes){0};
}

/* It searches the original, so that one mask cannot cover the sign of another secret. */
void mask(char *copy, const char *text, Finder *find) {
    cost_steps(strlen(text) / 8);
    for (Bytes found = find(text); found.size; found = find(found.data + found.size))
        memset(copy + (found.data - text), '*', found.size);
}

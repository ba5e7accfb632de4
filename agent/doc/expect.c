#include "nodeboot/doc/expect.h"

#include <strings.h>

#include "nodeboot/base/encoding.h"
#include "nodeboot/base/suggest.h"
#include "nodeboot/doc/secrets.h"

static Doc *refuse(Findings *findings, const Doc *value, const char *what, const char *wanted) {
    findings_error(findings, CODE_WRONG_TYPE, value->origin, "%s must be %s, but is %s", what,
                   wanted, doc_describe(value));
    return NULL;
}

static Doc *convert(Findings *findings, const Doc *value, const char *what, Doc *converted) {
    findings_warn(findings, CODE_VALUE_CORRECTED, value->origin,
                  "%s is written as %s; reading it as %s", what, doc_describe(value),
                  doc_describe(converted));
    findings_help(findings, "%s",
                  converted->kind == DOC_STRING ? "put it in quotes" : "remove the quotes");
    return converted;
}

Doc *expect_string(Findings *findings, Doc *value, const char *what) {
    if (value->kind == DOC_NULL || value->kind == DOC_LIST || value->kind == DOC_MAP)
        return refuse(findings, value, what, "a string");
    if (strlen(value->text) != value->text_size) {
        findings_error(findings, CODE_INVALID_VALUE, value->origin, "%s holds a NUL character",
                       what);
        return NULL;
    }
    if (value->kind == DOC_STRING)
        return value;
    return convert(findings, value, what,
                   doc_new_string(findings->arena, value->text, value->origin));
}

Doc *expect_line(Findings *findings, Doc *value, const char *what) {
    if (!(value = expect_string(findings, value, what)))
        return NULL;
    const char *line = text_trim(findings->arena, value->text);
    if (text_is_plain(line))
        return doc_new_string(findings->arena, line, value->origin);
    findings_error(findings, CODE_INVALID_VALUE, value->origin, "%s must be one line of plain text",
                   what);
    findings_help(findings, "remove the line break or control character");
    return NULL;
}

Doc *expect_int(Findings *findings, Doc *value, const char *what) {
    int64_t number;
    if (value->kind == DOC_INT && !value->is_unsigned)
        return value;
    if (value->kind == DOC_STRING && text_to_int(text_trim(findings->arena, value->text), &number))
        return convert(findings, value, what, doc_new_int(findings->arena, number, value->origin));
    if (value->kind == DOC_FLOAT && value->real > -1e15 && value->real < 1e15 &&
        value->real == (double)(int64_t)value->real)
        return doc_new_int(findings->arena, (int64_t)value->real, value->origin);
    if (!value->text_size)
        return refuse(findings, value, what, "a whole number");
    findings_error(findings, CODE_WRONG_TYPE, value->origin, "%s must be a whole number, not '%s'",
                   what, value->text);
    return NULL;
}

Doc *expect_bool(Findings *findings, Doc *value, const char *what) {
    if (value->kind == DOC_BOOL)
        return value;
    const char *word = text_lower(findings->arena, text_trim(findings->arena, value->text));
    if (!TEXT_IN(word, "true", "false"))
        return refuse(findings, value, what, "true or false");
    return convert(findings, value, what,
                   doc_new_bool(findings->arena, *word == 't', value->origin));
}

Doc *expect_map(Findings *findings, Doc *value, const char *what) {
    return value->kind == DOC_MAP ? value : refuse(findings, value, what, "a map");
}

Doc *expect_list(Findings *findings, Doc *value, const char *what) {
    if (value->kind == DOC_LIST)
        return value;
    if (value->kind != DOC_STRING)
        return refuse(findings, value, what, "a list");
    findings_warn(findings, CODE_VALUE_CORRECTED, value->origin,
                  "%s should be a list; reading it as a list of one", what);
    Doc *list = doc_new(findings->arena, DOC_LIST, value->origin);
    doc_append(list, value);
    return list;
}

static void add_words(Findings *findings, Doc *list, Doc *value, const char *what) {
    if (!(value = expect_line(findings, value, what)))
        return;
    Strings words = text_split(findings->arena, value->text, ", ");
    VECTOR_EACH (word, &words)
        doc_append(list,
                   doc_new_string(findings->arena, *word, origin_narrow(value->origin, *word)));
}

Doc *expect_words(Findings *findings, Doc *value, const char *what) {
    if (value->kind != DOC_LIST && value->kind != DOC_STRING)
        return refuse(findings, value, what, "a list");
    Doc *list = doc_new(findings->arena, DOC_LIST, value->origin);
    if (value->kind == DOC_STRING)
        add_words(findings, list, value, what);
    DOC_EACH (entry, value)
        add_words(findings, list, entry->value, what);
    return list;
}

Doc *expect_base64(Findings *findings, Doc *value, const char *what) {
    Arena *arena = findings->arena;
    Bytes decoded;
    if (!(value = expect_string(findings, value, what)))
        return NULL;
    if (base64_decode(arena, bytes_of(value->text), &decoded))
        return doc_new_string(arena, base64_encode(arena, decoded), value->origin);
    if (strstr(value->text, "-----BEGIN ")) {
        findings_warn(findings, CODE_VALUE_CORRECTED, value->origin,
                      "%s is PEM, not base64; using it as it is", what);
        return doc_new_string(arena, base64_encode(arena, bytes_of(value->text)), value->origin);
    }
    findings_error(findings, CODE_INVALID_VALUE, value->origin, "%s is not base64", what);
    findings_help(findings, "encode the file with 'base64 -w0'");
    return NULL;
}

Doc *expect_choice(Findings *findings, Doc *value, const char *what, const char *const *choices) {
    if (!(value = expect_line(findings, value, what)))
        return NULL;
    Suggestion suggestion = {value->text};
    Strings names = {0};
    for (; *choices; choices++) {
        if (strcasecmp(value->text, *choices) == 0)
            return doc_new_string(findings->arena, *choices, value->origin);
        suggestion_offer(&suggestion, *choices);
        if (**choices)
            VECTOR_PUSH(findings->arena, &names, *choices);
    }
    findings_error(findings, CODE_INVALID_VALUE, value->origin,
                   "%s cannot be '%s'; it is one of: %s", what, value->text,
                   strings_join(findings->arena, &names, ", "));
    findings_suggest(findings, suggestion.nearest);
    return NULL;
}

Doc *expect_each(Findings *findings, Doc *container, const char *what, Expect *expect) {
    DOC_EACH (entry, container) {
        if (entry->key && !doc_is_set(entry->value))
            continue;
        const char *name = entry->key ? arena_printf(findings->arena, "%.200s.%s", what,
                                                     doc_key_shown(findings->arena, entry))
                                      : arena_printf(findings->arena, "an item of %.200s", what);
        Doc *value = expect(findings, entry->value, name);
        if (value)
            entry->value = value;
        else
            doc_remove(container, entry);
    }
    return container;
}

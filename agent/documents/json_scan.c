#include "json_scan.h"

#include "nodeboot/base/budget.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/doc/secrets.h"

/* JSON has no comments, but people add them to a file that they keep. */
static void skip_space(JsonPlace *place) {
    for (;; place->at++) {
        if (*place->at == '#' || (*place->at == '/' && place->at[1] == '/'))
            place->at += strcspn(place->at, "\n");
        if (*place->at == '\n') {
            place->line++;
            place->line_start = place->at + 1;
        } else if (*place->at != ' ' && *place->at != '\r' && *place->at != '\t') {
            return;
        }
    }
}

/* Moves past the character and the space after it, if it is next. */
static bool take(JsonPlace *place, char character) {
    if (*place->at != character)
        return false;
    place->at++;
    skip_space(place);
    return true;
}

/* 0 if no scalar starts there. json-c checks the spelling of those that are used. */
static size_t scalar_size(const char *start) {
    if (*start != '"')
        return strspn(start, TEXT_LOWER TEXT_DIGITS "+-.E");
    const char *at = start + 1;
    while (*(at += strcspn(at, "\"\\\n")) == '\\' && at[1])
        at += 2;
    return *at == '"' ? (size_t)(at + 1 - start) : 0;
}

static bool skip_value(JsonPlace *place, unsigned depth) {
    bool is_map = take(place, '{');
    if (!is_map && !take(place, '[')) {
        size_t size = scalar_size(place->at);
        place->at += size;
        skip_space(place);
        return size;
    }
    if (take(place, is_map ? '}' : ']'))
        return true;
    /* Each module of a plan adds three levels. */
    if (depth > 4 * LIMIT_NESTING)
        return false;
    do {
        if (is_map && (*place->at != '"' || !skip_value(place, depth) || !take(place, ':')))
            return false;
        if (!skip_value(place, depth + 1))
            return false;
    } while (take(place, ','));
    return take(place, is_map ? '}' : ']');
}

bool json_open(const char *file, Bytes text, JsonPlace *ret_place) {
    JsonPlace start = {.file = file, .at = text.data, .line_start = text.data, .line = 1};
    skip_space(&start);
    JsonPlace end = start;
    bool is_whole = skip_value(&end, 0) && end.at == text.data + text.size;
    *ret_place = is_whole ? start : end;
    return is_whole;
}

bool json_next(JsonMember *member) {
    JsonPlace *rest = &member->rest;
    if (!rest->at || !(take(rest, '{') || take(rest, '[') || take(rest, ',')) || *rest->at == '}' ||
        *rest->at == ']')
        return false;
    member->value = *rest;
    skip_value(rest, 0);
    if (take(rest, ':')) {
        member->key = member->value;
        member->value = *rest;
        skip_value(rest, 0);
    }
    return true;
}

JsonPlace json_get(JsonPlace map, const char *key) {
    JSON_EACH (member, map) {
        if (json_is(member.key, key))
            return member.value;
    }
    return (JsonPlace){0};
}

bool json_is(JsonPlace place, const char *text) {
    const char *rest = place.at && *place.at == '"' ? text_after(place.at + 1, text) : NULL;
    return rest && *rest == '"';
}

bool json_is_true(JsonPlace place) {
    return place.at && text_after(place.at, "true");
}

Origin json_origin(Arena *arena, JsonPlace place) {
    size_t size = scalar_size(place.at);
    Source *source = source_new(arena, place.file, (Bytes){place.at, size});
    source->lines_before = place.line - 1;
    source->indent = (unsigned)(place.at - place.line_start);
    return origin_new(source, 1, 1, size);
}

static Doc *read_scalar(Findings *findings, JsonPlace place) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Origin origin = json_origin(findings->arena, place);
    const Doc *parsed = json_parse_unmarked(scratch, origin.source->text);
    if (!parsed) {
        origin.secret = true;
        findings_error(findings, CODE_SYNTAX_ERROR, origin, "this is not a JSON value");
        return NULL;
    }
    Doc *doc = doc_new_bytes(findings->arena, (Bytes){parsed->text, parsed->text_size}, origin);
    doc->kind = parsed->kind;
    doc->integer = parsed->integer; /* and so each other member of the union */
    doc->is_unsigned = parsed->is_unsigned;
    return doc;
}

static Doc *read_value(Findings *findings, JsonPlace place) {
    if (*place.at != '{' && *place.at != '[')
        return read_scalar(findings, place);
    Arena *arena = findings->arena;
    Doc *doc = doc_new(arena, *place.at == '{' ? DOC_MAP : DOC_LIST, json_origin(arena, place));
    JSON_EACH (member, place) {
        cost_bytes((size_t)(member.rest.at - member.value.at));
        const Doc *key = member.key.at ? read_scalar(findings, member.key) : doc;
        Doc *value = key ? read_value(findings, member.value) : NULL;
        if (!value)
            return NULL;
        if (member.key.at)
            doc_put(doc, (Bytes){key->text, key->text_size}, key->origin, value);
        else
            doc_append(doc, value);
    }
    return doc;
}

typedef struct {
    Findings *findings;
    JsonPlace place;
    Doc *doc;
} Request;

static void read_request(void *context) {
    Request *request = context;
    budget_at(origin_new(&(Source){request->place.file}, request->place.line, 0, 0));
    request->doc = read_value(request->findings, request->place);
    doc_mark_secrets(request->doc);
}

bool file_has_room(Findings *findings, const char *file) {
    if (arena_size(findings->arena) <= LIMIT_KEPT_BYTES)
        return true;
    if (!findings_have(findings, CODE_TOO_LARGE)) {
        findings_error(
            findings, CODE_TOO_LARGE, (Origin){source_new(findings->arena, file, bytes_of(""))},
            "the resources in this file take more than %zu MiB of memory", LIMIT_KEPT_BYTES / MIB);
        findings_help(findings, "split it");
    }
    return false;
}

Doc *json_to_doc(Findings *findings, JsonPlace place) {
    Request request = {findings, place};
    return place.at && file_has_room(findings, place.file) &&
                   budget_run(findings, read_request, &request)
               ? request.doc
               : NULL;
}

/* libyaml's events as a tree. Aliases become copies, so the limits count them in full. */

#include "nodeboot/doc/yaml.h"

#include <stdlib.h>
#include <yaml.h>

#include "nodeboot/base/budget.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/doc/secrets.h"
#include "yaml_scalar.h"

enum { EVENT_STEPS = 30 };

typedef struct {
    Findings *findings;
    Arena *arena;
    const Source *source;
    yaml_parser_t parser;
    yaml_event_t event;
    Doc *anchors;
    size_t nodes, text_bytes;
} Reader;

static Origin origin_at(const Reader *reader, yaml_mark_t start, yaml_mark_t end) {
    return origin_new(reader->source, start.line + 1, start.column + 1,
                      start.line == end.line ? end.column - start.column : 1);
}

static Origin event_origin(const Reader *reader) {
    return origin_at(reader, reader->event.start_mark, reader->event.end_mark);
}

static void report_syntax(Reader *reader) {
    const yaml_parser_t *parser = &reader->parser;
    Origin origin =
        parser->error == YAML_READER_ERROR
            ? source_locate(reader->source, reader->source->text.data + parser->problem_offset, 1)
            : origin_at(reader, parser->problem_mark, parser->problem_mark);
    findings_error(reader->findings, CODE_SYNTAX_ERROR, origin, "this is not valid YAML: %s",
                   parser->problem ? parser->problem : "out of memory");

    Bytes line;
    if (parser->error == YAML_READER_ERROR)
        findings_help(reader->findings, "save the file as plain text in UTF-8");
    else if (origin_text(origin, &line) && memchr(line.data, '\t', line.size))
        findings_help(reader->findings, "this line has a tab; YAML is indented with spaces");
    else if (parser->context)
        findings_help(reader->findings, "check the indentation and the quotes from line %u on",
                      origin_line(origin_at(reader, parser->context_mark, parser->context_mark)));
}

static const yaml_char_t *tag_of(const yaml_event_t *event) {
    return event->type == YAML_SCALAR_EVENT           ? event->data.scalar.tag
           : event->type == YAML_SEQUENCE_START_EVENT ? event->data.sequence_start.tag
           : event->type == YAML_MAPPING_START_EVENT  ? event->data.mapping_start.tag
                                                      : NULL;
}

static bool parse_event(Reader *reader) {
    yaml_event_delete(&reader->event);
    bool is_parsed = yaml_parser_parse(&reader->parser, &reader->event);
    /* A short tag can stand for a long one, which libyaml copies for each node. It also looks at
     * each open bracket for each token. */
    const char *tag = (const char *)tag_of(&reader->event);
    cost_bytes(tag ? strlen(tag) : 0);
    cost_steps(EVENT_STEPS + (size_t)reader->parser.flow_level);
    return is_parsed;
}

/* libyaml compares each %TAG directive with all those before it, in one call. */
static void charge_scanning(Bytes text) {
    static const Bytes directives[] = {{"%TAG", 4}, {"%\0T\0A\0G", 7}}; /* UTF-8, UTF-16 */
    cost_steps(text.size);
    ARRAY_EACH (directive, directives) {
        Bytes rest = text;
        for (const char *at;
             (at = memmem(rest.data, rest.size, directive->data, directive->size));) {
            cost_bytes(text.size);
            rest = bytes_from(rest, (size_t)(at + 1 - rest.data));
        }
    }
}

static bool advance(Reader *reader) {
    if (parse_event(reader))
        return true;
    report_syntax(reader);
    return false;
}

static bool within_limits(Reader *reader, size_t text_bytes, unsigned depth) {
    reader->text_bytes += text_bytes;
    if (depth > LIMIT_NESTING)
        findings_error(reader->findings, CODE_TOO_LARGE, event_origin(reader),
                       "the document is nested more than %d levels deep", LIMIT_NESTING);
    else if (++reader->nodes > LIMIT_NODES)
        findings_error(reader->findings, CODE_TOO_LARGE, event_origin(reader),
                       "the document has more than %d nodes, with its aliases expanded",
                       LIMIT_NODES);
    else if (reader->text_bytes > LIMIT_EXPANDED_BYTES)
        findings_error(reader->findings, CODE_TOO_LARGE, event_origin(reader),
                       "the document is larger than %zu MiB, with its aliases expanded",
                       LIMIT_EXPANDED_BYTES / MIB);
    else
        return true;
    return false;
}

static bool copy_within_limits(Reader *reader, const Doc *doc, size_t key_size, unsigned depth) {
    if (!within_limits(reader, key_size + doc->text_size, depth))
        return false;
    DOC_EACH (entry, doc) {
        if (!copy_within_limits(reader, entry->value, entry->key_size, depth + 1))
            return false;
    }
    return true;
}

static Doc *read_alias(Reader *reader, unsigned depth) {
    const char *name = (const char *)reader->event.data.alias.anchor;
    const Doc *target = doc_get(reader->anchors, name);
    if (!target) {
        findings_error(reader->findings, CODE_SYNTAX_ERROR, event_origin(reader),
                       "no anchor is defined before this alias");
        findings_help(reader->findings, "put a value that starts with '*' in quotes");
        return NULL;
    }
    return copy_within_limits(reader, target, 0, depth) ? doc_copy(reader->arena, target) : NULL;
}

static Doc *read_scalar(Reader *reader) {
    const yaml_event_t *event = &reader->event;
    Doc *scalar = doc_new_bytes(
        reader->arena, (Bytes){(char *)event->data.scalar.value, event->data.scalar.length},
        event_origin(reader));
    const char *tag = (const char *)event->data.scalar.tag;
    if (tag ? !text_equal(tag, YAML_STR_TAG) : event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE)
        yaml_type_plain_scalar(scalar);
    return scalar;
}

static Doc *read_node(Reader *reader, unsigned depth);

static Doc *read_list(Reader *reader, unsigned depth) {
    Doc *list = doc_new(reader->arena, DOC_LIST, event_origin(reader));
    while (advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return list;
        Doc *item = read_node(reader, depth + 1);
        if (!item)
            return NULL;
        doc_append(list, item);
    }
    return NULL;
}

/* `<<` brings in the keys that the map does not have itself. */
static bool inherit(Reader *reader, Doc *map, const Doc *from) {
    if (from->kind != DOC_MAP && from->kind != DOC_LIST) {
        findings_error(reader->findings, CODE_SYNTAX_ERROR, from->origin,
                       "'<<' takes a map, or a list of maps");
        return false;
    }
    DOC_EACH (entry, from) {
        Bytes key = {entry->key, entry->key_size};
        if (!entry->key && !inherit(reader, map, entry->value))
            return false;
        if (entry->key && !doc_find(map, key))
            doc_put(map, key, entry->origin, entry->value);
    }
    return true;
}

static Doc *read_map(Reader *reader, unsigned depth) {
    Doc *map = doc_new(reader->arena, DOC_MAP, event_origin(reader));
    Doc *inherited = doc_new(reader->arena, DOC_LIST, map->origin);

    while (advance(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return inherit(reader, map, inherited) ? map : NULL;
        const Doc *key = read_node(reader, depth + 1);
        Doc *value = key && advance(reader) ? read_node(reader, depth + 1) : NULL;
        if (!value)
            return NULL;
        if (key->kind == DOC_LIST || key->kind == DOC_MAP) {
            findings_error(reader->findings, CODE_SYNTAX_ERROR, key->origin, "a key cannot be %s",
                           doc_describe(key));
            findings_help(reader->findings, "if this is a template's placeholder, fill it in");
            return NULL;
        }
        if (text_equal(key->text, "<<")) {
            doc_append(inherited, value);
            continue;
        }
        Bytes name = {key->text, key->text_size};
        const DocEntry *earlier = doc_find(map, name);
        if (earlier)
            findings_warn(reader->findings, CODE_DUPLICATE_KEY, key->origin,
                          "'%s' is given twice; the one on line %u is ignored", key->text,
                          origin_line(earlier->origin));
        doc_put(map, name, key->origin, value);
    }
    return NULL;
}

static Doc *read_node(Reader *reader, unsigned depth) {
    const yaml_event_t *event = &reader->event;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth);
    if (!within_limits(reader, event->type == YAML_SCALAR_EVENT ? event->data.scalar.length : 0,
                       depth))
        return NULL;

    const char *anchor;
    Doc *doc;
    if (event->type == YAML_SCALAR_EVENT) {
        anchor = arena_strdup(reader->arena, (char *)event->data.scalar.anchor);
        doc = read_scalar(reader);
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        anchor = arena_strdup(reader->arena, (char *)event->data.sequence_start.anchor);
        doc = read_list(reader, depth);
    } else {
        anchor = arena_strdup(reader->arena, (char *)event->data.mapping_start.anchor);
        doc = read_map(reader, depth);
    }
    if (doc && anchor)
        doc_set(reader->anchors, anchor, doc);
    return doc;
}

static bool starts_content(const yaml_event_t *event) {
    return event->type == YAML_MAPPING_START_EVENT || event->type == YAML_SEQUENCE_START_EVENT ||
           event->type == YAML_ALIAS_EVENT ||
           (event->type == YAML_SCALAR_EVENT && event->data.scalar.length);
}

/* Kubernetes' reader stops after one document, so what follows need not even parse. */
static void warn_of_more(Reader *reader) {
    bool parsed;
    do {
        parsed = parse_event(reader);
        if (parsed && reader->event.type == YAML_STREAM_END_EVENT)
            return;
    } while (parsed && !starts_content(&reader->event));

    yaml_mark_t mark = parsed ? reader->event.start_mark : reader->parser.problem_mark;
    findings_warn(reader->findings, CODE_EXTRA_DOCUMENT, origin_at(reader, mark, mark),
                  "only the first YAML document is read; this one and any later are ignored");
    findings_help(reader->findings, "give each document a MIME part or a file of its own");
}

/* Null at the end of the stream, and NULL after an error. */
static Doc *read_next_document(Reader *reader) {
    do {
        if (!advance(reader))
            return NULL;
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return doc_new(reader->arena, DOC_NULL, (Origin){.source = reader->source});
    } while (!starts_content(&reader->event));

    Doc *doc = read_node(reader, 1);
    doc_mark_secrets(doc);
    return doc;
}

static Doc *read_first_document(Reader *reader) {
    Doc *doc = read_next_document(reader);
    if (doc && reader->event.type != YAML_STREAM_END_EVENT)
        warn_of_more(reader);
    return doc;
}

static Doc *read_all_documents(Reader *reader) {
    Doc *list = doc_new(reader->arena, DOC_LIST, (Origin){.source = reader->source}), *doc;
    while ((doc = read_next_document(reader)) && reader->event.type != YAML_STREAM_END_EVENT) {
        if (doc_is_set(doc))
            doc_append(list, doc);
    }
    return doc ? list : NULL;
}

static void release_parser(void *object) {
    Reader *reader = object;
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
}

typedef struct {
    Findings *findings;
    const Source *source;
    Doc *(*read)(Reader *reader);
    Doc *doc;
} Request;

static void read_source(void *context) {
    Request *request = context;
    Findings *findings = request->findings;
    const Source *source = request->source;
    charge_scanning(source->text);

    SCOPED_ARENA Arena *scratch = arena_new();
    Reader *reader = ARENA_NEW(scratch, Reader);
    *reader = (Reader){findings, findings->arena, source, .anchors = doc_new_map(scratch)};
    must_allocate(yaml_parser_initialize(&reader->parser) ? reader : NULL);
    arena_defer(scratch, release_parser, reader);
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)source->text.data,
                                 source->text.size);
    request->doc = request->read(reader);
}

Doc *yaml_read(Findings *findings, const Source *source) {
    Request request = {findings, source, read_first_document};
    return budget_run(findings, read_source, &request) ? request.doc : NULL;
}

Doc *yaml_read_all(Findings *findings, const Source *source) {
    Request request = {findings, source, read_all_documents};
    return budget_run(findings, read_source, &request) ? request.doc : NULL;
}

Doc *yaml_built_in(Arena *arena, const char *name, const char *text) {
    Source *source = source_new(arena, name, bytes_of(text));
    source->built_in = true;
    Doc *doc = yaml_read(&(Findings){arena}, source);
    if (!doc)
        abort(); /* Our own text is wrong. */
    return doc;
}

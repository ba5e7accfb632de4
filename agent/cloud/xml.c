#include "xml.h"

#include <expat.h>

#include "nodeboot/base/limits.h"

typedef struct {
    Arena *arena;
    XML_Parser parser;
    Doc *open[LIMIT_NESTING + 1];
    size_t depth;
    Buffer text;
} Reader;

static void on_start(void *object, const XML_Char *name, UNUSED const XML_Char **attributes) {
    Reader *reader = object;
    if (reader->depth == LIMIT_NESTING) {
        XML_StopParser(reader->parser, XML_FALSE);
        return;
    }
    name = strchr(name, ':') ? strchr(name, ':') + 1 : name;
    Doc *parent = reader->open[reader->depth],
        *child = doc_new(reader->arena, DOC_STRING, (Origin){0});
    if (parent->kind == DOC_STRING)
        parent->kind = text_equal(name, "item") ? DOC_LIST : DOC_MAP;
    if (parent->kind == DOC_LIST)
        doc_append(parent, child);
    else
        doc_set(parent, arena_strdup(reader->arena, name), child);
    reader->open[++reader->depth] = child;
    reader->text = (Buffer){reader->arena};
}

static void on_text(void *reader, const XML_Char *text, int size) {
    buffer_add_bytes(&((Reader *)reader)->text, (Bytes){text, (size_t)size});
}

static void on_end(void *object, UNUSED const XML_Char *name) {
    Reader *reader = object;
    Doc *element = reader->open[reader->depth--];
    if (element->kind == DOC_STRING)
        *element =
            *doc_new_bytes(reader->arena, bytes_trim(buffer_bytes(&reader->text)), element->origin);
}

static void release_parser(void *parser) {
    XML_ParserFree(parser);
}

Doc *xml_parse(Arena *arena, Bytes text) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Reader reader = {.arena = arena, .open = {doc_new_map(arena)}, .text = {arena}};
    reader.parser = must_allocate(XML_ParserCreate(NULL));
    arena_defer(scratch, release_parser, reader.parser);
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, on_start, on_end);
    XML_SetCharacterDataHandler(reader.parser, on_text);
    bool parsed = XML_Parse(reader.parser, text.data, (int)text.size, XML_TRUE) == XML_STATUS_OK;
    return parsed ? reader.open[0]->first->value : NULL;
}

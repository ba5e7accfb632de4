#include "compose.h"

#include "nodeboot/doc/json.h"

Composer composer_new(Arena *arena, const char *file) {
    return (Composer){.source = source_new(arena, file, bytes_of("")),
                      .spans = ARENA_NEW(arena, Spans),
                      .text = {arena},
                      .line = 1,
                      .column = 1};
}

const Source *composer_finish(const Composer *composer) {
    composer->source->text = buffer_bytes(&composer->text);
    composer->source->spans = composer->spans;
    return composer->source;
}

static void add_character(Composer *composer, char character) {
    buffer_add_char(&composer->text, character);
    composer->line += character == '\n';
    composer->column = character == '\n' ? 1 : composer->column + 1;
}

static void add(Composer *composer, Bytes text, Origin origin, bool is_copy) {
    cost_steps(text.size);
    for (size_t i = 0; i < text.size; i++) {
        while (composer->column <= composer->indent)
            add_character(composer, ' ');
        if (!i)
            VECTOR_PUSH(composer->text.arena, composer->spans,
                        {composer->line, composer->column, origin, is_copy});
        add_character(composer, text.data[i]);
    }
}

void compose(Composer *composer, Origin origin, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *text = arena_vprintf(composer->text.arena, format, args);
    va_end(args);
    add(composer, bytes_of(text), origin, false);
}

void compose_copy(Composer *composer, const Source *source) {
    composer->source->is_secret |= source->is_secret;
    Bytes rest = source->text, line;
    for (unsigned number = 1; bytes_take_line(&rest, &line); number++) {
        add(composer, line, origin_new(source, number, 1, 0), true);
        add_character(composer, '\n');
    }
}

void compose_block(Composer *composer, const Source *source, unsigned indent) {
    compose(composer, (Origin){source, 1, 1}, "|2\n");
    composer->indent = indent + 2;
    compose_copy(composer, source);
    composer->indent = 0;
}

static const char *as_json(Arena *arena, const Doc *scalar) {
    return text_trim(arena, json_write(arena, scalar, JSON_ONE_LINE));
}

static void compose_key(Composer *composer, const DocEntry *entry) {
    Arena *arena = composer->text.arena;
    compose(composer, entry->origin, "%s",
            as_json(arena, doc_new_string(arena, entry->key, entry->origin)));
}

/* libyaml counts columns in characters and spans count bytes, so in YAML each key and each value
 * starts a line. */
void compose_value(Composer *composer, const Doc *value, Notation notation) {
    bool is_map = value->kind == DOC_MAP, is_yaml = notation == AS_YAML;
    const char *space = is_yaml ? "\n" : " ", *separator = "";
    if (!is_map && value->kind != DOC_LIST) {
        /* A YAML scalar keeps its spelling, so that `1.10` can still become "1.10". */
        bool is_plain =
            value->kind == DOC_DATETIME || (is_yaml && doc_is_set(value) && !doc_string(value));
        compose(composer, value->origin, "%s",
                is_plain ? value->text : as_json(composer->text.arena, value));
        return;
    }
    compose(composer, value->origin, "%c", is_map ? '{' : '[');
    DOC_EACH (entry, value) {
        if (!is_yaml && !doc_is_set(entry->value))
            continue;
        compose(composer, entry->origin, "%s%s", separator, space);
        separator = ",";
        if (is_map) {
            compose_key(composer, entry);
            compose(composer, entry->origin, "%c%s", is_yaml ? ':' : '=', space);
        }
        compose_value(composer, entry->value, notation);
    }
    compose(composer, value->origin, "%s%c", space, is_map ? '}' : ']');
}

void compose_toml(Composer *composer, const Doc *map) {
    DOC_EACH (entry, map) {
        compose_key(composer, entry);
        compose(composer, entry->origin, " = ");
        compose_value(composer, entry->value, AS_TOML);
        add_character(composer, '\n');
    }
}

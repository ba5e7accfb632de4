#include "nodeboot/doc/toml.h"

#include <ctype.h>
#include <inttypes.h>

#include "toml_scan.h"

static void write_string(Buffer *out, Bytes text) {
    buffer_add_char(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        char character = text.data[i];
        if (iscntrl((unsigned char)character))
            buffer_printf(out, "\\u%04X", (unsigned)character);
        else if (character == '"' || character == '\\')
            buffer_printf(out, "\\%c", character);
        else
            buffer_add_char(out, character);
    }
    buffer_add_char(out, '"');
}

static void write_key(Buffer *out, const DocEntry *entry) {
    if (entry->key_size && strspn(entry->key, TOML_BARE_KEY) == entry->key_size)
        buffer_add(out, entry->key);
    else
        write_string(out, (Bytes){entry->key, entry->key_size});
}

static void write_value(Buffer *out, const Doc *value);

static void write_entry(Buffer *out, const DocEntry *entry) {
    if (entry->key) {
        write_key(out, entry);
        buffer_add(out, " = ");
    }
    write_value(out, entry->value);
}

static void write_value(Buffer *out, const Doc *value) {
    switch (value->kind) {
    case DOC_STRING:
        write_string(out, (Bytes){value->text, value->text_size});
        break;
    case DOC_BOOL:
        buffer_add(out, value->boolean ? "true" : "false");
        break;
    case DOC_INT:
        buffer_printf(out, "%" PRId64, value->integer);
        break;
    case DOC_LIST:
    case DOC_MAP:
        buffer_add_char(out, value->kind == DOC_LIST ? '[' : '{');
        DOC_EACH (entry, value) {
            write_entry(out, entry);
            buffer_add(out, entry->next ? ", " : "");
        }
        buffer_add_char(out, value->kind == DOC_LIST ? ']' : '}');
        break;
    default: /* Floats and dates only come from TOML, so their text is right. */
        buffer_add(out, value->text);
    }
}

static void write_table(Buffer *out, const Doc *table, const char *path) {
    bool needs_header = !table->count;
    DOC_EACH (entry, table)
        needs_header |= entry->value->kind != DOC_MAP;
    if (needs_header && *path)
        buffer_printf(out, "%s[%s]\n", out->size ? "\n" : "", path);

    DOC_EACH (entry, table) {
        if (entry->value->kind != DOC_MAP) {
            write_entry(out, entry);
            buffer_add_char(out, '\n');
        }
    }
    DOC_EACH (entry, table) {
        if (entry->value->kind == DOC_MAP) {
            SCOPED_ARENA Arena *scratch = arena_new();
            Buffer inner = {scratch};
            buffer_printf(&inner, "%s%s", path, *path ? "." : "");
            write_key(&inner, entry);
            write_table(out, entry->value, buffer_text(&inner));
        }
    }
}

const char *toml_write(Arena *arena, const Doc *doc) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Buffer out = {scratch};
    write_table(&out, doc, "");
    return bytes_text(arena, buffer_bytes(&out));
}

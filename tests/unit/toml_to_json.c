/* Reads TOML on standard input, and prints it in toml-test's tagged JSON, with keys in base64,
 * since they may hold NULs. Exits 1 if it is not valid. */

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "nodeboot/base/encoding.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/doc/toml.h"

static Doc *tagged(Arena *arena, const Doc *doc) {
    static const char *const types[] = {
        [DOC_BOOL] = "bool",     [DOC_INT] = "integer",       [DOC_FLOAT] = "float",
        [DOC_STRING] = "string", [DOC_DATETIME] = "datetime",
    };
    Doc *result = doc_new(arena, doc->kind == DOC_LIST ? DOC_LIST : DOC_MAP, doc->origin);
    DOC_EACH (entry, doc) {
        if (entry->key)
            doc_set(result, base64_encode(arena, (Bytes){entry->key, entry->key_size}),
                    tagged(arena, entry->value));
        else
            doc_append(result, tagged(arena, entry->value));
    }
    if (doc->kind == DOC_LIST || doc->kind == DOC_MAP)
        return result;

    doc_set_string(result, "_type", types[doc->kind]);
    if (doc->kind == DOC_INT)
        doc_set_string(result, "_value", arena_printf(arena, "%" PRId64, doc->integer));
    else if (doc->kind == DOC_FLOAT)
        doc_set_string(result, "_value", arena_printf(arena, "%.17g", doc->real));
    else
        doc_set(result, "_value",
                doc_new_bytes(arena, (Bytes){doc->text, doc->text_size}, doc->origin));
    return result;
}

int main(void) {
    SCOPED_ARENA Arena *arena = arena_new();
    Bytes text = {0};
    if (disk_read_fd(arena, STDIN_FILENO, INT_MAX, &text) < 0)
        return 2;

    const Doc *doc = toml_read(&(Findings){arena}, source_new(arena, "input", text), TOML_STRICT);
    if (doc)
        fputs(json_write(arena, tagged(arena, doc), JSON_ONE_LINE), stdout);
    else
        fputs("invalid\n", stdout);
    return doc ? 0 : 1;
}

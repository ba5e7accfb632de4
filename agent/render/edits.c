#include "nodeboot/doc/json.h"
#include "nodeboot/doc/merge.h"
#include "nodeboot/doc/toml.h"
#include "nodeboot/render/render.h"

static Doc *parse(Arena *arena, bool is_toml, Bytes text) {
    Doc *doc = is_toml ? toml_read(&(Findings){arena}, source_new(arena, "TOML", text), TOML_STRICT)
                       : json_parse(arena, text);
    return doc_is(doc, DOC_MAP) ? doc : NULL;
}

bool render_carry_edit(Arena *arena, const File *file, Bytes base, Bytes edited,
                       Bytes *ret_content) {
    if (bytes_equal(file->content, base)) {
        *ret_content = edited;
        return true;
    }
    bool is_toml = text_ends_with(file->path, ".toml");
    Doc *ours = parse(arena, is_toml, file->content), *before = parse(arena, is_toml, base),
        *after = parse(arena, is_toml, edited);
    if (!ours || !before || !after)
        return false;

    /* Our change is the later one, so it wins where both touch a key. */
    doc_merge(arena, after, doc_difference(arena, before, ours));
    doc_drop_nulls(after);
    *ret_content =
        bytes_of(is_toml ? toml_write(arena, after) : json_write(arena, after, JSON_INDENTED));
    return true;
}

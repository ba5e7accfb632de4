/* Keeping someone's edit of a file when our own version of it changes. */

#include "nodeboot/base/budget.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/doc/merge.h"
#include "nodeboot/doc/toml.h"
#include "nodeboot/render/render.h"

static Doc *parse(Arena *arena, const File *file, Bytes text) {
    Doc *doc = text_ends_with(file->path, ".toml")
                   ? toml_read(&(Findings){arena}, source_new(arena, "TOML", text), TOML_STRICT)
                   : json_parse(arena, text);
    return doc_is(doc, DOC_MAP) ? doc : NULL;
}

/* What others make of a file is input too, so it is read under a budget. */
typedef struct {
    Arena *arena; /* for `content` */
    const File *file;
    Bytes base, edited, content;
    bool succeeded;
} Versions;

static void compare(void *context) {
    SCOPED_ARENA Arena *arena = arena_new();
    Versions *versions = context;
    const File *file = versions->file;
    const Doc *ours = parse(arena, file, file->content),
              *theirs = ours ? parse(arena, file, versions->edited) : NULL;
    versions->succeeded = theirs && !doc_difference(arena, theirs, ours);
}

bool render_means_the_same(Arena *arena, const File *file, Bytes other) {
    Versions versions = {.arena = arena, .file = file, .edited = other};
    return bytes_equal(file->content, other) ||
           (budget_try(compare, &versions) && versions.succeeded);
}

/* For a file with no keys. It only works if we have changed lines in place that they have not. */
static bool carry_by_line(Arena *arena, Bytes base, Bytes ours, Bytes edited, Bytes *ret_content) {
    const char *text = arena_printf(arena, "\n%s", bytes_text(arena, edited));
    for (Bytes old_line, new_line; base.size || ours.size;) {
        if (!bytes_take_line(&base, &old_line) || !bytes_take_line(&ours, &new_line))
            return false;
        if (bytes_equal(old_line, new_line))
            continue;
        cost_bytes(edited.size);
        const char *from = arena_printf(arena, "\n%s\n", bytes_text(arena, old_line)),
                   *found = strstr(text, from);
        const char *to = arena_printf(arena, "\n%s\n", bytes_text(arena, new_line));
        if (found)
            text = arena_printf(arena, "%.*s%s%s", (int)(found - text), text, to,
                                found + strlen(from));
        else if (!strstr(text, to))
            return false;
    }
    *ret_content = bytes_of(text + 1);
    return true;
}

static bool carry_by_key(Arena *arena, const File *file, Bytes base, Bytes edited,
                         Bytes *ret_content) {
    Doc *ours = parse(arena, file, file->content), *before = parse(arena, file, base),
        *after = parse(arena, file, edited);
    if (!ours || !before)
        return carry_by_line(arena, base, file->content, edited, ret_content);
    if (!after)
        return false;

    /* Our change is the later one, so it wins where both touch a key. */
    Doc *merged = doc_merge(arena, doc_copy(arena, after), doc_difference(arena, before, ours));
    doc_drop_nulls(merged);
    if (!doc_difference(arena, after, merged))
        *ret_content = edited;
    else
        *ret_content = bytes_of(text_ends_with(file->path, ".toml")
                                    ? toml_write(arena, merged)
                                    : json_write(arena, merged, JSON_INDENTED));
    return true;
}

static void carry(void *context) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Versions *versions = context;
    Bytes content = {0};
    versions->succeeded =
        carry_by_key(scratch, versions->file, versions->base, versions->edited, &content);
    versions->content = (Bytes){bytes_text(versions->arena, content), content.size};
}

bool render_carry_edit(Arena *arena, const File *file, Bytes base, Bytes edited,
                       Bytes *ret_content) {
    if (bytes_equal(file->content, base) || bytes_equal(file->content, edited)) {
        *ret_content = edited;
        return true;
    }
    Versions versions = {.arena = arena, .file = file, .base = base, .edited = edited};
    if (!budget_try(carry, &versions) || !versions.succeeded)
        return false;
    *ret_content = versions.content;
    return true;
}

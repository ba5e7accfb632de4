/* Reads the files that a pure reader asks for; see dialect/given_files.h. */

#include <errno.h>

#include "nodeboot/base/limits.h"
#include "nodeboot/disk/disk.h"
#include "steps.h"

enum { PATHS_MAX = 128 };
#define FILE_MAX_BYTES (LIMIT_INPUT_BYTES / 4)

static void add_directory(Doc *files, const char *root, const char *path) {
    Strings names = {0};
    Error ignored;
    if (disk_exists(root, path) && disk_list(files->arena, root, path, &names, &ignored) >= 0)
        doc_set_strings(files, path, &names);
}

static void add_file(Doc *files, const char *root, const char *path) {
    Bytes content = {0};
    Error ignored;
    int result = disk_read(files->arena, root, path, FILE_MAX_BYTES, &content, &ignored);
    bool is_text = result >= 0 && content.size <= FILE_MAX_BYTES &&
                   strlen(content.data) == content.size &&
                   bytes_utf8_prefix(content) == content.size;
    if (result != -ENOENT)
        doc_set_string(files, path, is_text ? content.data : NULL);
}

Strings files_collect(Arena *arena, const char *root, Doc *holder, WantedFiles *list_wanted) {
    Doc *files = doc_ensure(holder, "files", DOC_MAP);
    Strings tried = {0};
    size_t before;
    do {
        SCOPED_ARENA Arena *scratch = arena_new();
        before = files->count;
        Strings wanted = list_wanted(scratch, holder);
        VECTOR_EACH (each, &wanted) {
            if (strings_contain(&tried, *each) || tried.count >= PATHS_MAX)
                continue;
            const char *path = arena_strdup(arena, *each);
            VECTOR_PUSH(arena, &tried, path);
            (text_ends_with(path, "/") ? add_directory : add_file)(files, root, path);
        }
    } while (files->count > before);
    return tried;
}

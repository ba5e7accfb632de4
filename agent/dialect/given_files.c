#include "nodeboot/dialect/given_files.h"

const char *given_path(const GivenFiles *files, const char *path) {
    Arena *arena = files->arena;
    Strings kept = {0},
            names = text_split(
                arena, *path == '/' ? path : arena_printf(arena, "%s/%s", files->directory, path),
                "/");
    VECTOR_EACH (name, &names) {
        if (text_equal(*name, ".."))
            kept.count -= kept.count > 0;
        else if (!text_equal(*name, "."))
            VECTOR_PUSH(arena, &kept, *name);
    }
    return arena_printf(arena, "/%s", strings_join(arena, &kept, "/"));
}

static const Doc *ask_for(GivenFiles *files, const char *path) {
    VECTOR_PUSH(files->arena, &files->wanted, path);
    return doc_get(files->contents, path);
}

const Doc *given_file(GivenFiles *files, const char *path) {
    return ask_for(files, given_path(files, path));
}

bool given_directory(GivenFiles *files, const char *path, Strings *ret_paths) {
    Arena *arena = files->arena;
    const char *directory = arena_printf(arena, "%s/", given_path(files, path));
    const Doc *names = ask_for(files, directory);
    Strings paths = {0};
    DOC_EACH (name, names)
        VECTOR_PUSH(arena, &paths, arena_printf(arena, "%s%s", directory, name->value->text));
    /* Of a script, only the files that it writes are known. */
    DOC_EACH (file, names ? NULL : files->contents) {
        const char *name = text_after(file->key, directory);
        if (name && !strchr(name, '/'))
            VECTOR_PUSH(arena, &paths, file->key);
    }
    strings_sort(&paths);
    *ret_paths = paths;
    return names || paths.count;
}

const Source *given_source(Arena *arena, const char *path, const Doc *content) {
    const char *text = text_after(content->text, "\xef\xbb\xbf");
    text = text_replace(arena, text ? text : content->text, "\r\n", "\n");
    return content->origin.source ? source_embed(arena, content->origin, path, text)
                                  : source_new(arena, path, bytes_of(text));
}

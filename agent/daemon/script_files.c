/* The files that have to be there before the user data's scripts run. None of them is in the state
 * record, because nodeboot does not keep them as they are. */

#include "script_files.h"

#include "nodeboot/base/limits.h"
#include "nodeboot/base/log.h"
#include "nodeboot/dialect/call.h"
#include "nodeboot/disk/disk.h"

#define PATH_SEEDED "/run/nodeboot/seeded"

/* An image's own template stays. Ours is replaced, since the disk may come from another instance
 * whose scripts have edited it already. */
static bool is_the_images(Arena *arena, const char *path, const char *shipped) {
    Bytes content;
    Error ignored;
    return text_after(shipped, CALL_SHIPPED_MARK) &&
           disk_read(arena, "", path, LIMIT_INPUT_BYTES, &content, &ignored) >= 0 &&
           !strstr(content.data, CALL_SHIPPED_MARK);
}

void script_files_seed(bool has_rendered_files) {
    SCOPED_ARENA Arena *arena = arena_new();
    /* Only once in a boot: after that the files may hold a script's edits. */
    if (disk_exists("", PATH_SEEDED))
        return;
    FileSet set = {.directories = strings_of(arena, CALL_SHIPPED_DIRECTORIES)};
    const char *path;
    for (size_t i = 0; (path = call_shipped_path(i)); i++) {
        const char *text = call_shipped_text(arena, path);
        if (!is_the_images(arena, path, text) &&
            !(has_rendered_files && text_equal(path, PATH_AL2_PROVIDER_CONFIG)))
            VECTOR_PUSH(arena, &set.files, {path, bytes_of(text), MODE_PUBLIC});
    }
    VECTOR_PUSH(arena, &set.files, {PATH_SEEDED, bytes_of(""), MODE_PUBLIC});
    Error error;
    if (disk_write("", &set, &error) < 0)
        log_warning("%s", error.message);
}

/* The helper keeps its "has run" mark in the directory, so each instance gets its own. */
int script_files_write(const Config *config, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    const char *id = config->facts.instance_id;
    const char *directory = arena_printf(arena, STATE_DIRECTORY "/scripts/%s",
                                         id && text_made_of(id, TEXT_ALNUM "-") ? id : "machine");
    FileSet set = {.directories = strings_of(arena, STRINGS(directory))};
    for (size_t i = 0; i < config->plan->scripts.count; i++) {
        File file = {arena_printf(arena, "%s/part-%03zu", directory, i + 1),
                     bytes_of(config->plan->scripts.items[i]), 0700};
        if (!disk_has("", &file)) /* A later boot may find the disk full. */
            VECTOR_PUSH(arena, &set.files, file);
    }
    VECTOR_PUSH(arena, &set.files,
                {"/run/nodeboot/scripts-directory", bytes_of(directory), MODE_PUBLIC});
    return disk_write("", &set, error);
}

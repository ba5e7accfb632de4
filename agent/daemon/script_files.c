/* The files that have to be there before the user data's scripts run. None of them is in the state
 * record, because nodeboot does not keep them as they are. */

#include "script_files.h"

#include "nodeboot/base/log.h"
#include "nodeboot/dialect/call.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"

#define PATH_SEEDED "/run/nodeboot/seeded"

void script_files_seed(void) {
    SCOPED_ARENA Arena *arena = arena_new();
    /* Only once in a boot: after that the file may hold a script's edits. */
    if (disk_exists("", PATH_SEEDED))
        return;
    File files[] = {
        {PATH_AL2_KUBELET_CONFIG,
         bytes_of(json_write(arena, call_first_kubelet_config(arena), JSON_INDENTED)), MODE_PUBLIC},
        {PATH_SEEDED, bytes_of(""), MODE_PUBLIC},
    };
    Error error;
    if (disk_write("", &(FileSet){{files, COUNT_OF(files)}}, &error) < 0)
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

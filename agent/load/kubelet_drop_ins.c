/* After a call of bootstrap.sh, kubelet's drop-ins can set its flags, as on AL2. Every load reads
 * them again, so that one which is written after the call counts too. */

#include <errno.h>

#include "nodeboot/base/limits.h"
#include "nodeboot/dialect/call.h"
#include "nodeboot/disk/disk.h"
#include "steps.h"

/* systemd skips a file that is missing, or reports it itself. */
static int read_if_there(const Sources *sources, const char *path, Bytes *ret_data, Error *error) {
    *ret_data = bytes_of("");
    int result =
        disk_read(sources->arena, sources->root, path, LIMIT_INPUT_BYTES / 4, ret_data, error);
    return result == -ENOENT ? 0 : result;
}

static int add_drop_in(Sources *sources, const char *path, Error *error) {
    Arena *arena = sources->arena;
    Strings environment_files = {0};
    Bytes data;
    int result = read_if_there(sources, path, &data, error);
    if (result >= 0 && call_drop_in_counts(arena, data, &environment_files))
        VECTOR_PUSH(arena, &sources->inputs, {INPUT_DELIVERED, path, data});

    /* These may hold secrets, or be where the daemon cannot look. Only one with flags is kept. */
    VECTOR_EACH (file, &environment_files) {
        Error ignored;
        if (read_if_there(sources, *file, &data, &ignored) >= 0 && strstr(data.data, "ARGS") &&
            !strstr(data.data, "NODEADM_KUBELET_ARGS="))
            VECTOR_PUSH(arena, &sources->inputs, {INPUT_DELIVERED, *file, data});
    }
    return result;
}

int sources_add_kubelet_drop_ins(Sources *sources, Error *error) {
    bool was_called = false;
    VECTOR_EACH (input, &sources->inputs)
        was_called |= input->kind == INPUT_CALL;

    int result = 0;
    for (const char *const *directory = CALL_DROP_IN_DIRECTORIES;
         was_called && *directory && result >= 0; directory++) {
        Strings names = {0};
        result = disk_list(sources->arena, sources->root, *directory, &names, error);
        VECTOR_EACH (name, &names) {
            if (result >= 0 && text_ends_with(*name, ".conf"))
                result = add_drop_in(
                    sources, arena_printf(sources->arena, "%s%s", *directory, *name), error);
        }
    }
    return result;
}

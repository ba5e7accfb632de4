/* After a call of bootstrap.sh, kubelet's drop-ins can set its flags, as on AL2. Every load reads
 * them again, so that one which is written after the call counts too. */

#include <errno.h>

#include "nodeboot/base/limits.h"
#include "nodeboot/dialect/call.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"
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

/* The call's own drop-in only has news once nodeboot has written it, and a script has edited it. */
static bool is_the_calls_own(const Sources *sources, const Doc *call, const Record *earlier) {
    const Written *written = earlier ? record_find(earlier, CALL_EXTRA_DROP_IN) : NULL;
    Bytes data;
    Error ignored;
    return written ? read_if_there(sources, CALL_EXTRA_DROP_IN, &data, &ignored) >= 0 &&
                         bytes_equal(data, written->rendered)
                   : *doc_text_at(call, "environment.KUBELET_EXTRA_ARGS");
}

int sources_add_kubelet_drop_ins(Sources *sources, const Record *earlier, Error *error) {
    const Doc *call = NULL;
    VECTOR_EACH (input, &sources->inputs)
        call = input->kind == INPUT_CALL ? json_parse(sources->arena, input->data) : call;

    int result = 0;
    for (const char *const *directory = CALL_DROP_IN_DIRECTORIES; call && *directory && result >= 0;
         directory++) {
        Strings names = {0};
        result = disk_list(sources->arena, sources->root, *directory, &names, error);
        VECTOR_EACH (name, &names) {
            const char *path = arena_printf(sources->arena, "%s%s", *directory, *name);
            if (result >= 0 && text_ends_with(path, ".conf") &&
                !(text_equal(path, CALL_EXTRA_DROP_IN) && is_the_calls_own(sources, call, earlier)))
                result = add_drop_in(sources, path, error);
        }
    }
    return result;
}

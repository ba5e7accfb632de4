#include "nodeboot/offline/offline.h"

#include <unistd.h>

#include "files.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/disk/disk.h"

int offline_read_bytes(Arena *arena, const char *path, size_t max_bytes, Bytes *ret_content,
                       Error *error) {
    if (!text_equal(path, "-"))
        return disk_read_stream(arena, path, max_bytes, ret_content, error);
    int result = disk_read_fd(arena, STDIN_FILENO, max_bytes, ret_content);
    return result < 0 ? error_set(error, result, "cannot read standard input") : result;
}

ExitStatus offline_read(Arena *arena, const char *path, Input *ret_input) {
    Input input = {INPUT_USER_DATA, files_name(path)};
    Error error;
    if (offline_read_bytes(arena, path, LIMIT_INPUT_BYTES, &input.data, &error) < 0)
        return fail_cannot(error.message);
    *ret_input = input;
    return EXIT_GOOD;
}

Doc *offline_report(Arena *arena, const Input *input, const Plan *plan, bool ok) {
    const Dialect *dialect = plan->spec.merged.dialect;
    Doc *report = doc_new_map(arena);
    doc_set_string(report, "file", input->name);
    doc_set_bool(report, "ok", ok);
    doc_set_string(report, "dialect", dialect ? dialect->id : NULL);
    doc_set_string(report, "cluster", arena_strdup(arena, offline_cluster_name(&plan->spec)));
    doc_set(report, "findings", findings_to_doc(arena, &plan->findings));
    return report;
}

const char *offline_cluster_name(const Spec *spec) {
    const Doc *name = spec_get(spec, SETTING_CLUSTER_NAME);
    return doc_string(name) && !origin_is_built_in(name->origin) ? name->text : NULL;
}

const char *offline_root(Arena *arena, const char *path) {
    size_t size = path ? strlen(path) : 0;
    while (size && path[size - 1] == '/')
        size--;
    return arena_copy(arena, path, size);
}

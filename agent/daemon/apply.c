#include "apply.h"

#include "nodeboot/base/log.h"
#include "nodeboot/host/disk.h"

/* kubelet would go on presenting a certificate that was made for another node or cluster. */
static int set_credentials_aside(const char *root, const char *suffix, Error *error) {
    int result = disk_set_aside(root, PATH_KUBELET_PKI, suffix, error);
    return result < 0 ? result : disk_set_aside(root, PATH_KUBECONFIG, suffix, error);
}

static int leave_old_identity(Arena *arena, const char *root, const Plan *plan, const Record *old,
                              const Record *record, Error *error) {
    if (!text_equal(old->facts.instance_id, record->facts.instance_id)) {
        const char *id = old->facts.instance_id;
        const char *suffix = id && text_made_of(id, TEXT_ALNUM "-") ? id : "other-instance";
        log_info("this disk was set up on another instance; its state and credentials are set "
                 "aside as *.%s",
                 suffix);
        /* The record is copied, not moved: it lists files that still have to go. */
        File copy = record_file(arena, old);
        copy.path = arena_printf(arena, RECORD_PATH ".%s", suffix);
        int result = set_credentials_aside(root, suffix, error);
        return result < 0 ? result : disk_write(root, &(FileSet){{&copy, 1, 1}}, error);
    }
    if (spec_bootstraps_certificate(&plan->spec) && !text_equal(old->endpoint, record->endpoint)) {
        log_info(
            "the API server has changed; kubelet's credentials are set aside as *.other-cluster");
        return set_credentials_aside(root, "other-cluster", error);
    }
    return 0;
}

int apply_plan(Arena *arena, const char *root, const Plan *plan, Record *record, Error *error) {
    const Record *old = record_load(arena, root);
    record->endpoint = spec_text(&plan->spec, SETTING_ENDPOINT);
    record->pending = old ? old->pending : 0;
    record->files.count = 0;
    int result = old ? leave_old_identity(arena, root, plan, old, record, error) : 0;
    if (result < 0)
        return result;

    /* The record goes first, and lists old and new files alike, so that after a crash the next run
     * knows which restarts it owes and which files are ours to remove. */
    FileSet changed = {.folders = plan->files.folders};
    Doc *wanted = doc_new_map(arena);
    VECTOR_PUSH(arena, &changed.files, (File){0});
    VECTOR_EACH (file, &plan->files.files) {
        doc_set_bool(wanted, file->path, true);
        VECTOR_PUSH(arena, &record->files, *file);
        if (!disk_has(root, file)) {
            VECTOR_PUSH(arena, &changed.files, *file);
            record->pending |= file->actions;
        }
    }
    size_t kept = record->files.count, written = changed.files.count - 1;
    for (size_t i = 0; old && i < old->files.count; i++) {
        if (!doc_get(wanted, old->files.items[i].path)) {
            VECTOR_PUSH(arena, &record->files, old->files.items[i]);
            record->pending |= old->files.items[i].actions;
        }
    }
    changed.files.items[0] = record_file(arena, record);
    if (disk_has(root, changed.files.items)) {
        changed.files.items++;
        changed.files.count--;
    }

    result = disk_write(root, &changed, error);
    for (size_t i = kept; result >= 0 && i < record->files.count; i++)
        result = disk_remove(root, record->files.items[i].path, error);
    if (result < 0)
        return result;
    if (written || record->files.count > kept)
        log_info("wrote %zu of %zu files, and removed %zu", written, kept,
                 record->files.count - kept);
    record->files.count = kept;
    return record_save(root, record, error);
}

int apply_settle(const char *root, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    Record *record = record_load(arena, root);
    if (!record)
        return 0;
    record->pending = 0;
    return record_save(root, record, error);
}

#include "apply.h"

#include "nodeboot/base/limits.h"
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

static const Written *find_written(const Record *record, const char *path) {
    VECTOR_EACH (file, &record->files) {
        if (text_equal(file->path, path))
            return file;
    }
    return NULL;
}

/* What a script makes of one of our files is its owner's intent, and outlasts later writes. */
static Bytes with_edits(Arena *arena, const Record *old, const File *file, Bytes on_disk) {
    const Written *written = old ? find_written(old, file->path) : NULL;
    if (!written)
        return file->content;
    Bytes edited = old->takes_edits && on_disk.data ? on_disk : written->edited,
          content = file->content;
    if (edited.data && !bytes_equal(edited, written->rendered) &&
        !render_carry_edit(arena, file, written->rendered, edited, &content))
        log_warning("a script's edit of %s is lost, since the settings for that file have changed",
                    file->path);
    return content;
}

/* Lists the plan's files in the record, and returns those that the disk does not have yet. */
static FileSet find_changes(Arena *arena, const char *root, const Plan *plan, const Record *own,
                            Record *record) {
    FileSet changed = {.folders = plan->files.folders};
    VECTOR_EACH (planned, &plan->files.files) {
        File file = *planned;
        Bytes on_disk = {0};
        Error ignored;
        disk_read(arena, root, file.path, LIMIT_EXPANDED_BYTES, &on_disk, &ignored);
        file.content = with_edits(arena, own, planned, on_disk);

        VECTOR_PUSH(arena, &record->files,
                    {file.path, file.actions, planned->content,
                     bytes_equal(file.content, planned->content) ? (Bytes){0} : file.content});
        if (!disk_has(root, &file))
            VECTOR_PUSH(arena, &changed.files, file);
        if (!on_disk.data || !bytes_equal(on_disk, file.content))
            record->pending |= file.actions;
    }
    return changed;
}

/* The record goes first, and lists old and new files alike, so that after a crash the next run
 * knows which restarts it owes and which files are ours to remove. Until the files are in place it
 * takes no edits, or our own older files would pass for a script's. */
static int write_changes(Arena *arena, const char *root, const FileSet *changed,
                         const Record *record, Error *error) {
    Record during = *record;
    during.takes_edits = false;
    FileSet set = {.folders = changed->folders};
    if (changed->files.count)
        VECTOR_PUSH(arena, &set.files, record_file(arena, &during));
    VECTOR_EACH (file, &changed->files)
        VECTOR_PUSH(arena, &set.files, *file);
    return disk_write(root, &set, error);
}

int apply_plan(Arena *arena, const char *root, const Plan *plan, Record *record, Error *error) {
    const Record *old = record_load(arena, root);
    bool is_own = old && text_equal(old->facts.instance_id, record->facts.instance_id);
    record->endpoint = spec_text(&plan->spec, SETTING_ENDPOINT);
    record->pending = old ? old->pending : 0;
    record->takes_edits = !record->scripts_have_ended;
    record->files.count = 0;
    int result = old ? leave_old_identity(arena, root, plan, old, record, error) : 0;
    if (result < 0)
        return result;

    FileSet changed = find_changes(arena, root, plan, is_own ? old : NULL, record);
    size_t kept = record->files.count;
    for (size_t i = 0; old && i < old->files.count; i++) {
        if (!find_written(record, old->files.items[i].path)) {
            VECTOR_PUSH(arena, &record->files, old->files.items[i]);
            record->pending |= old->files.items[i].actions;
        }
    }

    result = write_changes(arena, root, &changed, record, error);
    for (size_t i = kept; result >= 0 && i < record->files.count; i++)
        result = disk_remove(root, record->files.items[i].path, error);
    if (result < 0)
        return result;
    if (changed.files.count || record->files.count > kept)
        log_info("wrote %zu of %zu files, and removed %zu", changed.files.count, kept,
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

#include "apply.h"

#include "nodeboot/base/log.h"
#include "nodeboot/disk/disk.h"

/* kubelet would go on presenting a certificate that was made for another node or cluster. */
static int set_credentials_aside(const char *root, const char *suffix, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    return disk_change(
        root, &(DiskChange){strings_of(arena, STRINGS(PATH_KUBELET_PKI, PATH_KUBECONFIG)), suffix},
        error);
}

static int leave_old_identity(Arena *arena, const char *root, const Plan *plan, const Record *old,
                              const Record *record, Error *error) {
    if (!record_is_of(old, &record->facts)) {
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
    if (plan->spec.auth.bootstraps_certificate && !text_equal(old->endpoint, record->endpoint)) {
        log_info(
            "the API server has changed; kubelet's credentials are set aside as *.other-cluster");
        return set_credentials_aside(root, "other-cluster", error);
    }
    return 0;
}

/* One run's way from the old record to the new one. */
typedef struct {
    Arena *arena;
    const char *root;
    const Record *own; /* the old one, if it is this instance's */
    Record *record;
    FileSet changed;
    UndoneEdits *undone;
} Change;

/* What a script makes of one of our files is its owner's intent, and outlasts later writes. */
static Bytes with_scripts_edits(const Change *change, const Written *before, const File *file,
                                Bytes on_disk) {
    Bytes edited = change->own->takes_edits && on_disk.data ? on_disk : before->edited,
          content = file->content;
    if (edited.data && !bytes_equal(edited, before->rendered) &&
        !render_carry_edit(change->arena, file, before->rendered, edited, &content))
        log_warning("a script's edit of %s is lost, since the settings for that file have changed",
                    file->path);
    return content;
}

/* Someone other than a script has changed the file. Gives what it is to hold now. */
static Bytes with_drift(Change *change, const File *file, Bytes base, Bytes on_disk) {
    Bytes content = on_disk;
    if (!file->keeps_edits) {
        File copy = drift_copy(change->arena, change->root, file->path, on_disk);
        VECTOR_PUSH(change->arena, &change->changed.files, copy);
        VECTOR_PUSH(change->arena, change->undone, {file->path, copy.path});
        return file->content;
    }
    if (!render_carry_edit(change->arena, file, base, on_disk, &content))
        log_warning("new settings for %s cannot be merged with the change that it has, which "
                    "stays; remove the file to get them",
                    file->path);
    return content;
}

static void add_file(Change *change, File file) {
    Arena *arena = change->arena;
    const Written *before = change->own ? record_find(change->own, file.path) : NULL;
    Bytes on_disk = drift_read(arena, change->root, file.path);
    Written written = {file.path, file.actions, file.content};
    bool is_theirs = false;
    if (before) {
        file.content = with_scripts_edits(change, before, &file, on_disk);
        written.edited = bytes_equal(file.content, written.rendered) ? (Bytes){0} : file.content;
        Bytes last = written_content(before),
              base = before->replaces.data ? before->replaces : last;
        is_theirs = on_disk.data && !change->own->takes_edits &&
                    !bytes_equal(on_disk, file.content) && !bytes_equal(on_disk, last) &&
                    !bytes_equal(on_disk, base);
        if (on_disk.data && !bytes_equal(on_disk, file.content))
            written.replaces = is_theirs ? base : on_disk;
        if (is_theirs)
            file.content = with_drift(change, &file, base, on_disk);
    }
    VECTOR_PUSH(arena, &change->record->files, written);

    bool has_content = on_disk.data && bytes_equal(on_disk, file.content);
    if (!has_content || (!(before && file.keeps_edits) && !disk_has_mode(change->root, &file)))
        VECTOR_PUSH(arena, &change->changed.files, file);
    if (!on_disk.data || !render_means_the_same(arena, &file, on_disk))
        change->record->pending |= file.actions;
}

/* The record goes first, and lists old and new files alike, so that after a crash the next run
 * knows which restarts it owes and which files are ours to remove. Until the files are in place it
 * takes no edits, or our own older files would pass for a script's. */
static int write_changes(Arena *arena, const char *root, const FileSet *changed,
                         const Record *record, Error *error) {
    Record during = *record;
    during.takes_edits = false;
    FileSet set = {.directories = changed->directories};
    if (changed->files.count)
        VECTOR_PUSH(arena, &set.files, record_file(arena, &during));
    VECTOR_EACH (file, &changed->files)
        VECTOR_PUSH(arena, &set.files, *file);
    return disk_write(root, &set, error);
}

int apply_plan(Arena *arena, const char *root, const Plan *plan, Record *record,
               UndoneEdits *ret_undone, Error *error) {
    const Record *old = record_load(arena, root);
    bool is_own = old && record_is_of(old, &record->facts);
    record->endpoint = spec_text(&plan->spec, SETTING_ENDPOINT);
    record->pending = old ? old->pending : 0;
    record->files.count = 0;
    int result = old ? leave_old_identity(arena, root, plan, old, record, error) : 0;
    if (result < 0)
        return result;

    Change change = {
        arena,     root, is_own ? old : NULL, record, {.directories = plan->files.directories},
        ret_undone};
    VECTOR_EACH (file, &plan->files.files)
        add_file(&change, *file);
    for (size_t i = 0; old && i < old->files.count; i++)
        disk_sweep(root, disk_directory_of(arena, old->files.items[i].path), false);
    disk_sweep(root, "/var/lib/nodeboot", true);
    const FileSet changed = change.changed;
    size_t kept = record->files.count;
    for (size_t i = 0; old && i < old->files.count; i++) {
        if (!record_find(record, old->files.items[i].path)) {
            VECTOR_PUSH(arena, &record->files, old->files.items[i]);
            record->pending |= old->files.items[i].actions;
        }
    }

    result = write_changes(arena, root, &changed, record, error);
    for (size_t i = kept; result >= 0 && i < record->files.count; i++)
        result =
            disk_change(root, &(DiskChange){.remove = {&record->files.items[i].path, 1}}, error);
    if (result < 0)
        return result;
    if (changed.files.count || record->files.count > kept)
        log_info("wrote %zu of %zu files, and removed %zu", changed.files.count, kept,
                 record->files.count - kept);
    record->files.count = kept;
    VECTOR_EACH (file, &record->files)
        file->replaces = (Bytes){0};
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

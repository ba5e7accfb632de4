/* Writes a config's files, and keeps the state record in step with them.
 *
 * The record says what nodeboot last wrote to each file. By comparing that with the disk, a change
 * by a script or by someone else can be told from our own older version, and merged or undone.
 *
 * The record is renamed into place before the files. It then lists old and new files alike, so
 * after a crash the next run knows which restarts are pending and which files are ours to remove.
 */

#include "apply.h"

#include "nodeboot/base/log.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/sources/sources.h"

/* nodeboot-interfaces.service writes this, but release 0.1's record lists it as the daemon's. If an
 * upgrade removed it, Amazon's network manager would take the CNI's next interface for its own. */
#define PATH_NETWORK_MARKER "/run/nodeadm/init"

/* One run's way from the old record to the new one. */
typedef struct {
    Arena *arena;   /* for this run alone, since it holds several versions of each file */
    Arena *results; /* for what the record and `applied` keep */
    const char *root;
    const Record *own; /* the old record, if it is this instance's */
    Record *record;
    Applied *applied;
    DiskChange all;
    /* The part of `all` that is in /run, and whether the node could start with that part alone. */
    DiskChange in_run;
    bool needs_more_than_run;
    size_t files_before_record; /* of `all` */
    Strings warnings;
    bool is_upgrade;
    unsigned deferred; /* the actions that an upgrade would have called for */
} Change;

static bool is_in_run(const char *path) {
    return text_after(path, "/run/");
}

/* kubelet would go on presenting a certificate that was made for another node or cluster. */
static void set_credentials_aside(Change *change, const char *suffix) {
    change->all.set_aside = strings_of(change->arena, STRINGS(PATH_KUBELET_PKI, PATH_KUBECONFIG));
    change->all.suffix = suffix;
    change->needs_more_than_run = true;
}

static void leave_old_identity(Change *change, const Record *old, const Spec *spec) {
    if (!change->own) {
        const char *id = old->facts.instance_id;
        set_credentials_aside(change,
                              id && text_made_of(id, TEXT_ALNUM "-") ? id : "other-instance");
        /* The record is copied, not moved: it lists files that still have to go. */
        File copy = record_file(change->arena, old);
        copy.path = arena_printf(change->arena, RECORD_PATH ".%s", change->all.suffix);
        VECTOR_PUSH(change->arena, &change->all.write.files, copy);
    } else if (spec->auth.bootstraps_certificate &&
               !text_equal(old->endpoint, change->record->endpoint)) {
        set_credentials_aside(change, "other-cluster");
    }
}

/* What a script makes of one of our files is its owner's intent, and outlasts later writes. While
 * the scripts run, the disk has their version. After that the record has it. */
static Bytes with_scripts_edits(Change *change, const Written *before, const File *file,
                                Bytes on_disk) {
    Bytes edited = change->own->takes_edits && on_disk.data ? on_disk : before->edited,
          content = file->content;
    if (edited.data && !bytes_equal(edited, before->rendered) &&
        !render_carry_edit(change->arena, file, before->rendered, edited, &content))
        VECTOR_PUSH(
            change->arena, &change->warnings,
            arena_printf(
                change->arena,
                "a script's edit of %s is lost, since the settings for that file have changed",
                file->path));
    return content;
}

/* Someone other than a script has changed the file. Gives what it is to hold now. */
static Bytes with_drift(Change *change, const File *file, Bytes base, Bytes on_disk) {
    Bytes content = on_disk;
    if (!file->keeps_edits) {
        File copy = drift_copy(change->arena, change->root, file->path, on_disk);
        VECTOR_PUSH(change->arena, &change->all.write.files, copy);
        VECTOR_PUSH(change->results, &change->applied->undone,
                    {file->path, arena_strdup(change->results, copy.path)});
        return file->content;
    }
    if (!render_carry_edit(change->arena, file, base, on_disk, &content))
        VECTOR_PUSH(
            change->arena, &change->warnings,
            arena_printf(change->arena,
                         "new settings for %s cannot be merged with the change that it has, which "
                         "stays; remove the file to get them",
                         file->path));
    return content;
}

/* Decides what a file that we have written before is to hold. There are up to five versions of it:
 *
 *   rendered   what the new settings give; `file` comes in with this
 *   wanted     that, with the scripts' edits carried over
 *   last       what we wanted the last time
 *   base       what we last knew the disk to hold. It is `last`, unless a crash came between
 *              the record and the file; then it is the version that `last` was to replace
 *   on_disk    what the disk holds now
 *
 * If the disk holds `wanted`, `last` or `base`, the version is our own and is simply replaced. So
 * is anything while scripts run, since their edit is in `wanted` already. Any other version is
 * drift. Drift is undone, with a copy kept; or in the mode EnsureExists, our change from `base` to
 * `wanted` is merged into it. Returns whether drift is all that has changed about the file. */
static bool merge_versions(Change *change, const Written *before, Bytes on_disk, File *file,
                           Written *written) {
    *file = render_edited_file(*file, with_scripts_edits(change, before, file, on_disk));
    Bytes wanted = file->content, last = written_content(before),
          base = before->replaces.data ? before->replaces : last;
    if (!bytes_equal(wanted, written->rendered))
        written->edited = (Bytes){bytes_text(change->results, wanted), wanted.size};
    if (!on_disk.data || bytes_equal(on_disk, wanted))
        return false;

    bool is_drift =
        !change->own->takes_edits && !bytes_equal(on_disk, last) && !bytes_equal(on_disk, base);
    written->replaces = is_drift ? base : on_disk;
    if (is_drift)
        *file = render_edited_file(*file, with_drift(change, file, base, on_disk));
    return is_drift && bytes_equal(wanted, base);
}

/* Where edits are kept, so is a change of the mode, unless it leaves a secret open to all. */
static bool needs_its_mode(const Change *change, const Written *before, const File *file) {
    if (!before || !file->keeps_edits)
        return !disk_has_mode(change->root, file);
    return file->mode == MODE_SECRET &&
           disk_has_mode(change->root, &(File){file->path, .mode = MODE_PUBLIC});
}

/* A new release may write the same settings in another way. That is no reason to restart anything
 * on a working node, so it counts from the programs' next start. */
static bool is_upgrade(const Change *change) {
    Bytes by = drift_read(change->arena, change->root, PATH_CONFIGURED);
    return change->own && by.data && !bytes_equal(by, bytes_of(CONFIGURED_BY)) &&
           text_equal(inputs_digest(change->arena, &change->own->inputs),
                      inputs_digest(change->arena, &change->record->inputs));
}

static void ask_for(Change *change, unsigned actions, bool is_our_change) {
    unsigned deferred =
        change->is_upgrade && is_our_change ? actions & ~(unsigned)ACTION_RELOAD_SYSTEMD : 0;
    change->deferred |= deferred;
    change->applied->actions |= actions & ~deferred;
}

static void add_file(Change *change, File file) {
    Arena *arena = change->arena;
    const Written *before = change->own ? record_find(change->own, file.path) : NULL;
    Bytes on_disk = drift_read(arena, change->root, file.path);
    Written written = {file.path, file.actions, file.content};
    bool only_drifts = before && merge_versions(change, before, on_disk, &file, &written);
    VECTOR_PUSH(change->results, &change->record->files, written);

    bool has_content = on_disk.data && bytes_equal(on_disk, file.content);
    if (!has_content || needs_its_mode(change, before, &file))
        VECTOR_PUSH(arena, &change->all.write.files, file);
    if (!has_content && !only_drifts && is_in_run(file.path))
        VECTOR_PUSH(arena, &change->in_run.write.files, file);
    change->needs_more_than_run |= !has_content && !only_drifts && !is_in_run(file.path);
    if (!on_disk.data || !render_means_the_same(arena, &file, on_disk))
        ask_for(change, file.actions, !before || bytes_equal(on_disk, written_content(before)));
}

static void add_removal(Change *change, const Written *file) {
    VECTOR_PUSH(change->results, &change->record->files, *file);
    VECTOR_PUSH(change->arena, &change->all.remove, file->path);
    if (is_in_run(file->path))
        VECTOR_PUSH(change->arena, &change->in_run.remove, file->path);
    change->needs_more_than_run |= !is_in_run(file->path);
    ask_for(change, file->actions, true);
}

/* Until the files are in place the record takes no edits, or after a crash our own older files
 * would pass for a script's. It comes after the copy of another instance's record, which it
 * replaces. */
static int write_all(const Change *change, Error *error) {
    DiskChange all = change->all;
    Record during = *change->record;
    during.takes_edits = false;
    all.write.files = (FileSet){0}.files;
    for (size_t i = 0; i <= change->all.write.files.count; i++) {
        if (i == change->files_before_record && (change->all.write.files.count || all.remove.count))
            VECTOR_PUSH(change->arena, &all.write.files, record_file(change->arena, &during));
        if (i < change->all.write.files.count)
            VECTOR_PUSH(change->arena, &all.write.files, change->all.write.files.items[i]);
    }
    return disk_change(change->root, &all, error);
}

static void log_change(const Change *change, size_t file_count) {
    const DiskChange *all = &change->all;
    if (all->suffix)
        log_info(
            change->own
                ? "the API server has changed; kubelet's credentials are set aside as *.%s"
                : "this disk was set up on another instance; its state and credentials are set "
                  "aside as *.%s",
            all->suffix);
    if (all->write.files.count || all->remove.count)
        log_info("wrote %zu of %zu files, and removed %zu", all->write.files.count, file_count,
                 all->remove.count);
    if (change->deferred)
        log_info("this release writes the same settings in another way than the one before; that "
                 "counts from the next boot, and nothing is restarted for it");
}

static void sweep_directories_of(const char *root, const Record *record) {
    SCOPED_ARENA Arena *arena = arena_new();
    Strings swept = {0};
    for (size_t i = 0; record && i < record->files.count; i++) {
        const char *directory = disk_directory_of(arena, record->files.items[i].path);
        if (strings_contain(&swept, directory))
            continue;
        VECTOR_PUSH(arena, &swept, directory);
        disk_sweep(root, directory, false);
    }
}

/* The record is staged before the files, so only its staged copy may know a new directory. */
void apply_sweep(const char *root) {
    SCOPED_ARENA Arena *arena = arena_new();
    sweep_directories_of(root, record_peek_staged(arena, root));
    sweep_directories_of(root, record_peek(arena, root));
    disk_sweep(root, "/run/nodeboot", true);
    disk_sweep(root, STATE_DIRECTORY, true);
}

static bool has_call(const Record *record) {
    VECTOR_EACH (input, &record->inputs) {
        if (input->kind == INPUT_CALL)
            return true;
    }
    return false;
}

/* It reads the disk and completes the config's record, and writes nothing. */
static Change work_out_change(Arena *scratch, Config *config, const Record *old, Applied *applied) {
    const Plan *plan = config->plan;
    Record *record = &config->record;
    Change change = {.arena = scratch,
                     .results = config->arena,
                     .root = config->root,
                     .own = old && record_is_of(old, &record->facts) ? old : NULL,
                     .record = record,
                     .applied = applied,
                     .all.write.directories = plan->files.directories};
    change.is_upgrade = is_upgrade(&change);
    if (old)
        leave_old_identity(&change, old, &plan->spec);
    change.files_before_record = change.all.write.files.count;

    record->files.count = 0;
    VECTOR_EACH (file, &plan->files.files)
        add_file(&change, *file);
    for (size_t i = 0; old && i < old->files.count; i++) {
        const char *path = old->files.items[i].path;
        if (!record_find(record, path) && !text_equal(path, PATH_NETWORK_MARKER))
            add_removal(&change, &old->files.items[i]);
    }
    /* bootstrap.sh reloads systemd, and scripts count on that for the drop-ins that they write. */
    if (has_call(record) && !(change.own && has_call(change.own)))
        applied->actions |= ACTION_RELOAD_SYSTEMD;
    record->pending = applied->actions | (old ? old->pending : 0);
    /* New inputs that restart nothing cannot keep a program from coming back. */
    if (!(record->pending & ACTIONS_RESTART_PROGRAMS) && !(old && old->previous))
        record->previous = NULL;
    return change;
}

Preview apply_preview(Arena *arena, Config *config, const Record *current) {
    Applied applied = {0};
    Change change = work_out_change(arena, config,
                                    current ? current : record_peek(arena, config->root), &applied);
    Preview preview = {
        .removed = change.all.remove, .actions = applied.actions, .warnings = change.warnings};
    VECTOR_EACH (file, &change.all.write.files) {
        if (record_find(&config->record, file->path))
            VECTOR_PUSH(arena, &preview.written, file->path);
    }
    if (change.all.suffix)
        VECTOR_PUSH(
            arena, &preview.warnings,
            "kubelet's credentials are set aside, since they are for another cluster or instance");
    return preview;
}

int apply_config(Config *config, const Record *unsaved, Applied *ret_applied, Error *error) {
    const Plan *plan = config->plan;
    Record *record = &config->record;
    SCOPED_ARENA Arena *scratch = arena_new();
    const Record *old =
        unsaved ? record_copy(scratch, unsaved) : record_load(scratch, config->root);
    Applied applied = {0};
    Change change = work_out_change(scratch, config, old, &applied);
    VECTOR_EACH (warning, &change.warnings)
        log_warning("%s", *warning);
    if (!change.own)
        sweep_directories_of(config->root, record);

    /* A reboot empties /run, and kubelet waits for a file there. If /var is full or read-only, that
     * must not stop kubelet, which is what frees space. */
    int result = applied.record_result = write_all(&change, &applied.record_error);
    *error = applied.record_error;
    if (result < 0 && change.own && !change.needs_more_than_run) {
        applied.undone.count = 0;
        result = disk_change(config->root, &change.in_run, error);
    }
    record->files.count = plan->files.files.count;
    VECTOR_EACH (file, &record->files)
        file->replaces = (Bytes){0};
    if (result < 0)
        return result;

    if (applied.record_result == 0) {
        log_change(&change, record->files.count);
        applied.record_result = record_save(config->root, record, &applied.record_error);
    }
    *ret_applied = applied;
    return 0;
}

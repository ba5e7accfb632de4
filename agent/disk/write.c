/* Changing a set of files as one step.
 *
 * First each new file is staged: written and synced under a temporary name beside its place. The
 * old file gets a second temporary name, as a hard link. A full disk shows in this phase, when
 * nothing has changed yet. Then come the renames, each of which notes how to undo it. If one fails,
 * those before it are undone, last first. */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "nodeboot/base/log.h"
#include "nodeboot/disk/disk.h"

#define TEMPORARY_SUFFIX ".nodeboot-new"

/* One rename. To undo it, `undo_from` is renamed to `undo_to`; without the first, the second is
 * removed; and without either, it cannot be undone. */
typedef struct {
    const char *from, *to;
    const char *verb, *subject; /* for a message */
    const char *undo_from, *undo_to;
} Step;

typedef struct {
    Arena *arena;
    const char *root;
    Strings unsynced;
    VECTOR(Step) steps;
    Error *error;
} Transaction;

/* kubelet and systemd both skip names that start with a dot. */
const char *disk_staged_path(Arena *arena, const char *path) {
    return arena_printf(arena, "%s.%s" TEMPORARY_SUFFIX, disk_directory_of(arena, path),
                        text_base_name(path));
}

static void remove_file(void *path) {
    unlink(path);
}

/* The name is free now, and again when the transaction ends. */
static const char *reserve_name(Transaction *transaction, const char *path) {
    char *name = arena_strdup(transaction->arena, disk_staged_path(transaction->arena, path));
    unlink(name);
    arena_defer(transaction->arena, remove_file, name);
    return name;
}

static const char *reserve_backup_name(Transaction *transaction, const char *path) {
    return reserve_name(transaction, arena_printf(transaction->arena, "%s~old", path));
}

static int sync_path(const char *path, Error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    int result = fd < 0 || fsync(fd) < 0 ? error_set(error, errno, "cannot sync %s", path) : 0;
    if (fd >= 0)
        close(fd);
    return result;
}

/* Syncing late lets one commit of the file system's journal serve all the paths. */
static int sync_all(const Strings *paths, Error *error) {
    int result = 0;
    VECTOR_EACH (path, paths)
        result = result < 0 ? result : sync_path(*path, error);
    return result;
}

static int check_within(const char *root, const char *path, Error *error) {
    char real_root[PATH_MAX], real_path[PATH_MAX];
    if (!*root)
        return 0;
    if (!realpath(root, real_root) || !realpath(path, real_path))
        return error_set(error, errno, "cannot resolve %s", path);
    const char *rest = text_after(real_path, real_root);
    if (rest && (!*rest || *rest == '/' || !real_root[1]))
        return 0;
    return error_set(error, EPERM, "%s is a link that leads out of the root", path);
}

static int make_directories(Arena *arena, const char *root, const char *directory,
                            Strings *unsynced, Error *error) {
    Strings names = text_split(arena, directory, "/");
    const char *path = root;
    VECTOR_EACH (name, &names) {
        int result = 0;
        path = arena_printf(arena, "%s/%s", path, *name);
        if (disk_exists("", path))
            result = check_within(root, path, error);
        else if (mkdir(path, 0755) < 0 && errno != EEXIST)
            result = error_set(error, errno, "cannot create %s", path);
        else if (!strings_contain(unsynced, disk_directory_of(arena, path)))
            VECTOR_PUSH(arena, unsynced, disk_directory_of(arena, path));
        if (result < 0)
            return result;
    }
    return 0;
}

int disk_make_directories(const char *root, const char *directory, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    Strings unsynced = {0};
    int result = make_directories(arena, root, directory, &unsynced, error);
    return result < 0 ? result : sync_all(&unsynced, error);
}

int disk_make_root(const char *root, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    return disk_make_directories(
        "", *root && *root != '/' ? arena_printf(arena, "/proc/self/cwd/%s", root) : root, error);
}

static bool write_all(int fd, Bytes bytes) {
    while (bytes.size) {
        ssize_t size = write(fd, bytes.data, bytes.size);
        if (size < 0 && errno != EINTR)
            return false;
        bytes = bytes_from(bytes, size < 0 ? 0 : (size_t)size);
    }
    return true;
}

static int keep_old_file(Transaction *transaction, Step *step) {
    step->undo_from = reserve_backup_name(transaction, step->to);
    if (link(step->to, step->undo_from) == 0)
        return 0;
    /* These mean a file that cannot be replaced either, or a file system without hard links. */
    if (errno != EPERM && errno != EXDEV && errno != EOPNOTSUPP)
        return error_set(transaction->error, errno, "cannot write %s", step->to);
    step->undo_from = step->undo_to = NULL;
    return 0;
}

static int prepare_write(Transaction *transaction, const File *file) {
    Arena *arena = transaction->arena;
    Error *error = transaction->error;
    int result = make_directories(arena, transaction->root, disk_directory_of(arena, file->path),
                                  &transaction->unsynced, error);
    if (result < 0)
        return result;

    const char *path = disk_path(arena, transaction->root, file->path);
    struct stat info;
    bool exists = lstat(path, &info) == 0;
    if (exists && S_ISDIR(info.st_mode))
        return error_set(error, EISDIR, "cannot write %s", path);

    Step step = {.from = reserve_name(transaction, path),
                 .to = path,
                 .verb = "replace",
                 .subject = path,
                 .undo_to = path};
    int fd = open(step.from, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, MODE_SECRET);
    if (fd < 0)
        return error_set(error, errno, "cannot write %s", path);
    if (!write_all(fd, file->content) || fchmod(fd, file->mode) < 0)
        result = error_set(error, errno, "cannot write %s", path);
#ifdef __linux__
    sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE); /* The disk works while we go on. */
#endif
    close(fd);
    if (result == 0 && exists)
        result = keep_old_file(transaction, &step);
    VECTOR_PUSH(arena, &transaction->unsynced, step.from);
    VECTOR_PUSH(arena, &transaction->steps, step);
    return result;
}

static const char *free_name(Arena *arena, const char *path, const char *suffix) {
    const char *name = arena_printf(arena, "%s.%s", path, suffix);
    for (unsigned number = 2; disk_exists("", name); number++)
        name = arena_printf(arena, "%s.%s.%u", path, suffix, number);
    return name;
}

/* With a suffix this sets the path aside. Without one it removes the path, by renaming it to a name
 * that ends with the transaction. */
static int prepare_move(Transaction *transaction, const char *path, const char *suffix) {
    Arena *arena = transaction->arena;
    struct stat info;
    path = disk_path(arena, transaction->root, path);
    /* A directory in the place of a file that was ours belongs to someone else. */
    if (lstat(path, &info) < 0 || (!suffix && S_ISDIR(info.st_mode)))
        return 0;
    int result =
        check_within(transaction->root, disk_directory_of(arena, path), transaction->error);
    if (result < 0)
        return result;
    const char *to =
        suffix ? free_name(arena, path, suffix) : reserve_backup_name(transaction, path);
    VECTOR_PUSH(arena, &transaction->steps,
                {.from = path,
                 .to = to,
                 .verb = suffix ? "set aside" : "remove",
                 .subject = path,
                 .undo_from = to,
                 .undo_to = path});
    return 0;
}

/* Stopping at a step that cannot be undone leaves what a crash at that step would have left. */
static void undo_steps(const Transaction *transaction, size_t count) {
    while (count--) {
        const Step *step = &transaction->steps.items[count];
        Error ignored;
        if (!step->undo_to || (step->undo_from ? rename(step->undo_from, step->undo_to)
                                               : unlink(step->undo_to)) < 0) {
            log_error("cannot restore the old %s, so old and new files are mixed", step->subject);
            return;
        }
        sync_path(disk_directory_of(transaction->arena, step->to), &ignored);
    }
}

static int take_steps(const Transaction *transaction) {
    for (size_t i = 0; i < transaction->steps.count; i++) {
        const Step *step = &transaction->steps.items[i];
        bool is_renamed = rename(step->from, step->to) == 0;
        int result =
            is_renamed
                ? sync_path(disk_directory_of(transaction->arena, step->to), transaction->error)
                : error_set(transaction->error, errno, "cannot %s %s", step->verb, step->subject);
        if (result < 0) {
            undo_steps(transaction, i + is_renamed);
            return result;
        }
    }
    return 0;
}

int disk_change(const char *root, const DiskChange *change, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    Transaction transaction = {arena, root, .error = error};
    int result = 0;
    VECTOR_EACH (directory, &change->write.directories)
        result = result < 0
                     ? result
                     : make_directories(arena, root, *directory, &transaction.unsynced, error);
    VECTOR_EACH (path, &change->set_aside)
        result = result < 0 ? result : prepare_move(&transaction, *path, change->suffix);
    VECTOR_EACH (file, &change->write.files)
        result = result < 0 ? result : prepare_write(&transaction, file);
    VECTOR_EACH (path, &change->remove)
        result = result < 0 ? result : prepare_move(&transaction, *path, NULL);
    result = result < 0 ? result : sync_all(&transaction.unsynced, error);
    return result < 0 ? result : take_steps(&transaction);
}

int disk_write(const char *root, const FileSet *set, Error *error) {
    return disk_change(root, &(DiskChange){.write = *set}, error);
}

int disk_write_file(const char *root, File file, Error *error) {
    return disk_write(root, &(FileSet){.files = {&file, 1, 1}}, error);
}

void disk_sweep(const char *root, const char *directory, bool includes_subdirectories) {
    SCOPED_ARENA Arena *arena = arena_new();
    const char *path = disk_path(arena, root, directory);
    Error ignored;
    DIR *stream = check_within(root, path, &ignored) < 0 ? NULL : opendir(path);
    if (!stream)
        return;
    for (const struct dirent *entry; (entry = readdir(stream));) {
        if (*entry->d_name == '.' && text_ends_with(entry->d_name, TEMPORARY_SUFFIX))
            unlinkat(dirfd(stream), entry->d_name, 0);
        else if (includes_subdirectories && entry->d_type == DT_DIR && *entry->d_name != '.')
            disk_sweep(root, arena_printf(arena, "%s/%s", directory, entry->d_name), true);
    }
    closedir(stream);
}

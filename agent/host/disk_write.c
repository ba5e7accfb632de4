#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "nodeboot/host/disk.h"

static const char *directory_of(Arena *arena, const char *path) {
    return arena_copy(arena, path, (size_t)(text_base_name(path) - path));
}

/* kubelet and systemd both skip names that start with a dot. */
static const char *staged_path(Arena *arena, const char *path) {
    return arena_printf(arena, "%s.%s.nodeboot-new", directory_of(arena, path),
                        text_base_name(path));
}

static int sync_path(const char *path, Error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    int result = fd < 0 || fsync(fd) < 0 ? error_set(error, errno, "cannot sync %s", path) : 0;
    if (fd >= 0)
        close(fd);
    return result;
}

static int sync_directory_of(Arena *arena, const char *path, Error *error) {
    return sync_path(directory_of(arena, path), error);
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
        else if (!strings_contain(unsynced, directory_of(arena, path)))
            VECTOR_PUSH(arena, unsynced, directory_of(arena, path));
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

static void remove_staged(void *path) {
    unlink(path);
}

static int stage(Arena *arena, const char *root, const File *file, Strings *unsynced,
                 Error *error) {
    int result = make_directories(arena, root, directory_of(arena, file->path), unsynced, error);
    if (result < 0)
        return result;

    const char *path = disk_path(arena, root, file->path);
    struct stat info;
    if (lstat(path, &info) == 0 && S_ISDIR(info.st_mode))
        return error_set(error, EISDIR, "cannot write %s", path);

    char *staged = arena_strdup(arena, staged_path(arena, path));
    unlink(staged); /* left by a crash */
    int fd = open(staged, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, MODE_SECRET);
    if (fd < 0)
        return error_set(error, errno, "cannot write %s", path);
    arena_defer(arena, remove_staged, staged);
    if (!write_all(fd, file->content) || fchmod(fd, file->mode) < 0)
        result = error_set(error, errno, "cannot write %s", path);
    sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE); /* The disk works while we go on. */
    VECTOR_PUSH(arena, unsynced, staged);
    close(fd);
    return result;
}

int disk_write(const char *root, const FileSet *set, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    Strings unsynced = {0};
    int result = 0;
    VECTOR_EACH (directory, &set->directories)
        result = result < 0 ? result : make_directories(arena, root, *directory, &unsynced, error);
    VECTOR_EACH (file, &set->files)
        result = result < 0 ? result : stage(arena, root, file, &unsynced, error);
    result = result < 0 ? result : sync_all(&unsynced, error);

    VECTOR_EACH (file, &set->files) {
        const char *path = disk_path(arena, root, file->path);
        if (result < 0)
            return result;
        if (rename(staged_path(arena, path), path) < 0)
            return error_set(error, errno, "cannot replace %s", path);
        result = sync_directory_of(arena, path, error);
    }
    return result;
}

int disk_remove(const char *root, const char *path, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    path = disk_path(arena, root, path);
    int result = check_within(root, directory_of(arena, path), error);
    if (result == 0)
        result = unlink(path) < 0 ? error_set(error, errno, "cannot remove %s", path)
                                  : sync_directory_of(arena, path, error);
    return result == -ENOENT ? 0 : result;
}

int disk_set_aside(const char *root, const char *path, const char *suffix, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    if (!disk_exists(root, path))
        return 0;
    path = disk_path(arena, root, path);
    int result = check_within(root, directory_of(arena, path), error);
    if (result < 0)
        return result;

    const char *target = arena_printf(arena, "%s.%s", path, suffix);
    for (unsigned number = 2; disk_exists("", target); number++)
        target = arena_printf(arena, "%s.%s.%u", path, suffix, number);
    if (rename(path, target) < 0)
        return error_set(error, errno, "cannot rename %s to %s", path, target);
    return 1;
}

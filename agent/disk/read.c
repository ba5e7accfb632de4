/* Reading files. Nothing but disk_read_stream waits for another process. */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "nodeboot/disk/disk.h"

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

/* The limit on links is the kernel's: path_resolution(7). */
enum { SMALL_FILE_BYTES = 65536, MAX_LINKS = 40 };

const char *disk_path(Arena *arena, const char *root, const char *path) {
    return arena_printf(arena, "%s%s", root, path);
}

const char *disk_directory_of(Arena *arena, const char *path) {
    return arena_copy(arena, path, (size_t)(text_base_name(path) - path));
}

bool disk_exists(const char *root, const char *path) {
    SCOPED_ARENA Arena *arena = arena_new();
    return access(disk_path(arena, root, path), F_OK) == 0;
}

const char *disk_resolve(Arena *arena, const char *root, const char *path) {
    const char *resolved = "";
    int links = 0;
    while (*(path += strspn(path, "/"))) {
        const char *name = arena_copy(arena, path, strcspn(path, "/"));
        path += strlen(name);
        if (text_equal(name, "..") && *resolved)
            resolved = arena_copy(arena, resolved, (size_t)(strrchr(resolved, '/') - resolved));
        if (text_equal(name, "..") || text_equal(name, "."))
            continue;

        char target[PATH_MAX];
        const char *next = arena_printf(arena, "%s/%s", resolved, name);
        ssize_t size = readlink(disk_path(arena, root, next), target, sizeof(target));
        if (size < 0 && errno != EINVAL)
            return arena_printf(arena, "%s%s", next, path);
        if (size <= 0) {
            resolved = next;
            continue;
        }
        if (++links > MAX_LINKS)
            return NULL;
        path = arena_printf(arena, "%.*s%s", (int)size, target, path);
        if (*path == '/')
            resolved = "";
    }
    return *resolved ? resolved : "/";
}

int disk_read_more(int fd, size_t max_bytes, Buffer *content) {
    while (content->size <= max_bytes) {
        char chunk[16384];
        size_t wanted = max_bytes + 1 - content->size;
        ssize_t size = read(fd, chunk, wanted < sizeof(chunk) ? wanted : sizeof(chunk));
        if (size == 0)
            break;
        if (size > 0)
            buffer_add_bytes(content, (Bytes){chunk, (size_t)size});
        else if (errno != EINTR)
            return -errno;
    }
    return 0;
}

int disk_read_fd(Arena *arena, int fd, size_t max_bytes, Bytes *ret_content) {
    Buffer content = {arena};
    int result = disk_read_more(fd, max_bytes, &content);
    if (result == 0)
        *ret_content = buffer_bytes(&content);
    return result;
}

static int read_path(Arena *arena, const char *path, int flags, size_t max_bytes,
                     Bytes *ret_content, Error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | flags);
    if (fd < 0)
        return error_set(error, errno, "cannot read %s", path);
    int result = disk_read_fd(arena, fd, max_bytes, ret_content);
    close(fd);
    return result < 0 ? error_set(error, result, "cannot read %s", path) : 0;
}

/* A link to /dev/null is the usual way to mask a file. A directory fails with its own errno. */
static bool can_block(const struct stat *info) {
    struct stat null;
    return !S_ISREG(info->st_mode) && !S_ISDIR(info->st_mode) &&
           !(S_ISCHR(info->st_mode) && stat("/dev/null", &null) == 0 &&
             info->st_rdev == null.st_rdev);
}

int disk_read(Arena *arena, const char *root, const char *path, size_t max_bytes,
              Bytes *ret_content, Error *error) {
    struct stat info;
    path = disk_path(arena, root, path);
    if (stat(path, &info) == 0 && can_block(&info)) {
        snprintf(error->message, sizeof(error->message), "cannot read %s: it is not a regular file",
                 path);
        return -EBADF;
    }
    /* The flag covers a FIFO that has taken the file's place since that check. */
    return read_path(arena, path, O_NONBLOCK, max_bytes, ret_content, error);
}

int disk_read_stream(Arena *arena, const char *path, size_t max_bytes, Bytes *ret_content,
                     Error *error) {
    return read_path(arena, path, 0, max_bytes, ret_content, error);
}

const char *disk_read_text(Arena *arena, const char *root, const char *path) {
    Bytes content = {0};
    Error ignored;
    return disk_read(arena, root, path, SMALL_FILE_BYTES, &content, &ignored) < 0
               ? NULL
               : bytes_text(arena, bytes_trim(content));
}

int disk_list(Arena *arena, const char *root, const char *directory, Strings *ret_names,
              Error *error) {
    Strings names = {0};
    directory = disk_path(arena, root, directory);
    DIR *stream = opendir(directory);
    if (!stream && errno != ENOENT)
        return error_set(error, errno, "cannot list %s", directory);

    for (const struct dirent *entry; stream && (entry = readdir(stream));) {
        struct stat info;
        /* A broken link is listed, so that reading it reports it. */
        if (fstatat(dirfd(stream), entry->d_name, &info, 0) < 0 || !S_ISDIR(info.st_mode))
            VECTOR_PUSH(arena, &names, arena_strdup(arena, entry->d_name));
    }
    if (stream)
        closedir(stream);
    strings_sort(&names);
    *ret_names = names;
    return 0;
}

bool disk_has_mode(const char *root, const File *file) {
    SCOPED_ARENA Arena *arena = arena_new();
    struct stat info;
    return stat(disk_path(arena, root, file->path), &info) == 0 && S_ISREG(info.st_mode) &&
           (info.st_mode & 07777) == file->mode;
}

bool disk_has(const char *root, const File *file) {
    SCOPED_ARENA Arena *arena = arena_new();
    Bytes content = {0};
    Error ignored;
    return disk_has_mode(root, file) &&
           disk_read(arena, root, file->path, file->content.size, &content, &ignored) == 0 &&
           bytes_equal(content, file->content);
}

uint64_t disk_changed_usec(const char *path) {
    struct stat info;
    if (stat(path, &info) < 0)
        return 0;
    return (uint64_t)info.st_mtim.tv_sec * USEC_PER_SEC + (uint64_t)info.st_mtim.tv_nsec / 1000;
}

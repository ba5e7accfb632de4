/* Reading and writing files below a root, which is "" for the machine itself. */
#pragma once

#include "nodeboot/base/error.h"
#include "nodeboot/base/file.h"

const char *disk_path(Arena *arena, const char *root, const char *path);
/* The directory that holds `path`, with a slash at its end. */
const char *disk_directory_of(Arena *arena, const char *path);
bool disk_exists(const char *root, const char *path);
/* When its content last changed, since 1970. 0 if there is no such file. */
uint64_t disk_changed_usec(const char *path);
/* `path` with each link followed as if `root` were "/", so that none leads out of it. From a name
 * that does not exist on, the path stays as it is. NULL for a loop of links. */
const char *disk_resolve(Arena *arena, const char *root, const char *path);

/* Reads at most `max_bytes` and one more, so that the caller can tell. The result ends in a NUL. */
int disk_read_fd(Arena *arena, int fd, size_t max_bytes, Bytes *ret_content);
/* The same, after what `content` has. The limit is for both together. */
MUST_CHECK int disk_read_more(int fd, size_t max_bytes, Buffer *content);
/* Reads a regular file or /dev/null. Anything else is refused, since it could block for ever. */
int disk_read(Arena *arena, const char *root, const char *path, size_t max_bytes,
              Bytes *ret_content, Error *error);
/* For a path from a command line, which may be a pipe. The daemon's loop must not call this. */
MUST_CHECK int disk_read_stream(Arena *arena, const char *path, size_t max_bytes,
                                Bytes *ret_content, Error *error);
/* The trimmed text of a small file, or NULL. */
const char *disk_read_text(Arena *arena, const char *root, const char *path);
/* The sorted names of all that a directory holds but directories. A missing directory has none. */
int disk_list(Arena *arena, const char *root, const char *directory, Strings *ret_names,
              Error *error);
/* A regular file with that mode; and for the second, with that content too. */
bool disk_has_mode(const char *root, const File *file);
bool disk_has(const char *root, const File *file);

/* Makes the root itself, with its parents. */
MUST_CHECK int disk_make_root(const char *root, Error *error);
/* Makes a directory and its parents. It refuses to follow a link out of the root. */
MUST_CHECK int disk_make_directories(const char *root, const char *directory, Error *error);

/* The three steps happen in this order. A path that does not exist is no failure. */
typedef struct {
    /* Each is renamed to PATH.SUFFIX, or to a numbered name if that is taken. */
    Strings set_aside;
    const char *suffix;
    FileSet write;
    Strings remove;
} DiskChange;

/* Makes the whole change durably, or fails and leaves every file as it was. After a crash each file
 * is whole, and the steps have happened up to some point. */
MUST_CHECK int disk_change(const char *root, const DiskChange *change, Error *error);
MUST_CHECK int disk_write(const char *root, const FileSet *set, Error *error);
MUST_CHECK int disk_write_file(const char *root, File file, Error *error);

/* Where the new content of `path` waits for its turn. */
const char *disk_staged_path(Arena *arena, const char *path);
/* Removes the temporary files that a killed disk_change has left in a directory. */
void disk_sweep(const char *root, const char *directory, bool includes_subdirectories);

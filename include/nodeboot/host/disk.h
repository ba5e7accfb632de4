/* Reading and writing files below a root, which is "" for the machine itself. */
#pragma once

#include "nodeboot/base/error.h"
#include "nodeboot/render/render.h"

const char *disk_path(Arena *arena, const char *root, const char *path);
bool disk_exists(const char *root, const char *path);

/* Reads at most `max_bytes` and one more, so that the caller can tell. The result ends in a NUL. */
int disk_read_fd(Arena *arena, int fd, size_t max_bytes, Bytes *ret_content);
int disk_read(Arena *arena, const char *root, const char *path, size_t max_bytes,
              Bytes *ret_content, Error *error);
/* The trimmed text of a small file, or NULL. */
const char *disk_read_text(Arena *arena, const char *root, const char *path);
/* The names of a directory's files, sorted. A missing directory has none. */
int disk_list(Arena *arena, const char *root, const char *directory, Strings *ret_names,
              Error *error);

/* Makes the root itself, with its parents. */
int disk_make_root(const char *root, Error *error);
/* Makes a directory and its parents. It refuses to follow a link out of the root. */
int disk_make_directories(const char *root, const char *directory, Error *error);
/* A regular file with that mode; and for the second, with that content too. */
bool disk_has_mode(const char *root, const File *file);
bool disk_has(const char *root, const File *file);
/* Stages every file beside its place, and only then renames them, in order and durably. If staging
 * fails, nothing has changed. After a crash each file is whole: old or new. */
int disk_write(const char *root, const FileSet *set, Error *error);
/* A file that is gone already is no failure. */
int disk_remove(const char *root, const char *path, Error *error);
/* Renames PATH to PATH.SUFFIX, or to a numbered name if that is taken. Returns 1 if it was there.
 */
int disk_set_aside(const char *root, const char *path, const char *suffix, Error *error);

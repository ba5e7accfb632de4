/* Files for a reader that opens none itself. It notes each path that it asks for. Its caller then
 * adds those that exist and runs it again, until it asks for nothing new. */
#pragma once

#include "nodeboot/doc/doc.h"

typedef struct {
    Arena *arena;
    /* Absolute path -> a string; or null if it cannot be read, with a text that may say why. A
     * directory's path ends in a slash, and has a list of names. */
    const Doc *contents;
    const char *directory; /* that relative paths start from */
    Strings wanted;
} GivenFiles;

const char *given_path(const GivenFiles *files, const char *path);
/* NULL if there is no such file. */
const Doc *given_file(GivenFiles *files, const char *path);
/* The sorted paths of the files in a directory. False if it is not known to exist. */
bool given_directory(GivenFiles *files, const char *path, Strings *ret_paths);
/* A file's text, without a byte-order mark. */
const Source *given_source(Arena *arena, const char *path, const Doc *content);

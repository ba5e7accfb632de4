/* Our files as others have changed them. */
#pragma once

#include "nodeboot/base/file.h"

/* What the disk has in the place of one of our files. No data if that is not a regular file. */
Bytes drift_read(Arena *arena, const char *root, const char *path);
/* The copy to write before `theirs` is replaced. */
File drift_copy(Arena *arena, const char *root, const char *path, Bytes theirs);

typedef struct {
    const char *path;
    const char *kept_as; /* NULL if the file was missing */
} Undone;
typedef VECTOR(Undone) UndoneEdits;

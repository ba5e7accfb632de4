/* Files in memory, as render/ makes them and disk/ writes them. */
#pragma once

#include "nodeboot/base/text.h"

enum { MODE_PUBLIC = 0644, MODE_SECRET = 0600, MODE_PROGRAM = 0755 };

typedef struct {
    const char *path;
    Bytes content;
    unsigned mode;
    unsigned actions; /* what has to follow a change of it, as bits of render.h's Action */
    bool keeps_edits; /* its reconcile mode is EnsureExists */
} File;

typedef struct {
    VECTOR(File) files;  /* in the order in which they are to appear */
    Strings directories; /* that have to exist, even if empty */
} FileSet;

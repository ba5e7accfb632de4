/* An image's files and units, as they will be seen once it has booted. Paths are the image's own,
 * and so is the target of an absolute link. */
#pragma once

#include "nodeboot/base/text.h"

typedef struct {
    Arena *arena;
    const char *root;
} Image;

/* Whether the name is taken, even if only by a link that leads nowhere. */
bool image_has_entry(const Image *image, const char *path);
bool image_has_link(const Image *image, const char *path);
/* The trimmed text of a small file, or NULL. */
const char *image_text(const Image *image, const char *path);
/* The sorted paths of the entries of `directory` whose names match a shell pattern. */
Strings image_list(const Image *image, const char *directory, const char *pattern);

/* Why `path` is not a regular file with content, as in "is empty"; or NULL. */
const char *image_file_fault(const Image *image, const char *path);
/* The same for a program, which also has to be executable. */
const char *image_program_fault(const Image *image, const char *path);
/* The program that systemd would run; or else the first entry of that name; or NULL. */
const char *image_program_path(const Image *image, const char *name);

/* The entry that systemd takes for a unit, or for "UNIT.d/NAME.conf"; or NULL. */
const char *image_unit_path(const Image *image, const char *name);
bool image_is_masked(const Image *image, const char *path);
/* A link or a file that makes another unit start `unit`, or NULL. */
const char *image_unit_wanted_by(const Image *image, const char *unit);

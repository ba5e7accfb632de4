/* What an image's programs are. Below a root they are read and never run: they may be for another
 * processor, and the image need not be trusted. */
#pragma once

#include "image_files.h"

/* Whether both files are ELF programs, and for different processors. */
bool image_processors_differ(const Image *image, const char *path, const char *other_path);
/* False only if the program `name` is known to have another version. */
bool image_program_may_be(const Image *image, const char *name, const char *version);

/* What the files of an image tell. It need not be the running system. */
#pragma once

#include "nodeboot/spec/facts.h"

/* Sets the facts that files below `root` tell, and leaves the others. */
void image_read_facts(Arena *arena, const char *root, Facts *facts);
/* The same, for kubelet's and containerd's versions alone. */
void image_read_versions(Arena *arena, const char *root, Facts *facts);
/* The first N.N.N in `text`, or NULL. */
const char *image_find_version(Arena *arena, const char *text);

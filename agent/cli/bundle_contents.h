/* What a support bundle holds. */
#pragma once

#include "nodeboot/base/error.h"
#include "nodeboot/base/file.h"
#include "nodeboot/offline/command.h"

/* Each file's path is from the top of the archive, with a slash before it. What cannot be had is
 * named in README.txt, and is no failure. It fails if it cannot tell what is secret. */
MUST_CHECK int bundle_collect(const Invocation *invocation, const char *root, FileSet *files,
                              Error *error);

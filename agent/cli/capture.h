/* Running another program, for its output. */
#pragma once

#include "nodeboot/base/error.h"
#include "nodeboot/base/text.h"

/* `words` ends in NULL, and the first is looked for on the PATH. With `takes_errors`, standard
 * error is part of the output; otherwise it is ours. Returns the exit status. */
MUST_CHECK int capture_output(Arena *arena, const char *const *words, bool takes_errors,
                              Bytes *ret_output, Error *error);

/* Making untrusted text fit to show. Masking keeps the length, so that carets still line up. */
#pragma once

#include "nodeboot/base/text.h"

/* One line of UTF-8 with no control character, and no credentials in any URL. */
const char *redact_message(Arena *arena, const char *text);

/* The same for a line of input, which also loses bootstrap tokens and whatever is assigned to a
 * name that sounds secret. This goes by looks, since the line may not have parsed. */
const char *redact_source_line(Arena *arena, Bytes line);

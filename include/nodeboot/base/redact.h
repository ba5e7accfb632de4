/* Making untrusted text fit to show. Masking keeps the length, so that carets still line up. */
#pragma once

#include "nodeboot/base/origin.h"

/* Whether a key, option or variable of this name may well hold a secret. */
bool redact_sounds_secret(Bytes name);

/* One line of UTF-8 with no control character, and no credentials in any URL. */
const char *redact_message(Arena *arena, const char *text);

/* The origin's line, made fit in the same way, or NULL if there is none to show. It also loses
 * bootstrap tokens, the values of environment variables, and whatever is assigned to a name that
 * sounds secret. This goes by looks, since the text may not have parsed. */
const char *redact_excerpt(Arena *arena, Origin origin);

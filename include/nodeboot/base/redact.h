/* Showing the user's text without its secrets.
 *
 * Secrecy belongs to the value: its reader sets Origin.secret, and the mark goes wherever the
 * origin goes. The functions here honour it. As a last line of defence they also mask what looks
 * like a secret. Masking keeps the length, so that carets still line up. */
#pragma once

#include <stdarg.h>

#include "nodeboot/base/origin.h"

#define REDACT_HIDDEN "(hidden)"

/* Whether a key, option or variable of this name may well hold a secret. */
bool redact_sounds_secret(Bytes name);
/* Whether one whole value shows by its form that it holds a secret: a URL with a user or a query,
 * an assignment to a name that sounds secret, a bearer token or a private key. */
bool redact_looks_secret(const char *value);
/* Whether a finished file has a private key, or a URL with a user. */
bool redact_file_looks_secret(Bytes content);
/* The same for a file that someone else has edited, where no value has a mark. Anything that is
 * assigned to a name that sounds secret counts too. */
bool redact_edit_looks_secret(Bytes content);
/* Whether redact_excerpt masks the origin's own column. It reads the source from its start. */
bool redact_masks_place(Origin origin);

/* The value that was read at `origin`, or REDACT_HIDDEN if it is marked. */
const char *redact_value(Arena *arena, Origin origin, const char *value);
/* The same for a word that may be the broken-off end of a secret, such as the command `b` in
 * `PASSWORD=a&b`. Nothing has marked it, so redact_masks_place judges it. */
const char *redact_fragment(Arena *arena, Origin origin, const char *word);

/* As vprintf, giving one line. A %s that `format` puts in quotes stands for the user's text, and
 * with `hides_quoted` becomes REDACT_HIDDEN. Each %s is masked as a whole value, so a password
 * cannot escape by holding a space. */
const char *redact_vformat(Arena *arena, bool hides_quoted, const char *format, va_list args)
    VPRINTF_LIKE(3);

/* Finished text as one line of UTF-8 with no control character, and no credentials in any URL. */
const char *redact_message(Arena *arena, const char *text);

/* The origin's line, made fit in the same way, or NULL if there is none to show. It also loses
 * bootstrap tokens, the values of environment variables, and whatever is assigned to a name that
 * sounds secret. This goes by looks, since the text may not have parsed. */
const char *redact_excerpt(Arena *arena, Origin origin);

/* Other programs' output has no marks. So it loses what looks like a secret, and also each of the
 * node's known secrets, wherever that stands. */

/* Adds to `secrets` a value that is marked as one. A very short one would match by chance. */
void redact_learn_value(Arena *arena, Strings *secrets, const char *value);
/* Adds each word that looks like one in a text, such as the value in a script's `TOKEN=abc`. */
void redact_learn_text(Arena *arena, Strings *secrets, Bytes text);
/* Puts REDACT_HIDDEN for each of `secrets`, and changes nothing else. */
const char *redact_known(Arena *arena, const char *text, const Strings *secrets);
/* One line of a log or a file. */
const char *redact_output(Arena *arena, Bytes line, const Strings *secrets);
/* The same as evidence: short, and with no word that looks random. NULL if either is NULL. */
const char *redact_evidence(Arena *arena, const char *line, const Strings *secrets);

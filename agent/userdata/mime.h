/* MIME, as loosely as cloud-init takes it: headers end at the first line that is not a header,
 * line ends may be mixed, and the closing delimiter may be missing. */
#pragma once

#include "nodeboot/base/text.h"

typedef struct {
    const char *media_type; /* lower case, from the first Content-Type; each of these may be NULL */
    const char *boundary;
    const char *encoding; /* lower case */
    Bytes body;
} MimeEntity;

/* Whether `text` opens with headers, among them Content-Type. */
bool mime_is_message(Arena *arena, Bytes text);
MimeEntity mime_read(Arena *arena, Bytes text);

typedef struct {
    Bytes rest;
    const char *boundary;
    bool closed;
    Bytes marred_end; /* the closing delimiter, if a stray backslash or quote follows it */
} MimeCursor;

/* The text up to the next delimiter. The first call gives the preamble, and after the closing
 * delimiter `rest` is the epilogue. False when there are no more. */
bool mime_next(MimeCursor *cursor, Bytes *ret_text);

/* A line within a part that starts with two dashes and has a header after it, or NULL. */
const char *mime_find_stray_delimiter(Bytes part);

Bytes mime_decode_quoted_printable(Arena *arena, Bytes text);

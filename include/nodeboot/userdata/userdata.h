/* From the bytes that a cloud hands over to texts that a dialect can read.
 *
 * Envelopes come off in any order: gzip, base64 and MIME. Each part then loses its byte-order mark,
 * its carriage returns and the indentation that all its lines share. */
#pragma once

#include "nodeboot/base/findings.h"

typedef struct {
    const Source *source;
    const char *media_type; /* in lower case; NULL if none was declared */
    bool is_indented;       /* whether it lost an indentation */
    bool is_added;          /* by the program that launches the node, and not by the user */
} Part;

typedef VECTOR(Part) Parts;

/* Blank parts are left out. */
Parts userdata_open(Findings *findings, const char *name, Bytes data);
/* The same for data that stands in another document. */
Parts userdata_open_source(Findings *findings, const Source *source);

/* For content that declares its own encoding. False after an error at `origin`. */
bool userdata_is_gzip(Bytes data);
bool userdata_gunzip(Findings *findings, Origin origin, Bytes packed, size_t *budget_bytes,
                     Bytes *ret_data);

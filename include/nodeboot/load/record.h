/* What outlives the daemon, in /var/lib/nodeboot/state.json. docs/files.md has the format, which
 * every later release has to read. */
#pragma once

#include "nodeboot/base/error.h"
#include "nodeboot/base/problem.h"
#include "nodeboot/plan/plan.h"

#define STATE_DIRECTORY "/var/lib/nodeboot"
#define RECORD_PATH STATE_DIRECTORY "/state.json"

typedef struct {
    const char *path;
    unsigned actions;
    Bytes rendered;
    Bytes edited;   /* what the disk has instead, because of a script; no data if nothing */
    Bytes replaces; /* our last version, for as long as the disk may still have it */
} Written;

/* What the file should hold. */
Bytes written_content(const Written *written);

typedef struct Record {
    Facts facts;        /* those from the cloud, which say whose record it is */
    bool name_from_api; /* the host name in them is the cloud API's answer */
    const char *endpoint;
    Inputs inputs; /* the last that passed every check */
    VECTOR(Written) files;
    bool takes_edits; /* scripts may still be changing the files */
    bool scripts_have_ended;
    unsigned pending; /* actions that still have to follow the files that are written */

    /* Until containerd and kubelet are seen to work with new inputs: the facts and inputs before.
     */
    const struct Record *previous;
    /* Inputs that were rolled back, by their digest, and why; or NULLs. */
    const char *rejected_digest;
    Problem rejection;
} Record;

bool record_is_of(const Record *record, const Facts *machine);
/* NULL if it does not list the file. */
const Written *record_find(const Record *record, const char *path);

/* NULL if it is damaged, or from a newer release. */
Record *record_parse(Arena *arena, Bytes text);
/* NULL if there is none. One that is damaged, or from a newer release, is set aside and logged. */
Record *record_load(Arena *arena, const char *root);
/* The same, but it leaves the disk alone. */
Record *record_peek(Arena *arena, const char *root);
/* The record that a killed daemon was about to put in place, or NULL. */
Record *record_peek_staged(Arena *arena, const char *root);
/* It shares no memory with the original. */
Record *record_copy(Arena *arena, const Record *record);
/* A copy of its facts and inputs alone. */
Record *record_copy_inputs(Arena *arena, const Record *record);
File record_file(Arena *arena, const Record *record);
/* Writes it unless the disk has it already. */
MUST_CHECK int record_save(const char *root, const Record *record, Error *error);

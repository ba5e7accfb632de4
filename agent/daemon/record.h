/* What outlives the daemon, in /var/lib/nodeboot/state.json. docs/files.md has the format, which
 * every later release has to read. */
#pragma once

#include "nodeboot/base/error.h"
#include "nodeboot/plan/plan.h"

#define RECORD_PATH "/var/lib/nodeboot/state.json"

typedef struct {
    Facts facts;        /* those from the cloud, which say whose record it is */
    bool name_from_api; /* the host name in them is the cloud API's answer */
    const char *endpoint;
    Inputs inputs;      /* the last that passed every check */
    VECTOR(File) files; /* what we wrote, without content */
    unsigned pending;   /* actions that are owed for files already written */
} Record;

/* NULL if there is none. One that is damaged, or from a newer release, is set aside and logged. */
Record *record_load(Arena *arena, const char *root);
File record_file(Arena *arena, const Record *record);
/* Writes it unless the disk has it already. */
int record_save(const char *root, const Record *record, Error *error);

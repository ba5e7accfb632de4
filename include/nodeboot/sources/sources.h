/* The inputs that are files on the node. */
#pragma once

#include "nodeboot/base/error.h"
#include "nodeboot/plan/plan.h"

/* Start one as `Sources sources = {arena, root}`. */
typedef struct {
    Arena *arena;
    const char *root;
    bool may_block; /* a path from the command line may be a pipe. Never in the daemon. */
    Inputs inputs;
    Strings skipped; /* paths among the layers that are not meant to be read */
} Sources;

/* Adds nodeboot's own settings: `config_path`, or else the usual file, and its .d directory. */
MUST_CHECK int sources_add_settings(Sources *sources, const char *config_path, Error *error);
/* Adds the layers that go under and over the user data. */
MUST_CHECK int sources_add_layers(Sources *sources, Error *error);
/* Returns 1 if the file that the plan waits for has come, and is added. */
MUST_CHECK int sources_add_awaited(Sources *sources, const Plan *plan, Error *error);
/* For a path from the command line, which is not below the root. */
MUST_CHECK int sources_add_given(Sources *sources, const char *path, InputKind kind, Error *error);
MUST_CHECK int sources_add_directory(Sources *sources, const char *directory, InputKind kind,
                                     Error *error);
void sources_note_skipped(const Sources *sources, Findings *findings);

/* Inputs as the state record and the socket carry them: a list of {kind, name, base64}. The second
 * adds copies to `inputs`, and is false if the list is malformed. */
Doc *inputs_to_doc(Arena *arena, const Inputs *inputs);
bool inputs_from_doc(Arena *arena, const Doc *list, Inputs *inputs);
/* The same for the same inputs, and another for any others. */
const char *inputs_digest(Arena *arena, const Inputs *inputs);

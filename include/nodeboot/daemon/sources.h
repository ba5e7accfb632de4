/* The inputs that are files on the node. */
#pragma once

#include "nodeboot/base/error.h"
#include "nodeboot/plan/plan.h"

/* Adds nodeboot's own settings: `config_path`, or else the usual file, and its .d directory. */
int sources_add_settings(Arena *arena, const char *root, const char *config_path, Inputs *inputs,
                         Error *error);
/* Adds the layers that go under and over the user data. */
int sources_add_layers(Arena *arena, const char *root, Inputs *inputs, Error *error);
/* Returns 1 if the file that the plan waits for has come, and is added. */
int sources_add_awaited(Arena *arena, const char *root, const Plan *plan, Inputs *inputs,
                        Error *error);

int sources_add_file(Arena *arena, const char *root, const char *path, InputKind kind,
                     Inputs *inputs, Error *error);
int sources_add_directory(Arena *arena, const char *root, const char *directory, InputKind kind,
                          Inputs *inputs, Error *error);

/* Inputs as the state record and the socket carry them: a list of {kind, name, base64}. The second
 * adds copies to `inputs`, and is false if the list is malformed. */
Doc *inputs_to_doc(Arena *arena, const Inputs *inputs);
bool inputs_from_doc(Arena *arena, const Doc *list, Inputs *inputs);

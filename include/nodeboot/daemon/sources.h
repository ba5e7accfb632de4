/* The inputs that are files on the node. */
#pragma once

#include "nodeboot/base/error.h"
#include "nodeboot/plan/plan.h"

/* Adds nodeboot's own settings: `config_path`, or else the usual file, and its .d folder. */
int sources_add_settings(Arena *arena, const char *root, const char *config_path, Inputs *inputs,
                         Error *error);
/* Adds the layers that go under and over the user data. */
int sources_add_layers(Arena *arena, const char *root, Inputs *inputs, Error *error);
int sources_add_file(Arena *arena, const char *root, const char *path, InputKind kind,
                     Inputs *inputs, Error *error);

/* nodeboot's own settings. */
#pragma once

#include "nodeboot/dialect/dialect.h"

/* These are needed before the user data is read, so only the image can set them. NULL if not set.
 */
typedef struct {
    const char *cloud;
    const char *metadata_endpoint;
    const char *scripts; /* "run" or "read" */
} AgentSettings;

/* Adds a layer for the node's part of the file. `settings` is NULL for a part of the user data. */
void agent_settings_read(Reading *reading, const Source *source, AgentSettings *settings);

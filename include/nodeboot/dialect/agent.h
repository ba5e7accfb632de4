/* nodeboot's own settings. */
#pragma once

#include "nodeboot/dialect/dialect.h"

/* Adds a layer for the node's part of the file. `settings` is NULL for a part of the user data. */
void agent_settings_read(Reading *reading, const Source *source, AgentSettings *settings);

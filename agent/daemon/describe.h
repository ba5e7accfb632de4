/* The node's state as the status document, and as words. */
#pragma once

#include "policy.h"

/* The status document, less `summary`, `since` and `revision`. It borrows from the state. */
Doc *describe_status(Arena *arena, const NodeState *state, Phase phase, const Timeline *timeline,
                     Audience audience);
/* What the daemon is doing in this phase, as the end of a sentence. */
const char *describe_activity(Arena *arena, const NodeState *state, Phase phase);

/* For commands that ask systemd something, and wait for the answer. */
#pragma once

#include "nodeboot/host/systemd.h"
#include "nodeboot/net/loop.h"

/* `states` has room for one state for each of the `count` units. */
MUST_CHECK int ask_for_units(Loop *loop, const char *const *units, size_t count,
                             UnitState *ret_states, Error *error);
/* For a command that acts in the daemon's place. The caller's own proxy and credentials would lead
 * elsewhere. */
MUST_CHECK int take_daemons_environment(Loop *loop, Error *error);
/* Queues the job, after a reload of systemd if the unit's files have changed. */
MUST_CHECK int restart_unit(Loop *loop, const char *unit, Error *error);

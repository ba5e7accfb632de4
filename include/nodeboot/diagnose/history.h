/* What a unit has been through, from the states that systemd reports one after another. */
#pragma once

#include "nodeboot/diagnose/diagnose.h"

typedef struct {
    UnitHistory history;
    bool run_was_ready;
    uint64_t busy_since_usec, last_run_usec;
} Track;

/* True if the unit has gone down or started a new run. */
bool track_update(Track *track, const UnitState *state, bool is_ready, uint64_t now_usec);
UnitHistory track_history(const Track *track, uint64_t now_usec);
/* Whether probes would only see a unit on its way up or down. */
bool histories_are_in_flux(const UnitHistory *containerd, const UnitHistory *kubelet);

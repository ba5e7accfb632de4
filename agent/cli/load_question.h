/* For commands that take a step of load/, and wait for its end. Results live in `arena`. */
#pragma once

#include "nodeboot/load/join.h"
#include "nodeboot/load/observe.h"

typedef struct {
    Config *config;
    const Problem *problem;
} LoadOutcome;

MUST_CHECK int ask_for_config(Loop *loop, Arena *arena, const LoadRequest *request,
                              LoadOutcome *ret_outcome, Error *error);
MUST_CHECK int ask_for_look(Loop *loop, Arena *arena, const Config *base, unsigned pid,
                            KubeletLook *ret_look, Error *error);
MUST_CHECK int ask_for_join(Loop *loop, Arena *arena, const JoinRequest *request,
                            JoinOutcome *ret_outcome, Error *error);
/* Lets the loop run for that long. */
MUST_CHECK int pause_for(Loop *loop, uint64_t usec, Error *error);

/* Gathering what a plan needs: the sources, the facts, and whatever the plan then asks for. */
#pragma once

#include "state.h"

/* What is learnt once, and kept while attempts come and go. */
typedef struct {
    const char *executable;
    char versions[UNIT_COUNT][32]; /* empty until the programs have been asked */
    bool doubts_name;
    uint64_t asking_since_usec; /* of the cloud's API, with no success yet; or 0 */
    Arena *call_arena;
    Inputs call; /* the latest from a script, if any has come to this daemon */
} Knowledge;

/* `problem` is NULL if `config` has a complete plan. It may have a plan with errors otherwise. */
typedef void Gathered(void *owner, const Problem *problem);

/* Fills in `config`, whose arena is set, and calls `fetched` and `done` later. It changes
 * nothing on the machine. Freeing the arena cancels it. */
void gather_start(const Daemon *daemon, Knowledge *knowledge, Config *config, Callback *fetched,
                  Gathered *done, void *owner);

/* Plans from the config's record, with the machine's own facts as they are now. */
void gather_plan(const Daemon *daemon, const Knowledge *knowledge, Config *config);

/* What the daemon knows without asking anyone, and a plan from that alone. */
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

void knowledge_add_versions(Arena *arena, const Knowledge *knowledge, Facts *facts);
/* Plans from the config's record, with the machine's own facts as they are now. */
void knowledge_plan(const Daemon *daemon, const Knowledge *knowledge, Config *config);

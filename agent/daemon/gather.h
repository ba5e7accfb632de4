/* Gathering what a plan needs: the sources, the facts, and whatever the plan then asks for. */
#pragma once

#include "knowledge.h"

/* `problem` is NULL if `config` has a complete plan. It may have a plan with errors otherwise. */
typedef void Gathered(void *owner, const Problem *problem);

/* Fills in `config`, whose arena is set, and calls `fetched` and `done` later. It changes
 * nothing on the machine. Freeing the arena cancels it. */
void gather_start(const Daemon *daemon, Knowledge *knowledge, Config *config, Callback *fetched,
                  Gathered *done, void *owner);

/* libcurl fails alike for a name that does not exist and for a resolver that is down. */
#pragma once

#include "nodeboot/net/loop.h"

/* Looks `name` up, and says whether a name server replied, be it with "no such name". `done` is
 * called later, unless `arena` is freed first. */
void resolver_ask(Loop *loop, Arena *arena, const char *name, bool *ret_replied, Callback *done,
                  void *owner);

/* Whether a name server is configured, and has a route. */
bool resolver_has_server(void);

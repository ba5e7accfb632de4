/* The status socket's HTTP server. */
#pragma once

#include "routes.h"

typedef struct Server Server;

/* Serves a listening socket until the arena is freed. */
MUST_CHECK int server_new(Loop *loop, Arena *arena, int listener, Backend backend,
                          Server **ret_server, Error *error);
/* There may be a new status. Answers those who have waited for it. */
void server_wake(Server *server);

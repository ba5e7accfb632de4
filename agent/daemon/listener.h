/* The listening sockets. */
#pragma once

#include "nodeboot/daemon/daemon.h"

/* The socket that systemd passed, or else a new one. It is closed with the arena, and a new one is
 * also removed. `socket_path` may be NULL. Returns the descriptor. */
int listener_open(Arena *arena, const char *root, const char *socket_path, Error *error);
/* The same for the text of a ListenAddress. */
int listener_open_tcp(Arena *arena, const char *text, Error *error);

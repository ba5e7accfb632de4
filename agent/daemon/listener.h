/* The listening socket. */
#pragma once

#include "nodeboot/daemon/daemon.h"

/* The socket that systemd passed, or else a new one. It is closed with the arena, and a new one is
 * also removed. `socket_path` may be NULL. Returns the descriptor. */
int listener_open(Arena *arena, const char *root, const char *socket_path, Error *error);

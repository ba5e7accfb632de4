#pragma once

#include "nodeboot/daemon/daemon.h"

/* The socket that systemd passed, or else a new one. It is closed with the arena, and a new one is
 * also removed. Returns its descriptor. */
int listener_open(Arena *arena, const DaemonOptions *options, Error *error);

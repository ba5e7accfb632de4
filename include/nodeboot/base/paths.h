/* Paths that several stages name. */
#pragma once

#define DEFAULT_SOCKET_PATH "/run/nodeboot/status.sock"

#include "internal.h"
#include "nodeboot/daemon/daemon.h"

ExitStatus internal_leave(const Invocation *invocation) {
    Error error;
    return daemon_leave(invocation->arena, &error) < 0 ? fail_cannot(error.message) : EXIT_GOOD;
}

#include "client.h"
#include "nodeboot/doc/json.h"

static ExitStatus run(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    Error error;
    const Doc *status = client_next_status(invocation, arena, -1, CLIENT_TIMEOUT_USEC, &error);
    if (!status)
        return fail_cannot(error.message);

    if (invocation->options[OPTION_JSON])
        fputs(json_write(arena, status, JSON_INDENTED), stdout);
    else
        status_print(arena, status);
    return doc_bool(doc_get(status, "ready"), false) ? EXIT_GOOD : EXIT_REFUSED;
}

const Command command_status = {
    "status",
    "",
    "show whether this node is Ready, and if not, why",
    "Shows the daemon's phase, its problems with their remedies, and its findings about the user\n"
    "data. Exits 0 if the Node is Ready, 1 if it is not, and 3 if the daemon does not answer.",
    TAKES(OPTION_SOCKET) | TAKES(OPTION_JSON),
    .run = run,
};

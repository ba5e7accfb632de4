#include <unistd.h>

#include "client.h"
#include "nodeboot/base/log.h"
#include "nodeboot/doc/json.h"

static void show(const Invocation *invocation, Arena *arena, const Doc *status, JsonStyle style) {
    if (invocation->options[OPTION_JSON])
        fputs(json_write(arena, status, style), stdout);
    else if (invocation->options[OPTION_TIMELINE])
        status_print_timeline(arena, status);
    else
        status_print(arena, status);
}

/* Ends when its reader does, or at a signal. It outlasts a restart of the daemon. */
static ExitStatus watch(const Invocation *invocation, int64_t revision) {
    for (bool was_answered = true; fflush(stdout) == 0;) {
        SCOPED_ARENA Arena *arena = arena_new();
        Error error;
        const Doc *status =
            client_next_status(invocation, arena, revision, CLIENT_TIMEOUT_USEC, &error);
        if (!status && was_answered)
            log_warning("%s", error.message);
        was_answered = status;
        if (!status)
            usleep(CLIENT_RECONNECT_USEC);
        if (!status || doc_int(doc_get(status, "revision"), -1) == revision)
            continue;
        revision = doc_int(doc_get(status, "revision"), -1);
        if (!invocation->options[OPTION_JSON])
            fputs(isatty(STDOUT_FILENO) ? "\033[H\033[2J" : "\n", stdout);
        show(invocation, arena, status, JSON_ONE_LINE);
    }
    return EXIT_CANNOT;
}

static ExitStatus run(const Invocation *invocation) {
    Error error;
    const Doc *status = client_get(invocation, "/v1/status", &error);
    if (!status)
        return fail_cannot(error.message);
    show(invocation, invocation->arena, status,
         invocation->options[OPTION_WATCH] ? JSON_ONE_LINE : JSON_INDENTED);
    if (invocation->options[OPTION_WATCH])
        return watch(invocation, doc_int(doc_get(status, "revision"), -1));
    return doc_bool(doc_get(status, "ready"), false) ? EXIT_GOOD : EXIT_REFUSED;
}

const Command command_status = {
    "status",
    "",
    "show whether this node is Ready, and if not, why",
    "Shows the daemon's phase, its problems with their remedies, and its findings about the user\n"
    "data. Exits 0 if the Node is Ready, 1 if it is not, and 3 if the daemon does not answer.",
    TAKES(OPTION_SOCKET) | TAKES(OPTION_TIMELINE) | TAKES(OPTION_WATCH) | TAKES(OPTION_JSON),
    .run = run,
};

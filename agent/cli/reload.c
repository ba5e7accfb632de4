#include "client.h"
#include "nodeboot/base/problem.h"
#include "nodeboot/doc/json.h"

static ExitStatus run(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    Error error;
    const Doc *status = client_post(invocation, "/v1/reload", "", CLIENT_TIMEOUT_USEC, &error);
    /* Later reloads by others may keep `reloading` true for ever. */
    int64_t own = doc_int(doc_at(status, "reloads.requested"), 1);
    while (doc_bool(doc_get(status, "reloading"), false) &&
           doc_int(doc_at(status, "reloads.finished"), 0) < own)
        status = client_next_status(invocation, arena, doc_int(doc_get(status, "revision"), -1),
                                    CLIENT_TIMEOUT_USEC, &error);
    if (!status)
        return fail_cannot(error.message);

    bool is_applied = doc_bool(doc_get(status, "upToDate"), false);
    if (invocation->options[OPTION_JSON]) {
        fputs(json_write(arena, status, JSON_INDENTED), stdout);
    } else {
        status_print_findings(arena, stderr, status);
        if (!is_applied)
            status_print_problems(arena, stderr, status);
        puts(is_applied ? "Reloaded: the node's files are up to date."
                        : "Not reloaded: the node is left as it was.");
    }
    if (is_applied)
        return EXIT_GOOD;
    const DocEntry *first = doc_first(doc_get(status, "problems"));
    return first && text_equal(doc_text_at(first->value, "code"),
                               problem_kind(PROBLEM_USER_DATA_INVALID)->code)
               ? EXIT_REFUSED
               : EXIT_CANNOT;
}

const Command command_reload = {
    "reload",
    "",
    "read every source again, and apply what has changed",
    "Makes the daemon read the user data and the local files again, and waits for the outcome. "
    "Only\n"
    "a unit whose files change is restarted. Bad input leaves the node as it is, and exits 1.",
    TAKES(OPTION_SOCKET) | TAKES(OPTION_JSON),
    .run = run,
};

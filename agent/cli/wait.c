#include <sys/param.h>
#include <unistd.h>

#include "client.h"
#include "nodeboot/base/clock.h"
#include "nodeboot/base/log.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/net/loop.h"

typedef struct {
    Arena *arena; /* of the latest status */
    const Doc *status;
    Error error;
} Latest;

static void follow(const Invocation *invocation, Latest *latest, uint64_t deadline_usec) {
    uint64_t start_usec = now_monotonic_usec();
    for (uint64_t now = start_usec;
         now < deadline_usec && !doc_bool(doc_get(latest->status, "ready"), false);
         now = now_monotonic_usec()) {
        Arena *arena = arena_new();
        uint64_t timeout_usec = MIN(deadline_usec - now + USEC_PER_MSEC, CLIENT_TIMEOUT_USEC);
        const Doc *status =
            client_next_status(invocation, arena, doc_int(doc_get(latest->status, "revision"), -1),
                               timeout_usec, &latest->error);
        if (!status) {
            arena_free(arena);
            usleep(CLIENT_RECONNECT_USEC);
            continue;
        }
        if (!invocation->options[OPTION_JSON] &&
            !text_equal(doc_text_at(status, "summary"), doc_text_at(latest->status, "summary")))
            fprintf(stderr, "[%8s] %s\n", duration_format(arena, now_monotonic_usec() - start_usec),
                    doc_text_at(status, "summary"));
        arena_free(latest->arena);
        latest->arena = arena;
        latest->status = status;
    }
}

static ExitStatus conclude(const Invocation *invocation, const Latest *latest,
                           const char *timeout) {
    Arena *arena = invocation->arena;
    if (!latest->status)
        return fail_cannot(latest->error.message);
    bool is_ready = doc_bool(doc_get(latest->status, "ready"), false);
    if (invocation->options[OPTION_JSON]) {
        fputs(json_write(arena, latest->status, JSON_INDENTED), stdout);
    } else if (!is_ready) {
        log_error("not Ready after %s: %s", timeout, doc_text_at(latest->status, "summary"));
        status_print_problems(arena, stderr, latest->status);
    }
    return is_ready ? EXIT_GOOD : EXIT_REFUSED;
}

static ExitStatus run(const Invocation *invocation) {
    const char *timeout =
        invocation->options[OPTION_TIMEOUT] ? invocation->options[OPTION_TIMEOUT] : "10m";
    double seconds;
    if (text_made_of(timeout, TEXT_DIGITS))
        timeout = arena_printf(invocation->arena, "%ss", timeout);
    if (!duration_parse(timeout, &seconds) || seconds < 0)
        return fail_usage(invocation->command,
                          "--timeout takes a time such as 90s or 10m, not '%s'", timeout);

    Latest latest = {.error = {"the daemon did not answer in time"}};
    follow(invocation, &latest,
           seconds > 0 ? now_monotonic_usec() + (uint64_t)(seconds * USEC_PER_SEC)
                       : UINT64_MAX / 2);
    ExitStatus status = conclude(invocation, &latest, timeout);
    arena_free(latest.arena);
    return status;
}

const Command command_wait = {
    "wait",
    "",
    "wait until this node is Ready",
    "Waits until the Node is Ready, showing each step. If the time runs out, it gives the reason "
    "and\n"
    "exits 1, or 3 if the daemon never answered.",
    TAKES(OPTION_TIMEOUT) | TAKES(OPTION_SOCKET) | TAKES(OPTION_JSON),
    .run = run,
};

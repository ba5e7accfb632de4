/* A port that cannot be opened is a problem, and is tried again. It never holds the node back. */

#include "metrics_port.h"

#include <stdio.h>

#include "listener.h"
#include "server.h"

struct MetricsPort {
    Loop *loop;
    Backend backend;
    Callback *changed;
    void *owner;
    char listen[64];
    Timer *next;
    unsigned failures;
    Arena *arena; /* of the socket and its server */
    ProblemSlot problem;
};

static void close_port(void *object) {
    MetricsPort *port = object;
    port->arena = arena_free(port->arena);
}

static void open_port(void *object) {
    MetricsPort *port = object;
    Server *server;
    Error error;
    int result = 0;
    close_port(port);
    if (*port->listen) {
        port->arena = arena_new();
        result = listener_open_tcp(port->arena, port->listen, &error);
        if (result >= 0)
            result = server_new(port->loop, port->arena, result, port->backend, &server, &error);
    }
    problem_slot_set(&port->problem,
                     result < 0 ? &(Problem){PROBLEM_METRICS_UNAVAILABLE, error.message} : NULL);
    if (result < 0) {
        close_port(port);
        timer_start(port->next, backoff_usec(++port->failures, USEC_PER_SEC, 30 * USEC_PER_SEC));
    }
    port->changed(port->owner);
}

void metrics_port_update(MetricsPort *port, const char *listen) {
    if (text_equal(listen, port->listen))
        return;
    snprintf(port->listen, sizeof(port->listen), "%s", listen);
    port->failures = 0;
    timer_stop(port->next);
    open_port(port);
}

ProblemSlot metrics_port_report(const MetricsPort *port) {
    return port->problem;
}

MetricsPort *metrics_port_new(Loop *loop, Arena *arena, Backend backend, Callback *changed,
                              void *owner) {
    MetricsPort *port = ARENA_NEW(arena, MetricsPort);
    backend.is_on_network = true;
    *port = (MetricsPort){.loop = loop,
                          .backend = backend,
                          .changed = changed,
                          .owner = owner,
                          .next = timer_new(loop, arena, open_port, port)};
    arena_defer(arena, close_port, port);
    return port;
}

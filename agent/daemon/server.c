/* The HTTP server of the status socket and of the metrics' port: libmicrohttpd, driven by our event
 * loop.
 *
 * We accept connections ourselves, to know whose they are. Other users get a share of the
 * connections and a time limit, so that they cannot lock root out. A request that waits for a later
 * status is suspended. libmicrohttpd then stops looking at its socket, so we watch that for a
 * hang-up. */

#include "server.h"

#include <errno.h>
#include <microhttpd.h>
#include <sys/socket.h>
#include <systemd/sd-event.h>
#include <unistd.h>

#include "nodeboot/base/limits.h"

enum { MAX_CONNECTIONS = 256, MAX_LONG_POLLS = 192, MAX_UNPRIVILEGED = 64, IDLE_SECONDS = 10 };

#define LONG_POLL_USEC (20 * USEC_PER_SEC)
/* A connection that trickles is never idle. */
#define GUEST_LIFE_USEC (30 * USEC_PER_SEC)

/* One request and its answer. */
typedef struct {
    Server *server;
    struct MHD_Connection *connection;
    Buffer body; /* its arena holds the exchange */
    Response response;
    Arena *wait_arena; /* while it is suspended */
} Exchange;

struct Server {
    Loop *loop;
    Backend backend;
    struct MHD_Daemon *mhd;
    sd_event_source *listening, *serving;
    Timer *run;
    size_t unprivileged;
    Exchange *waiting[MAX_CONNECTIONS];
    size_t waiting_count;
};

/* Only other users' connections have one. */
typedef struct {
    Arena *arena;
    int fd;
} Guest;

static int socket_of(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

static bool is_privileged(const Server *server, int fd) {
    struct ucred peer;
    socklen_t size = sizeof(peer);
    return !server->backend.is_on_network &&
           getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           (peer.uid == 0 || peer.uid == geteuid());
}

static void run(void *object) {
    Server *server = object;
    MHD_UNSIGNED_LONG_LONG milliseconds;
    timer_stop(server->run);
    MHD_run(server->mhd);
    if (MHD_get_timeout(server->mhd, &milliseconds) == MHD_YES)
        timer_start(server->run, milliseconds * USEC_PER_MSEC);
}

static int on_activity(UNUSED sd_event_source *source, UNUSED int fd, UNUSED uint32_t events,
                       void *server) {
    run(server);
    return 0;
}

static int on_caller(UNUSED sd_event_source *source, int listener, UNUSED uint32_t events,
                     void *object) {
    Server *server = object;
    struct sockaddr_storage address;
    socklen_t size = sizeof(address);
    int fd = accept4(listener, (struct sockaddr *)&address, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0)
        return 0;
    if (server->unprivileged >= MAX_UNPRIVILEGED && !is_privileged(server, fd))
        close(fd);
    else
        MHD_add_connection(server->mhd, fd, (struct sockaddr *)&address, size);
    run(server);
    return 0;
}

static void close_guest(void *guest) {
    shutdown(((Guest *)guest)->fd, SHUT_RDWR);
}

static void on_connection(void *object, struct MHD_Connection *connection, void **context,
                          enum MHD_ConnectionNotificationCode event) {
    Server *server = object;
    Guest *guest = *context;
    int fd = socket_of(connection);
    if (event == MHD_CONNECTION_NOTIFY_STARTED && !is_privileged(server, fd)) {
        Arena *arena = arena_new();
        *context = guest = ARENA_NEW(arena, Guest);
        *guest = (Guest){arena, fd};
        timer_start(timer_new(server->loop, arena, close_guest, guest), GUEST_LIFE_USEC);
        server->unprivileged++;
    } else if (guest) {
        arena_free(guest->arena);
        server->unprivileged--;
    }
}

static bool wait_is_over(const Server *server, const Wait *wait) {
    const Published *status = server->backend.status;
    return status->revision >= wait->revision &&
           status->reloads_finished >= wait->reloads_finished &&
           server->backend.dry_run->finished >= wait->dry_run;
}

static void resume(void *object) {
    Exchange *exchange = object;
    Server *server = exchange->server;
    size_t index = 0;
    while (server->waiting[index] != exchange)
        index++;
    server->waiting[index] = server->waiting[--server->waiting_count];
    exchange->wait_arena = arena_free(exchange->wait_arena);
    MHD_resume_connection(exchange->connection);
    timer_start(server->run, 0);
}

void server_wake(Server *server) {
    for (size_t i = server->waiting_count; i--;) {
        if (wait_is_over(server, &server->waiting[i]->response.wait))
            resume(server->waiting[i]);
    }
}

static int on_hang_up(UNUSED sd_event_source *source, UNUSED int fd, UNUSED uint32_t events,
                      void *exchange) {
    Server *server = ((Exchange *)exchange)->server;
    resume(exchange);
    run(server);
    return 0;
}

static void release_source(void *source) {
    sd_event_source_disable_unref(source);
}

/* False if the answer is to be given at once. */
static bool suspend(Server *server, Exchange *exchange) {
    const Wait *wait = &exchange->response.wait;
    if (wait_is_over(server, wait) ||
        server->waiting_count >= (wait->is_long_poll ? MAX_LONG_POLLS : MAX_CONNECTIONS))
        return false;
    exchange->wait_arena = arena_new();
    if (wait->is_long_poll)
        timer_start(timer_new(server->loop, exchange->wait_arena, resume, exchange),
                    LONG_POLL_USEC);

    /* With no events named, this fires once the client has closed both directions. It comes before
     * new connections, which may need the slot. */
    sd_event_source *source = NULL;
    if (sd_event_add_io(loop_event(server->loop), &source, socket_of(exchange->connection), 0,
                        on_hang_up, exchange) >= 0)
        sd_event_source_set_priority(source, SD_EVENT_PRIORITY_NORMAL - 1);
    arena_defer(exchange->wait_arena, release_source, source);

    server->waiting[server->waiting_count++] = exchange;
    MHD_suspend_connection(exchange->connection);
    return true;
}

static enum MHD_Result respond(const Server *server, const Exchange *exchange, Audience audience) {
    const Response *answer = &exchange->response;
    const Backend *backend = &server->backend;
    const char *text = answer->body            ? answer->body
                       : !answer->wait.dry_run ? backend->status->json[audience]
                       : wait_is_over(server, &answer->wait)
                           ? backend->dry_run->json
                           : "{\"error\": \"the dry run has not ended\"}\n";
    struct MHD_Response *response = must_allocate(
        MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_MUST_COPY));
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
                            answer->content_type ? answer->content_type : "application/json");
    if (answer->allow)
        MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, answer->allow);
    enum MHD_Result result = MHD_queue_response(exchange->connection, answer->status, response);
    MHD_destroy_response(response);
    return result;
}

/* libmicrohttpd calls this for the headers, for each piece of the body, at the body's end, and once
 * more after a suspension. */
static enum MHD_Result on_request(void *object, struct MHD_Connection *connection, const char *path,
                                  const char *method, UNUSED const char *version, const char *body,
                                  size_t *body_size, void **progress) {
    Server *server = object;
    Audience audience =
        is_privileged(server, socket_of(connection)) ? AUDIENCE_ROOT : AUDIENCE_ANYONE;
    Exchange *exchange = *progress;
    if (!exchange) {
        Arena *arena = arena_new();
        *progress = exchange = ARENA_NEW(arena, Exchange);
        *exchange = (Exchange){server, connection, {arena}};
        return MHD_YES;
    }
    if (*body_size) {
        /* Only privileged routes take a body. */
        buffer_add_bytes(&exchange->body,
                         (Bytes){body, audience == AUDIENCE_ROOT ? *body_size : 0});
        *body_size = 0;
        return exchange->body.size <= LIMIT_EXPANDED_BYTES ? MHD_YES : MHD_NO;
    }
    if (!exchange->response.status) {
        Request request = {
            .method = method,
            .path = path,
            .after = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "after"),
            .audience = audience,
            .body = buffer_bytes(&exchange->body)};
        exchange->response = routes_answer(&server->backend, exchange->body.arena, &request);
        if (suspend(server, exchange))
            return MHD_YES;
    }
    return respond(server, exchange, audience);
}

static void on_request_ended(UNUSED void *server, UNUSED struct MHD_Connection *connection,
                             void **progress, UNUSED enum MHD_RequestTerminationCode code) {
    const Exchange *exchange = *progress;
    if (exchange)
        arena_free(exchange->body.arena);
    *progress = NULL;
}

static void release(void *object) {
    Server *server = object;
    sd_event_source_disable_unref(server->listening);
    sd_event_source_disable_unref(server->serving);
    /* libmicrohttpd cannot stop with a suspended connection, and a run may suspend another. */
    do {
        while (server->waiting_count)
            resume(server->waiting[0]);
        MHD_run(server->mhd);
    } while (server->waiting_count);
    MHD_stop_daemon(server->mhd);
}

int server_new(Loop *loop, Arena *arena, int listener, Backend backend, Server **ret_server,
               Error *error) {
    Server *server = ARENA_NEW(arena, Server);
    *server = (Server){loop, backend, .run = timer_new(loop, arena, run, server)};
    server->mhd = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL,
        on_request, server, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_NOTIFY_CONNECTION,
        on_connection, server, MHD_OPTION_NOTIFY_COMPLETED, on_request_ended, server,
        MHD_OPTION_END);
    if (!server->mhd)
        return error_set(error, errno, "cannot start the HTTP server");
    arena_defer(arena, release, server);

    sd_event *event = loop_event(loop);
    int result = sd_event_add_io(event, &server->listening, listener, EPOLLIN, on_caller, server);
    if (result >= 0)
        result =
            sd_event_add_io(event, &server->serving,
                            MHD_get_daemon_info(server->mhd, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd,
                            EPOLLIN, on_activity, server);
    if (result < 0)
        return error_set(error, result, "cannot watch the socket");
    *ret_server = server;
    return 0;
}

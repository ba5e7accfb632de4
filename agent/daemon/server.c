/* libmicrohttpd on the event loop. We accept connections ourselves, to know whose they are. */

#include <errno.h>
#include <microhttpd.h>
#include <sys/socket.h>
#include <systemd/sd-event.h>
#include <unistd.h>

#include "listener.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/doc/json.h"
#include "state.h"

enum { MAX_CONNECTIONS = 256, MAX_UNPRIVILEGED = 64, IDLE_SECONDS = 10 };

#define LONGEST_WAIT_USEC (20 * USEC_PER_SEC)
/* A connection that trickles is never idle. */
#define GUEST_LIFE_USEC (30 * USEC_PER_SEC)

struct Server {
    Daemon *daemon;
    struct MHD_Daemon *mhd;
    sd_event_source *listening, *serving;
    Timer *run, *wait_deadline;
    size_t unprivileged;
    struct MHD_Connection *waiting[MAX_CONNECTIONS];
    size_t waiting_count;
};

/* Only other users' connections have one. */
typedef struct {
    Arena *arena;
    int fd;
} Guest;

typedef struct {
    Buffer body; /* its arena holds the exchange */
    bool has_waited;
} Exchange;

static bool is_privileged(int fd) {
    struct ucred peer;
    socklen_t size = sizeof(peer);
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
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
    if (server->unprivileged >= MAX_UNPRIVILEGED && !is_privileged(fd))
        close(fd);
    else
        MHD_add_connection(server->mhd, fd, (struct sockaddr *)&address, size);
    run(server);
    return 0;
}

static void show_out(void *guest) {
    shutdown(((Guest *)guest)->fd, SHUT_RDWR);
}

static void on_connection(void *object, struct MHD_Connection *connection, void **context,
                          enum MHD_ConnectionNotificationCode event) {
    Server *server = object;
    Guest *guest = *context;
    int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    if (event == MHD_CONNECTION_NOTIFY_STARTED && !is_privileged(fd)) {
        Arena *arena = arena_new();
        *context = guest = ARENA_NEW(arena, Guest);
        *guest = (Guest){arena, fd};
        timer_start(timer_new(server->daemon->loop, arena, show_out, guest), GUEST_LIFE_USEC);
        server->unprivileged++;
    } else if (guest) {
        arena_free(guest->arena);
        server->unprivileged--;
    }
}

void server_wake(Server *server) {
    if (!server->waiting_count)
        return;
    while (server->waiting_count)
        MHD_resume_connection(server->waiting[--server->waiting_count]);
    timer_stop(server->wait_deadline);
    timer_start(server->run, 0);
}

static void on_wait_deadline(void *server) {
    server_wake(server);
}

/* With ?after=REVISION, the answer waits until the status has another. */
static bool hold_for_change(Server *server, struct MHD_Connection *connection) {
    const char *after = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "after");
    int64_t revision;
    if (!after || !text_to_int(after, &revision) || revision != server->daemon->status.revision ||
        server->waiting_count == MAX_CONNECTIONS)
        return false;
    if (!server->waiting_count)
        timer_start(server->wait_deadline, LONGEST_WAIT_USEC);
    server->waiting[server->waiting_count++] = connection;
    MHD_suspend_connection(connection);
    return true;
}

static enum MHD_Result respond(Server *server, struct MHD_Connection *connection,
                               const Request *request) {
    SCOPED_ARENA Arena *arena = arena_new();
    Response answer = routes_answer(server->daemon, arena, request);
    char *text = arena_strdup(
        arena, answer.metrics ? answer.metrics : json_write(arena, answer.body, JSON_INDENTED));

    struct MHD_Response *response =
        must_allocate(MHD_create_response_from_buffer(strlen(text), text, MHD_RESPMEM_MUST_COPY));
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
                            answer.metrics ? "text/plain; version=0.0.4; charset=utf-8"
                                           : "application/json");
    if (answer.allow)
        MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, answer.allow);
    enum MHD_Result result = MHD_queue_response(connection, answer.status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result on_request(void *server, struct MHD_Connection *connection, const char *path,
                                  const char *method, UNUSED const char *version, const char *body,
                                  size_t *body_size, void **progress) {
    bool is_allowed = is_privileged(
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    Exchange *exchange = *progress;
    if (!exchange) {
        Arena *arena = arena_new();
        *progress = exchange = ARENA_NEW(arena, Exchange);
        exchange->body.arena = arena;
        return MHD_YES;
    }
    if (*body_size) {
        /* Only privileged routes take a body. */
        buffer_add_bytes(&exchange->body, (Bytes){body, is_allowed ? *body_size : 0});
        *body_size = 0;
        return exchange->body.size <= LIMIT_EXPANDED_BYTES ? MHD_YES : MHD_NO;
    }
    if (!exchange->has_waited && text_equal(path, "/v1/status") &&
        hold_for_change(server, connection)) {
        exchange->has_waited = true;
        return MHD_YES;
    }
    return respond(server, connection,
                   &(Request){method, path, is_allowed, buffer_bytes(&exchange->body)});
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
    server_wake(server);
    MHD_run(server->mhd);
    MHD_stop_daemon(server->mhd);
}

int server_new(Daemon *daemon, Server **ret_server, Error *error) {
    int listener = listener_open(daemon->arena, &daemon->options, error);
    if (listener < 0)
        return listener;

    Server *server = ARENA_NEW(daemon->arena, Server);
    *server =
        (Server){daemon, .run = timer_new(daemon->loop, daemon->arena, run, server),
                 .wait_deadline = timer_new(daemon->loop, daemon->arena, on_wait_deadline, server)};
    server->mhd = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL,
        on_request, server, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_NOTIFY_CONNECTION,
        on_connection, server, MHD_OPTION_NOTIFY_COMPLETED, on_request_ended, server,
        MHD_OPTION_END);
    if (!server->mhd)
        return error_set(error, errno, "cannot start the HTTP server");
    arena_defer(daemon->arena, release, server);

    sd_event *event = loop_event(daemon->loop);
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

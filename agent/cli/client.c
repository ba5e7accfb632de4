#include "client.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "nodeboot/daemon/daemon.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/net/http.h"

typedef struct {
    bool is_done;
    HttpReply reply;
} Exchange;

static void on_reply(void *object, const HttpReply *reply) {
    *(Exchange *)object = (Exchange){true, *reply};
}

Doc *client_request(const Invocation *invocation, Arena *arena, const char *method,
                    const char *path, uint64_t timeout_usec, Error *error) {
    const char *socket = invocation->options[OPTION_SOCKET] ? invocation->options[OPTION_SOCKET]
                                                            : DEFAULT_SOCKET_PATH;
    Exchange exchange = {0};
    Loop *loop;
    if (access(socket, W_OK) < 0) {
        error_set(error, errno, "the daemon is not running, or not at %s", socket);
        return NULL;
    }
    if (loop_new(arena, &loop, error) < 0)
        return NULL;

    HttpRequest request = {method, arena_printf(arena, "http://nodeboot%s", path),
                           .timeout_usec = timeout_usec, .unix_socket = socket};
    http_start(loop, arena, &request, on_reply, &exchange);
    if (loop_run_until(loop, &exchange.is_done, error) < 0)
        return NULL;

    Doc *body = json_parse(arena, exchange.reply.body);
    if (doc_string(doc_get(body, "phase")))
        return body;
    if (doc_string(doc_get(body, "error")))
        snprintf(error->message, sizeof(error->message), "the daemon refused: %s",
                 status_text(body, "error"));
    else
        snprintf(error->message, sizeof(error->message),
                 "the daemon does not answer at %s; see 'systemctl status nodeboot'", socket);
    return NULL;
}

Doc *client_next_status(const Invocation *invocation, Arena *arena, int64_t revision,
                        uint64_t timeout_usec, Error *error) {
    return client_request(invocation, arena, "GET",
                          arena_printf(arena, "/v1/status?after=%" PRId64, revision), timeout_usec,
                          error);
}

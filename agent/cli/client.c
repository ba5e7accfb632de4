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

static Doc *exchange_with_daemon(const Invocation *invocation, Arena *arena, const char *path,
                                 const char *payload, uint64_t timeout_usec, Error *error) {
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

    HttpRequest request = {.url = arena_printf(arena, "http://nodeboot%s", path),
                           .body = payload,
                           .timeout_usec = timeout_usec,
                           .unix_socket = socket};
    http_start(loop, arena, &request, on_reply, &exchange);
    if (loop_run_until(loop, &exchange.is_done, error) < 0)
        return NULL;

    Doc *body = json_parse(arena, exchange.reply.body);
    if (exchange.reply.status / 100 == 2 && doc_is(body, DOC_MAP))
        return body;
    if (doc_string(doc_get(body, "error")))
        snprintf(error->message, sizeof(error->message), "the daemon refused: %s",
                 doc_text_at(body, "error"));
    else
        snprintf(error->message, sizeof(error->message),
                 "the daemon does not answer at %s; see 'systemctl status nodeboot'", socket);
    return NULL;
}

Doc *client_next_status(const Invocation *invocation, Arena *arena, int64_t revision,
                        uint64_t timeout_usec, Error *error) {
    return exchange_with_daemon(invocation, arena,
                                arena_printf(arena, "/v1/status?after=%" PRId64, revision), NULL,
                                timeout_usec, error);
}

Doc *client_post(const Invocation *invocation, const char *path, const char *body,
                 uint64_t timeout_usec, Error *error) {
    return exchange_with_daemon(invocation, invocation->arena, path, body, timeout_usec, error);
}

Doc *client_get(const Invocation *invocation, const char *path, Error *error) {
    return client_post(invocation, path, NULL, CLIENT_TIMEOUT_USEC, error);
}

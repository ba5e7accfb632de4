/* What the socket answers. docs/socket.md describes each route. */

#include "nodeboot/doc/json.h"
#include "state.h"

static Response reply(Arena *arena, unsigned status, const char *key, const char *text) {
    Doc *body = doc_new_map(arena);
    doc_set_string(body, key, text);
    return (Response){status, body};
}

static Response get_status(Daemon *daemon, Arena *arena, UNUSED Bytes request) {
    return (Response){200, daemon_describe(daemon, arena)};
}

static Response get_health(UNUSED Daemon *daemon, Arena *arena, UNUSED Bytes request) {
    return reply(arena, 200, "summary", "ok");
}

static Response get_readiness(Daemon *daemon, Arena *arena, UNUSED Bytes request) {
    return reply(arena, daemon->status.phase == PHASE_READY ? 200 : 503, "summary",
                 daemon->status.summary);
}

static Response get_metrics(Daemon *daemon, Arena *arena, UNUSED Bytes request) {
    return (Response){200, .metrics = metrics_write(arena, daemon_describe(daemon, arena))};
}

static Response get_config(Daemon *daemon, Arena *arena, UNUSED Bytes request) {
    if (!daemon->config)
        return reply(arena, 503, "error", "the node has no settings yet");
    Doc *body = doc_new_map(arena);
    doc_set(body, "settings", spec_describe(arena, &daemon->config->plan->spec));
    doc_set(body, "facts", facts_to_doc(arena, &daemon->config->facts));
    Doc *files = doc_ensure(body, "files", DOC_LIST);
    VECTOR_EACH (file, &daemon->config->plan->files.files)
        doc_append(files, doc_new_string(arena, file->path, files->origin));
    return (Response){200, body};
}

static Response post_reload(Daemon *daemon, Arena *arena, UNUSED Bytes request) {
    daemon_reload(daemon);
    return (Response){202, daemon_describe(daemon, arena)};
}

static Response post_call(Daemon *daemon, Arena *arena, Bytes request) {
    if (!configurer_take_call(daemon->configurer, json_parse(arena, request)))
        return reply(arena, 400, "error", "this is not a call of bootstrap.sh or nodeadm");
    return post_reload(daemon, arena, request);
}

static const struct {
    const char *method, *path;
    Response (*answer)(Daemon *daemon, Arena *arena, Bytes request);
    bool is_privileged;
} routes[] = {
    {"GET", "/v1/status", get_status},
    {"GET", "/v1/config", get_config, .is_privileged = true},
    {"POST", "/v1/reload", post_reload, .is_privileged = true},
    {"POST", "/v1/call", post_call, .is_privileged = true},
    {"GET", "/metrics", get_metrics},
    {"GET", "/healthz", get_health},
    {"GET", "/readyz", get_readiness},
};

Response routes_answer(Daemon *daemon, Arena *arena, const Request *request) {
    const char *method = text_equal(request->method, "HEAD") ? "GET" : request->method;
    ARRAY_EACH (route, routes) {
        if (!text_equal(route->path, request->path))
            continue;
        if (!text_equal(route->method, method)) {
            Response response = reply(arena, 405, "error",
                                      arena_printf(arena, "this route takes %s", route->method));
            response.allow = route->method;
            return response;
        }
        if (route->is_privileged && !request->is_privileged)
            return reply(arena, 403, "error", "only root, or the daemon's own user, may do this");
        return route->answer(daemon, arena, request->body);
    }
    return reply(arena, 404, "error", "there is no such route; try /v1/status");
}

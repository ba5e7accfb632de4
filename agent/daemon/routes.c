/* What the socket answers, as a table of routes. docs/socket.md describes each. A route reads the
 * status as it was last published. One that asks for a reload answers with a later status, which
 * shows that. */

#include "routes.h"

#include "nodeboot/base/budget.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/doc/json.h"

static Response reply(Arena *arena, unsigned status, const char *key, const char *text) {
    Doc *body = doc_new_map(arena);
    doc_set_string(body, key, text);
    return (Response){status, json_write(arena, body, JSON_INDENTED)};
}

static Response get_status(const Backend *backend, UNUSED Arena *arena, const Request *request) {
    int64_t revision;
    if (request->after && text_to_int(request->after, &revision) &&
        revision == backend->status->revision)
        return (Response){200, .wait = {revision + 1, .is_long_poll = true}};
    return (Response){200};
}

static Response get_health(UNUSED const Backend *backend, Arena *arena,
                           UNUSED const Request *request) {
    return reply(arena, 200, "summary", "ok");
}

static Response get_readiness(const Backend *backend, Arena *arena, const Request *request) {
    const Published *status = backend->status;
    /* The summary names the cluster's endpoint and the node's role, which pods need not learn. */
    return reply(arena, status->is_ready ? 200 : 503, "summary",
                 backend->is_on_network ? status->phase : status->summary[request->audience]);
}

static Response get_metrics(const Backend *backend, UNUSED Arena *arena,
                            UNUSED const Request *request) {
    return (Response){200, backend->status->metrics,
                      .content_type = "text/plain; version=0.0.4; charset=utf-8"};
}

typedef struct {
    Arena *arena;
    const Config *config;
    const char *json;
} ConfigAnswer;

static void write_config(void *context) {
    SCOPED_ARENA Arena *scratch = arena_new();
    ConfigAnswer *answer = context;
    const Config *config = answer->config;
    Doc *body = doc_new_map(scratch);
    doc_set(body, "settings", spec_describe(scratch, &config->plan->spec));
    doc_set(body, "facts", facts_to_doc(scratch, &config->facts));
    Doc *files = doc_ensure(body, "files", DOC_LIST);
    VECTOR_EACH (file, &config->plan->files.files)
        doc_append(files, doc_new_string(scratch, file->path, files->origin));
    answer->json = json_write(answer->arena, body, JSON_INDENTED);
}

static Response get_config(const Backend *backend, Arena *arena, UNUSED const Request *request) {
    ConfigAnswer answer = {arena, backend->status->config};
    if (!answer.config)
        return reply(arena, 503, "error", "the node has no settings yet");
    /* Our own client takes no longer answer than this. */
    if (!budget_try(write_config, &answer) || strlen(answer.json) > LIMIT_EXPANDED_BYTES)
        return reply(arena, 507, "error", "the settings are too many or too long to list");
    return (Response){200, answer.json};
}

static Response post_reload(const Backend *backend, UNUSED Arena *arena,
                            UNUSED const Request *request) {
    backend->reload(backend->owner, NULL);
    return (Response){202, .wait = {backend->status->revision + 1}};
}

static Response post_dry_run(const Backend *backend, UNUSED Arena *arena,
                             UNUSED const Request *request) {
    return (Response){200, .wait = {.dry_run = backend->start_dry_run(backend->owner)}};
}

/* The answer waits for the outcome. A refused call is dropped and the next load succeeds, so a
 * caller that had to ask again could miss the refusal. */
static Response post_call(const Backend *backend, Arena *arena, const Request *request) {
    const Doc *call = json_read(&(Findings){arena}, source_new(arena, "call", request->body));
    int64_t number = call ? backend->reload(backend->owner, call) : 0;
    if (!number)
        return reply(arena, 400, "error", "this is not a call of bootstrap.sh or nodeadm");
    return (Response){202, .wait = {.reloads_finished = number}};
}

static const struct {
    const char *method, *path;
    Response (*answer)(const Backend *backend, Arena *arena, const Request *request);
    bool is_privileged, is_on_network;
} routes[] = {
    {"GET", "/v1/status", get_status},
    {"GET", "/v1/config", get_config, .is_privileged = true},
    {"POST", "/v1/reload", post_reload, .is_privileged = true},
    {"POST", "/v1/call", post_call, .is_privileged = true},
    {"POST", "/v1/dry-run", post_dry_run, .is_privileged = true},
    {"GET", "/metrics", get_metrics, .is_on_network = true},
    {"GET", "/healthz", get_health, .is_on_network = true},
    {"GET", "/readyz", get_readiness, .is_on_network = true},
};

Response routes_answer(const Backend *backend, Arena *arena, const Request *request) {
    const char *method = text_equal(request->method, "HEAD") ? "GET" : request->method;
    ARRAY_EACH (route, routes) {
        if (!text_equal(route->path, request->path) ||
            (backend->is_on_network && !route->is_on_network))
            continue;
        if (!text_equal(route->method, method)) {
            Response response = reply(arena, 405, "error",
                                      arena_printf(arena, "this route takes %s", route->method));
            response.allow = route->method;
            return response;
        }
        if (route->is_privileged && request->audience != AUDIENCE_ROOT)
            return reply(arena, 403, "error", "only root, or the daemon's own user, may do this");
        return route->answer(backend, arena, request);
    }
    return reply(arena, 404, "error",
                 backend->is_on_network ? "there is no such route; try /metrics"
                                        : "there is no such route; try /v1/status");
}

/* Confirms, with the node's own credentials, that the API server calls the node Ready.
 *
 * Ready alone can be stale: it outlives a kubelet by most of a minute. So the node's lease also has
 * to be newer than the running kubelet. After that nothing is asked until a unit starts again. */

#include <stdio.h>

#include "nodeboot/base/clock.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/host/disk.h"
#include "state.h"

/* A healthy join passes through "no such node" and "not ready". Only after this are they problems.
 */
#define GRACE_USEC (15 * USEC_PER_SEC)
#define WATCH_SECONDS 60

struct Joiner {
    Daemon *daemon;
    uint64_t started_usec[UNIT_COUNT]; /* of the processes that the answer is about */
    bool is_active, grace_is_over;
    Timer *retry, *grace;
    unsigned failures;

    Arena *arena; /* of one attempt */
    CloudJob job;
    bool saw_node, saw_ready;
    uint64_t heartbeat_usec;

    ProblemCode obstacle;
    char evidence[512];
};

static const Spec *spec_of(const Joiner *joiner) {
    return &joiner->daemon->config->plan->spec;
}

static void end_attempt(void *object) {
    Joiner *joiner = object;
    joiner->arena = arena_free(joiner->arena);
}

static void show_obstacle(void *object) {
    Joiner *joiner = object;
    joiner->grace_is_over = true;
    /* kubelet has stayed up this long, so an earlier crash is no longer the reason. */
    status_set_problem(joiner->daemon->status, LINK_KUBELET, NULL);
    status_set_problem(joiner->daemon->status, LINK_CLUSTER,
                       &(Problem){joiner->obstacle, joiner->evidence});
    daemon_changed(joiner->daemon);
}

static void note_obstacle(Joiner *joiner, ProblemCode code, const char *evidence) {
    joiner->obstacle = code;
    snprintf(joiner->evidence, sizeof(joiner->evidence), "%s", evidence);
    if (joiner->grace_is_over)
        timer_start(joiner->grace, 0);
}

static void try_later(Joiner *joiner, uint64_t limit_usec) {
    end_attempt(joiner);
    timer_start(joiner->retry, backoff_usec(++joiner->failures, 100 * USEC_PER_MSEC, limit_usec));
}

static void on_refusal(Joiner *joiner, const HttpReply *reply) {
    Arena *arena = joiner->arena;
    const char *message = doc_string(doc_get(json_parse(arena, reply->body), "message"));
    ProblemCode code = reply->status == 401   ? PROBLEM_API_UNAUTHORIZED
                       : reply->status == 403 ? PROBLEM_API_FORBIDDEN
                                              : PROBLEM_API_UNREACHABLE;
    note_obstacle(joiner, code,
                  arena_printf(arena, "%s: %s%s%s", spec_text(spec_of(joiner), SETTING_ENDPOINT),
                               http_describe(arena, reply), message ? ": " : "",
                               message ? message : ""));
    if (code == PROBLEM_API_FORBIDDEN)
        configurer_doubt_name(joiner->daemon->configurer);
    try_later(joiner, 10 * USEC_PER_SEC);
}

static void confirm(Joiner *joiner) {
    Daemon *daemon = joiner->daemon;
    end_attempt(joiner);
    timer_stop(joiner->grace);
    daemon->is_confirmed = true;
    status_set_problem(daemon->status, LINK_KUBELET, NULL);
    status_set_problem(daemon->status, LINK_CLUSTER, NULL);
    configurer_trust_name(daemon->configurer);
}

static const char *client_certificate(const Joiner *joiner) {
    const char *folder = spec_flag(spec_of(joiner), "cert-dir");
    return arena_printf(joiner->arena, "%s/kubelet-client-current.pem",
                        folder ? folder : PATH_KUBELET_PKI);
}

static void ask(Joiner *joiner, const char *path, bool (*on_line)(void *, Bytes), HttpDone *done) {
    Arena *arena = joiner->arena;
    const Spec *spec = spec_of(joiner);
    const char *endpoint = spec_text(spec, SETTING_ENDPOINT);
    HttpRequest request = {
        .url = arena_printf(arena, "%s%s", text_without_suffix(arena, endpoint, "/"), path),
        .timeout_usec = (on_line ? WATCH_SECONDS + 10 : 10) * USEC_PER_SEC,
        .connect_timeout_usec = 5 * USEC_PER_SEC,
        .ca_file = PATH_CA,
        .on_line = on_line};

    cloud_route(&joiner->job, &request);
    if (spec_bootstraps_certificate(spec))
        request.client_certificate = client_certificate(joiner);
    else if (text_after(text_lower(arena, endpoint), "https://"))
        VECTOR_PUSH(arena, &request.headers,
                    arena_printf(arena, "Authorization: Bearer %s", joiner->job.token));
    http_start(joiner->daemon->loop, arena, &request, done, joiner);
}

static uint64_t time_at(const Doc *doc, const char *path) {
    const char *text = doc_string(doc_at(doc, path));
    uint64_t usec;
    return text && timestamp_parse(text, &usec) ? usec : 0;
}

/* A new node has no lease for its first 10 s. Until then the Ready condition's own time has to do,
 * which counts in whole seconds. */
static bool is_from_this_kubelet(const Joiner *joiner, const HttpReply *lease) {
    uint64_t started_usec = joiner->started_usec[UNIT_KUBELET];
    if (lease->status == 404)
        return joiner->heartbeat_usec + USEC_PER_SEC > started_usec;
    return time_at(json_parse(joiner->arena, lease->body), "spec.renewTime") > started_usec;
}

static void on_lease(void *object, const HttpReply *reply) {
    Joiner *joiner = object;
    if (reply->status != 200 && reply->status != 404) {
        on_refusal(joiner, reply);
    } else if (is_from_this_kubelet(joiner, reply)) {
        confirm(joiner);
        daemon_changed(joiner->daemon);
    } else {
        /* A node may not watch its lease. Asking about the Node again keeps that answer fresh. */
        note_obstacle(joiner, PROBLEM_NODE_NOT_READY,
                      "this kubelet has not renewed the node's lease yet");
        try_later(joiner, joiner->grace_is_over ? 10 * USEC_PER_SEC : USEC_PER_SEC);
    }
}

static bool on_node_event(void *object, Bytes line) {
    SCOPED_ARENA Arena *arena = arena_new();
    Joiner *joiner = object;
    const Doc *event = json_parse(arena, line);
    if (!text_in(doc_string(doc_get(event, "type")), STRINGS("ADDED", "MODIFIED")))
        return false;

    joiner->saw_node = true;
    DOC_EACH (condition, doc_at(event, "object.status.conditions")) {
        const char *message = doc_string(doc_get(condition->value, "message"));
        if (!text_equal(doc_string(doc_get(condition->value, "type")), "Ready"))
            continue;
        joiner->saw_ready = text_equal(doc_string(doc_get(condition->value, "status")), "True");
        joiner->heartbeat_usec = time_at(condition->value, "lastHeartbeatTime");
        if (!joiner->saw_ready)
            note_obstacle(joiner, PROBLEM_NODE_NOT_READY,
                          message ? message : "the Node is not Ready");
    }
    return joiner->saw_ready;
}

static void on_watch_ended(void *object, const HttpReply *reply) {
    Joiner *joiner = object;
    const char *name = spec_text(spec_of(joiner), SETTING_NODE_NAME);
    if (reply->status != 200) {
        on_refusal(joiner, reply);
    } else if (joiner->saw_ready) {
        ask(joiner,
            arena_printf(joiner->arena,
                         "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/%s", name),
            NULL, on_lease);
    } else {
        /* Before Kubernetes 1.32 a node may watch any name, so a wrong one only shows as silence.
         */
        if (!joiner->saw_node && joiner->grace_is_over)
            configurer_doubt_name(joiner->daemon->configurer);
        try_later(joiner, 2 * USEC_PER_SEC);
    }
}

static void note_unregistered(void *object) {
    Joiner *joiner = object;
    if (!joiner->saw_node)
        note_obstacle(joiner, PROBLEM_NODE_NOT_REGISTERED,
                      arena_printf(joiner->arena, "the API server has no Node called %s",
                                   spec_text(spec_of(joiner), SETTING_NODE_NAME)));
}

static void watch_node(Joiner *joiner) {
    /* A watch that has outlasted the time to connect, and is silent, has no Node to tell of. */
    timer_start(timer_new(joiner->daemon->loop, joiner->arena, note_unregistered, joiner),
                6 * USEC_PER_SEC);
    ask(joiner,
        arena_printf(
            joiner->arena,
            "/api/v1/"
            "nodes?watch=1&resourceVersion=0&timeoutSeconds=%d&fieldSelector=metadata.name%%3D%s",
            WATCH_SECONDS, spec_text(spec_of(joiner), SETTING_NODE_NAME)),
        on_node_event, on_watch_ended);
}

static void on_token(void *object, const Problem *problem) {
    Joiner *joiner = object;
    if (!problem) {
        watch_node(joiner);
        return;
    }
    note_obstacle(joiner, problem->code, problem->evidence);
    try_later(joiner, 10 * USEC_PER_SEC);
}

static void start_attempt(void *object) {
    Joiner *joiner = object;
    const Spec *spec = spec_of(joiner);
    Arena *arena = joiner->arena = arena_new();
    joiner->saw_node = joiner->saw_ready = false;
    joiner->job = daemon_job(joiner->daemon, joiner->daemon->config, arena, "kubelet");
    joiner->job.done = on_token;
    joiner->job.owner = joiner;

    if (!spec_bootstraps_certificate(spec)) {
        cloud_aws.sign_token(&joiner->job);
    } else if (disk_exists("", client_certificate(joiner))) {
        watch_node(joiner);
    } else {
        note_obstacle(joiner, PROBLEM_NO_CLIENT_CERTIFICATE,
                      "kubelet has not been given a client certificate");
        try_later(joiner, 500 * USEC_PER_MSEC);
    }
}

static void stop(Joiner *joiner) {
    end_attempt(joiner);
    timer_stop(joiner->retry);
    timer_stop(joiner->grace);
    joiner->is_active = joiner->daemon->is_confirmed = false;
    status_set_problem(joiner->daemon->status, LINK_CLUSTER, NULL);
}

void joiner_update(Joiner *joiner) {
    Daemon *daemon = joiner->daemon;
    bool units_run = supervisor_units_run(daemon), are_the_same = true;
    for (Unit unit = 0; unit < UNIT_COUNT; unit++) {
        are_the_same &= joiner->started_usec[unit] == daemon->units[unit].started_usec;
        joiner->started_usec[unit] = daemon->units[unit].started_usec;
    }
    if (joiner->is_active && (!units_run || !are_the_same))
        stop(joiner);
    if (joiner->is_active || !units_run)
        return;

    joiner->is_active = true;
    joiner->grace_is_over = false;
    joiner->failures = 0;
    if (spec_is_on(spec_of(joiner), SETTING_STANDALONE)) {
        confirm(joiner);
        return;
    }
    note_obstacle(joiner, PROBLEM_API_UNREACHABLE, "the API server has not answered yet");
    timer_start(joiner->grace, GRACE_USEC);
    timer_start(joiner->retry, 0);
}

Joiner *joiner_new(Daemon *daemon) {
    Joiner *joiner = ARENA_NEW(daemon->arena, Joiner);
    *joiner =
        (Joiner){daemon, .retry = timer_new(daemon->loop, daemon->arena, start_attempt, joiner),
                 .grace = timer_new(daemon->loop, daemon->arena, show_obstacle, joiner)};
    arena_defer(daemon->arena, end_attempt, joiner);
    return joiner;
}

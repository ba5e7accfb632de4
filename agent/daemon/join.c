/* Confirms, with the node's own credentials, that the API server calls the node Ready.
 *
 * Ready alone can be stale, so the node's lease also has to be newer than the running kubelet.
 * After that nothing is asked until a unit starts again. Saying why it takes long is examine.c's
 * job. */

#include "nodeboot/doc/json.h"
#include "nodeboot/kube/api.h"
#include "state.h"

#define WATCH_SECONDS 60
#define STEADY_USEC (2 * USEC_PER_SEC)

struct Joiner {
    Daemon *daemon;
    uint64_t started_usec[UNIT_COUNT]; /* of the processes that the answer is about */
    bool is_active;
    Timer *retry, *news;
    unsigned failures;

    Arena *arena; /* of one attempt */
    KubeClient *client;
    const Doc *ready_node;
};

static void end_attempt(void *object) {
    Joiner *joiner = object;
    joiner->arena = arena_free(joiner->arena);
}

static void try_later(Joiner *joiner, uint64_t limit_usec) {
    end_attempt(joiner);
    timer_start(joiner->retry, backoff_usec(++joiner->failures, 100 * USEC_PER_MSEC, limit_usec));
}

static void on_refusal(Joiner *joiner, const HttpReply *reply) {
    if (reply->status == 403)
        configurer_doubt_name(joiner->daemon->configurer);
    try_later(joiner, 10 * USEC_PER_SEC);
}

static void confirm(Joiner *joiner) {
    end_attempt(joiner);
    joiner->daemon->is_confirmed = true;
    configurer_trust_name(joiner->daemon->configurer);
}

/* A kubelet that dies as it starts may get as far as renewing its lease, each time. */
static bool kubelet_is_steady(const Joiner *joiner) {
    const UnitState *kubelet = &joiner->daemon->units[UNIT_KUBELET];
    return !kubelet->restarts ||
           now_monotonic_usec() > kubelet->started_monotonic_usec + STEADY_USEC;
}

static void on_lease(void *object, const HttpReply *reply) {
    Joiner *joiner = object;
    const Doc *lease = reply->status == 200 ? json_parse(joiner->arena, reply->body) : NULL;
    if (!lease && reply->status != 404) {
        on_refusal(joiner, reply);
    } else if (kubelet_is_steady(joiner) &&
               kube_has_heartbeat_since(joiner->ready_node, lease,
                                        joiner->started_usec[UNIT_KUBELET])) {
        confirm(joiner);
        daemon_changed(joiner->daemon);
    } else {
        /* A node may not watch its lease. Asking about the Node again keeps that answer fresh. */
        try_later(joiner, (joiner->failures > 20 ? 10 : 1) * USEC_PER_SEC);
    }
}

static bool on_node_event(void *object, Bytes line) {
    SCOPED_ARENA Arena *arena = arena_new();
    Joiner *joiner = object;
    const Doc *event = json_parse(arena, line);
    if (!text_in(doc_text_at(event, "type"), STRINGS("ADDED", "MODIFIED")))
        return false;
    joiner->daemon->is_registered = true;
    timer_start(joiner->news, 0);
    if (kube_is_ready(doc_get(event, "object")))
        joiner->ready_node = doc_get(json_parse(joiner->arena, line), "object");
    return joiner->ready_node;
}

static void on_watch_ended(void *object, const HttpReply *reply) {
    Joiner *joiner = object;
    if (reply->status != 200) {
        on_refusal(joiner, reply);
    } else if (joiner->ready_node) {
        kube_ask(joiner->client, (HttpRequest){.url = kube_lease_path(joiner->client)}, on_lease,
                 joiner);
    } else {
        try_later(joiner, 2 * USEC_PER_SEC);
    }
}

static void on_logged_in(void *object, const Problem *problem) {
    Joiner *joiner = object;
    if (problem) {
        try_later(joiner, 10 * USEC_PER_SEC);
        return;
    }
    HttpRequest watch = {
        .url = arena_printf(
            joiner->arena,
            "/api/v1/"
            "nodes?watch=1&resourceVersion=0&timeoutSeconds=%d&fieldSelector=metadata.name%%3D%s",
            WATCH_SECONDS, joiner->client->node_name),
        .timeout_usec = (WATCH_SECONDS + 10) * USEC_PER_SEC,
        .on_line = on_node_event};
    kube_ask(joiner->client, watch, on_watch_ended, joiner);
}

static void start_attempt(void *object) {
    Joiner *joiner = object;
    const Config *config = joiner->daemon->config;
    joiner->arena = arena_new();
    joiner->ready_node = NULL;
    CloudJob job = daemon_job(joiner->daemon, config, joiner->arena, "kubelet");
    job.done = on_logged_in;
    job.owner = joiner;
    joiner->client = kube_client_new(&job, "", &config->plan->spec);
    if (joiner->client->awaits_certificate)
        try_later(joiner, 500 * USEC_PER_MSEC);
    else
        kube_log_in(joiner->client);
}

void joiner_update(Joiner *joiner) {
    Daemon *daemon = joiner->daemon;
    bool units_run = supervisor_units_run(daemon), are_the_same = true;
    for (Unit unit = 0; unit < UNIT_COUNT; unit++) {
        are_the_same &= joiner->started_usec[unit] == daemon->units[unit].started_usec;
        joiner->started_usec[unit] = daemon->units[unit].started_usec;
    }
    if (joiner->is_active && (!units_run || !are_the_same)) {
        end_attempt(joiner);
        timer_stop(joiner->retry);
        joiner->is_active = daemon->is_confirmed = false;
    }
    if (joiner->is_active || !units_run)
        return;

    joiner->is_active = true;
    joiner->failures = 0;
    if (spec_is_on(&daemon->config->plan->spec, SETTING_STANDALONE))
        confirm(joiner);
    else
        timer_start(joiner->retry, 0);
}

/* A stream's callback may not start or cancel a request, and a change can lead to either. */
static void tell_news(void *daemon) {
    daemon_changed(daemon);
}

Joiner *joiner_new(Daemon *daemon) {
    Joiner *joiner = ARENA_NEW(daemon->arena, Joiner);
    *joiner =
        (Joiner){daemon, .retry = timer_new(daemon->loop, daemon->arena, start_attempt, joiner),
                 .news = timer_new(daemon->loop, daemon->arena, tell_news, daemon)};
    arena_defer(daemon->arena, end_attempt, joiner);
    return joiner;
}

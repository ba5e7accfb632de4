/* Confirms, with the node's own credentials, that the API server calls the node Ready.
 *
 * It watches the Node until that is Ready, and then asks for the lease, to learn that this is about
 * the kubelet that runs now. After that it asks nothing until containerd or kubelet starts again.
 * Saying why a join takes long is the monitor's job. */

#include "join.h"

#include "nodeboot/doc/json.h"
#include "nodeboot/kube/heartbeat.h"

#define WATCH_SECONDS 60
#define STEADY_USEC (2 * USEC_PER_SEC)

struct Joiner {
    Loop *loop;
    Callback *changed;
    void *owner;
    JoinReport report;
    const Config *config;

    /* Of the processes that the answer is about. */
    UnitState runs[PROGRAM_COUNT];
    Heartbeat heartbeat;
    bool is_confirmed;

    Timer *retry;
    unsigned failures;
    Arena *arena; /* of one attempt */
    KubeClient *client;
    const Doc *ready_node;
};

static void set_state(Joiner *joiner, JoinState state) {
    if (joiner->report.state == state)
        return;
    joiner->report.state = state;
    joiner->changed(joiner->owner);
}

static void end_attempt(Joiner *joiner) {
    joiner->arena = arena_free(joiner->arena);
}

static void try_later(Joiner *joiner, uint64_t limit_usec) {
    end_attempt(joiner);
    timer_start(joiner->retry, backoff_usec(++joiner->failures, 100 * USEC_PER_MSEC, limit_usec));
}

static void on_refusal(Joiner *joiner, const HttpReply *reply) {
    if (reply->status == 403) {
        joiner->report.name_is_refused = true;
        joiner->changed(joiner->owner);
    }
    try_later(joiner, 10 * USEC_PER_SEC);
}

/* A kubelet that dies as it starts may get as far as renewing its lease, each time. */
static bool kubelet_is_steady(const Joiner *joiner, Moment now) {
    const UnitState *kubelet = &joiner->runs[UNIT_KUBELET];
    return !kubelet->restarts || now.monotonic_usec > kubelet->started_monotonic_usec + STEADY_USEC;
}

static void on_lease(void *object, const HttpReply *reply) {
    Joiner *joiner = object;
    const Doc *lease = reply->status == 200 ? json_parse(joiner->arena, reply->body) : NULL;
    Moment now = {now_realtime_usec(), now_monotonic_usec()};
    if (!lease && reply->status != 404) {
        on_refusal(joiner, reply);
    } else if (heartbeat_is_fresh(&joiner->heartbeat, joiner->ready_node, lease, now) &&
               kubelet_is_steady(joiner, now)) {
        end_attempt(joiner);
        joiner->is_confirmed = true;
        set_state(joiner, JOIN_READY);
    } else {
        /* A node may not watch its lease. Asking about the Node again keeps that answer fresh. */
        try_later(joiner, (joiner->failures > 20 ? 10 : 1) * USEC_PER_SEC);
    }
}

static bool on_node_event(void *object, Bytes line) {
    SCOPED_ARENA Arena *arena = arena_new();
    Joiner *joiner = object;
    const Doc *event = json_parse(arena, line);
    if (!TEXT_IN(doc_text_at(event, "type"), "ADDED", "MODIFIED"))
        return false;
    set_state(joiner, JOIN_REGISTERED);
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
        .url = arena_printf(joiner->arena,
                            "/api/v1/nodes?watch=1&resourceVersion=0&timeoutSeconds=%d"
                            "&fieldSelector=metadata.name%%3D%s",
                            WATCH_SECONDS, joiner->client->node_name),
        .timeout_usec = (WATCH_SECONDS + 10) * USEC_PER_SEC,
        .on_line = on_node_event};
    kube_ask(joiner->client, watch, on_watch_ended, joiner);
}

static void start_attempt(void *object) {
    Joiner *joiner = object;
    joiner->arena = arena_new();
    joiner->ready_node = NULL;
    Job job = {.loop = joiner->loop, .arena = joiner->arena, .done = on_logged_in, .owner = joiner};
    KubeAccess access = config_kube_access(joiner->config, joiner->arena);
    joiner->client = kube_client_new(&job, &access);
    if (joiner->client->awaits_certificate) {
        set_state(joiner, JOIN_AWAITING_CERTIFICATE);
        try_later(joiner, 500 * USEC_PER_MSEC);
        return;
    }
    if (joiner->report.state < JOIN_WATCHING)
        set_state(joiner, JOIN_WATCHING);
    kube_log_in(joiner->client);
}

/* True if either program is another process than before. */
static bool take_runs(Joiner *joiner, const UnitState *units) {
    bool is_new = false;
    for (Unit unit = 0; unit < PROGRAM_COUNT; unit++) {
        if (units[unit].started_monotonic_usec == joiner->runs[unit].started_monotonic_usec)
            continue;
        is_new = true;
        joiner->runs[unit] = units[unit];
        if (unit == UNIT_KUBELET)
            joiner->heartbeat =
                (Heartbeat){{units[unit].started_usec, units[unit].started_monotonic_usec}};
    }
    return is_new;
}

void joiner_update(Joiner *joiner, const Config *config, const UnitState units[UNIT_COUNT]) {
    config_replace(&joiner->config, config);
    bool is_new_run = config && take_runs(joiner, units);
    if (config && !is_new_run && joiner->report.state != JOIN_OFF)
        return;
    end_attempt(joiner);
    timer_stop(joiner->retry);
    joiner->failures = 0;
    /* An answer still holds for the same processes, as it does after systemd has been out of reach.
     */
    joiner->is_confirmed &= !is_new_run;

    if (!config) {
        set_state(joiner, JOIN_OFF);
    } else if (joiner->is_confirmed || config->plan->spec.auth.kind == AUTH_NONE) {
        set_state(joiner, JOIN_READY);
    } else {
        set_state(joiner, JOIN_WATCHING);
        timer_start(joiner->retry, 0);
    }
}

JoinReport joiner_take_report(Joiner *joiner) {
    JoinReport report = joiner->report;
    joiner->report.name_is_refused = false;
    return report;
}

static void release(void *object) {
    Joiner *joiner = object;
    end_attempt(joiner);
    config_replace(&joiner->config, NULL);
}

Joiner *joiner_new(Loop *loop, Arena *arena, Callback *changed, void *owner) {
    Joiner *joiner = ARENA_NEW(arena, Joiner);
    *joiner = (Joiner){.loop = loop,
                       .changed = changed,
                       .owner = owner,
                       .retry = timer_new(loop, arena, start_attempt, joiner)};
    arena_defer(arena, release, joiner);
    return joiner;
}

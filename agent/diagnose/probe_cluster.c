/* Goes the way that kubelet goes, with its credentials: who am I, my Node, my lease, my pods. */

#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/net/resolver.h"
#include "probes.h"

#define REVIEW_PATH "/apis/authentication.k8s.io/v1/selfsubjectreviews"
#define REVIEW "{\"apiVersion\": \"authentication.k8s.io/v1\", \"kind\": \"SelfSubjectReview\"}"

/* True if the reply is an answer, or says that there is no such object. Else the probe has ended.
 */
static bool take_reply(Probing *probing, const HttpReply *reply, const Doc **ret_object) {
    Observations *seen = probing->seen;
    seen->last_reply = *reply;
    seen->realtime_usec = now_realtime_usec();
    *ret_object = reply->status / 100 == 2 ? json_parse(seen->arena, reply->body) : NULL;
    if (reply->status / 100 == 2 || reply->status == 404)
        return true;

    uint64_t date_usec = http_date_usec(http_header(seen->arena, reply, "Date"));
    if (date_usec)
        seen->clock_ahead_seconds =
            (int64_t)(seen->realtime_usec / USEC_PER_SEC) - (int64_t)(date_usec / USEC_PER_SEC);
    seen->machine_has_proxy = route_lacks_proxy(
        &probing->access.route, disk_read_text(seen->arena, seen->root, PATH_LOGIN_ENVIRONMENT));
    if (reply->fault == FAULT_NAME)
        resolver_ask(probing->loop, seen->arena, spec_endpoint_host(seen->arena, seen->spec),
                     &seen->resolver_replies, probe_next, probing);
    else
        probe_next(probing);
    return false;
}

static void on_pods(void *object, const HttpReply *reply) {
    Probing *probing = object;
    if (take_reply(probing, reply, &probing->seen->pods))
        probe_next(probing);
}

static void on_lease(void *object, const HttpReply *reply) {
    Probing *probing = object;
    Observations *seen = probing->seen;
    const Doc *lease;
    if (!take_reply(probing, reply, &lease))
        return;
    seen->lacks_heartbeat = !heartbeat_is_fresh(
        seen->heartbeat, seen->node, lease, (Moment){seen->realtime_usec, now_monotonic_usec()});
    if (kube_is_ready(seen->node) && !seen->lacks_network)
        probe_next(probing);
    else
        kube_ask(
            probing->client,
            (HttpRequest){.url = arena_printf(
                              seen->arena,
                              "/api/v1/pods?resourceVersion=0&fieldSelector=spec.nodeName%%3D%s",
                              probing->client->node_name)},
            on_pods, probing);
}

static void on_node(void *object, const HttpReply *reply) {
    Probing *probing = object;
    if (!take_reply(probing, reply, &probing->seen->node))
        return;
    probing->seen->node_is_absent = !probing->seen->node;
    if (probing->seen->node_is_absent)
        probe_next(probing);
    else
        kube_ask(probing->client, (HttpRequest){.url = kube_lease_path(probing->client)}, on_lease,
                 probing);
}

static void on_review(void *object, const HttpReply *reply) {
    Probing *probing = object;
    const Doc *review = NULL;
    /* A cluster may forbid this review. The next request then shows whether the node is accepted.
     */
    if (reply->status != 403 && !take_reply(probing, reply, &review))
        return;
    probing->seen->user = doc_at(review, "status.userInfo");
    if (probing->client->awaits_certificate)
        probe_next(probing);
    else
        kube_ask(probing->client, (HttpRequest){.url = kube_node_path(probing->client)}, on_node,
                 probing);
}

static void on_logged_in(void *object, const Problem *problem) {
    Probing *probing = object;
    if (!problem) {
        kube_ask(probing->client, (HttpRequest){.url = REVIEW_PATH, .body = REVIEW}, on_review,
                 probing);
        return;
    }
    probing->seen->login_failure = problem_copy(probing->seen->arena, problem);
    probe_next(probing);
}

void probe_cluster(Probing *probing) {
    Observations *seen = probing->seen;
    /* A problem with which the Node stays Ready must not hide one that takes it down. */
    const Problem *so_far = (seen->has_joined ? diagnose_outage : diagnose_judge)(seen).problem;
    bool is_explained = so_far && so_far->code != PROBLEM_KUBELET_UNKNOWN &&
                        problem_kind(so_far->code)->link <= LINK_KUBELET;
    if (is_explained || (seen->spares_cluster && !(seen->has_joined && seen->lacks_network)) ||
        spec_is_on(seen->spec, SETTING_STANDALONE)) {
        probe_next(probing);
        return;
    }
    Job job = {.loop = probing->loop, .arena = seen->arena, .done = on_logged_in, .owner = probing};
    seen->client = probing->client = kube_client_new(&job, &probing->access);
    kube_log_in(probing->client);
}

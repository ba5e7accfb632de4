/* An Event, and then a condition on the Node, with the node's own credentials. The Node authorizer
 * allows both.
 *
 * The Node is never created: Karpenter would take that for a launch that has worked. */

#include <ctype.h>

#include "channels.h"
#include "nodeboot/doc/json.h"

#define CONDITION "NodebootProblem"
enum { MESSAGE_MAX_BYTES = 1024 };

typedef struct {
    Delivery *delivery;
    KubeClient *client;
    const Doc *problem; /* the first, or NULL */
    const char *message, *time;
} Posting;

static bool is_on(const Doc *setting) {
    return doc_bool(setting, true);
}

static bool has_broken_link(const Doc *report, Link first, Link last) {
    DOC_EACH (problem, doc_get(report, "problems")) {
        for (Link link = first; link <= last; link++) {
            if (text_equal(doc_text_at(problem->value, "link"), link_name(link)))
                return true;
        }
    }
    return false;
}

/* A fleet that cannot reach its API server must not add to that server's troubles. */
static const char *find_obstacle(const Delivery *delivery) {
    if (!delivery->kubelets || delivery->kubelets->plan->spec.auth.kind == AUTH_NONE)
        return "the node has no cluster";
    return has_broken_link(delivery->report, LINK_DNS, LINK_AUTHORIZATION)
               ? "the API server does not take the node's requests"
               : NULL;
}

/* "disk-full" as "DiskFull". */
static const char *reason_of(Arena *arena, const Doc *problem) {
    Buffer out = {arena};
    Strings words = text_split(arena, problem_label_of(arena, problem), "-/");
    VECTOR_EACH (word, &words)
        buffer_printf(&out, "%c%s", toupper((unsigned char)**word), *word + 1);
    return buffer_text(&out);
}

static void on_condition(void *object, const HttpReply *reply) {
    const Posting *posting = object;
    if (reply->status == 404)
        job_succeed(&posting->delivery->job);
    else
        delivery_end(posting->delivery, reply);
}

/* The merge goes by the condition's type, so kubelet's own conditions stay as they are. */
static void set_condition(Posting *posting) {
    Arena *arena = posting->delivery->job.arena;
    Doc *patch = doc_new_map(arena), *condition = doc_new_map(arena);
    doc_set_string(condition, "type", CONDITION);
    doc_set_string(condition, "status", posting->problem ? "True" : "False");
    doc_set_string(condition, "reason",
                   posting->problem ? reason_of(arena, posting->problem) : "NoProblem");
    doc_set_string(condition, "message", posting->message);
    doc_set_string(condition, "lastHeartbeatTime", posting->time);
    doc_set_string(condition, "lastTransitionTime", posting->time);
    doc_append(doc_ensure(doc_ensure(patch, "status", DOC_MAP), "conditions", DOC_LIST), condition);
    kube_ask(posting->client,
             (HttpRequest){
                 "PATCH", arena_printf(arena, "%s/status", kube_node_path(posting->client)),
                 strings_of(arena, STRINGS("Content-Type: application/strategic-merge-patch+json")),
                 json_write(arena, patch, JSON_ONE_LINE)},
             on_condition, posting);
}

static void on_event(void *object, const HttpReply *reply) {
    Posting *posting = object;
    /* 409 says that an earlier attempt has got this far. */
    if (reply->status / 100 != 2 && reply->status != 409)
        delivery_end(posting->delivery, reply);
    /* A Node of this name is not ours. */
    else if (has_broken_link(posting->delivery->report, LINK_NODE_NAME, LINK_NODE_NAME))
        job_succeed(&posting->delivery->job);
    else
        set_condition(posting);
}

/* Older API servers only allow nodes the core group's Events. */
static void post_event(Posting *posting) {
    Arena *arena = posting->delivery->job.arena;
    const char *name = posting->client->node_name;
    Doc *event = doc_new_map(arena), *object = doc_ensure(event, "involvedObject", DOC_MAP),
        *source = doc_ensure(event, "source", DOC_MAP);
    doc_set_string(event, "apiVersion", "v1");
    doc_set_string(event, "kind", "Event");
    doc_set_string(
        doc_ensure(event, "metadata", DOC_MAP), "name",
        arena_printf(arena, "nodeboot-%s", doc_text_at(posting->delivery->report, "id")));
    doc_set_string(object, "kind", "Node");
    doc_set_string(object, "name", name);
    doc_set_string(object, "uid",
                   name); /* as kubelet has it, and as `kubectl describe` looks for it */
    doc_set_string(source, "component", "nodeboot");
    doc_set_string(source, "host", name);
    doc_set_string(event, "type", posting->problem ? "Warning" : "Normal");
    doc_set_string(event, "reason", posting->problem ? CONDITION : "NodebootRecovered");
    doc_set_string(event, "message", posting->message);
    doc_set_string(event, "firstTimestamp", posting->time);
    doc_set_string(event, "lastTimestamp", posting->time);
    doc_set_int(event, "count", 1);
    kube_ask(posting->client,
             (HttpRequest){.url = "/api/v1/namespaces/default/events",
                           .body = json_write(arena, event, JSON_ONE_LINE)},
             on_event, posting);
}

static void on_logged_in(void *object, const Problem *problem) {
    Posting *posting = object;
    const Job *job = &posting->delivery->job;
    if (problem)
        job->done(job->owner, problem);
    else if (posting->client->awaits_certificate)
        job_fail(job, PROBLEM_CERTIFICATE_PENDING, "kubelet has no client certificate yet");
    else
        post_event(posting);
}

static void send_report(Delivery *delivery) {
    Arena *arena = delivery->job.arena;
    const DocEntry *first = doc_first(doc_get(delivery->report, "problems"));
    Posting *posting = ARENA_NEW(arena, Posting);
    Job job = {.loop = delivery->job.loop, .arena = arena, .done = on_logged_in, .owner = posting};
    KubeAccess access = config_kube_access(delivery->kubelets, arena);
    *posting = (Posting){.delivery = delivery,
                         .client = kube_client_new(&job, &access),
                         .problem = first ? first->value : NULL,
                         .message = report_line(arena, delivery->report, MESSAGE_MAX_BYTES),
                         .time = doc_text_at(delivery->report, "time")};
    kube_log_in(posting->client);
}

const Channel channel_kubernetes = {"kubernetes", is_on, find_obstacle, send_report};

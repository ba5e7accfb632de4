/* Every 15 s this looks at the disks, and asks containerd and kubelet. Far less often it reads the
 * Node, from the API server's cache. That one request shows whether the server can be reached,
 * takes the node's credentials, has the Node, and calls it Ready. */

#include "health_check.h"

#include "nodeboot/doc/json.h"
#include "nodeboot/host/health.h"
#include "nodeboot/kube/cri.h"
#include "nodeboot/kube/kubelet.h"

#define LOCAL_USEC (15 * USEC_PER_SEC)

enum { DISK_IS_FULL = 1, RUNTIME_IS_SILENT = 2, NETWORK_IS_DOWN = 4, KUBELET_IS_SILENT = 8 };

struct HealthCheck {
    Loop *loop;
    HealthListener listener;
    const Config *config;

    Timer *next_local;
    Arena *local_arena;
    unsigned signs, signs_before, replies_awaited;

    Timer *next_cluster;
    Arena *cluster_arena;
    uint64_t cluster_interval_usec, asked_usec;
    KubeClient *client;
    /* For each new token EKS calls STS, whose limit is the account's. So it is used until it ends.
     */
    Arena *token_arena;
    Token token;
};

static void add_signs(HealthCheck *check, unsigned signs) {
    check->signs |= signs;
    if (--check->replies_awaited)
        return;
    bool has_changed = check->signs != check->signs_before;
    check->signs_before = check->signs;
    check->local_arena = arena_free(check->local_arena);
    if (check->signs || has_changed)
        check->listener.on_sign(check->listener.owner, has_changed);
}

static void on_kubelet(void *check, const HttpReply *reply) {
    add_signs(check, reply->fault == FAULT_SILENT ? KUBELET_IS_SILENT : 0);
}

static void on_runtime(void *object, const HttpReply *reply) {
    HealthCheck *check = object;
    /* A standalone kubelet need not have a CNI. */
    bool lacks_network =
        cri_lacks_network(reply->body) && check->config->plan->spec.auth.kind != AUTH_NONE;
    add_signs(check, reply->fault == FAULT_SILENT ? RUNTIME_IS_SILENT
                     : lacks_network              ? NETWORK_IS_DOWN
                                                  : 0);
}

static void check_machine(void *object) {
    HealthCheck *check = object;
    const Spec *spec = &check->config->plan->spec;
    timer_start(check->next_local, LOCAL_USEC);
    arena_free(check->local_arena);
    check->local_arena = arena_new();
    config_hold(check->local_arena, check->config);
    check->signs = host_find_full_disk() ? DISK_IS_FULL : 0;
    check->replies_awaited = 1 + spec_uses_containerd(spec);
    kubelet_ping(check->loop, check->local_arena, spec, on_kubelet, check);
    if (spec_uses_containerd(spec))
        cri_ask_status(check->loop, check->local_arena, spec_runtime_socket(spec), false,
                       on_runtime, check);
}

static void keep_token(HealthCheck *check, Token token) {
    Arena *arena = token.expiry_usec ? arena_new() : NULL;
    token.text = arena ? arena_strdup(arena, token.text) : NULL;
    arena_free(check->token_arena);
    check->token_arena = arena;
    check->token = (Token){token.text, token.expiry_usec};
}

/* The jitter only adds, so that the interval is a promise. It lets a fleet drift apart. */
static void await_next_request(HealthCheck *check) {
    uint64_t interval_usec = check->cluster_interval_usec;
    check->cluster_arena = arena_free(check->cluster_arena);
    if (interval_usec)
        timer_start(check->next_cluster, interval_usec + jitter_usec(interval_usec / 9));
    else
        timer_stop(check->next_cluster);
}

static void end_request(HealthCheck *check, bool is_ready) {
    keep_token(check, is_ready ? check->client->token : (Token){0});
    await_next_request(check);
    if (!is_ready)
        check->listener.on_cluster_doubt(check->listener.owner, check->asked_usec);
}

static void on_node(void *object, const HttpReply *reply) {
    HealthCheck *check = object;
    end_request(check, reply->status == 200 &&
                           kube_is_ready(json_parse_unmarked(check->cluster_arena, reply->body)));
}

static void on_logged_in(void *object, const Problem *problem) {
    HealthCheck *check = object;
    if (problem)
        end_request(check, false);
    else
        kube_ask(check->client,
                 (HttpRequest){.url = arena_printf(check->cluster_arena, "%s?resourceVersion=0",
                                                   kube_node_path(check->client))},
                 on_node, check);
}

static void check_cluster(void *object) {
    HealthCheck *check = object;
    check->asked_usec = now_monotonic_usec();
    check->cluster_arena = arena_new();
    Job job = {
        .loop = check->loop, .arena = check->cluster_arena, .done = on_logged_in, .owner = check};
    KubeAccess access = config_kube_access(check->config, job.arena);
    check->client = kube_client_new(&job, &access);
    if (check->client->auth == AUTH_EKS_TOKEN && now_realtime_usec() < check->token.expiry_usec) {
        check->client->token = check->token;
        on_logged_in(check, NULL);
    } else {
        kube_log_in(check->client);
    }
}

void health_check_update(HealthCheck *check, const Config *config, uint64_t cluster_interval_usec) {
    if (config && !check->config) {
        check->signs_before = 0;
        timer_start(check->next_local, LOCAL_USEC);
    } else if (!config) {
        check->local_arena = arena_free(check->local_arena);
        timer_stop(check->next_local);
    }
    if (!config || config->plan->spec.auth.kind == AUTH_NONE)
        cluster_interval_usec = 0;

    /* Frequent reloads must not put the request off for ever. */
    bool is_new = config_replace(&check->config, config);
    if (cluster_interval_usec != check->cluster_interval_usec || (is_new && check->cluster_arena)) {
        check->cluster_interval_usec = cluster_interval_usec;
        await_next_request(check);
    }
    if (is_new)
        keep_token(check, (Token){0});
}

static void release(void *check) {
    health_check_update(check, NULL, 0);
}

HealthCheck *health_check_new(Loop *loop, Arena *arena, HealthListener listener) {
    HealthCheck *check = ARENA_NEW(arena, HealthCheck);
    *check = (HealthCheck){.loop = loop,
                           .listener = listener,
                           .next_local = timer_new(loop, arena, check_machine, check),
                           .next_cluster = timer_new(loop, arena, check_cluster, check)};
    arena_defer(arena, release, check);
    return check;
}

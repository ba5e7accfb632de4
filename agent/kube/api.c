#include "nodeboot/kube/api.h"

#include "nodeboot/base/clock.h"
#include "nodeboot/disk/disk.h"

const char *kube_certificate_directory(const Spec *spec) {
    const char *directory = spec_flag(spec, "cert-dir");
    return directory ? directory : PATH_KUBELET_PKI;
}

KubeClient *kube_client_new(const CloudJob *job, const char *root, const Spec *spec) {
    Arena *arena = job->arena;
    KubeClient *client = ARENA_NEW(arena, KubeClient);
    *client = (KubeClient){
        *job,
        arena_strdup(arena, text_without_suffix(arena, spec_text(spec, SETTING_ENDPOINT), "/")),
        arena_strdup(arena, spec_text(spec, SETTING_NODE_NAME)), disk_path(arena, root, PATH_CA)};
    if (spec->auth.kind == AUTH_CLIENT_CERTIFICATE)
        client->certificate = disk_path(arena, root, PATH_CLIENT_CERTIFICATE);
    if (!spec->auth.bootstraps_certificate)
        return client;

    const char *path = arena_printf(arena, "%s%s/kubelet-client-current.pem", root,
                                    kube_certificate_directory(spec));
    client->awaits_certificate = !disk_exists("", path);
    if (!client->awaits_certificate)
        client->certificate = path;
    else if (text_equal(spec_text(spec, SETTING_AUTHENTICATION), "tls"))
        client->bootstrap_token = arena_strdup(arena, spec_text(spec, SETTING_BOOTSTRAP_TOKEN));
    return client;
}

void kube_log_in(KubeClient *client) {
    client->job.token = client->bootstrap_token;
    if (client->certificate || client->bootstrap_token)
        cloud_succeed(&client->job);
    else
        cloud_aws.sign_token(&client->job);
}

void kube_ask(KubeClient *client, HttpRequest request, HttpDone *done, void *owner) {
    Arena *arena = client->job.arena;
    request.url = arena_printf(arena, "%s%s", client->endpoint, request.url);
    request.connect_timeout_usec = 4 * USEC_PER_SEC;
    request.timeout_usec = request.timeout_usec ? request.timeout_usec : 10 * USEC_PER_SEC;
    request.ca_file = client->ca_file;
    request.client_certificate = client->certificate;
    cloud_route(&client->job, &request);
    if (request.body)
        VECTOR_PUSH(arena, &request.headers, "Content-Type: application/json");
    if (client->job.token && text_after(text_lower(arena, client->endpoint), "https://"))
        VECTOR_PUSH(arena, &request.headers,
                    arena_printf(arena, "Authorization: Bearer %s", client->job.token));
    http_start(client->job.loop, arena, &request, done, owner);
}

const char *kube_node_path(const KubeClient *client) {
    return arena_printf(client->job.arena, "/api/v1/nodes/%s", client->node_name);
}

const char *kube_lease_path(const KubeClient *client) {
    return arena_printf(client->job.arena,
                        "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/%s",
                        client->node_name);
}

const Doc *kube_ready_condition(const Doc *node) {
    DOC_EACH (condition, doc_at(node, "status.conditions")) {
        if (text_equal(doc_text_at(condition->value, "type"), "Ready"))
            return condition->value;
    }
    return NULL;
}

bool kube_is_ready(const Doc *node) {
    return text_equal(doc_text_at(kube_ready_condition(node), "status"), "True");
}

static uint64_t time_at(const Doc *doc, const char *path) {
    uint64_t usec;
    return timestamp_parse(doc_text_at(doc, path), &usec) ? usec : 0;
}

/* A new node has no lease for its first 10 s. Until then the Ready condition's own time has to do,
 * which counts in whole seconds. */
bool kube_has_heartbeat_since(const Doc *node, const Doc *lease, uint64_t realtime_usec) {
    if (lease)
        return time_at(lease, "spec.renewTime") > realtime_usec;
    return time_at(kube_ready_condition(node), "lastHeartbeatTime") + USEC_PER_SEC > realtime_usec;
}

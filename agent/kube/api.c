#include "nodeboot/kube/api.h"

#include "nodeboot/base/encoding.h"
#include "nodeboot/disk/disk.h"

const char *kube_certificate_directory(const Spec *spec) {
    const char *directory = spec_flag(spec, "cert-dir");
    return directory ? directory : PATH_KUBELET_PKI;
}

const char *kube_issued_certificate(Arena *arena, const Spec *spec) {
    return arena_printf(arena, "%s/kubelet-client-current.pem", kube_certificate_directory(spec));
}

const char *kube_pem(Arena *arena, const char *base64) {
    Bytes pem;
    return base64 && base64_decode(arena, bytes_of(base64), &pem) ? pem.data : NULL;
}

const char *kube_client_pem(Arena *arena, const Spec *spec) {
    const char *certificate = kube_pem(arena, spec_text(spec, SETTING_CLIENT_CERTIFICATE)),
               *key = kube_pem(arena, spec_text(spec, SETTING_CLIENT_KEY));
    return certificate && key ? arena_printf(arena, "%s\n%s", certificate, key) : NULL;
}

KubeClient *kube_client_new(const Job *job, const KubeAccess *access) {
    Arena *arena = job->arena;
    const Spec *spec = access->spec;
    KubeClient *client = ARENA_NEW(arena, KubeClient);
    const char *endpoint = spec_text(spec, SETTING_ENDPOINT);
    *client = (KubeClient){.job = *job,
                           .access = *access,
                           .endpoint = text_without_suffix(arena, endpoint ? endpoint : "", "/"),
                           .node_name = spec_text(spec, SETTING_NODE_NAME),
                           .ca_file = disk_path(arena, access->root, PATH_CA),
                           .auth = spec->auth.kind};

    const char *certificate = disk_path(arena, access->root, PATH_CLIENT_CERTIFICATE);
    if (spec->auth.is_in_settings) {
        certificate = spec->auth.detail;
        client->ca_file = NULL;
        client->ca_pem = kube_pem(arena, spec_text(spec, SETTING_CA));
        client->client_pem = kube_client_pem(arena, spec);
    }
    if (spec->auth.bootstraps_certificate && spec->auth.kind != AUTH_UNUSABLE) {
        const char *issued =
            arena_printf(arena, "%s%s", access->root, kube_issued_certificate(arena, spec));
        client->awaits_certificate = !disk_exists("", issued);
        if (!client->awaits_certificate) {
            certificate = issued;
            client->client_pem = NULL;
            client->auth = AUTH_CLIENT_CERTIFICATE;
        }
    }
    client->certificate = client->auth == AUTH_CLIENT_CERTIFICATE ? certificate : NULL;
    return client;
}

void kube_log_in(KubeClient *client) {
    const KubeAccess *access = &client->access;
    switch (client->auth) {
    case AUTH_EKS_TOKEN:
        access->tokens.get(access->tokens.object, &client->job, &client->token);
        return;
    case AUTH_BOOTSTRAP_TOKEN:
        client->token.text = spec_text(access->spec, SETTING_BOOTSTRAP_TOKEN);
        break;
    case AUTH_UNUSABLE:
        job_fail(&client->job, PROBLEM_CREDENTIALS_UNUSABLE, "%s", access->spec->auth.detail);
        return;
    case AUTH_CLIENT_CERTIFICATE:
    case AUTH_NONE:
        break;
    }
    job_succeed(&client->job);
}

void kube_ask(KubeClient *client, HttpRequest request, HttpDone *done, void *owner) {
    Arena *arena = client->job.arena;
    request.url = arena_printf(arena, "%s%s", client->endpoint, request.url);
    request.connect_timeout_usec = 4 * USEC_PER_SEC;
    request.timeout_usec = request.timeout_usec ? request.timeout_usec : 10 * USEC_PER_SEC;
    request.ca_file = client->ca_file;
    request.ca_pem = client->ca_pem;
    request.client_pem = client->client_pem;
    request.client_certificate = client->client_pem ? NULL : client->certificate;
    route_apply(&client->access.route, &request);
    if (request.body && !request.headers.count)
        VECTOR_PUSH(arena, &request.headers, "Content-Type: application/json");
    if (client->token.text && text_after(text_lower(arena, client->endpoint), "https://"))
        VECTOR_PUSH(arena, &request.headers,
                    arena_printf(arena, "Authorization: Bearer %s", client->token.text));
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

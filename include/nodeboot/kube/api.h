/* The API server, asked with the node's own credentials. */
#pragma once

#include "nodeboot/cloud/cloud.h"
#include "nodeboot/spec/spec.h"

/* It shares nothing with the spec that it was made from, and ends with the job's arena. */
typedef struct {
    CloudJob job;
    const char *endpoint, *node_name, *ca_file;
    const char *certificate; /* NULL if the node has none */
    bool awaits_certificate; /* until then it is not a node to the API server */
    const char *bootstrap_token;
} KubeClient;

/* `job` has the route to take, and the callback for kube_log_in. */
KubeClient *kube_client_new(const CloudJob *job, const char *root, const Spec *spec);
/* Gets a token if one is needed. The job's `done` may be called before this returns. */
void kube_log_in(KubeClient *client);
/* The request's `url` is a path. */
void kube_ask(KubeClient *client, HttpRequest request, HttpDone *done, void *owner);

const char *kube_node_path(const KubeClient *client);
const char *kube_lease_path(const KubeClient *client);
/* Where kubelet keeps its certificates. */
const char *kube_certificate_directory(const Spec *spec);

/* A Node's Ready condition, or NULL. */
const Doc *kube_ready_condition(const Doc *node);
bool kube_is_ready(const Doc *node);
/* Ready outlives a kubelet by most of a minute. `lease` is NULL if the node has none yet. */
bool kube_has_heartbeat_since(const Doc *node, const Doc *lease, uint64_t realtime_usec);

/* The API server, asked with the node's own credentials. */
#pragma once

#include "nodeboot/net/route.h"
#include "nodeboot/net/token.h"
#include "nodeboot/spec/spec.h"

/* How to reach the API server as the node. */
typedef struct {
    const Spec *spec;
    const char *root; /* of the node's files */
    Route route;
    TokenSource tokens; /* for AUTH_EKS_TOKEN */
} KubeAccess;

typedef struct {
    Job job;
    KubeAccess access;
    const char *endpoint, *node_name, *ca_file;
    AuthKind auth;           /* what it presents now: a certificate, once kubelet has got one */
    bool awaits_certificate; /* until then it is not a node to the API server */
    const char *certificate; /* a path, unless it is `client_pem` that counts */
    const char *ca_pem, *client_pem;
    Token token;
} KubeClient;

/* It ends with the job's arena, and borrows what `access` points to. */
KubeClient *kube_client_new(const Job *job, const KubeAccess *access);
/* Gets a token if one is needed, and ends the job, perhaps before this returns. */
void kube_log_in(KubeClient *client);
/* The request's `url` is a path. A body with no header is JSON. */
void kube_ask(KubeClient *client, HttpRequest request, HttpDone *done, void *owner);

const char *kube_node_path(const KubeClient *client);
const char *kube_lease_path(const KubeClient *client);
/* Where kubelet keeps its certificates. */
const char *kube_certificate_directory(const Spec *spec);
/* The path of the client certificate that the cluster has issued to it. */
const char *kube_issued_certificate(Arena *arena, const Spec *spec);

/* These give PEM, or NULL: from base64, and from a spec's client certificate and key. */
const char *kube_pem(Arena *arena, const char *base64);
const char *kube_client_pem(Arena *arena, const Spec *spec);

/* A Node's Ready condition, or NULL. */
const Doc *kube_ready_condition(const Doc *node);
bool kube_is_ready(const Doc *node);

/* The one description of the node: the layers merged, completed from the primary dialect's defaults
 * and the facts, and checked. */
#pragma once

#include "nodeboot/spec/facts.h"
#include "nodeboot/spec/layer.h"

/* Paths that settings refer to. render/ puts the files there. */
#define PATH_CA "/etc/kubernetes/pki/ca.crt"
#define PATH_CLIENT_CERTIFICATE "/etc/kubernetes/pki/private/kubelet-client.pem" /* and its key */
#define PATH_SERVER_CERTIFICATE "/etc/kubernetes/pki/kubelet-server.crt"
#define PATH_SERVER_KEY "/etc/kubernetes/pki/private/kubelet-server.key"
#define PATH_KUBELET_DROP_INS "/etc/kubernetes/kubelet/config.json.d"
#define PATH_AL2_KUBELET_CONFIG "/etc/kubernetes/kubelet/kubelet-config.json"
#define PATH_STATIC_PODS "/etc/kubernetes/static-pods/"
#define PATH_CREDENTIAL_PROVIDERS "/etc/eks/image-credential-provider"
#define PATH_PROVIDER_CONFIG PATH_CREDENTIAL_PROVIDERS "/config.json"
#define PATH_KUBELET_PKI "/var/lib/kubelet/pki"
#define PATH_CONTAINERD_CONFIG "/etc/containerd/config.toml"
#define PATH_RUNTIME_SPEC "/etc/containerd/base-runtime-spec.json"

/* The credential provider that is used where the image has none for ECR. */
#define OWN_ECR_PROVIDER "nodeboot-ecr-credential-provider"

/* The kernel settings that kubelet insists on, with protectKernelDefaults, or else sets itself. */
typedef struct {
    const char *name, *value;
} Sysctl;
extern const Sysctl kubelet_sysctls[6];

typedef enum {
    PURPOSE_BOOT,
    PURPOSE_CHECK,
    /* Cannot fetch a missing fact, but forgives a CA that is no certificate. */
    PURPOSE_RENDER,
    /* As lenient as both: the result is only read. */
    PURPOSE_EXPLAIN,
    /* As for a boot, but it forgives what would end kubelet under the node's own tool as well. */
    PURPOSE_COMPARE,
} Purpose;

static inline bool purpose_is_on_node(Purpose purpose) {
    return purpose == PURPOSE_BOOT || purpose == PURPOSE_COMPARE;
}

/* How kubelet proves itself to the API server. Switch on it with no default case, so that the
 * compiler lists every place that a new method has to fill in. */
typedef enum {
    AUTH_NONE,
    AUTH_EKS_TOKEN,
    AUTH_BOOTSTRAP_TOKEN,
    AUTH_CLIENT_CERTIFICATE,
    AUTH_UNUSABLE, /* an observed kubelet's, in a way that nodeboot cannot follow */
} AuthKind;

typedef struct {
    AuthKind kind;                      /* none for a standalone kubelet */
    bool bootstraps_certificate;        /* kubelet trades its token for a client certificate */
    const char *token_cluster, *region; /* what an EKS token is signed for */
    bool is_in_settings; /* the CA and the client certificate, and not in files at our own paths */
    const char *detail;  /* where such a certificate is from; or why the credentials are unusable */
} Auth;

typedef struct {
    Arena *arena;
    Findings *findings;
    const Facts *facts;
    Needs *needs;
    Purpose purpose;

    bool is_observed; /* it describes a kubelet that another program has set up */
    /* If the DNS address is from the service CIDR: what the dialect's own tool makes of that. */
    const char *tools_dns;
    unsigned kubelet_minor;
    Auth auth;
    Layers layers;  /* as they were before merging, from the primary dialect's defaults up */
    Layer given;    /* merged and checked, before the defaults came in */
    Layer merged;   /* its dialect and origin are those of the layer that names the cluster */
    Doc *effective; /* kubelet's config as kubelet will have it, with the flags laid over */
} Spec;

/* A dialect's defaults and habits. The dialect that names the cluster is the node's primary
 * dialect, and decides whatever no layer sets. */
struct Dialect {
    const char *id;   /* as commands and the socket call it */
    const char *name; /* of the tool, for findings */
    /* How its users write a setting, for telling them what to add. */
    const char *spelling[SETTING_COUNT];
    /* `spec` holds what the user set. kubeadm has no such function: the cluster has its defaults.
     */
    void (*add_defaults)(Spec *spec, Layer *defaults);
    bool has_runtime_spec;
    bool api_bypasses_proxy;
    bool is_ignitions, is_kubeadms;
};

/* Fill in the first five members. The result is complete unless there are errors, or essential
 * facts are missing. `partial` says that some input was unreadable, and may hold what is missing.
 */
void spec_resolve(Spec *spec, const Layers *layers, bool partial);

/* For a layer that was read from kubelet's own command line and files. Set `auth` too. It adds no
 * default of ours, and its findings mean nothing. */
void spec_observe(Spec *spec, const Layer *layer);

Doc *spec_get(const Spec *spec, Setting setting);
/* NULL if it is not set. */
const char *spec_text(const Spec *spec, Setting setting);
bool spec_is_on(const Spec *spec, Setting setting);
/* The last value of one of kubelet's flags, or NULL. */
const char *spec_flag(const Spec *spec, const char *name);

/* The path of the container runtime's socket. */
const char *spec_runtime_socket(const Spec *spec);
/* Only an observed kubelet can have another runtime. */
bool spec_uses_containerd(const Spec *spec);

/* Whether the instance is in an Auto Scaling warm pool, and kubelet is to wait until it leaves. */
bool spec_waits_in_warm_pool(const Spec *spec);
bool spec_deletes_node(const Spec *spec);
/* How long kubelet holds up a shutdown to stop its pods. */
uint64_t spec_shutdown_grace_usec(const Spec *spec);
/* Whether a layer says which cluster to join, or that there is none. kubeadm's does not count. */
bool layers_name_a_cluster(const Layers *layers);
const char *spec_endpoint_host(Arena *arena, const Spec *spec);
/* Where local disks are mounted, or NULL if they are not. */
const char *spec_local_disks_directory(const Spec *spec);
/* The certificate authorities that the user adds, as PEM. */
const char *spec_trusted_certificates(Arena *arena, const Spec *spec);
/* A service's proxy variables, in both cases, with the bypasses that a node needs; or NULL. */
Doc *spec_proxy(Arena *arena, const Spec *spec, const char *service);
/* The variables for our own requests, made in the place of `service`. */
Doc *spec_environment(Arena *arena, const Spec *spec, const char *service);

/* A list of {key, value, origin, overrode}, one per value, with secrets hidden. */
Doc *spec_describe(Arena *arena, const Spec *spec);
/* A list of {key, from, to, origin} for each value that differs, with secrets hidden. A value that
 * is not set is null. `before` may be NULL. */
Doc *spec_changes(Arena *arena, const Spec *before, const Spec *after);

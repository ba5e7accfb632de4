/* What is true of a machine, whatever its user data says. NULL and 0 mean "not known". */
#pragma once

#include "nodeboot/base/findings.h"
#include "nodeboot/doc/doc.h"

/* Whose units and programs the image has in place. docs/modes.md describes each. */
typedef enum { IMAGE_ON, IMAGE_OBSERVE, IMAGE_KUBEADM, IMAGE_CHANGING } ImageState;

/* What decides, with the settings, whether nodeboot manages a node or observes it. */
typedef struct {
    bool is_asked;  /* if not, the plan is for a node that nodeboot manages */
    bool has_units; /* if not, nothing else will run here, and the next three are not looked at */
    bool has_kubelet, has_kubeadm;
    bool has_kubeadms_files; /* a join has begun on this machine, or has ended */
    bool lacks_user_data;    /* it could not be read or used */
    ImageState image;
} ModeFacts;

typedef struct {
    /* From the cloud. */
    const char *cloud;
    const char *metadata_endpoint; /* if it is not the usual one */
    const char *instance_id, *instance_type, *account_id, *region, *zone;
    const char *instance_name, *provider_id; /* off EC2 */
    const char *hostname;                    /* the name that the node must have */
    const char *mac, *ipv4, *ipv6;
    const Doc *vpc_cidrs;
    int64_t max_enis, ipv4_per_eni;
    const char *cluster_endpoint, *cluster_ca, *cluster_service_cidr, *cluster_id;
    /* Of a cluster that kubeadm made. Its cluster-info gives the endpoint and the CA above. */
    const Doc *cluster_kubelet_config;
    const char *cluster_image_repository;
    const char *hypervisor;
    const char
        *lifecycle; /* the state that its Auto Scaling group wants, such as "Warmed:Stopped" */
    uint64_t launched_usec; /* since 1970, or of its last start; never stored */
    Doc *metadata; /* other items that scripts and templates look up, by path; null if absent */

    /* From the machine and its image. */
    int64_t cpus, memory_mib;
    /* These two come from the table of instance types. The second counts only with the first. */
    const char *architecture; /* as `uname -m` prints it */
    int64_t local_disks_gb;
    const char *kubelet_version, *containerd_version;
    const char *executable; /* our own path */
    const char *runc, *nvidia_runtime, *pause_image, *resolv_conf, *bpf_mount;
    const char *ignition_result; /* what shows that Ignition has run */
    int64_t nvidia_gpus;
    bool kubelet_may_run; /* it has been allowed to start in this boot; never stored */
    const char
        *awaited_user_data; /* the file that it will come with, if it is yet to; never stored */
    ModeFacts for_mode;     /* never stored */
    int64_t image_scripts, boot_scripts; /* that cloud-init runs once, and on every boot */
    const Doc *own_proxy;            /* our own proxy variables, which are never stored or shown */
    const Doc *credential_providers; /* names of the programs that the image has */
    const Doc *missing_units;        /* of those that a node may need */
} Facts;

#define PROXY_VARIABLES                                                                            \
    STRINGS("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy")

/* Facts that cost an API call, and so are only fetched for user data that turns out to need them.
 */
typedef enum {
    NEED_CLUSTER = 1 << 0,
    NEED_NODE_NAME = 1 << 1,
    NEED_SERVICE_CIDR = 1 << 2,
    NEED_INSTANCE_LIMITS = 1 << 3,
    NEED_DISCOVERY = 1 << 4, /* kubeadm's: the cluster's endpoint, CA and kubelet config */
} Need;

/* There is no node without these. The others have a fallback. */
#define NEEDS_ESSENTIAL (NEED_CLUSTER | NEED_NODE_NAME | NEED_DISCOVERY)

typedef struct {
    unsigned facts;
    Strings metadata; /* paths for Facts.metadata */
} Needs;

/* Whether an item of EC2's metadata may be fetched for Facts.metadata. Credentials may not: they
 * would end up in the state record. */
bool metadata_may_be_kept(const char *item);
/* Adds such an item, unless it is there or there are too many. */
void needs_add_metadata(Arena *arena, Needs *needs, const Facts *facts, const char *item);

/* Sets the facts that `doc` has, in the format of --facts, and leaves the others. */
void facts_read(Findings *findings, const Doc *doc, Facts *facts);
Doc *facts_to_doc(Arena *arena, const Facts *facts);
/* An invented EC2 instance, for commands that are given no facts. */
Facts facts_example(Arena *arena);

bool facts_on_aws(const Facts *facts);
/* Reads "1.34.1" or "v1.34.1-eks-1". False if `version` is neither. */
bool version_parse(const char *version, unsigned *ret_major, unsigned *ret_minor);

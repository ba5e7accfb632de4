/* What one document says about the node, in terms that belong to no dialect.
 *
 * A dialect checks that each value has the shape given below. What values mean, alone and
 * together, is checked once the layers are merged. */
#pragma once

#include "nodeboot/base/findings.h"
#include "nodeboot/doc/doc.h"

typedef enum {
    SETTING_CLUSTER_NAME,
    SETTING_CLUSTER_ID,
    SETTING_ENDPOINT,
    SETTING_CA, /* base64 */
    SETTING_SERVICE_CIDR,
    SETTING_IP_FAMILY,    /* "ipv4" or "ipv6" */
    SETTING_DNS,          /* list */
    SETTING_DNS_PREPEND,  /* list */
    SETTING_DNS_APPEND,   /* list */
    SETTING_OUTPOST,      /* bool */
    SETTING_KUBEADM_JOIN, /* spec/kubeadm.h has its keys */

    SETTING_AUTHENTICATION, /* "aws", "tls" or "certificate" */
    SETTING_BOOTSTRAP_TOKEN,
    SETTING_CLIENT_CERTIFICATE, /* base64 */
    SETTING_CLIENT_KEY,         /* base64 */
    SETTING_REGION,
    SETTING_STANDALONE, /* bool */

    SETTING_NODE_NAME,
    SETTING_NAME_BY_INSTANCE_ID, /* bool */
    SETTING_NODE_IP,
    SETTING_LABELS,          /* key -> value */
    SETTING_METADATA_LABELS, /* key -> the name of a fact, a tag or an item of metadata */
    SETTING_TAINTS,          /* "key:effect" -> value */

    SETTING_KUBELET_CONFIG, /* KubeletConfiguration, less the DNS addresses and taints */
    SETTING_KUBELET_FLAGS,  /* list of "--name=value" */
    SETTING_MAX_PODS_EXPRESSION,
    SETTING_MAX_PODS_BY_TYPE,     /* instance type -> number, in place of the built-in table's */
    SETTING_USE_MAX_PODS,         /* bool */
    SETTING_SERVER_CERTIFICATE,   /* base64 */
    SETTING_SERVER_KEY,           /* base64 */
    SETTING_STATIC_PODS,          /* name -> {enabled, manifest (base64)} */
    SETTING_CREDENTIAL_PROVIDERS, /* name -> {enabled, matchImages, cacheDuration, environment} */

    SETTING_KUBELET_CONFIG_PATH, /* if kubelet is not to read the usual file */

    SETTING_CONTAINERD_CONFIG,  /* containerd's TOML */
    SETTING_CONTAINERD_FILE,    /* the same, in place of the defaults */
    SETTING_CRI_RUNTIME,        /* keys for containerd's CRI runtime table, in whichever schema */
    SETTING_CRI_IMAGES,         /* the same for its images table */
    SETTING_CONTAINERD_UNPACKS, /* number */
    SETTING_REGISTRY_MIRRORS,   /* registry -> {endpoints, capabilities} */
    SETTING_SOCI,               /* bool */
    SETTING_SOCI_TUNING,        /* keys for its table pull_modes.parallel_pull_unpack */
    SETTING_PAUSE_IMAGE,
    SETTING_PAUSE_PARTS,     /* {account, repository, version} of an image in ECR */
    SETTING_RUNTIME_SPEC,    /* an OCI runtime spec */
    SETTING_CAPABILITIES,    /* "CAP_NAME" -> bool */
    SETTING_RESOURCE_LIMITS, /* "RLIMIT_NAME" -> {soft, hard} */

    SETTING_ENVIRONMENT,     /* service or "default" -> name -> value */
    SETTING_OWN_ENVIRONMENT, /* name -> value, for our own requests. A proxy in it serves all. */
    SETTING_NAMESERVERS,     /* list */
    SETTING_SEARCH_DOMAINS,  /* list */
    SETTING_HOSTNAME,
    SETTING_HOSTS,     /* address -> names */
    SETTING_TRUST,     /* name -> {data (base64), trusted} */
    SETTING_NTP,       /* {servers (list, or name -> {address, directive, options}), options} */
    SETTING_SYSCTLS,   /* name -> value */
    SETTING_MODULES,   /* name -> {allowed, autoload} */
    SETTING_MOUNT_BPF, /* bool */
    SETTING_MOTD,

    /* size -> {count}; in the spec, "2048kB" -> NUMA node or "all" -> number */
    SETTING_HUGE_PAGES,
    SETTING_HUGE_PAGE_POLICY, /* {essential, transparent, defrag} */

    SETTING_FILES,        /* path -> {content (base64), mode} */
    SETTING_SSH_KEYS,     /* {user, keys} */
    SETTING_LOCAL_DISKS,  /* {strategy ("RAID0", "RAID10", "Mount" or "None"), "folder", unbound} */
    SETTING_VOLUMES,      /* list of {device, fsType, targets} */
    SETTING_WAIT_IN_POOL, /* bool */
    SETTING_STACK_SIGNAL, /* {enabled, stack, resource} */

    SETTING_RECONCILE,     /* {default, files (path -> mode)} */
    SETTING_DNS_CACHE,     /* {enabled, address, image, mode}, and in the spec, upstreams */
    SETTING_INTERRUPTIONS, /* {watch, actOn, startUnit, powerOff, deleteNode} */
    SETTING_HEALTH_CHECK,  /* {apiServerInterval} */
    SETTING_REPORT,  /* {kubernetes, webhook {url, header, caFile}, ec2Tag, gceGuestAttribute} */
    SETTING_METRICS, /* {listen} */
    SETTING_IMAGES,  /* {preload, preloadAfterReady}, which are lists */
    SETTING_COUNT,
} Setting;

#define MODE_RECONCILE "Reconcile"
#define MODE_ENSURE_EXISTS "EnsureExists"

/* Its name in the socket's /v1/config. */
const char *setting_name(Setting setting);
bool setting_is_secret(Setting setting);
/* Whether it is about what the daemon does, and so holds whoever sets kubelet up. */
bool setting_is_the_daemons(Setting setting);

typedef struct Dialect Dialect;

typedef struct {
    Findings *findings;
    const Dialect *dialect; /* NULL if the document cannot name a cluster */
    Origin origin;
    /* NULL if not set. A value that was refused is null, so that it is not also called missing. */
    Doc *settings[SETTING_COUNT];
    /* Of an observed kubelet: those in its config that its flag replaces, as SETTING_TAINTS. */
    const Doc *wiped_taints;
    bool is_fragment; /* of one that is to be written: the cluster's details are added at launch */
} Layer;

typedef VECTOR(Layer *) Layers;

Layer *layer_new(Findings *findings, const Dialect *dialect, Origin origin);
Layer *layer_copy(const Layer *layer, Findings *findings);
/* Lays `value` over what the layer has: maps merge, flags add up, anything else replaces. */
void layer_set(Layer *layer, Setting setting, const Doc *value);
/* For a node whose layers are not merged: takes the daemon's own settings from them. */
void layer_take_the_daemons(Layer *layer, const Layers *layers);
/* The setting's map or list, made if there is none. */
Doc *layer_ensure(Layer *layer, Setting setting, DocKind kind);

/* Each of these sorts what it is given into the settings where it belongs. */

/* A KubeletConfiguration. */
void layer_add_kubelet_config(Layer *layer, const Doc *config);
/* Strings of kubelet's arguments, which become words as systemd would make them. */
void layer_add_kubelet_arguments(Layer *layer, const Doc *strings);
/* The same, for a list that is words already. */
void layer_add_kubelet_words(Layer *layer, const Doc *words);
/* "key=value:Effect" or "key:Effect". */
void layer_add_taint(Layer *layer, const char *text, Origin origin);
/* In the form of registerWithTaints. `taints` may be NULL. */
void layer_add_taint_list(Layer *layer, Doc *taints);
/* One flag that is known to be well-formed. */
void layer_add_flag(Layer *layer, const char *name, const char *value, Origin origin);
/* The last value of one of the layer's flags, or NULL. */
const char *layer_flag(const Layer *layer, const char *name);
/* Removes every use of a flag, and returns their values as a list. NULL if there were none. */
Doc *layer_take_flag(Layer *layer, const char *name);
/* Makes the node's name of --hostname-override, unless that is empty. False if there is no flag. */
bool layer_take_name_flag(Layer *layer);

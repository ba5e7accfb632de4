/* kubeadm's discovery: how a machine that knows only an endpoint, a token and a hash comes to trust
 * a cluster, and gets kubelet's config from it. It asks once, and changes nothing. */
#pragma once

#include "nodeboot/net/job.h"
#include "nodeboot/net/route.h"
#include "nodeboot/spec/spec.h"

typedef struct {
    Job job;
    const Spec *spec; /* of a kubeadm join */
    Route route;
    Arena *results;
    Facts *facts;          /* gets those of the cluster */
    bool keeps_connection; /* saves three handshakes, in a process that ends soon */
} Discovery;

void discovery_start(const Discovery *discovery);

/* For a spec that has the cluster's facts. The job fails if a Node of its name is Ready, unless
 * that is of the machine `own_uuid` and `may_take_own_node` is set. */
void discovery_check_name(const Discovery *discovery, const char *own_uuid, bool may_take_own_node);

/* What the ConfigMap kube-public/cluster-info says. */
typedef struct {
    const char *kubeconfig;         /* as it is signed */
    const char *server, *authority; /* the second in base64 */
} ClusterInfo;

/* False if it has no kubeconfig with one cluster, an https server and a CA. */
bool cluster_info_read(Arena *arena, const Doc *config_map, ClusterInfo *ret_info);
bool cluster_info_from_kubeconfig(Arena *arena, const char *kubeconfig, ClusterInfo *ret_info);

typedef enum { SIGNATURE_GOOD, SIGNATURE_MISSING, SIGNATURE_WRONG } Signature;

/* `token` is a well-formed bootstrap token. */
Signature cluster_info_verify(Arena *arena, const Doc *config_map, const char *token);

/* Putting together what an instance is launched with. A launcher fills in what it wants of the
 * node, and adds the user's parts and its own in its order. */
#pragma once

#include "compose.h"
#include "nodeboot/documents/documents.h"

#define EXAMPLE_IPV6_CIDR "fd00:10:96::/108"
#define TYPE_SCRIPT "text/x-shellscript"
#define TYPE_NODE_CONFIG "application/node.eks.aws"
#define TYPE_TOML "application/toml"

struct Launch {
    const Resource *resource;
    Arena *arena;
    Findings *findings;
    const Facts *facts;
    Origin own; /* of the values that the launcher chooses */
    Parts parts;
    VECTOR(Source *) composed; /* those of the parts that have no number yet */

    /* These start as examples. */
    const char *cluster_name, *service_cidr;
    Doc *dns; /* a list */
    /* These start empty. */
    Doc *kubelet;           /* fields of its config */
    Doc *labels;            /* key -> value */
    Doc *taints;            /* a list of "key=value:Effect" */
    const Doc *local_disks; /* any value, which asks for RAID0 */
};

/* resource.c */
Resource *resource_add(Document *document, const char *name, Origin origin);
/* Gives the resource user data that is whole, or with a launcher, a fragment. */
void resource_set_user_data(Resource *resource, const Source *user_data, Launcher launcher);
/* Marks it as one that cannot be checked. `why` ends the sentence "this is not checked, since". */
void resource_leave_out(Resource *resource, Severity severity, Origin origin, const char *why);
/* Whether a script or any settings in it have to do with joining a cluster. */
bool parts_are_about_kubernetes(const Parts *parts);
Family family_of(const Source *user_data);

/* launch.c */
Launch launch_new(const Resource *resource, Findings *findings, const Facts *facts);
Doc *launch_string(const Launch *launch, const char *text);
void launch_set_service_cidr(Launch *launch, const char *cidr);
/* What the instance's network interfaces allow. */
int64_t launch_max_pods(const Launch *launch);
/* Adds a part, which is the launcher's own if `is_added`. */
void launch_add(Launch *launch, const Composer *composer, const char *media_type, bool is_added);
/* Adds the parts of `source`, which may be NULL. One with no type gets `media_type`. */
void launch_add_user_data(Launch *launch, const Source *source, const char *media_type);
/* The resource's user data without the tags around its commands, or NULL. */
const Source *launch_open_powershell(Launch *launch);
/* A NodeConfig with this `spec`. */
void launch_add_node_config(Launch *launch, Doc *spec);
/* A NodeConfig that sets only these fields of kubelet's config, unless there are none. */
void launch_add_kubelet_config(Launch *launch, const Doc *config);
void launch_add_toml(Launch *launch, const Doc *root);

/* families.c: the launcher's own part, with all that `launch` asks for. */
void launch_add_bootstrap_call(Launch *launch);
void launch_add_own_node_config(Launch *launch);
/* `commands` go before the call, and may be NULL. */
void launch_add_powershell(Launch *launch, const Source *commands);
/* For Bottlerocket: the table settings.kubernetes. */
Doc *launch_kubernetes_table(Launch *launch);
/* The cluster's details as bootstrap.sh and others take them. */
const char *launch_endpoint(const Launch *launch);
const char *launch_authority(const Launch *launch);

/* eks.c */
void eks_assemble(Launch *launch);
/* Adds what a managed node group sets on each node. */
void eks_add_own_settings(Launch *launch);

/* eksctl_launch.c: takes the name and the service range from the ClusterConfig. */
void eksctl_take_cluster(Launch *launch);

/* karpenter.c */
void karpenter_assemble(Launch *launch);
void karpenter_review(const Resource *resource, const Spec *spec);
/* karpenter_bottlerocket.c */
void karpenter_merge_bottlerocket(Launch *launch);

/* review.c: warns of the user's settings that the launcher replaces, or the image does not read. */
void review_merge(const Resource *resource, const Spec *spec);

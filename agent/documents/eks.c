/* A fragment in the launch template of a managed node group. EKS's source is not public, so this
 * follows its user guide and the user data of real nodes. A fragment for eksctl's own groups gets
 * only the cluster's details. */

#include <sys/param.h>

#include "launch.h"

/* EKS caps the number of pods, by the instance's CPUs. */
enum { SMALL_MAX_PODS = 110, LARGE_MAX_PODS = 250, LARGE_CPUS = 30 };

void eks_add_own_settings(Launch *launch) {
    int64_t cap = launch->facts->cpus > LARGE_CPUS ? LARGE_MAX_PODS : SMALL_MAX_PODS;
    doc_set(launch->kubelet, "maxPods",
            doc_new_int(launch->arena, MIN(launch_max_pods(launch), cap), launch->own));
    doc_set(launch->labels, "eks.amazonaws.com/nodegroup", launch_string(launch, "example"));
}

/* Terraform's modules put text that is in no dialect into a part for a script. */
static void add_fragment(Launch *launch) {
    launch_add_user_data(launch, launch->resource->user_data, NULL);
    VECTOR_EACH (part, &launch->parts) {
        if (!part->media_type && !part->source->part && !dialect_format(part))
            part->media_type = TYPE_SCRIPT;
    }
}

void eks_assemble(Launch *launch) {
    Doc *root = doc_new(launch->arena, DOC_MAP, launch->resource->origin);
    /* A node group's conversion is launched in the same cluster. */
    if (launch->resource->parent)
        eksctl_take_cluster(launch);
    if (launch->resource->launcher != LAUNCHER_EKSCTL)
        eks_add_own_settings(launch);
    switch (launch->resource->family) {
    case FAMILY_AL2:
        add_fragment(launch);
        launch_add_bootstrap_call(launch);
        break;
    case FAMILY_AL2023:
        launch_add_own_node_config(launch);
        add_fragment(launch);
        break;
    case FAMILY_BOTTLEROCKET:
        doc_set_at(root, "settings.kubernetes", launch_kubernetes_table(launch));
        launch_add_toml(launch, root);
        launch_add_user_data(launch, launch->resource->user_data, TYPE_TOML);
        break;
    case FAMILY_WINDOWS:
        launch_add_powershell(launch, launch_open_powershell(launch));
        break;
    case FAMILY_UNKNOWN:
        break;
    }
}

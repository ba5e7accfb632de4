/* User data where people keep it: in manifests, Terraform plans and the AWS CLI's output, or as a
 * fragment to which EKS or Karpenter will add the rest.
 *
 * Nothing here understands a setting. It puts together the user data that the instance would get,
 * with example values for the cluster, and the usual plan reads that. Each stretch of the text
 * knows its place in the user's file (Span, in base/origin.h). */
#pragma once

#include "nodeboot/plan/plan.h"

/* Who adds the cluster's details to a fragment. */
typedef enum {
    LAUNCHER_NONE, /* the user data is whole */
    LAUNCHER_EKS,
    LAUNCHER_KARPENTER,
    LAUNCHER_EITHER, /* as EKS, until resource_launched_by chooses */
    LAUNCHER_EKSCTL,
    LAUNCHER_CLUSTER_API,
} Launcher;

/* NULL for none. */
const char *launcher_name(Launcher launcher);

typedef enum {
    FAMILY_UNKNOWN,
    FAMILY_AL2,
    FAMILY_AL2023,
    FAMILY_BOTTLEROCKET,
    FAMILY_WINDOWS
} Family;

typedef struct Launch Launch;
typedef struct Resource Resource;

/* What one kind of node is launched with, such as a node group or a launch template. */
struct Resource {
    Assembler assembler; /* first, so that its functions can find the rest */
    Input input;
    const char *name; /* such as "EC2NodeClass/default"; NULL for a file of plain user data */
    Origin origin;
    Findings findings;      /* about the resource itself, on any machine */
    bool is_left_out;       /* it cannot be checked, and a finding says why */
    bool is_unrelated;      /* the same, since it is no Kubernetes worker's */
    Strings instance_types; /* that it names */
    const char *kubelet_version;

    /* For documents/ alone. */
    Launcher launcher;
    Family family;
    const Source *user_data; /* may be NULL */
    const Doc *spec, *parent;
    void (*assemble)(Launch *launch);
    void (*review)(const Resource *resource, const Spec *spec); /* may be NULL */
};

typedef struct {
    Findings findings; /* about the file as a whole */
    VECTOR(Resource *) resources;
} Document;

typedef struct {
    Launcher launcher; /* of user data that may be a fragment */
    bool is_unasked;   /* the file was found in a directory, and may be anything */
} DocumentOptions;

/* The most bytes that a file which starts in this way may have. */
size_t document_max_bytes(Bytes start);
/* `data` ends in a NUL, and is borrowed. The result has neither a resource nor a finding if the
 * file is of another kind. */
Document *document_read(Arena *arena, const char *name, Bytes data, DocumentOptions options);

const Resource *resource_launched_by(Arena *arena, const Resource *resource, Launcher launcher);

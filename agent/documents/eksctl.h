/* eksctl.c reads a ClusterConfig's node groups, and eksctl_launch.c makes their user data. */
#pragma once

#include "kinds.h"

/* A resource's `spec` is the node group, and its `parent` the ClusterConfig. */
void eksctl_assemble(Launch *launch);
void eksctl_review(const Resource *resource, const Spec *spec);

static inline bool eksctl_is_managed(const Resource *resource) {
    return text_after(resource->name, "managed");
}

static inline bool eksctl_has_own_image(const Resource *resource) {
    return text_after(doc_text_at(resource->spec, "ami"), "ami-");
}

#include "launch.h"

#include "nodeboot/spec/instance_types.h"

const char *launcher_name(Launcher launcher) {
    static const char *const names[] = {[LAUNCHER_EKS] = "EKS",
                                        [LAUNCHER_EITHER] = "EKS",
                                        [LAUNCHER_KARPENTER] = "Karpenter",
                                        [LAUNCHER_EKSCTL] = "eksctl",
                                        [LAUNCHER_CLUSTER_API] = "Cluster API"};
    return names[launcher];
}

Launch launch_new(const Resource *resource, Findings *findings, const Facts *facts) {
    const char *name = launcher_name(resource->launcher);
    Arena *arena = findings->arena;
    Launch launch = {.resource = resource,
                     .arena = arena,
                     .findings = findings,
                     .facts = facts,
                     .own = origin_built_in(arena, name ? name : "nodeboot"),
                     .cluster_name = "example",
                     .kubelet = doc_new(arena, DOC_MAP, resource->origin),
                     .labels = doc_new(arena, DOC_MAP, resource->origin),
                     .taints = doc_new(arena, DOC_LIST, resource->origin)};
    launch_set_service_cidr(&launch, facts->cluster_service_cidr ? facts->cluster_service_cidr
                                                                 : "10.100.0.0/16");
    return launch;
}

Doc *launch_string(const Launch *launch, const char *text) {
    return doc_new_string(launch->arena, text, launch->own);
}

/* The cluster's DNS has the tenth address of the range. */
void launch_set_service_cidr(Launch *launch, const char *cidr) {
    const char *dot = strrchr(cidr, '.'), *end = dot ? dot + 1 : cidr + strcspn(cidr, "/");
    launch->service_cidr = cidr;
    launch->dns = doc_new(launch->arena, DOC_LIST, launch->own);
    doc_append(launch->dns,
               launch_string(launch, arena_printf(launch->arena, "%.*s%s", (int)(end - cidr), cidr,
                                                  dot ? "10" : "a")));
}

int64_t launch_max_pods(const Launch *launch) {
    const Facts *facts = launch->facts;
    Capacity capacity = {.max_pods = DEFAULT_MAX_PODS};
    if (facts->max_enis && facts->ipv4_per_eni)
        capacity = instance_limits_capacity(facts->max_enis, facts->ipv4_per_eni);
    else if (facts->instance_type)
        instance_type_capacity(facts->instance_type, &capacity);
    return capacity.max_pods;
}

void launch_add(Launch *launch, const Composer *composer, const char *media_type, bool is_added) {
    VECTOR_PUSH(launch->arena, &launch->parts,
                {composer_finish(composer), media_type, .is_added = is_added});
    VECTOR_PUSH(launch->arena, &launch->composed, composer->source);
}

void launch_add_user_data(Launch *launch, const Source *source, const char *media_type) {
    Parts parts = source ? userdata_open_source(launch->findings, source) : (Parts){0};
    VECTOR_EACH (part, &parts) {
        if (!part->media_type && !part->source->part)
            part->media_type = media_type;
        VECTOR_PUSH(launch->arena, &launch->parts, *part);
    }
}

void launch_add_node_config(Launch *launch, Doc *spec) {
    Doc *config = doc_new(launch->arena, DOC_MAP, launch->resource->origin);
    doc_set_string(config, "apiVersion", "node.eks.aws/v1alpha1");
    doc_set_string(config, "kind", "NodeConfig");
    doc_set(config, "spec", spec);
    Composer composer = composer_new(launch->arena, launch->resource->input.name);
    compose_value(&composer, config, AS_YAML);
    launch_add(launch, &composer, TYPE_NODE_CONFIG, true);
}

void launch_add_kubelet_config(Launch *launch, const Doc *config) {
    if (!doc_count(config))
        return;
    Doc *spec = doc_new(launch->arena, DOC_MAP, config->origin);
    doc_set_at(spec, "kubelet.config", doc_copy(launch->arena, config));
    launch_add_node_config(launch, spec);
}

void launch_add_toml(Launch *launch, const Doc *root) {
    Composer composer = composer_new(launch->arena, launch->resource->input.name);
    compose_toml(&composer, root);
    launch_add(launch, &composer, TYPE_TOML, true);
}

const Source *launch_open_powershell(Launch *launch) {
    const Source *user_data = launch->resource->user_data;
    Parts parts = user_data ? userdata_open_source(launch->findings, user_data) : (Parts){0};
    if (!parts.count)
        return NULL;
    Source *source = ARENA_NEW(launch->arena, Source);
    *source = *parts.items[0].source;
    char *text = arena_copy(launch->arena, source->text.data, source->text.size);
    for (const char *const *tag = STRINGS("<powershell>", "</powershell>"); *tag; tag++) {
        char *found = strcasestr(text, *tag);
        if (found)
            memset(found, ' ', strlen(*tag));
    }
    source->text.data = text;
    return source;
}

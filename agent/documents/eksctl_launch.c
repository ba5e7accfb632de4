/* The user data that eksctl makes for a node group, in the order of its pkg/nodebootstrap. */

#include "eksctl.h"
#include "nodeboot/doc/expect.h"
#include "nodeboot/doc/merge.h"

static const Doc *field(const Launch *launch, const char *key, DocKind kind) {
    return manifest_get(launch->findings, launch->resource->spec, key, kind);
}

/* As "key=value:Effect". eksctl takes a list of maps, or a map of "value:Effect". */
static Doc *taints_of(Findings *findings, const Doc *group) {
    Arena *arena = findings->arena;
    Doc *taints = doc_new(arena, DOC_LIST, group->origin);
    const Doc *given = doc_get(group, "taints");
    DOC_EACH (entry,
              doc_is(given, DOC_MAP) ? given : manifest_get(findings, group, "taints", DOC_LIST)) {
        const Doc *item = entry->value, *value = doc_get(item, "value");
        manifest_check_keys(findings, item, "a taint", "key value effect");
        const char *text = entry->key ? arena_printf(arena, "%s=%s%s", entry->key,
                                                     strchr(item->text, ':') ? "" : ":", item->text)
                                      : arena_printf(arena, "%s=%s:%s", doc_text_at(item, "key"),
                                                     doc_is_set(value) ? value->text : "",
                                                     doc_text_at(item, "effect"));
        doc_append(taints, doc_new_string(arena, text, entry->origin));
    }
    return taints;
}

void eksctl_take_cluster(Launch *launch) {
    const Doc *config = launch->resource->parent;
    const char *name = doc_text_at(config, "metadata.name"),
               *cidr = doc_text_at(config, "kubernetesNetworkConfig.serviceIPv4CIDR");
    /* Anything else is a template's placeholder. */
    if (text_made_of(name, TEXT_ALNUM "._-"))
        launch->cluster_name = name;
    if (text_made_of(cidr, TEXT_DIGITS "./"))
        launch_set_service_cidr(launch, cidr);
    else if (text_equal(
                 text_lower(launch->arena, doc_text_at(config, "kubernetesNetworkConfig.ipFamily")),
                 "ipv6"))
        launch_set_service_cidr(launch, EXAMPLE_IPV6_CIDR);
}

static void take_group(Launch *launch) {
    const Resource *resource = launch->resource;
    Arena *arena = launch->arena;
    const char *name = doc_text_at(resource->spec, "name");
    doc_merge(arena, launch->labels, field(launch, "labels", DOC_MAP));
    DOC_EACH (label, launch->labels) {
        if (!doc_is_set(label->value) || label->value->count)
            label->value = doc_new_string(arena, "", label->origin);
    }
    doc_set(launch->labels, "alpha.eksctl.io/cluster-name",
            launch_string(launch, launch->cluster_name));
    doc_set(launch->labels, "alpha.eksctl.io/nodegroup-name",
            launch_string(launch, text_made_of(name, TEXT_ALNUM "._-") ? name : "example"));
    launch->taints = taints_of(launch->findings, resource->spec);
    if (resource->launcher == LAUNCHER_EKS)
        eks_add_own_settings(launch);

    const Doc *max_pods = field(launch, "maxPodsPerNode", DOC_INT),
              *dns = field(launch, "clusterDNS", DOC_STRING);
    if (doc_int(max_pods, 0))
        doc_set(launch->kubelet, "maxPods", doc_copy(arena, max_pods));
    if (dns && *dns->text)
        launch->dns->first->value = doc_copy(arena, dns);
}

/* Each command is a process of its own. Only a managed group of AL2 honours a command's `#!`. */
static void add_command(Launch *launch, Doc *command) {
    if (!expect_string(launch->findings, command, "a command"))
        return;
    const Resource *resource = launch->resource;
    Composer composer = composer_new(launch->arena, resource->input.name);
    if (!text_after(command->text, eksctl_is_managed(resource) && resource->family == FAMILY_AL2
                                       ? "#!"
                                       : "#!/bin/bash\n"))
        compose(&composer, command->origin, "#!/bin/bash\n");
    compose_copy(&composer, scalar_source(launch->arena, command));
    launch_add(launch, &composer, TYPE_SCRIPT, false);
}

static void add_commands(Launch *launch) {
    DOC_EACH (command, field(launch, "preBootstrapCommands", DOC_LIST))
        add_command(launch, command->value);
}

/* The two files that bootstrap.helper.sh and the user's own command read. */
static void add_data_files(Launch *launch, const Doc *extra_config) {
    Arena *arena = launch->arena;
    Origin place = launch->resource->origin;
    const Doc *max_pods = doc_get(launch->kubelet, "maxPods"), *dns = launch->dns->first->value;
    Composer out = composer_new(arena, launch->resource->input.name);
    compose(&out, place,
            "#cloud-config\nwrite_files:\n- path: /etc/eksctl/kubelet.env\n  content: |\n");
    out.indent = 4;
    compose(&out, launch->own, "CLUSTER_NAME=%s API_SERVER_URL=%s B64_CLUSTER_CA=%s\n",
            launch->cluster_name, launch_endpoint(launch), launch_authority(launch));
    compose(&out, dns->origin, "CLUSTER_DNS=%s\n", dns->text);
    /* The helper joins these three, and the reader finds each label and taint in one line. */
    compose(&out, place, "NODE_LABELS=");
    DOC_EACH (label, launch->labels)
        compose(&out, label->origin, "%s=%s%s", label->key, label->value->text,
                label->next ? "," : "");
    compose(&out, place, " NODE_TAINTS=");
    DOC_EACH (taint, launch->taints)
        compose(&out, taint->value->origin, "%s%s", taint->value->text, taint->next ? "," : "");
    compose(&out, place, " MAX_PODS=%s\n", max_pods ? max_pods->text : "");
    out.indent = 0;
    compose(&out, place, "- path: /etc/eksctl/kubelet-extra.json\n  content: |\n");
    out.indent = 4;
    compose_value(&out, extra_config ? extra_config : doc_new(arena, DOC_MAP, place), AS_YAML);
    launch_add(launch, &out, "text/cloud-config", true);
}

static void add_helpers_labels(Launch *launch) {
    const char *life_cycle = doc_string(doc_get(launch->facts->metadata, "instance-life-cycle"));
    if (life_cycle)
        doc_set(launch->labels, "node-lifecycle", launch_string(launch, life_cycle));
    if (launch->facts->instance_id)
        doc_set(launch->labels, "alpha.eksctl.io/instance-id",
                launch_string(launch, launch->facts->instance_id));
}

static void assemble_al2(Launch *launch, const Doc *override, const Doc *extra_config) {
    const Resource *resource = launch->resource;
    if (override && !(eksctl_is_managed(resource) &&
                      text_after(doc_text_at(resource->spec, "amiFamily"), "Amazon")))
        add_data_files(launch, extra_config);
    add_commands(launch);
    if (override) {
        add_command(launch, doc_copy(launch->arena, override));
        return;
    }
    if (resource->launcher == LAUNCHER_EKSCTL)
        add_helpers_labels(launch);
    launch_add_bootstrap_call(launch);
    /* eksctl's script lays this over kubelet's config after the call. */
    launch_add_kubelet_config(launch, extra_config);
}

static void assemble_al2023(Launch *launch, const Doc *override, const Doc *extra_config) {
    add_commands(launch);
    launch_add_kubelet_config(launch, extra_config);
    launch_add_own_node_config(launch);
    const Source *source = override ? scalar_source(launch->arena, override) : NULL;
    if (source && !text_equal(dialect_format(&(Part){source}), "nodeadm")) {
        findings_error(launch->findings, CODE_REFUSED_AT_LAUNCH, override->origin,
                       "for AL2023, eksctl takes only a NodeConfig in overrideBootstrapCommand");
        findings_help(launch->findings, "move the commands to preBootstrapCommands, or set "
                                        "amiFamily, whose default is AmazonLinux2023");
        return;
    }
    launch_add_user_data(launch, source, TYPE_NODE_CONFIG);
}

static void assemble_bottlerocket(Launch *launch) {
    Arena *arena = launch->arena;
    const Doc *given = field(launch, "bottlerocket", DOC_MAP);
    Doc *first = doc_new(arena, DOC_MAP, launch->resource->origin), *users = doc_copy(arena, first),
        *last = doc_copy(arena, first), *table = launch_kubernetes_table(launch);
    /* The user's settings replace what EKS or the node would choose, but not what eksctl sets. */
    for (const char *const *key = STRINGS("max-pods", "cluster-dns-ip"); *key; key++) {
        if (doc_get(table, *key) && origin_is_built_in(doc_get(table, *key)->origin))
            doc_set_at(first, arena_printf(arena, "settings.kubernetes.%s", *key),
                       doc_take(table, *key));
    }
    if (first->count)
        launch_add_toml(launch, first);

    Doc *settings = doc_copy(arena, manifest_get(launch->findings, given, "settings", DOC_MAP));
    if (settings)
        doc_set(users, "settings", settings);
    const Doc *admin = manifest_get(launch->findings, given, "enableAdminContainer", DOC_BOOL);
    if (admin && !doc_at(settings, "host-containers.admin.enabled"))
        doc_set_at(users, "settings.host-containers.admin.enabled", doc_copy(arena, admin));
    if (users->count)
        launch_add_toml(launch, users);
    doc_set_at(last, "settings.kubernetes", table);
    launch_add_toml(launch, last);
}

static void assemble_windows(Launch *launch) {
    Composer commands = composer_new(launch->arena, launch->resource->input.name);
    DOC_EACH (command, field(launch, "preBootstrapCommands", DOC_LIST))
        compose_copy(&commands, scalar_source(launch->arena, command->value));
    launch_add_powershell(launch, composer_finish(&commands));
}

void eksctl_assemble(Launch *launch) {
    const Doc *override = field(launch, "overrideBootstrapCommand", DOC_STRING),
              *extra_config = field(launch, "kubeletExtraConfig", DOC_MAP);
    eksctl_take_cluster(launch);
    take_group(launch);
    switch (launch->resource->family) {
    case FAMILY_AL2:
        assemble_al2(launch, override, extra_config);
        break;
    case FAMILY_AL2023:
        assemble_al2023(launch, override, extra_config);
        break;
    case FAMILY_BOTTLEROCKET:
        assemble_bottlerocket(launch);
        break;
    case FAMILY_WINDOWS:
        assemble_windows(launch);
        break;
    case FAMILY_UNKNOWN:
        break;
    }
}

static void warn_not_passed(const Spec *spec, Origin origin, const char *what, const char *help) {
    findings_warn(spec->findings, CODE_MERGE_OVERRIDE, origin,
                  "%s is lost at launch, since overrideBootstrapCommand does not pass it on", what);
    findings_help(spec->findings, "%s", help);
}

/* A mistake in settings that are lost would show as soon as they are passed on. */
static void check_alone(const Resource *resource, const Spec *spec, const Doc *config) {
    Launch launch = launch_new(resource, spec->findings, spec->facts);
    launch_add_own_node_config(&launch);
    launch_add_kubelet_config(&launch, config);
    Reading reading = {spec->arena, spec->findings, spec->facts, spec->needs};
    dialect_read(&reading, &launch.parts);
    spec_resolve(&(Spec){spec->arena, spec->findings, spec->facts, spec->needs, spec->purpose},
                 &reading.layers, false);
}

void eksctl_review(const Resource *resource, const Spec *spec) {
    const Doc *group = resource->spec, *override = doc_get(group, "overrideBootstrapCommand");
    if (resource->family != FAMILY_AL2 || !doc_string(override) || eksctl_is_managed(resource))
        return;
    const char *help =
        "source bootstrap.helper.sh, and pass --kubelet-extra-args \"${KUBELET_EXTRA_ARGS}\"";
    DOC_EACH (label, doc_get(group, "labels")) {
        if (label->key && !doc_get(spec_get(spec, SETTING_LABELS), label->key))
            warn_not_passed(spec, label->origin, "this label", help);
    }
    DOC_EACH (taint, taints_of(&(Findings){spec->arena}, group)) {
        const char *text = taint->value->text;
        if (!doc_get(spec_get(spec, SETTING_TAINTS),
                     arena_printf(spec->arena, "%.*s%s", (int)strcspn(text, "="), text,
                                  strrchr(text, ':'))))
            warn_not_passed(spec, taint->value->origin, "this taint", help);
    }
    const Doc *max_pods = doc_get(group, "maxPodsPerNode");
    if (doc_int(max_pods, 0) &&
        doc_int(max_pods, 0) != doc_int(doc_get(spec->effective, "maxPods"), 0))
        warn_not_passed(spec, max_pods->origin, "maxPodsPerNode", help);

    const DocEntry *config = doc_find(group, bytes_of("kubeletExtraConfig"));
    if (!config || !doc_is(config->value, DOC_MAP) || !config->value->count)
        return;
    if (!strstr(override->text, "KUBELET_EXTRA_CONFIG") &&
        !strstr(override->text, "kubelet-extra.json"))
        warn_not_passed(spec, config->origin, "kubeletExtraConfig",
                        "merge /etc/eksctl/kubelet-extra.json into kubelet's config with jq");
    check_alone(resource, spec, config->value);
}

/* What a launcher wants of a node, in the words of each image family. */

#include "launch.h"
#include "nodeboot/spec/kubelet_tables.h"

const char *launch_endpoint(const Launch *launch) {
    return launch->facts->cluster_endpoint ? launch->facts->cluster_endpoint
                                           : "https://cluster.example";
}

const char *launch_authority(const Launch *launch) {
    return launch->facts->cluster_ca ? launch->facts->cluster_ca : "ZXhhbXBsZQ==";
}

/* A flag for each, so that each has an origin of its own. */
static Doc *label_and_taint_flags(const Launch *launch) {
    Arena *arena = launch->arena;
    Doc *flags = doc_new(arena, DOC_LIST, launch->resource->origin);
    DOC_EACH (label, launch->labels)
        doc_append(flags, doc_new_string(arena,
                                         arena_printf(arena, "--node-labels=%s=%s", label->key,
                                                      label->value->text),
                                         label->origin));
    DOC_EACH (taint, launch->taints)
        doc_append(flags,
                   doc_new_string(
                       arena, arena_printf(arena, "--register-with-taints=%s", taint->value->text),
                       taint->value->origin));
    return flags;
}

/* `quote` is how the language writes a quote within single quotes. */
static void compose_piece(Composer *composer, Origin origin, const char *text, const char *quote) {
    compose(composer, origin, "%s", text_replace(composer->text.arena, text, "'", quote));
}

/* One word, on one line: the reader finds each flag in it again by its text. */
static void compose_arguments(const Launch *launch, Composer *composer, const char *quote) {
    Arena *arena = launch->arena;
    compose(composer, launch->resource->origin, "'");
    DOC_EACH (field, launch->kubelet) {
        const char *flag = kubelet_flag_of_field(field->key);
        const Doc *value = field->value;
        if (!doc_is_set(value) || (value->kind == DOC_MAP && !value->count))
            continue;
        compose(composer, value->origin, "--%s=", flag);
        if (value->kind != DOC_MAP)
            compose_piece(composer, value->origin, kubelet_flag_value(arena, flag, value), quote);
        DOC_EACH (pair, value->kind == DOC_MAP ? value : NULL)
            compose_piece(composer, pair->origin,
                          arena_printf(arena, "%s%c%s%s", pair->key, kubelet_pair_separator(flag),
                                       pair->value->text, pair->next ? "," : ""),
                          quote);
        compose(composer, value->origin, " ");
    }
    DOC_EACH (flag, label_and_taint_flags(launch))
        compose_piece(composer, flag->value->origin, arena_printf(arena, "%s ", flag->value->text),
                      quote);
    compose(composer, launch->resource->origin, "'\n");
}

static void compose_option(Composer *composer, const char *option, const Doc *value) {
    compose(composer, value->origin, " %s '", option);
    compose_piece(composer, value->origin, value->text, "");
    compose(composer, value->origin, "'");
}

void launch_add_bootstrap_call(Launch *launch) {
    Composer composer = composer_new(launch->arena, launch->resource->input.name);
    const Doc *dns = launch->dns->first->value;
    compose(&composer, launch->resource->origin, "#!/bin/bash\n");
    compose(&composer, launch->resource->origin, "/etc/eks/bootstrap.sh");
    compose_option(&composer, "", launch_string(launch, launch->cluster_name));
    compose_option(&composer, "--apiserver-endpoint",
                   launch_string(launch, launch_endpoint(launch)));
    compose_option(&composer, "--b64-cluster-ca", launch_string(launch, launch_authority(launch)));
    compose_option(&composer, "--dns-cluster-ip", dns);
    if (strchr(dns->text, ':'))
        compose(&composer, launch->own, " --ip-family ipv6");
    /* eksctl passes --max-pods alone. */
    if (doc_get(launch->kubelet, "maxPods") && launch->resource->launcher != LAUNCHER_EKSCTL)
        compose(&composer, launch->own, " --use-max-pods false");
    if (launch->local_disks)
        compose(&composer, launch->local_disks->origin, " --local-disks raid0");
    compose(&composer, launch->own, " --kubelet-extra-args ");
    compose_arguments(launch, &composer, "'\\''");
    launch_add(launch, &composer, TYPE_SCRIPT, true);
}

void launch_add_powershell(Launch *launch, const Source *commands) {
    Composer composer = composer_new(launch->arena, launch->resource->input.name);
    compose(&composer, launch->resource->origin, "<powershell>\n");
    if (commands)
        compose_copy(&composer, commands);
    compose(&composer, launch->resource->origin, "& 'C:\\Start-EKSBootstrap.ps1'");
    compose_option(&composer, "-EKSClusterName", launch_string(launch, launch->cluster_name));
    compose_option(&composer, "-APIServerEndpoint", launch_string(launch, launch_endpoint(launch)));
    compose_option(&composer, "-Base64ClusterCA", launch_string(launch, launch_authority(launch)));
    compose_option(&composer, "-DNSClusterIP", launch->dns->first->value);
    compose(&composer, launch->own, " -KubeletExtraArgs ");
    compose_arguments(launch, &composer, "''");
    compose(&composer, launch->own, "</powershell>\n");
    launch_add(launch, &composer, NULL, true);
}

void launch_add_own_node_config(Launch *launch) {
    Arena *arena = launch->arena;
    Doc *spec = doc_new(arena, DOC_MAP, launch->resource->origin),
        *cluster = doc_ensure(spec, "cluster", DOC_MAP), *config = doc_copy(arena, launch->kubelet);
    doc_set(cluster, "name", launch_string(launch, launch->cluster_name));
    doc_set(cluster, "apiServerEndpoint", launch_string(launch, launch_endpoint(launch)));
    doc_set(cluster, "certificateAuthority", launch_string(launch, launch_authority(launch)));
    doc_set(cluster, "cidr", launch_string(launch, launch->service_cidr));
    doc_set(config, "clusterDNS", launch->dns);
    doc_set_at(spec, "kubelet.config", config);
    doc_set_at(spec, "kubelet.flags", label_and_taint_flags(launch));
    if (launch->local_disks)
        doc_set_at(spec, "instance.localStorage.strategy",
                   doc_new_string(arena, "RAID0", launch->local_disks->origin));
    launch_add_node_config(launch, spec);
}

Doc *launch_kubernetes_table(Launch *launch) {
    static const struct {
        const char *field, *key;
    } keys[] = {{"maxPods", "max-pods"},
                {"systemReserved", "system-reserved"},
                {"kubeReserved", "kube-reserved"},
                {"evictionHard", "eviction-hard"},
                {"evictionSoft", "eviction-soft"},
                {"evictionSoftGracePeriod", "eviction-soft-grace-period"},
                {"evictionMaxPodGracePeriod", "eviction-max-pod-grace-period"},
                {"imageGCHighThresholdPercent", "image-gc-high-threshold-percent"},
                {"imageGCLowThresholdPercent", "image-gc-low-threshold-percent"},
                {"cpuCFSQuota", "cpu-cfs-quota-enforced"}};
    Arena *arena = launch->arena;
    Doc *table = doc_new(arena, DOC_MAP, launch->resource->origin);
    doc_set(table, "cluster-name", launch_string(launch, launch->cluster_name));
    doc_set(table, "api-server", launch_string(launch, launch_endpoint(launch)));
    doc_set(table, "cluster-certificate", launch_string(launch, launch_authority(launch)));
    doc_set(table, "cluster-dns-ip", launch->dns->first->value);
    ARRAY_EACH (row, keys) {
        Doc *value = doc_get(launch->kubelet, row->field);
        if (doc_is_set(value))
            doc_set(table, row->key, value);
    }
    DOC_EACH (label, launch->labels)
        doc_put(doc_ensure(table, "node-labels", DOC_MAP), bytes_of(label->key), label->origin,
                doc_new_string(arena, label->value->text, label->value->origin));
    DOC_EACH (taint, launch->taints) {
        Origin origin = taint->value->origin;
        const char *key, *rest = text_cut(arena, taint->value->text, '=', &key);
        Doc *values = doc_new(arena, DOC_LIST, origin);
        doc_append(values, doc_new_string(arena, rest, origin));
        doc_set(doc_ensure(table, "node-taints", DOC_MAP), key, values);
    }
    return table;
}

/* Karpenter reads Bottlerocket's settings.kubernetes into a structure of its own, sets its values
 * there, and writes that out. So a key that the structure lacks is lost. */

#include "launch.h"
#include "nodeboot/base/suggest.h"
#include "nodeboot/doc/merge.h"
#include "nodeboot/doc/toml.h"

static const char known_keys[] =
    "allowed-unsafe-sysctls api-server cloud-provider cluster-certificate cluster-dns-ip "
    "cluster-domain cluster-name "
    "container-log-max-files container-log-max-size container-log-max-workers "
    "container-log-monitor-interval "
    "cpu-cfs-quota-enforced cpu-manager-policy cpu-manager-policy-options "
    "cpu-manager-reconcile-period credential-providers "
    "device-ownership-from-security-context event-burst event-qps eviction-hard "
    "eviction-max-pod-grace-period eviction-soft "
    "eviction-soft-grace-period hostname-override-source ids-per-pod "
    "image-gc-high-threshold-percent image-gc-low-threshold-percent "
    "kube-api-burst kube-api-qps kube-reserved log-level max-pods memory-manager-policy "
    "memory-manager-reserved-memory node-labels "
    "node-taints pod-pids-limit registry-burst registry-qps seccomp-default server-tls-bootstrap "
    "shutdown-grace-period "
    "shutdown-grace-period-for-critical-pods single-process-oom-kill static-pods system-reserved "
    "topology-manager-policy "
    "topology-manager-policy-options topology-manager-scope";

/* Bottlerocket also takes a number or a list for these. */
#define STRING_KEYS                                                                                \
    STRINGS("cluster-dns-ip", "image-gc-high-threshold-percent", "image-gc-low-threshold-percent")

static void drop_unknown_keys(Launch *launch, Doc *table) {
    Strings names = text_split(launch->arena, known_keys, " ");
    DOC_EACH (entry, table) {
        if (text_in(entry->key, STRING_KEYS) && !doc_string(entry->value))
            findings_error(launch->findings, CODE_REFUSED_AT_LAUNCH, entry->value->origin,
                           "Karpenter takes only a string for settings.kubernetes.%s", entry->key);
        if (strings_contain(&names, entry->key))
            continue;
        Suggestion suggestion = {entry->key};
        VECTOR_EACH (name, &names)
            suggestion_offer(&suggestion, *name);
        findings_warn(launch->findings, CODE_UNKNOWN_SETTING, entry->origin,
                      "Karpenter does not know 'settings.kubernetes.%s', and drops it", entry->key);
        findings_suggest(launch->findings, suggestion.nearest);
        doc_remove(table, entry);
    }
}

/* Labels are merged. Each other value replaces the user's, also a whole table. */
static void lay_over(Launch *launch, Doc *table, const DocEntry *own) {
    const DocEntry *given = doc_find(table, bytes_of(own->key));
    Doc *value = own->value;
    bool is_example = origin_is_built_in(value->origin) || text_equal(own->key, "node-taints");
    if (text_equal(own->key, "node-labels")) {
        value = doc_merge(launch->arena, given ? given->value : NULL, value);
    } else if (given && (is_example || doc_difference(launch->arena, given->value, value))) {
        findings_warn(launch->findings, CODE_MERGE_OVERRIDE, given->origin,
                      "settings.kubernetes.%s is lost at launch, since %s %s", own->key,
                      is_example ? "Karpenter" : origin_describe(launch->arena, value->origin),
                      is_example ? "sets its own" : "replaces it");
        if (TEXT_IN(own->key, "node-taints", "max-pods", "cluster-dns-ip"))
            findings_help(launch->findings, "set it in %s",
                          text_equal(own->key, "node-taints") ? "the NodePool" : "spec.kubelet");
    }
    doc_set(table, own->key, value);
}

static void add_local_disks(Launch *launch, Doc *root) {
    Arena *arena = launch->arena;
    Doc *step = doc_new(arena, DOC_MAP, launch->local_disks->origin),
        *command = doc_new(arena, DOC_LIST, step->origin);
    for (const char *const *word = STRINGS("apiclient", "ephemeral-storage", "init"); *word; word++)
        doc_append(command, doc_new_string(arena, *word, step->origin));
    doc_append(doc_ensure(step, "commands", DOC_LIST), command);
    doc_set_at(root, "settings.bootstrap-commands.000-mount-instance-storage", step);
}

void karpenter_merge_bottlerocket(Launch *launch) {
    const Resource *resource = launch->resource;
    Parts parts = resource->user_data ? userdata_open_source(launch->findings, resource->user_data)
                                      : (Parts){0};
    bool is_mime = parts.count && parts.items[0].source->part;
    if (is_mime)
        findings_error(launch->findings, CODE_REFUSED_AT_LAUNCH, (Origin){resource->user_data, 1},
                       "for Bottlerocket, Karpenter takes TOML, and no MIME");
    Doc *root = parts.count && !is_mime
                    ? toml_read(launch->findings, parts.items[0].source, TOML_STRICT)
                    : NULL;
    root = root ? root : doc_new(launch->arena, DOC_MAP, resource->origin);

    Doc *table = doc_ensure(doc_ensure(root, "settings", DOC_MAP), "kubernetes", DOC_MAP);
    drop_unknown_keys(launch, table);
    DOC_EACH (own, launch_kubernetes_table(launch))
        lay_over(launch, table, own);
    if (launch->local_disks)
        add_local_disks(launch, root);
    launch_add_toml(launch, root);
}

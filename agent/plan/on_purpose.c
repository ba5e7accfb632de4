/* The differences that docs/user-data.md lists under "Differences on purpose". A rule is as narrow
 * as its reason, so that it cannot hide another difference in the same setting. */

#include "on_purpose.h"

#define TAINTS "node.taints."

static bool only_we_have(const Difference *difference) {
    return !difference->node;
}

static bool is_wiped_taint(const Difference *difference) {
    return only_we_have(difference) &&
           doc_get(difference->theirs->merged.wiped_taints, text_after(difference->key, TAINTS));
}

static bool is_edited_cidr(const Difference *difference) {
    const Doc *dns = spec_get(difference->theirs, SETTING_DNS),
              *own = spec_get(difference->ours, SETTING_DNS);
    return doc_count(dns) == 1 && doc_count(own) == 1 && difference->ours->tools_dns &&
           text_equal(doc_string(dns->first->value), difference->ours->tools_dns);
}

static bool clashes_with_reserved_cpus(const Difference *difference) {
    return !difference->nodeboot && doc_get(difference->ours->effective, "reservedSystemCPUs");
}

#define GIVES_WAY "kubelet exits if it has this default beside reserved CPUs"

static const struct {
    const char *key; /* or how it starts */
    bool (*applies)(const Difference *difference);
    const char *reason;
} rules[] = {
    {TAINTS, is_wiped_taint,
     "a taint flag wipes out the taints in kubelet's config, and nodeboot keeps all"},
    {"kubelet.config.clusterDNS", is_edited_cidr,
     "nodeboot counts ten addresses into the service network, as Kubernetes does"},
    {"kubelet.config.kubeReservedCgroup", clashes_with_reserved_cpus, GIVES_WAY},
    {"kubelet.config.systemReservedCgroup", clashes_with_reserved_cpus, GIVES_WAY},
    {"containerd.config.plugins.io.containerd.cri.v1.images.use_local_image_pull", only_we_have,
     "without it containerd finds no registry mirror, since config_path has two directories"},
};

const char *difference_explain(const Difference *difference) {
    ARRAY_EACH (rule, rules) {
        if (text_after(difference->key, rule->key) && rule->applies(difference))
            return rule->reason;
    }
    return NULL;
}

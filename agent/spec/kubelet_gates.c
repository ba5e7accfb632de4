/* Feature gates. kubelet exits over one that it does not know, or that it cannot change. */

#include "steps.h"

void kubelet_gates_check(Spec *spec, Doc *gates) {
    DOC_EACH (entry, gates) {
        if (!doc_is_set(entry->value))
            continue;
        const KubeletEntry *gate = kubelet_find(KUBELET_GATES, entry->key, spec->kubelet_minor);
        bool wanted = entry->value->boolean;
        if (!gate) {
            if (!kubelet_report_unknown(spec, KUBELET_GATES, entry->key, entry->origin))
                doc_remove(gates, entry);
        } else if (gate->type == (wanted ? KUBELET_GATE_LOCKED_OFF : KUBELET_GATE_LOCKED_ON)) {
            findings_warn(
                spec->findings, entry->origin,
                "the feature gate '%s' is always %s in kubelet 1.%u; the setting is dropped",
                entry->key, wanted ? "off" : "on", spec->kubelet_minor);
            doc_remove(gates, entry);
        }
    }
}

bool kubelet_gate_is_on(const Spec *spec, const char *name) {
    const Doc *gates = doc_get(spec->effective, "featureGates");
    const KubeletEntry *gate = kubelet_find(KUBELET_GATES, name, spec->kubelet_minor);
    /* A gate that has been removed has become stable. In a kubelet newer than our tables, a gate
     * may be on by default. */
    bool by_default =
        !gate || gate->type == KUBELET_GATE_ON || gate->type == KUBELET_GATE_LOCKED_ON ||
        spec->kubelet_minor > kubelet_newest_minor() ||
        doc_bool(doc_get(gates, "AllAlpha"), false) || doc_bool(doc_get(gates, "AllBeta"), false);
    return doc_bool(doc_get(gates, name), by_default);
}

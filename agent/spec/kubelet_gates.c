/* Feature gates. kubelet exits over one that it does not know, or that it cannot change. From 1.35
 * it also exits if a gate is on while one that it depends on is off (unsafeSetFromMap in
 * component-base/featuregate). */

#include "nodeboot/doc/merge.h"
#include "steps.h"

static bool is_locked(const KubeletEntry *gate) {
    return gate->type == KUBELET_GATE_LOCKED_OFF || gate->type == KUBELET_GATE_LOCKED_ON;
}

static bool is_on_by_default(const KubeletEntry *gate) {
    return gate->type == KUBELET_GATE_ON || gate->type == KUBELET_GATE_LOCKED_ON;
}

static bool is_on(const Spec *spec, const Doc *gates, const char *name) {
    return doc_bool(doc_get(gates, name),
                    is_on_by_default(kubelet_find(KUBELET_GATES, name, spec->kubelet_minor)));
}

/* Of a gate and one that it depends on, the one that is only a default follows the other. Returns
 * whether that changed a gate. */
static bool settle_pair(Spec *spec, Doc *gates, const char *pair) {
    const char *dependent, *needed = text_cut(spec->arena, pair, '>', &dependent);
    if (!is_on(spec, gates, dependent) || is_on(spec, gates, needed))
        return false;

    const Doc *on = doc_get(gates, dependent), *off = doc_get(gates, needed);
    if (doc_is_set(on) && doc_is_set(off)) {
        findings_error(spec->findings, CODE_FEATURE_GATE, on->origin,
                       "the feature gate '%s' needs '%s', which is off, so kubelet 1.%u would exit",
                       dependent, needed, spec->kubelet_minor);
        findings_help(spec->findings, "turn both on, or both off");
        /* So that the pair is reported once. */
        doc_set(gates, dependent, doc_new_bool(spec->arena, false, on->origin));
        return false;
    }

    bool turns_on = doc_is_set(on);
    const char *follower = turns_on ? needed : dependent;
    Origin origin = (turns_on ? on : off)->origin;
    findings_warn(spec->findings, CODE_FEATURE_GATE, origin,
                  "in kubelet 1.%u the feature gate '%s' needs '%s'; turning '%s' %s too",
                  spec->kubelet_minor, dependent, needed, follower, turns_on ? "on" : "off");
    doc_set(gates, follower, doc_new_bool(spec->arena, turns_on, origin));
    return true;
}

static void settle(Spec *spec, Doc *gates) {
    /* The tables do not say which gates these two change. */
    if (doc_get(gates, "AllAlpha") || doc_get(gates, "AllBeta"))
        return;
    Strings pairs = kubelet_names(spec->arena, KUBELET_GATE_NEEDS, spec->kubelet_minor);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        VECTOR_EACH (pair, &pairs)
            has_changed |= settle_pair(spec, gates, *pair);
    }
}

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
                spec->findings, CODE_FEATURE_GATE, entry->origin,
                "the feature gate '%s' is always %s in kubelet 1.%u; the setting is dropped",
                entry->key, wanted ? "off" : "on", spec->kubelet_minor);
            doc_remove(gates, entry);
        } else if (is_locked(gate) && spec->kubelet_minor > kubelet_last_known_minor()) {
            /* Setting a locked gate changes nothing, and its removal is what comes next. */
            findings_warn(spec->findings, CODE_FEATURE_GATE, entry->origin,
                          "the feature gate '%s' is always %s in kubelet 1.%u, and 1.%u may no "
                          "longer have it; the setting is dropped",
                          entry->key, wanted ? "on" : "off", kubelet_last_known_minor(),
                          spec->kubelet_minor);
            doc_remove(gates, entry);
        }
    }
    /* kubelet applies the gates of its flags before it reads its config, so each of the two has to
     * be right by itself. */
    settle(spec, gates);
}

void kubelet_gates_check_together(Spec *spec) {
    size_t errors = findings_errors(spec->findings);
    Doc *gates = doc_copy(spec->arena, doc_get(spec->effective, "featureGates"));
    settle(spec, gates);
    /* The flags win in the end, but SetDefaults_KubeletConfiguration first lays the config's gates
     * over theirs, and panics at a conflict. */
    const Doc *of_config = doc_get(spec_get(spec, SETTING_KUBELET_CONFIG), "featureGates");
    if (findings_errors(spec->findings) == errors)
        settle(spec, doc_merge(spec->arena, gates, of_config));
}

/* The tables do not say which gates are beta. Of those that our rules ask about, it is each that is
 * on by default and not locked, but for one that was left unlocked when it became stable. */
static bool is_beta(const Spec *spec, const char *name, const KubeletEntry *gate) {
    return gate && gate->type == KUBELET_GATE_ON &&
           (spec->kubelet_minor < 32 || !text_equal(name, "TopologyManagerPolicyOptions"));
}

bool kubelet_gate_is_on(const Spec *spec, const char *name) {
    const Doc *gates = doc_get(spec->effective, "featureGates");
    const KubeletEntry *gate = kubelet_find(KUBELET_GATES, name, spec->kubelet_minor);
    /* A gate that has been removed has become stable. In a kubelet newer than our tables, a gate
     * may be on by default. */
    bool by_default =
        !gate || is_on_by_default(gate) || spec->kubelet_minor > kubelet_last_known_minor() ||
        doc_bool(doc_get(gates, "AllAlpha"), false) || doc_bool(doc_get(gates, "AllBeta"), false);
    if (!doc_bool(doc_get(gates, "AllBeta"), true) && is_beta(spec, name, gate))
        by_default = false;
    return doc_bool(doc_get(gates, name), by_default);
}

/* The Node's name, labels and taints. kubelet exits over a bad one, so each is checked here. */

#include <ctype.h>

#include "nodeboot/doc/expect.h"
#include "steps.h"

enum { NAME_MAX_BYTES = 63, DNS_NAME_MAX_BYTES = 253 };
/* Labels are one argument, and Linux starts no program with one of 128 KiB. */
enum { LABELS_MAX_KIB = 120 };

#define NAME_RULE "at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end"

bool is_dns_name(const char *text) {
    if (strlen(text) > DNS_NAME_MAX_BYTES)
        return false;
    for (;;) {
        size_t size = strspn(text, TEXT_LOWER TEXT_DIGITS "-");
        if (!size || text[0] == '-' || text[size - 1] == '-')
            return false;
        if (text[size] != '.')
            return !text[size];
        text += size + 1;
    }
}

static bool is_name(const char *text) {
    size_t size = strlen(text);
    return size <= NAME_MAX_BYTES && text_made_of(text, TEXT_ALNUM "-_.") &&
           isalnum((unsigned char)text[0]) && isalnum((unsigned char)text[size - 1]);
}

bool is_label_value(const char *text) {
    return !*text || is_name(text);
}

static bool check_key(Spec *spec, const char *what, const char *key, const DocEntry *entry) {
    const char *prefix, *name = text_cut(spec->arena, key, '/', &prefix);
    if (name ? is_dns_name(prefix) && is_name(name) : is_name(key))
        return true;
    findings_error(spec->findings, CODE_INVALID_LABEL, entry->origin,
                   "'%s' is not a valid key for a %s", key, what);
    findings_help(spec->findings, "after an optional 'lower-case.prefix/' come " NAME_RULE);
    return false;
}

static void check_value(Spec *spec, const char *what, const char *key, const DocEntry *entry) {
    if (is_label_value(entry->value->text))
        return;
    findings_error(spec->findings, CODE_INVALID_LABEL, entry->value->origin,
                   "the %s '%s' cannot have the value '%s'", what, key, entry->value->text);
    findings_help(spec->findings, "a value is empty, or " NAME_RULE);
}

static bool is_within(const char *domain, const char *parent) {
    size_t extra = strlen(domain) - strlen(parent);
    return text_ends_with(domain, parent) && (!extra || domain[extra - 1] == '.');
}

static bool is_reserved_label(Arena *arena, const char *key) {
    static const char *const allowed[] = {
        "kubernetes.io/hostname",
        "kubernetes.io/os",
        "kubernetes.io/arch",
        "beta.kubernetes.io/os",
        "beta.kubernetes.io/arch",
        "beta.kubernetes.io/instance-type",
        "topology.kubernetes.io/region",
        "topology.kubernetes.io/zone",
        "failure-domain.beta.kubernetes.io/region",
        "failure-domain.beta.kubernetes.io/zone",
        NULL,
    };
    const char *domain;
    return text_cut(arena, key, '/', &domain) &&
           (is_within(domain, "kubernetes.io") || is_within(domain, "k8s.io")) &&
           !is_within(domain, "node.kubernetes.io") &&
           !is_within(domain, "kubelet.kubernetes.io") && !text_in(key, allowed);
}

bool label_key_check(Spec *spec, const DocEntry *label) {
    if (!check_key(spec, "label", label->key, label))
        return false;
    if (!is_reserved_label(spec->arena, label->key))
        return true;
    findings_error(spec->findings, CODE_INVALID_LABEL, label->origin,
                   "kubelet may not give itself the label '%s', and would exit", label->key);
    findings_help(spec->findings, "use 'node.kubernetes.io/' or a prefix of your own, or "
                                  "set this label from the cluster's side");
    return false;
}

static void check_labels(Spec *spec) {
    size_t size = 0;
    DOC_EACH (label, spec_get(spec, SETTING_LABELS)) {
        size += label->key_size + strlen(label->value->text) + 2;
        if (label_key_check(spec, label))
            check_value(spec, "label", label->key, label);
    }
    if (size / 1024 >= LABELS_MAX_KIB)
        findings_add(spec->findings, spec_boot_severity(spec), CODE_TOO_LARGE, spec->merged.origin,
                     "the labels take %zu KiB, and kubelet cannot be started with %d or more",
                     size / 1024, LABELS_MAX_KIB);
}

static void check_taints(Spec *spec) {
    Doc *checked = doc_new_map(spec->arena);
    DOC_EACH (taint, spec_get(spec, SETTING_TAINTS)) {
        const char *key, *written = text_cut(spec->arena, taint->key, ':', &key);
        if (check_key(spec, "taint", key, taint))
            check_value(spec, "taint", key, taint);

        /* The EKS API spells effects as NO_SCHEDULE, and people copy that. */
        const Doc *effect = expect_choice(
            spec->findings,
            doc_new_string(spec->arena, text_replace(spec->arena, written, "_", ""), taint->origin),
            arena_printf(spec->arena, "the effect of the taint '%s'", key),
            STRINGS("NoSchedule", "PreferNoSchedule", "NoExecute"));
        if (!effect)
            continue;
        if (!text_equal(effect->text, written))
            findings_warn(spec->findings, CODE_VALUE_CORRECTED, taint->origin,
                          "kubelet does not know the effect '%s'; reading it as %s", written,
                          effect->text);
        doc_set(checked, arena_printf(spec->arena, "%s:%s", key, effect->text), taint->value);
    }
    spec->merged.settings[SETTING_TAINTS] = checked->count ? checked : NULL;
}

static void resolve_name(Spec *spec) {
    layer_take_name_flag(&spec->merged);
    if (spec_is_on(spec, SETTING_NAME_BY_INSTANCE_ID))
        spec_derive(spec, SETTING_NODE_NAME, spec->facts->instance_id, "the instance's ID");
    if (spec->merged.dialect->is_kubeadms || !eks_resolve_node_name(spec)) {
        spec_derive(spec, SETTING_NODE_NAME, spec_text(spec, SETTING_HOSTNAME),
                    "the host name that is set");
        spec_derive(spec, SETTING_NODE_NAME, spec->facts->hostname, "the instance's name");
        if (!spec_get(spec, SETTING_NODE_NAME))
            findings_error(spec->findings, CODE_NODE_NAME, spec->merged.origin,
                           "the node has no name: the machine's host name is not known");
    }

    Doc *name = spec_get(spec, SETTING_NODE_NAME);
    if (doc_string(name)) {
        name->text = text_lower(spec->arena, name->text); /* as kubelet does */
        if (!is_dns_name(name->text))
            findings_error(spec->findings, CODE_NODE_NAME, name->origin,
                           "'%s' is not a valid node name: it has to be a DNS name", name->text);
    }
}

void node_resolve(Spec *spec) {
    resolve_name(spec);
    check_labels(spec);
    check_taints(spec);
}

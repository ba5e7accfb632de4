/* nodeadm's NodeConfig, node.eks.aws/v1alpha1. */

#include <strings.h>

#include "../dialects.h"
#include "../fields.h"
#include "../primary.h"
#include "nodeboot/doc/toml.h"
#include "nodeboot/doc/yaml.h"
#include "nodeboot/spec/kubelet_tables.h"
#include "volumes.h"

/* As under nodeadm, false cannot undo an earlier true. */
static void read_outpost(Layer *layer, const Field *field, Doc *value, const char *what) {
    if (value->boolean)
        field_set(layer, field, value, what);
}

static void read_kubelet_config(Layer *layer, UNUSED const Field *field, Doc *value,
                                UNUSED const char *what) {
    layer_add_kubelet_config(layer, value);
}

static void read_flags(Layer *layer, UNUSED const Field *field, Doc *value, const char *what) {
    layer_add_kubelet_arguments(layer, expect_each(layer->findings, value, what, expect_string));
}

static void read_containerd_config(Layer *layer, const Field *field, Doc *value, const char *what) {
    const Source *source = source_embed(layer->findings->arena, value->origin, what, value->text);
    layer_set(layer, field->setting, toml_read(layer->findings, source, TOML_STRICT));
}

static Doc *expect_variables(Findings *findings, Doc *value, const char *what) {
    return expect_each(findings, expect_map(findings, value, what), what, expect_string);
}

static void read_environment(Layer *layer, const Field *field, Doc *value, const char *what) {
    layer_set(layer, field->setting, expect_each(layer->findings, value, what, expect_variables));
}

static const Field fields[] = {
    {"metadata", NULL, field_skip},
    {"status", NULL, field_skip},
    {"spec.cluster.name", expect_line, field_set, SETTING_CLUSTER_NAME},
    {"spec.cluster.apiServerEndpoint", expect_line, field_set, SETTING_ENDPOINT},
    {"spec.cluster.certificateAuthority", expect_base64, field_set, SETTING_CA},
    {"spec.cluster.cidr", expect_line, field_set, SETTING_SERVICE_CIDR},
    {"spec.cluster.enableOutpost", expect_bool, read_outpost, SETTING_OUTPOST},
    {"spec.cluster.id", expect_line, field_set, SETTING_CLUSTER_ID},
    {"spec.kubelet.config", expect_map, read_kubelet_config},
    {"spec.kubelet.flags", expect_list, read_flags},
    {"spec.kubelet.maxPodsExpression", expect_string, field_set, SETTING_MAX_PODS_EXPRESSION},
    {"spec.containerd.config", expect_string, read_containerd_config, SETTING_CONTAINERD_CONFIG},
    {"spec.containerd.baseRuntimeSpec", expect_map, field_set, SETTING_RUNTIME_SPEC},
    {"spec.instance.localStorage.strategy", NULL, field_set, SETTING_LOCAL_DISKS, "strategy",
     STRINGS("RAID0", "RAID10", "Mount", "None")},
    {"spec.instance.localStorage.mountPath", expect_line, field_set, SETTING_LOCAL_DISKS, "folder"},
    {"spec.instance.localStorage.disabledMounts", expect_words, field_set, SETTING_LOCAL_DISKS,
     "unbound"},
    {"spec.instance.storage.volumes", expect_list, read_volumes, SETTING_VOLUMES},
    {"spec.instance.environment", expect_map, read_environment, SETTING_ENVIRONMENT},
    {"spec.instance.network.nameservers", expect_words, field_set, SETTING_NAMESERVERS},
    {"spec.instance.network.domains", expect_words, field_set, SETTING_SEARCH_DOMAINS},
    {"spec.featureGates.InstanceIdNodeName", expect_bool, field_set, SETTING_NAME_BY_INSTANCE_ID},
    {"spec.featureGates.FastImagePull", expect_bool, field_set, SETTING_SOCI},
};

static const char *advise(Arena *arena, const char *key) {
    if (kubelet_find_ever(KUBELET_FIELDS, key))
        return arena_printf(arena, "did you mean 'spec.kubelet.config.%s'?", key);
    if (kubelet_find_ever(KUBELET_GATES, key))
        return "kubelet's feature gates go in spec.kubelet.config.featureGates";
    if (strcasestr(key, "labels"))
        return "labels go in spec.kubelet.flags, as --node-labels=KEY=VALUE";
    if (strcasestr(key, "taints"))
        return "taints go in spec.kubelet.flags, as --register-with-taints=KEY=VALUE:EFFECT";
    return NULL;
}

const FieldTable nodeadm_fields = {fields, COUNT_OF(fields), advise};

/* Takes the key out. nodeadm matches it in any letter case. */
static bool check_type(Findings *findings, Doc *doc, const char *key, const char *wanted) {
    DOC_EACH (entry, doc) {
        if (strcasecmp(entry->key, key) != 0)
            continue;
        doc_remove(doc, entry);
        if (text_equal(entry->value->text, wanted))
            return true;
        findings_error(findings, CODE_WRONG_KIND, entry->value->origin,
                       "a NodeConfig's %s is '%s', not '%s'", key, wanted, entry->value->text);
        return false;
    }
    findings_error(findings, CODE_WRONG_KIND, doc->origin, "this NodeConfig has no %s", key);
    findings_help(findings, "add the line '%s: %s'", key, wanted);
    return false;
}

void nodeadm_read(Reading *reading, const Source *source) {
    Findings *findings = reading->findings;
    Doc *doc = yaml_read(findings, source);
    if (doc_is(doc, DOC_NULL)) {
        findings_warn(findings, CODE_NO_EFFECT, (Origin){source, 1}, "this NodeConfig is empty");
        return;
    }
    if (!doc || !expect_map(findings, doc, "a NodeConfig")) {
        reading->partial = true;
        return;
    }

    /* If either kind or apiVersion is right, this is meant as a NodeConfig, so the rest is checked
     * too. */
    bool has_version = check_type(findings, doc, "apiVersion", "node.eks.aws/v1alpha1");
    if (!check_type(findings, doc, "kind", "NodeConfig") && !has_version) {
        reading->partial = true;
        return;
    }
    const DocEntry *cluster = doc_find(doc_get(doc, "spec"), bytes_of("cluster"));
    Layer *layer =
        reading_add_layer(reading, &nodeadm_dialect, cluster ? cluster->origin : doc->origin);
    fields_read(layer, &nodeadm_fields, doc);
}

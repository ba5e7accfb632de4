/* JoinConfiguration, v1beta3 and v1beta4. */

#include "kubeadm.h"
#include "nodeboot/base/clock.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/doc/yaml.h"

#define V1BETA3 "kubeadm.k8s.io/v1beta3"
#define V1BETA4 "kubeadm.k8s.io/v1beta4"
#define EXTRA_ARGS "nodeRegistration.kubeletExtraArgs"

enum { V1BETA4_MINOR = 31 };

static Doc *expect_token(Findings *findings, Doc *value, const char *what) {
    value->origin.secret = true;
    value = expect_line(findings, value, what);
    return value && *value->text ? value : NULL;
}

/* The key bootstrapToken has marked all that is below it. An endpoint or a hash has a colon, which
 * a token in the wrong place has not. */
static Doc *expect_public(Findings *findings, Doc *value, const char *what) {
    value->origin.secret = !strchr(value->text, ':') || redact_looks_secret(value->text);
    return expect_line(findings, value, what);
}

static Doc *expect_hashes(Findings *findings, Doc *value, const char *what) {
    value = expect_each(findings, expect_words(findings, value, what), what, expect_public);
    if (value)
        value->origin.secret = false;
    return value;
}

static Doc *expect_duration(Findings *findings, Doc *value, const char *what) {
    double seconds;
    if (duration_parse(value->text, &seconds))
        return doc_new_string(findings->arena, value->text, value->origin);
    findings_error(findings, CODE_INVALID_VALUE, value->origin,
                   "%s must be a duration with its unit, such as 5m", what);
    return NULL;
}

/* An empty string means the same as no value. */
static void set_if_given(Layer *layer, const Field *field, Doc *value, const char *what) {
    if (value->kind != DOC_STRING || *value->text)
        field_set(layer, field, value, what);
}

static void read_taints(Layer *layer, UNUSED const Field *field, Doc *value,
                        UNUSED const char *what) {
    layer_add_taint_list(layer, value);
}

static void add_argument(Layer *layer, const char *name, Doc *value, Origin origin) {
    Findings *findings = layer->findings;
    Doc *text = doc_is_set(value) ? expect_string(findings, value, "a value in " EXTRA_ARGS)
                                  : doc_new_string(findings->arena, "", origin);
    if (!text)
        return;
    Doc *argument = doc_new(findings->arena, DOC_MAP, origin);
    doc_set_string(argument, "name", name);
    doc_set(argument, "value", text);
    doc_append(doc_ensure(layer_ensure(layer, SETTING_KUBEADM_JOIN, DOC_MAP), "kubeletExtraArgs",
                          DOC_LIST),
               argument);
}

static void read_arguments(Layer *layer, UNUSED const Field *field, Doc *value, const char *what) {
    Findings *findings = layer->findings;
    if (value->kind != DOC_MAP && !expect_list(findings, value, what))
        return;
    DOC_EACH (entry, value) {
        const char *name = entry->key ? entry->key : doc_text_at(entry->value, "name");
        if (!*name) {
            findings_error(findings, CODE_MISSING_VALUE, entry->origin,
                           "an item of %s needs 'name' and 'value'", what);
            continue;
        }
        DOC_EACH (key, entry->key ? NULL : entry->value)
            key_is_known(findings, key, STRINGS("name", "value"), what);
        add_argument(layer, name, entry->key ? entry->value : doc_get(entry->value, "value"),
                     entry->origin);
    }
}

#define JOIN(target) set_if_given, SETTING_KUBEADM_JOIN, target

static const Field fields[] = {
    {"apiVersion", NULL, field_skip},
    {"kind", NULL, field_skip},
    {"caCertPath", expect_line, JOIN("caCertPath")},
    {"discovery.bootstrapToken.apiServerEndpoint", expect_public, JOIN("endpoint")},
    {"discovery.bootstrapToken.token", expect_token, JOIN("token")},
    {"discovery.bootstrapToken.caCertHashes", expect_hashes, JOIN("caCertHashes")},
    {"discovery.bootstrapToken.unsafeSkipCAVerification", expect_bool,
     JOIN("unsafeSkipCAVerification")},
    {"discovery.file.kubeConfigPath", expect_line, JOIN("discoveryFile")},
    {"discovery.tlsBootstrapToken", expect_token, set_if_given, SETTING_BOOTSTRAP_TOKEN},
    {"discovery.timeout", expect_duration, JOIN("timeouts.discovery")},
    {"nodeRegistration.name", expect_line, set_if_given, SETTING_NODE_NAME},
    {"nodeRegistration.criSocket", expect_line, JOIN("criSocket")},
    {"nodeRegistration.taints", expect_list, read_taints},
    {EXTRA_ARGS, NULL, read_arguments},
    {"nodeRegistration.ignorePreflightErrors", expect_words, JOIN("ignorePreflightErrors")},
    {"skipPhases", expect_words, JOIN("skipPhases")},
    {"patches.directory", expect_line, JOIN("patches")},
    {"timeouts.discovery", expect_duration, JOIN("timeouts.discovery")},
    {"timeouts.kubeletHealthCheck", expect_duration, JOIN("timeouts.kubeletHealthCheck")},
    {"timeouts.tlsBootstrap", expect_duration, JOIN("timeouts.tlsBootstrap")},
    {"dryRun", expect_bool, field_skip},
    {"controlPlane", NULL, field_skip},
    /* A worker's join pulls no image and waits for no control plane. */
    {"nodeRegistration.imagePullPolicy", NULL, field_skip},
    {"nodeRegistration.imagePullSerial", NULL, field_skip},
    {"timeouts.kubernetesAPICall", NULL, field_skip},
    {"timeouts.controlPlaneComponentHealthCheck", NULL, field_skip},
    {"timeouts.etcdAPICall", NULL, field_skip},
    {"timeouts.upgradeManifests", NULL, field_skip},
};

void join_config_set(Join *join, const char *path, Doc *value, const char *what) {
    ARRAY_EACH (field, fields) {
        if (text_equal(field->path, path))
            field_read(join->layer, field, value, what);
    }
}

static bool check_version(Join *join, const Doc *config) {
    const Doc *version = doc_get(config, "apiVersion"), *arguments = doc_at(config, EXTRA_ARGS);
    bool is_beta4 = text_equal(doc_string(version), V1BETA4);
    if (!is_beta4 && !text_equal(doc_string(version), V1BETA3)) {
        findings_error(join->findings, CODE_WRONG_KIND, version ? version->origin : config->origin,
                       "a JoinConfiguration's apiVersion is " V1BETA4 " or " V1BETA3 ", not '%s'",
                       doc_text_at(config, "apiVersion"));
        findings_help(join->findings, "'kubeadm config migrate' converts an older one");
        return false;
    }
    if (doc_is(arguments, is_beta4 ? DOC_MAP : DOC_LIST)) {
        findings_warn(join->findings, CODE_KUBEADM_CONFIG, arguments->origin,
                      "kubeadm itself refuses this form of kubeletExtraArgs, which is that of %s",
                      is_beta4 ? "v1beta3" : "v1beta4");
        findings_help(join->findings, "%s",
                      is_beta4 ? "write a list of 'name' and 'value'"
                               : "write a map of names to values");
    }
    unsigned minor = join_kubelet_minor(join);
    if (is_beta4 && minor < V1BETA4_MINOR)
        findings_warn(join->findings, CODE_KUBEADM_CONFIG, version->origin,
                      "kubeadm 1.%u itself refuses v1beta4, which came with 1.%d", minor,
                      V1BETA4_MINOR);
    return true;
}

static const Doc *find_join_configuration(Join *join, const Doc *documents) {
    const Doc *found = NULL;
    DOC_EACH (document, documents) {
        const char *kind = doc_text_at(document->value, "kind");
        if (text_equal(kind, "JoinConfiguration") && found) {
            findings_error(join->findings, CODE_KUBEADM_CONFIG, document->origin,
                           "this is a second JoinConfiguration");
        } else if (text_equal(kind, "JoinConfiguration")) {
            found = document->value;
        } else if (doc_get(document->value, "write_files")) {
            findings_error(join->findings, CODE_SCRIPT_HEADER, document->origin,
                           "this is cloud-config without its header, so cloud-init ignores it");
            findings_help(join->findings, "make '#cloud-config' the first line, or the second "
                                          "after '## template: jinja'");
            return NULL;
        } else {
            findings_warn(join->findings, CODE_EXTRA_DOCUMENT, document->origin,
                          "a join reads only the JoinConfiguration, so this document of kind '%s' "
                          "is ignored",
                          kind);
            if (text_equal(kind, "KubeletConfiguration"))
                findings_help(join->findings,
                              "only patches.directory changes a joining node's config");
        }
    }
    if (documents && !found)
        findings_error(join->findings, CODE_WRONG_KIND, documents->origin,
                       "this file has no document with 'kind: JoinConfiguration'");
    return found;
}

void join_config_read(Join *join, const Doc *path) {
    const Source *source =
        join->given_config ? join->given_config : join_open(join, path->text, path->origin);
    const Doc *config =
        source ? find_join_configuration(join, yaml_read_all(join->findings, source)) : NULL;
    const Doc *control_plane = doc_get(config, "controlPlane"),
              *dry_run = doc_get(config, "dryRun");
    if (doc_is_set(control_plane))
        join_leave_to_kubeadm(join, control_plane->origin,
                              "a control-plane join (controlPlane, or --control-plane)");
    else if (doc_bool(dry_run, false))
        join_leave_to_kubeadm(join, dry_run->origin, "a join with dryRun");
    else if (config && check_version(join, config))
        fields_read(join->layer, &(FieldTable){fields, COUNT_OF(fields)}, config);
    else
        join->reading->partial = true;
}

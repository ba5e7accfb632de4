/* The options and variables of bootstrap.sh. */

#include "../fields.h"
#include "al2.h"
#include "nodeboot/base/suggest.h"
#include "nodeboot/dialect/call.h"
#include "nodeboot/doc/toml.h"

/* bootstrap.sh takes exactly "true", and any other word as false. */
static Doc *expect_true(Findings *findings, Doc *value, const char *what) {
    if (!text_in(value->text, STRINGS("true", "false")))
        findings_warn(findings, value->origin,
                      "%s takes anything but 'true' as false, and so '%s' too", what, value->text);
    return doc_new_bool(findings->arena, text_equal(value->text, "true"), value->origin);
}

static void read_extra_arguments(Layer *layer, UNUSED const Field *field, Doc *value,
                                 UNUSED const char *what) {
    /* The string went into a unit file, where %% is how a % is written. */
    Doc *strings = doc_new(value->arena, DOC_LIST, value->origin);
    doc_append(strings,
               doc_new_string(value->arena, text_replace(value->arena, value->text, "%%", "%"),
                              value->origin));
    layer_add_kubelet_arguments(layer, strings);
}

/* Comes after --service-ipv6-cidr and --ip-family. */
static void read_ipv4_cidr(Layer *layer, const Field *field, Doc *value, const char *what) {
    if (layer->settings[SETTING_SERVICE_CIDR] ||
        text_equal(doc_string(layer->settings[SETTING_IP_FAMILY]), "ipv6"))
        findings_warn(layer->findings, value->origin, "%s is ignored, since the cluster is IPv6",
                      what);
    else
        field_set(layer, field, value, what);
}

static void read_runtime(Layer *layer, UNUSED const Field *field, Doc *value, const char *what) {
    if (text_equal(value->text, "containerd"))
        return;
    findings_error(layer->findings, value->origin,
                   "%s cannot be '%s': kubelet has had no Docker support since 1.24", what,
                   value->text);
    findings_help(layer->findings, "remove it, or write 'containerd'");
}

static void only_for_docker(Layer *layer, UNUSED const Field *field, Doc *value, const char *what) {
    value->origin.secret = *value->text == '{';
    if (!text_equal(value->text, "false"))
        findings_warn(layer->findings, value->origin,
                      "%s only has a meaning for Docker; it is ignored", what);
}

static void only_for_the_script(Layer *layer, UNUSED const Field *field, Doc *value,
                                const char *what) {
    findings_note(
        layer->findings, value->origin,
        "%s is not needed: nodeboot makes its own requests, and retries until they succeed", what);
}

/* The path of a row is its option, or NULL if there is only the variable. The one row
 * without a reader names a file. */
static const struct {
    const char *variable;
    Field field;
} options[] = {
    {"APISERVER_ENDPOINT", {"--apiserver-endpoint", expect_line, field_set, SETTING_ENDPOINT}},
    {"B64_CLUSTER_CA", {"--b64-cluster-ca", expect_base64, field_set, SETTING_CA}},
    {"KUBELET_EXTRA_ARGS", {"--kubelet-extra-args", NULL, read_extra_arguments}},
    {"USE_MAX_PODS", {"--use-max-pods", expect_true, field_set, SETTING_USE_MAX_PODS}},
    {"DNS_CLUSTER_IP", {"--dns-cluster-ip", expect_words, field_set, SETTING_DNS}},
    {"IP_FAMILY",
     {"--ip-family", NULL, field_set, SETTING_IP_FAMILY, .choices = STRINGS("ipv4", "ipv6")}},
    {"SERVICE_IPV6_CIDR", {"--service-ipv6-cidr", expect_line, field_set, SETTING_SERVICE_CIDR}},
    {"SERVICE_IPV4_CIDR",
     {"--service-ipv4-cidr", expect_line, read_ipv4_cidr, SETTING_SERVICE_CIDR}},
    {"ENABLE_LOCAL_OUTPOST", {"--enable-local-outpost", expect_true, field_set, SETTING_OUTPOST}},
    {"CLUSTER_ID", {"--cluster-id", expect_line, field_set, SETTING_CLUSTER_ID}},
    {"CONTAINER_RUNTIME", {"--container-runtime", NULL, read_runtime}},
    {"LOCAL_DISKS",
     {"--local-disks", NULL, field_set, SETTING_LOCAL_DISKS, "strategy",
      STRINGS("RAID0", "RAID10", "Mount", "None")}},
    {"CONTAINERD_CONFIG_FILE", {"--containerd-config-file", NULL, NULL, SETTING_CONTAINERD_FILE}},
    {"PAUSE_CONTAINER_ACCOUNT",
     {"--pause-container-account", expect_line, field_set, SETTING_PAUSE_PARTS, "account"}},
    {"PAUSE_CONTAINER_VERSION",
     {"--pause-container-version", expect_line, field_set, SETTING_PAUSE_PARTS, "version"}},
    {"PAUSE_CONTAINER_IMAGE", {NULL, expect_line, field_set, SETTING_PAUSE_PARTS, "repository"}},
    {"MOUNT_BPF_FS", {"--mount-bpf-fs", expect_true, field_set, SETTING_MOUNT_BPF}},
    {"DOCKER_CONFIG_JSON", {"--docker-config-json", NULL, only_for_docker}},
    {"ENABLE_DOCKER_BRIDGE", {"--enable-docker-bridge", NULL, only_for_docker}},
    {"API_RETRY_ATTEMPTS", {"--aws-api-retry-attempts", NULL, only_for_the_script}},
    {"IMDS_ENDPOINT", {NULL, NULL, only_for_the_script}},
    {"IMDS_TOKEN_TTL_SECONDS", {NULL, NULL, only_for_the_script}},
    {"IMDS_RETRIES", {NULL, NULL, only_for_the_script}},
    {"IMDS_RETRY_DELAY_SECONDS", {NULL, NULL, only_for_the_script}},
    {"IMDS_DEBUG", {NULL, NULL, only_for_the_script}},
    {"MOUNT_BPF_FS_DEBUG", {NULL, NULL, only_for_the_script}},
    {"PRIVATE_DNS_NAME_MAX_ATTEMPTS", {NULL, NULL, only_for_the_script}},
    {"PRIVATE_DNS_NAME_ATTEMPT_INTERVAL", {NULL, NULL, only_for_the_script}},
};
enum { OPTION_COUNT = COUNT_OF(options) };

static size_t find_option(const char *name) {
    size_t index = 0;
    while (index < OPTION_COUNT && !text_equal(options[index].field.path, name))
        index++;
    return index;
}

static void report_stray(Findings *findings, const Doc *word) {
    const char *name;
    text_cut(findings->arena, word->text, '=', &name);
    Suggestion suggestion = {name};
    ARRAY_EACH (option, options) {
        if (option->field.path)
            suggestion_offer(&suggestion, option->field.path);
    }
    if (find_option(name) < OPTION_COUNT) {
        findings_warn(findings, word->origin,
                      "bootstrap.sh does not take %s with '='; it is ignored, as it was there",
                      name);
        findings_help(findings, "write a space in place of the '='");
        return;
    }
    findings_warn(findings, word->origin, "bootstrap.sh has no use for '%s'; it is ignored", name);
    if (suggestion.nearest)
        findings_suggest(findings, suggestion.nearest);
    else
        findings_help(findings,
                      "kubelet's own flags go in one quoted string after --kubelet-extra-args");
}

static void read_positional(Layer *layer, Doc *word) {
    if (!*text_trim(word->arena, word->text))
        return;
    if (*word->text == '-' || layer->settings[SETTING_CLUSTER_NAME])
        report_stray(layer->findings, word);
    else
        layer_set(layer, SETTING_CLUSTER_NAME, word);
}

static void read_arguments(Scripts *scripts, Arguments arguments, Layer *layer,
                           Doc *given[OPTION_COUNT]) {
    Findings *findings = layer->findings;
    for (size_t i = 1; i < arguments.count; i++) {
        Doc *word = arguments.items[i];
        size_t index = find_option(word->text);
        const char *next = argument_text(arguments, i + 1);

        if (is_unknown(word)) {
            scripts_refuse(scripts, layer->origin, "an argument of bootstrap.sh", word);
        } else if (text_in(word->text, STRINGS("-h", "--help"))) {
            findings_error(findings, word->origin, "with %s, bootstrap.sh only prints its usage",
                           word->text);
        } else if (index == OPTION_COUNT) {
            read_positional(layer, word);
        } else if (i + 1 == arguments.count ||
                   (next && find_option(next) < OPTION_COUNT &&
                    options[index].field.read != read_extra_arguments)) {
            findings_error(findings, word->origin, "%s has no value", word->text);
            findings_help(findings, "if a variable follows it, that variable is empty or not set");
        } else {
            if (given[index])
                findings_warn(findings, given[index]->origin,
                              "%s is given again later, so this value is ignored", word->text);
            given[index] = arguments.items[++i];
        }
    }
}

/* bootstrap.sh asks EKS for both unless it has both. */
static void drop_lone_cluster_value(Layer *layer) {
    Doc **endpoint = &layer->settings[SETTING_ENDPOINT], **ca = &layer->settings[SETTING_CA];
    if (!*endpoint == !*ca)
        return;
    findings_warn(layer->findings, (*endpoint ? *endpoint : *ca)->origin,
                  "--apiserver-endpoint and --b64-cluster-ca only count together; both come from "
                  "EKS instead");
    *endpoint = *ca = NULL;
}

/* These reached the AWS CLI that bootstrap.sh ran. */
static bool steers_requests(const char *name) {
    return text_in(name, PROXY_VARIABLES) || text_equal(name, "AWS_CA_BUNDLE") ||
           text_after(name, "AWS_ENDPOINT_URL") || text_after(name, "AWS_USE_");
}

bool call_uses_variable(const char *name) {
    ARRAY_EACH (option, options) {
        if (text_equal(option->variable, name))
            return true;
    }
    return steers_requests(name);
}

static void read_containerd_file(const Scripts *scripts, const Shell *shell, const Doc *path,
                                 Layer *layer) {
    const Doc *content = shell_read_file(shell, path);
    if (!is_unknown(content))
        layer_set(layer, SETTING_CONTAINERD_FILE,
                  toml_read(layer->findings,
                            source_embed(shell->arena, content->origin, path->text, content->text),
                            TOML_STRICT));
    else if (scripts->is_real_call)
        findings_error(layer->findings, path->origin, "containerd's config file %s cannot be read",
                       path->text);
    else
        findings_warn(layer->findings, path->origin,
                      "%s replaces containerd's config on a node; no script writes it, so it is "
                      "not in this result",
                      path->text);
}

void bootstrap_call_read(Scripts *scripts, Shell *shell, Arguments arguments, Layer *layer) {
    Doc *given[OPTION_COUNT] = {0};
    size_t errors = findings_errors(layer->findings);
    read_arguments(scripts, arguments, layer, given);

    /* An option wins over its variable, even if it is empty, and empty means the default. */
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        const Field *field = &options[i].field;
        const char *what = given[i] ? field->path : options[i].variable;
        Doc *value = given[i] ? given[i] : shell_getenv(shell, what);

        if (is_unknown(value))
            scripts_refuse(scripts, layer->origin,
                           arena_printf(shell->arena, "the value of bootstrap.sh's %s", what),
                           value);
        else if (value && *value->text && field->read)
            field_read(layer, field, doc_copy(shell->arena, value), what);
        else if (value && *value->text)
            read_containerd_file(scripts, shell, value, layer);
    }
    DOC_EACH (variable, shell->exported) {
        Doc *value = shell_getenv(shell, variable->key);
        if (doc_string(value) && steers_requests(variable->key))
            doc_set(layer_ensure(layer, SETTING_OWN_ENVIRONMENT, DOC_MAP), variable->key, value);
    }
    if (findings_errors(layer->findings) == errors)
        drop_lone_cluster_value(layer);
}

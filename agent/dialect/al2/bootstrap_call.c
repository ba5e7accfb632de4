/* The options and variables of bootstrap.sh. */

#include "../fields.h"
#include "edits_internal.h"
#include "nodeboot/base/suggest.h"
#include "nodeboot/doc/toml.h"

#define REPLACED "replaced_"

/* bootstrap.sh takes exactly "true", and any other word as false. */
static Doc *expect_true(Findings *findings, Doc *value, const char *what) {
    if (!TEXT_IN(value->text, "true", "false"))
        findings_warn(findings, CODE_BOOTSTRAP_ARGUMENT, value->origin,
                      "%s takes anything but 'true' as false, and so '%s' too", what, value->text);
    return doc_new_bool(findings->arena, text_equal(value->text, "true"), value->origin);
}

/* The string went into a unit file, where %% is how a % is written. */
static void add_string(Doc *strings, Bytes text, Origin origin) {
    Arena *arena = strings->arena;
    doc_append(
        strings,
        doc_new_string(arena, text_replace(arena, bytes_text(arena, text), "%%", "%"), origin));
}

/* Where an edit has only added flags at the end, those of the call keep their own origin. */
void bootstrap_add_extra_arguments(const Edits *edits, Layer *layer, const Doc *value) {
    Doc *strings = doc_new(value->arena, DOC_LIST, value->origin);
    const Doc *passed = edits->passed_arguments;
    const char *added = doc_string(passed) && !strchr(passed->text, '\\')
                            ? text_after(value->text, passed->text)
                            : NULL;
    if (added && *added == ' ')
        add_string(strings, bytes_of(passed->text), passed->origin);
    add_string(strings, bytes_of(added && *added == ' ' ? added : value->text), value->origin);
    layer_add_kubelet_arguments(layer, strings);
}

/* Comes after --service-ipv6-cidr and --ip-family. */
static void read_ipv4_cidr(Layer *layer, const Field *field, Doc *value, const char *what) {
    if (layer->settings[SETTING_SERVICE_CIDR] ||
        text_equal(doc_string(layer->settings[SETTING_IP_FAMILY]), "ipv6"))
        findings_warn(layer->findings, CODE_NO_EFFECT, value->origin,
                      "%s is ignored, since the cluster is IPv6", what);
    else
        field_set(layer, field, value, what);
}

static void read_runtime(Layer *layer, UNUSED const Field *field, Doc *value, const char *what) {
    if (text_equal(value->text, "containerd"))
        return;
    findings_error(layer->findings, CODE_BOOTSTRAP_ARGUMENT, value->origin,
                   "%s cannot be '%s': kubelet has had no Docker support since 1.24", what,
                   value->text);
    findings_help(layer->findings, "remove it, or write 'containerd'");
}

static void only_for_docker(Layer *layer, UNUSED const Field *field, Doc *value, const char *what) {
    value->origin.secret = *value->text == '{';
    if (!text_equal(value->text, "false"))
        findings_warn(layer->findings, CODE_NO_EFFECT, value->origin,
                      "%s only has a meaning for Docker; it is ignored", what);
}

static void only_for_the_script(Layer *layer, UNUSED const Field *field, Doc *value,
                                const char *what) {
    findings_note(
        layer->findings, CODE_NO_EFFECT, value->origin,
        "%s is not needed: nodeboot makes its own requests, and retries until they succeed", what);
}

/* The path of a row is its option, or NULL if there is only the variable. The rows without a reader
 * are for the extra arguments, and for a file. */
static const struct {
    const char *variable;
    Field field;
} options[] = {
    {"APISERVER_ENDPOINT", {"--apiserver-endpoint", expect_line, field_set, SETTING_ENDPOINT}},
    {"B64_CLUSTER_CA", {"--b64-cluster-ca", expect_base64, field_set, SETTING_CA}},
    {"KUBELET_EXTRA_ARGS", {"--kubelet-extra-args", NULL, NULL, SETTING_KUBELET_FLAGS}},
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
        findings_warn(findings, CODE_BOOTSTRAP_ARGUMENT, word->origin,
                      "bootstrap.sh does not take %s with '='; it is ignored, as it was there",
                      name);
        findings_help(findings, "write a space in place of the '='");
        return;
    }
    findings_warn(findings, CODE_BOOTSTRAP_ARGUMENT, word->origin,
                  "bootstrap.sh has no use for '%s'; it is ignored", name);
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

static void read_arguments(Edits *edits, const Doc *arguments, Layer *layer,
                           Doc *given[OPTION_COUNT]) {
    Findings *findings = layer->findings;
    DOC_EACH (entry, arguments) {
        Doc *word = entry->value;
        size_t index = find_option(word->text);
        const char *next = entry->next ? doc_string(entry->next->value) : NULL;

        if (!doc_string(word)) {
            edits_refuse(edits, layer->origin, "an argument of bootstrap.sh", word);
        } else if (TEXT_IN(word->text, "-h", "--help")) {
            findings_error(findings, CODE_BOOTSTRAP_ARGUMENT, word->origin,
                           "with %s, bootstrap.sh only prints its usage", word->text);
        } else if (index == OPTION_COUNT) {
            read_positional(layer, word);
        } else if (!entry->next || (next && find_option(next) < OPTION_COUNT &&
                                    options[index].field.setting != SETTING_KUBELET_FLAGS)) {
            findings_error(findings, CODE_BOOTSTRAP_ARGUMENT, word->origin, "%s has no value",
                           word->text);
            findings_help(findings, "if a variable follows it, that variable is empty or not set");
        } else {
            if (given[index])
                findings_warn(findings, CODE_VALUE_LOST, given[index]->origin,
                              "%s is given again later, so this value is ignored", word->text);
            entry = entry->next;
            given[index] = entry->value;
        }
    }
}

/* bootstrap.sh asks EKS for both unless it has both. */
static void drop_lone_cluster_value(Layer *layer) {
    Doc **endpoint = &layer->settings[SETTING_ENDPOINT], **ca = &layer->settings[SETTING_CA];
    if (!*endpoint == !*ca)
        return;
    findings_warn(layer->findings, CODE_BOOTSTRAP_ARGUMENT, (*endpoint ? *endpoint : *ca)->origin,
                  "--apiserver-endpoint and --b64-cluster-ca only count together; both come from "
                  "EKS instead");
    *endpoint = *ca = NULL;
}

/* These reached the AWS CLI that bootstrap.sh ran. */
static bool steers_requests(const char *name) {
    return text_in(name, PROXY_VARIABLES) || text_equal(name, "AWS_CA_BUNDLE") ||
           text_after(name, "AWS_ENDPOINT_URL") || text_after(name, "AWS_USE_");
}

/* bootstrap.sh sets these itself, whatever was exported. Their names make people try. */
static const struct {
    const char *variable, *help;
} overwritten_variables[] = {
    {"MAX_PODS", "pass --use-max-pods false, and --max-pods in --kubelet-extra-args"},
    {"KUBELET_ARGS", "export KUBELET_EXTRA_ARGS, or pass --kubelet-extra-args"},
    {"PAUSE_CONTAINER", "export PAUSE_CONTAINER_IMAGE and PAUSE_CONTAINER_VERSION"},
};

bool call_uses_variable(const char *name) {
    ARRAY_EACH (row, overwritten_variables) {
        if (text_equal(row->variable, name))
            return true;
    }
    ARRAY_EACH (option, options) {
        if (text_equal(option->variable, name))
            return true;
    }
    return steers_requests(name) ||
           TEXT_IN(name, REPLACED "kubelet_extra_args", REPLACED "use_max_pods");
}

static const char *absolute_path(Arena *arena, const BootstrapCall *call, const char *path) {
    if (*path == '/' || !call->directory)
        return path;
    while (text_after(path, "./"))
        path += 2;
    return arena_printf(arena, "%s/%s", text_without_suffix(arena, call->directory, "/"), path);
}

static void read_containerd_file(Edits *edits, const BootstrapCall *call, const Doc *path,
                                 Layer *layer) {
    const Source *source =
        edits_source(edits, call->files, absolute_path(edits->arena, call, path->text));
    if (source)
        layer_set(layer, SETTING_CONTAINERD_FILE, toml_read(layer->findings, source, TOML_STRICT));
    else if (edits->is_real_call)
        findings_error(layer->findings, CODE_BOOTSTRAP_ARGUMENT, path->origin,
                       "containerd's config file '%s' cannot be read", path->text);
    else if (!doc_get(call->files, absolute_path(edits->arena, call, path->text)))
        findings_warn(layer->findings, CODE_SCRIPT_UNKNOWN, path->origin,
                      "'%s' replaces containerd's config on a node; no script writes it, so it is "
                      "not in this result",
                      path->text);
}

/* A script may well export a variable and also pass it, alone or among other flags. */
static void warn_if_replaced(Findings *findings, const Doc *environment, size_t index,
                             const Doc *given) {
    Arena *arena = findings->arena;
    const Field *field = &options[index].field;
    const char *name = options[index].variable;
    const Doc *earlier = doc_get(environment, name);
    /* The wrapper puts two options into their variables itself, and says what was there. */
    if (!given) {
        given = earlier;
        earlier = doc_get(environment, arena_printf(arena, REPLACED "%s", text_lower(arena, name)));
    }
    bool is_flags = field->setting == SETTING_KUBELET_FLAGS;
    if (!doc_string(earlier) || !*earlier->text || !doc_string(given) ||
        (is_flags ? arguments_include(arena, given->text, earlier->text)
                  : text_equal(given->text, earlier->text)))
        return;
    /* The user has no line for a call that EKS or Karpenter adds. */
    findings_warn(
        findings, CODE_VALUE_LOST, origin_is_made(given->origin) ? earlier->origin : given->origin,
        "the value that %s had is lost, since the call's %s replaces it", name, field->path);
    if (is_flags)
        findings_help(findings,
                      "pass all the flags in the option; for a managed node group's call, have sed "
                      "extend KUBELET_EXTRA_ARGS=$2 in bootstrap.sh");
}

static void warn_of_overwritten_variables(Findings *findings, const Doc *environment,
                                          const Doc *extra_arguments) {
    ARRAY_EACH (row, overwritten_variables) {
        const Doc *exported = doc_get(environment, row->variable);
        if (!doc_string(exported) ||
            strstr(extra_arguments ? extra_arguments->text : "", exported->text))
            continue;
        findings_warn(findings, CODE_NO_EFFECT, exported->origin,
                      "the exported %s has no effect, since bootstrap.sh sets it itself",
                      row->variable);
        findings_help(findings, "%s", row->help);
    }
}

/* Returns the extra arguments, or NULL. */
static Doc *read_options(Edits *edits, const BootstrapCall *call, Layer *layer,
                         bool *ret_has_containerd_file) {
    Arena *arena = edits->arena;
    Doc *given[OPTION_COUNT] = {0}, *extra_arguments = NULL;
    read_arguments(edits, call->arguments, layer, given);

    /* An option wins over its variable, even if it is empty, and empty means the default. */
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        const Field *field = &options[i].field;
        const char *what = given[i] ? field->path : options[i].variable;
        const Doc *value = given[i] ? given[i] : doc_get(call->environment, what);
        warn_if_replaced(layer->findings, call->environment, i, given[i]);

        if (value && !doc_string(value)) {
            edits_refuse(edits, layer->origin,
                         arena_printf(arena, "the value of bootstrap.sh's %s", what), value);
        } else if (!value || !*value->text) {
            continue;
        } else if (field->read) {
            field_read(layer, field, doc_copy(arena, value), what);
        } else if (field->setting == SETTING_KUBELET_FLAGS) {
            extra_arguments = doc_copy(arena, value);
        } else if (!text_equal(value->text, PATH_CONTAINERD_TEMPLATE)) {
            read_containerd_file(edits, call, value, layer);
            *ret_has_containerd_file = true;
        }
    }
    return extra_arguments;
}

void bootstrap_call(Edits *edits, const BootstrapCall *call, Layer *layer) {
    size_t errors = findings_errors(layer->findings);
    bool has_containerd_file = false;
    Doc *extra_arguments = read_options(edits, call, layer, &has_containerd_file);
    warn_of_overwritten_variables(layer->findings, call->environment, extra_arguments);
    DOC_EACH (variable, call->environment) {
        if (doc_string(variable->value) && steers_requests(variable->key))
            doc_set(layer_ensure(layer, SETTING_OWN_ENVIRONMENT, DOC_MAP), variable->key,
                    variable->value);
    }
    if (findings_errors(layer->findings) == errors)
        drop_lone_cluster_value(layer);
    edits->layer = layer;
    edits->extra_arguments = extra_arguments;
    edits->passed_arguments = call->passed_arguments;
    edits->has_containerd_file = has_containerd_file;
    edits_take(edits, call->files);
}

/* Windows user data, read for its call of Start-EKSBootstrap.ps1. No node of ours boots from it. */

#include "../dialects.h"
#include "../eks_defaults.h"
#include "../fields.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/base/suggest.h"
#include "nodeboot/spec/kubelet_tables.h"
#include "nodeboot/userdata/template.h"
#include "powershell.h"

#define SCRIPT "Start-EKSBootstrap.ps1"

static void add_defaults(Spec *spec, Layer *defaults) {
    eks_add_amazon_linux_defaults(spec, defaults);
}

static const Dialect windows_dialect = {
    .id = "windows",
    .name = SCRIPT,
    .spelling = {[SETTING_CLUSTER_NAME] = "-EKSClusterName",
                 [SETTING_ENDPOINT] = "-APIServerEndpoint",
                 [SETTING_CA] = "-Base64ClusterCA",
                 [SETTING_SERVICE_CIDR] = "-ServiceCIDR",
                 [SETTING_DNS] = "-DNSClusterIP"},
    .add_defaults = add_defaults,
};

static void read_extra_arguments(Layer *layer, UNUSED const Field *field, Doc *value,
                                 UNUSED const char *what) {
    Doc *strings = doc_new(value->arena, DOC_LIST, value->origin);
    doc_append(strings, value);
    layer_add_kubelet_arguments(layer, strings);
}

static void only_on_windows(Layer *layer, UNUSED const Field *field, Doc *value, const char *what) {
    if (!TEXT_IN(value->text, "", "containerd"))
        findings_warn(layer->findings, CODE_WINDOWS, value->origin,
                      "%s only has a meaning on Windows; it is not in the result", what);
}

static const Field parameters[] = {
    {"-EKSClusterName", expect_line, field_set, SETTING_CLUSTER_NAME},
    {"-APIServerEndpoint", expect_line, field_set, SETTING_ENDPOINT},
    {"-Base64ClusterCA", expect_base64, field_set, SETTING_CA},
    {"-KubeletExtraArgs", NULL, read_extra_arguments},
    {"-DNSClusterIP", expect_words, field_set, SETTING_DNS},
    {"-ServiceCIDR", expect_line, field_set, SETTING_SERVICE_CIDR},
    {"-KubeProxyExtraArgs", NULL, only_on_windows},
    {"-ExcludedSnatCIDRs", NULL, only_on_windows},
    {"-ContainerRuntime", NULL, only_on_windows},
    {"-Endpoint", NULL, only_on_windows},
};

/* Says what to write for an option of Linux's bootstrap.sh, or for one of kubelet's flags. */
static bool help_with_linux_option(Findings *findings, const char *text) {
    static const char *const renamed[][2] = {{"b64-cluster-ca", "base64clusterca"},
                                             {"cluster-name", "eksclustername"},
                                             {"service-ipv4-cidr", "servicecidr"}};
    const char *option;
    text_cut(findings->arena, text + strspn(text, "-"), '=', &option);
    const char *name = text_replace(findings->arena, option, "-", "");
    ARRAY_EACH (row, renamed)
        name = text_equal(option, (*row)[0]) ? (*row)[1] : name;
    ARRAY_EACH (field, parameters) {
        if (strcasecmp(field->path + 1, name) == 0) {
            findings_help(findings, "write %s, then a space and the value", field->path);
            return true;
        }
    }
    if (!kubelet_find_ever(KUBELET_FLAGS, option))
        return false;
    findings_help(findings, "kubelet's flags go in one quoted value of -KubeletExtraArgs");
    return true;
}

/* A name may be in any letter case, and cut short for as long as it is the only one. */
static const Field *find_parameter(Findings *findings, const Doc *name) {
    Suggestion suggestion = {name->text};
    const Field *found = NULL;
    size_t count = 0;
    ARRAY_EACH (field, parameters) {
        suggestion_offer(&suggestion, field->path);
        if (strncasecmp(field->path + 1, name->text, name->text_size) == 0) {
            found = field;
            count++;
        }
    }
    if (count == 1)
        return found;
    findings_error(findings, CODE_BOOTSTRAP_ARGUMENT, name->origin, SCRIPT " has %s parameter -%s",
                   count ? "more than one" : "no",
                   redact_fragment(findings->arena, name->origin, name->text));
    if (!count && !help_with_linux_option(findings, name->text))
        findings_suggest(findings, suggestion.nearest);
    return NULL;
}

static void read_argument(Reading *reading, Layer *layer, const Field *field, Doc *value) {
    if (!doc_is_set(value) && field->read != only_on_windows) {
        findings_error(layer->findings, CODE_SCRIPT_UNKNOWN, value->origin,
                       "%s depends on %s, which only running the script would tell", field->path,
                       redact_looks_secret(value->text) ? REDACT_HIDDEN : value->text);
        reading->partial = true;
    } else {
        field_read(layer, field, value, field->path);
    }
}

/* Reports an option such as --kubelet-extra-args, and returns the last word that belongs to it. */
static const PowerShellWord *skip_linux_option(Findings *findings, const PowerShellWord *word,
                                               const PowerShellWord *end) {
    const char *name;
    bool has_value = text_cut(findings->arena, word->value->text, '=', &name);
    findings_warn(findings, CODE_BOOTSTRAP_ARGUMENT, word->value->origin,
                  "'%s' is written as on Linux, so " SCRIPT " does not know it; it is ignored",
                  redact_fragment(findings->arena, word->value->origin, name));
    help_with_linux_option(findings, name);
    return word + (!has_value && word + 1 < end && !word[1].is_parameter);
}

static void read_call(Reading *reading, Layer *layer, const PowerShellWord *word,
                      const PowerShellWord *end) {
    for (; word < end; word++) {
        if (!word->is_parameter && text_after(word->value->text, "--")) {
            word = skip_linux_option(layer->findings, word, end);
        } else if (word + 1 == end && text_equal(word->value->text, "\\")) {
            findings_warn(layer->findings, CODE_SCRIPT_MISTAKE, word->value->origin,
                          "in PowerShell a '\\' does not continue a line, so the call ends here");
            findings_help(layer->findings, "end the line with a backtick");
        } else if (!word->is_parameter && layer->settings[SETTING_CLUSTER_NAME]) {
            if (!text_equal(word->value->text, ","))
                findings_warn(layer->findings, CODE_BOOTSTRAP_ARGUMENT, word->value->origin,
                              "this belongs to no parameter, and is ignored; a value with spaces "
                              "needs quotes");
        } else if (!word->is_parameter) {
            read_argument(reading, layer, &parameters[0], word->value);
        } else {
            const Field *field = find_parameter(layer->findings, word->value);
            bool has_value = word + 1 < end && !word[1].is_parameter;
            if (field && !has_value)
                findings_error(layer->findings, CODE_BOOTSTRAP_ARGUMENT, word->value->origin,
                               "%s has no value", field->path);
            word += has_value;
            if (field && has_value)
                read_argument(reading, layer, field, word->value);
        }
    }
}

/* The call's first argument, or NULL if the command is another. */
static const PowerShellWord *find_call(const PowerShellCommand *command) {
    const PowerShellWord *word = command->words.items;
    word += command->words.count > 1 && TEXT_IN(word->value->text, "&", ".");
    /* The image sets this variable for the user data that EKS merges in. */
    return strcasestr(word->value->text, SCRIPT) ||
                   strcasestr(word->value->text, "$EKSBootstrapScriptFile")
               ? word + 1
               : NULL;
}

/* `${name}` is a variable in PowerShell too, so it only counts if the script never sets it. */
static void point_out_placeholder(Findings *findings, const Source *source, const Doc *variables) {
    Arena *arena = findings->arena;
    for (const char *at = source->text.data; (at = template_next_placeholder(at)); at++) {
        const char *name = arena_copy(arena, at + 2, strspn(at + 2, TEXT_ALNUM "_:"));
        if (!strchr(name, ':') && !doc_get(variables, text_lower(arena, name))) {
            template_report(findings, source, at);
            return;
        }
    }
}

void windows_read(Reading *reading, const Source *source) {
    Findings *findings = reading->findings;
    size_t errors = findings_errors(findings);
    const char *open = strcasestr(source->text.data, "<powershell>"),
               *start = open ? open + strlen("<powershell>") : source->text.data;
    const char *close = strcasestr(start, "</powershell>");
    PowerShellScript script =
        powershell_read(findings, source, start, close ? close : start + strlen(start));
    findings_note(
        findings, CODE_WINDOWS, (Origin){source},
        "this is for Windows, where nodeboot does not run; it can be checked and converted");

    Layer *layer = NULL;
    VECTOR_EACH (command, &script.commands) {
        const PowerShellWord *first = find_call(command);
        Origin origin = command->words.items[0].value->origin;
        if (!first) {
            reading->has_foreign_commands |=
                !TEXT_IN(command->words.items[0].value->text, "if", "else", "0") &&
                !command->is_conditional;
        } else if (command->is_conditional) {
            findings_error(findings, CODE_SCRIPT_UNKNOWN, origin,
                           "whether this call is made depends on a condition, which only running "
                           "the script would tell");
            reading->partial = true;
        } else if (layer) {
            findings_warn(findings, CODE_REPEATED_CALL, origin,
                          SCRIPT " was already called; this call is ignored");
        } else {
            layer = reading_add_layer(reading, &windows_dialect, origin);
            read_call(reading, layer, first, command->words.items + command->words.count);
        }
    }
    if (findings_errors(findings) > errors)
        point_out_placeholder(findings, source, script.variables);
    Doc *cidr = doc_get(script.variables, "env:service_ipv4_cidr");
    if (layer && doc_string(cidr) && !layer->settings[SETTING_SERVICE_CIDR])
        layer_set(layer, SETTING_SERVICE_CIDR, cidr);
}

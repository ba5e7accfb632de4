/* kubeadm's command line. Most options of `join` stand for a field of JoinConfiguration. */

#include "kubeadm.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/base/suggest.h"

#define TOKEN_FIELD "discovery.bootstrapToken.token"
#define TLS_TOKEN_FIELD "discovery.tlsBootstrapToken"

typedef enum {
    IS_SWITCH = 1 << 0,
    IS_LIST = 1 << 1,
    IS_SECRET = 1 << 2,
    GOES_WITH_CONFIG = 1 << 3,
    FOR_CONTROL_PLANE = 1 << 4, /* on a worker kubeadm ignores it, with a warning */
} OptionTrait;

typedef struct {
    const char *name;
    unsigned traits;
    const char *field;
    const char *kubeadms_own;
} JoinOption;

static const JoinOption options[] = {
    {"config", GOES_WITH_CONFIG},
    {"token", IS_SECRET},
    {"discovery-token", IS_SECRET, TOKEN_FIELD},
    {"tls-bootstrap-token", IS_SECRET, TLS_TOKEN_FIELD},
    {"discovery-token-ca-cert-hash", IS_LIST, "discovery.bootstrapToken.caCertHashes"},
    {"discovery-token-unsafe-skip-ca-verification", IS_SWITCH,
     "discovery.bootstrapToken.unsafeSkipCAVerification"},
    {"discovery-file", 0, "discovery.file.kubeConfigPath"},
    {"node-name", GOES_WITH_CONFIG, "nodeRegistration.name"},
    {"cri-socket", 0, "nodeRegistration.criSocket"},
    {"patches", 0, "patches.directory"},
    {"skip-phases", IS_LIST | GOES_WITH_CONFIG, "skipPhases"},
    {"ignore-preflight-errors", IS_LIST | GOES_WITH_CONFIG,
     "nodeRegistration.ignorePreflightErrors"},

    {"control-plane", IS_SWITCH, NULL, "a control-plane join (--control-plane)"},
    {"dry-run", IS_SWITCH, NULL, "a join with --dry-run"},
    {"rootfs", 0, NULL, "a join with --rootfs"},
    {"help", IS_SWITCH, NULL, "showing its help"},
    {"h", IS_SWITCH, NULL, "showing its help"},
    {"certificate-key", IS_SECRET | FOR_CONTROL_PLANE},
    {"apiserver-advertise-address", FOR_CONTROL_PLANE},
    {"apiserver-bind-port", FOR_CONTROL_PLANE},

    /* These only change kubeadm's own log. */
    {"v", GOES_WITH_CONFIG},
    {"vmodule", GOES_WITH_CONFIG},
    {"log-file", GOES_WITH_CONFIG},
    {"skip-headers", IS_SWITCH | GOES_WITH_CONFIG},
    {"skip-log-headers", IS_SWITCH | GOES_WITH_CONFIG},
};

typedef struct {
    Doc *values; /* option -> its value, or for a list, all of them */
    Doc *words;  /* that are no options */
} CommandLine;

static const JoinOption *find_option(const char *name) {
    ARRAY_EACH (option, options) {
        if (text_equal(option->name, name))
            return option;
    }
    return NULL;
}

const char *command_verb(const Doc *arguments) {
    bool is_value = false;
    DOC_EACH (word, arguments) {
        const char *text = word->value->text;
        if (!is_value && *text != '-')
            return text;
        const JoinOption *option = is_value ? NULL : find_option(text + strspn(text, "-"));
        is_value = option && !(option->traits & IS_SWITCH);
    }
    return "";
}

static void report_unknown(Join *join, const char *name, Origin origin) {
    Suggestion suggestion = {name};
    origin.secret &= !text_made_of(name, TEXT_LOWER "-");
    ARRAY_EACH (option, options)
        suggestion_offer(&suggestion, option->name);
    findings_error(join->findings, CODE_KUBEADM_ARGUMENT, origin, "kubeadm join has no option '%s'",
                   arena_printf(join->arena, "--%s", name));
    if (suggestion.nearest)
        findings_help(join->findings, "did you mean '--%s'?", suggestion.nearest);
    join->reading->partial = true;
}

static bool looks_like_token(const char *text) {
    return strlen(text) == strlen("abcdef.0123456789abcdef") && strcspn(text, ".") == 6 &&
           !strchr(text + 7, '.');
}

static void keep_value(Join *join, CommandLine *line, const JoinOption *option, const char *text,
                       Origin origin) {
    Arena *arena = join->arena;
    /* The script reader has marked every word after --token. Here each option is known. */
    origin.secret =
        option->traits & IS_SECRET || looks_like_token(text) || redact_looks_secret(text);
    if (option->traits & IS_LIST) {
        Strings items = text_split(arena, text, ",");
        Doc *list = doc_ensure(line->values, option->name, DOC_LIST);
        list->origin = origin;
        VECTOR_EACH (item, &items)
            doc_append(list, doc_new_string(arena, *item, origin));
    } else if (!(option->traits & IS_SWITCH)) {
        doc_set(line->values, option->name, doc_new_string(arena, text, origin));
    } else if (TEXT_IN(text_lower(arena, text), "1", "t", "true")) {
        doc_set(line->values, option->name, doc_new_bool(arena, true, origin));
    } else if (!TEXT_IN(text_lower(arena, text), "0", "f", "false")) {
        findings_error(join->findings, CODE_KUBEADM_ARGUMENT, origin,
                       "--%s is true or false, not '%s'", option->name, text);
    }
}

/* Returns the last word that belongs to the option. */
static const DocEntry *read_option(Join *join, CommandLine *line, const DocEntry *word) {
    const char *text = word->value->text, *name;
    const char *value = text_cut(join->arena, text + strspn(text, "-"), '=', &name);
    if (text_after(text, "-v") && text_made_of(text + 2, TEXT_DIGITS))
        return word;
    const JoinOption *option = find_option(text_replace(join->arena, name, "_", "-"));
    bool has_next = word->next && !text_after(word->next->value->text, "--");
    if (!option) {
        report_unknown(join, name, word->value->origin);
        return !value && has_next ? word->next : word;
    }
    if (text[1] != '-' && name[1])
        findings_warn(join->findings, CODE_KUBEADM_ARGUMENT, word->value->origin,
                      "kubeadm's options start with two dashes; reading this as --%s",
                      option->name);

    if (value || option->traits & IS_SWITCH) {
        keep_value(join, line, option, value ? value : "true", word->value->origin);
    } else if (has_next) {
        word = word->next;
        keep_value(join, line, option, word->value->text, word->value->origin);
    } else {
        findings_error(join->findings, CODE_KUBEADM_ARGUMENT, word->value->origin,
                       "--%s needs a value", option->name);
        join->reading->partial = true;
    }
    return word;
}

static void read_endpoint(Join *join, const Doc *words, bool has_config) {
    const DocEntry *first = words->first->next;
    if (first && first->next) {
        /* Hidden, since a stray word is often a token that has lost its option. */
        Origin origin = first->next->value->origin;
        origin.secret = true;
        findings_error(join->findings, CODE_KUBEADM_ARGUMENT, origin,
                       "kubeadm join takes one endpoint, and this is a second word with no option");
        findings_help(join->findings, "if a line ends in a backslash, nothing may follow that");
    }
    if (first && has_config)
        findings_warn(join->findings, CODE_KUBEADM_ARGUMENT, first->value->origin,
                      "with --config, the endpoint on the command line is ignored");
    else if (first)
        join_config_set(join, "discovery.bootstrapToken.apiServerEndpoint", first->value,
                        "the endpoint");
}

static void apply_option(Join *join, const JoinOption *option, Doc *value, bool has_config) {
    const char *what = arena_printf(join->arena, "--%s", option->name);
    if (has_config && !(option->traits & GOES_WITH_CONFIG)) {
        findings_error(join->findings, CODE_KUBEADM_ARGUMENT, value->origin,
                       "kubeadm refuses %s together with --config", what);
        findings_help(join->findings, "move it into the JoinConfiguration");
    } else if (option->traits & FOR_CONTROL_PLANE) {
        findings_warn(join->findings, CODE_KUBEADM_ARGUMENT, value->origin,
                      "%s is ignored, since this join has no --control-plane", what);
    } else if (option->field) {
        join_config_set(join, option->field, value, what);
    }
}

static void apply_options(Join *join, const CommandLine *line) {
    const Doc *config = doc_get(line->values, "config");
    Doc *token = config ? NULL : doc_get(line->values, "token");
    if (config)
        join_config_read(join, config);
    if (token)
        join_config_set(join, TLS_TOKEN_FIELD, token, "--token");
    if (token && !doc_get(line->values, "discovery-file"))
        join_config_set(join, TOKEN_FIELD, token, "--token");
    read_endpoint(join, line->words, config);
    DOC_EACH (value, line->values)
        apply_option(join, find_option(value->key), value->value, config);
}

void command_read(Join *join, const Doc *arguments) {
    Arena *arena = join->arena;
    const char *verb = command_verb(arguments);
    if (!text_equal(verb, "join")) {
        join_leave_to_kubeadm(join, join->layer->origin,
                              text_equal(verb, "init") ? "making a control plane (kubeadm init)"
                                                       : "any other command than join");
        return;
    }
    CommandLine line = {doc_new_map(arena), doc_new(arena, DOC_LIST, arguments->origin)};
    for (const DocEntry *word = arguments->first; word; word = word->next, cost_steps(1)) {
        if (*word->value->text == '-')
            word = read_option(join, &line, word);
        else
            doc_append(line.words, word->value);
    }
    const DocEntry *second = line.words->count > 1 ? line.words->first->next : NULL;
    if (second && text_equal(second->value->text, "phase"))
        join_leave_to_kubeadm(join, second->value->origin, "a single phase of a join");
    DOC_EACH (value, line.values) {
        if (find_option(value->key)->kubeadms_own)
            join_leave_to_kubeadm(join, value->value->origin,
                                  find_option(value->key)->kubeadms_own);
    }
    if (!join->kubeadms_own && line.words->count)
        apply_options(join, &line);
}

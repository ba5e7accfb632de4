/* Settings as a call of bootstrap.sh. */

#include "../writing.h"
#include "edits.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/spec/kubelet_tables.h"

static const char *as_word(Arena *arena, const char *text) {
    return text_made_of(text, TEXT_ALNUM "+,./:=_-") ? text : text_shell_quote(arena, text);
}

static void add_option(Buffer *out, const char *option, const char *value) {
    if (value && *value)
        buffer_printf(out, " \\\n  %s %s", option, as_word(out->arena, value));
}

/* Where kubelet has a flag for a field. The fields below `prefix` are those of `config`. */
static void unfold_config(Layer *given, const Spec *spec, Doc *config, const char *prefix) {
    Arena *arena = spec->arena;
    DOC_EACH (entry, config) {
        const char *field = arena_printf(arena, "%s%s", prefix, entry->key),
                   *flag = kubelet_flag_of_field(field);
        bool has_flag = flag && kubelet_find(KUBELET_FLAGS, flag, spec->kubelet_minor),
             was_empty = !entry->value->count;
        if (has_flag)
            layer_add_flag(given, flag, kubelet_flag_value(arena, flag, entry->value),
                           entry->origin);
        else if (entry->value->kind == DOC_MAP)
            unfold_config(given, spec, entry->value, arena_printf(arena, "%s.", field));
        if (has_flag || (!was_empty && !entry->value->count))
            doc_remove(config, entry);
    }
}

/* jq's `*` merges at every depth, so the other keys of a map stay. */
static void write_config_edit(Layer *given, Buffer *out) {
    Arena *arena = out->arena;
    const Doc *config = given_take(given, SETTING_KUBELET_CONFIG, NULL);
    if (!doc_count(config))
        return;
    buffer_printf(
        out,
        "CONFIG=" PATH_AL2_KUBELET_CONFIG
        "\nedited=$(jq --argjson mine %s '. * $mine' $CONFIG)\necho \"$edited\" >$CONFIG\n\n",
        text_shell_quote(arena, text_trim(arena, json_write(arena, config, JSON_ONE_LINE))));
}

static void write_export(const Layer *given, const DocEntry *variable, Buffer *out) {
    Origin origin = variable->value->origin;
    origin.secret = true;
    buffer_printf(out, "export %s=%s\n", variable->key,
                  text_shell_quote(out->arena, variable->value->text));
    if (text_in(variable->key, PROXY_VARIABLES))
        findings_warn(given->findings, CODE_CONVERSION_LOSS, origin,
                      "%s is exported, but AL2's own bootstrap.sh does not pass it on to kubelet "
                      "and containerd",
                      variable->key);
}

static void write_exports(Layer *given, Buffer *out) {
    Doc *own = given->settings[SETTING_OWN_ENVIRONMENT],
        *shared = doc_get(given->settings[SETTING_ENVIRONMENT], "default");
    DOC_EACH (variable, own)
        write_export(given, variable, out);
    DOC_EACH (variable, shared) {
        if (text_in(variable->key, PROXY_VARIABLES) && !doc_get(own, variable->key)) {
            write_export(given, variable, out);
            doc_remove(shared, variable);
        }
    }
    given_take(given, SETTING_OWN_ENVIRONMENT, NULL);
}

static void write_options(Layer *given, const Spec *spec, Buffer *out) {
    static const struct {
        const char *option;
        Setting setting;
        const char *path;
    } plain[] = {
        {"--apiserver-endpoint", SETTING_ENDPOINT},
        {"--b64-cluster-ca", SETTING_CA},
        {"--enable-local-outpost", SETTING_OUTPOST},
        {"--cluster-id", SETTING_CLUSTER_ID},
        {"--use-max-pods", SETTING_USE_MAX_PODS},
        {"--mount-bpf-fs", SETTING_MOUNT_BPF},
        {"--pause-container-account", SETTING_PAUSE_PARTS, "account"},
        {"--pause-container-version", SETTING_PAUSE_PARTS, "version"},
    };
    ARRAY_EACH (row, plain) {
        const Doc *value = given_take(given, row->setting, row->path);
        add_option(out, row->option,
                   doc_is(value, DOC_BOOL) ? (value->boolean ? "true" : "false")
                                           : doc_string(value));
    }
    bool is_ipv6 = text_equal(spec_text(spec, SETTING_IP_FAMILY), "ipv6");
    given_take(given, SETTING_IP_FAMILY, NULL);
    add_option(out, "--ip-family", is_ipv6 ? "ipv6" : NULL);
    add_option(out, is_ipv6 ? "--service-ipv6-cidr" : "--service-ipv4-cidr",
               doc_string(given_take(given, SETTING_SERVICE_CIDR, NULL)));
    Strings dns = doc_strings(out->arena, doc_count(given->settings[SETTING_DNS])
                                              ? given_take(given, SETTING_DNS, NULL)
                                              : NULL);
    add_option(out, "--dns-cluster-ip", strings_join(out->arena, &dns, ","));
    const char *disks = doc_string(given_take(given, SETTING_LOCAL_DISKS, "strategy"));
    add_option(out, "--local-disks",
               disks && !text_equal(disks, "None") ? text_lower(out->arena, disks) : NULL);
}

/* EKS or Karpenter makes the call. Its own flags come first, so these win. */
static const char *write_fragment(Layer *given, const Spec *spec) {
    Arena *arena = spec->arena;
    Buffer out = {arena};
    Strings dns = doc_strings(arena, given_take(given, SETTING_DNS, NULL));
    if (dns.count)
        layer_add_flag(given, "cluster-dns", strings_join(arena, &dns, ","), given->origin);
    buffer_add(&out, "#!/bin/bash\nset -euo pipefail\n\n");
    write_config_edit(given, &out);

    Strings words = given_take_arguments(given), plain = {0};
    VECTOR_EACH (word, &words) {
        if (text_made_of(*word, TEXT_ALNUM "%+,./:<=_-"))
            VECTOR_PUSH(arena, &plain, *word);
        else
            findings_warn(
                given->findings, CODE_CONVERSION_LOSS, given->origin,
                "%.*s is not carried over, since an edit of bootstrap.sh cannot hold its value",
                (int)strcspn(*word, "="), *word);
    }
    if (plain.count)
        buffer_printf(
            &out,
            "sed -i 's|KUBELET_EXTRA_ARGS=$2|KUBELET_EXTRA_ARGS=\"$2 %s\"|' " BOOTSTRAP_PATH "\n",
            strings_join(arena, &plain, " "));
    return buffer_text(&out);
}

const char *al2_write(Layer *given, const Spec *spec) {
    Arena *arena = spec->arena;
    Buffer out = {arena};
    given_fold_flags(given, spec, true);
    unfold_config(given, spec, given->settings[SETTING_KUBELET_CONFIG], "");
    if (given->is_fragment)
        return write_fragment(given, spec);

    buffer_add(&out, "#!/bin/bash\nset -euo pipefail\n\n");
    write_config_edit(given, &out);
    write_exports(given, &out);
    const char *name = doc_string(given_take(given, SETTING_CLUSTER_NAME, NULL));
    buffer_printf(&out, BOOTSTRAP_PATH "%s%s", name ? " " : "", name ? as_word(arena, name) : "");
    write_options(given, spec, &out);

    /* The string goes into a unit file, where a % before a letter or another % has a meaning. */
    Strings words = given_take_arguments(given);
    Buffer arguments = {arena};
    for (const char *at = strings_join(arena, &words, " "); *at; at++)
        buffer_printf(&arguments, "%s%c",
                      *at == '%' && at[1] && strchr(TEXT_ALNUM "%", at[1]) ? "%" : "", *at);
    add_option(&out, "--kubelet-extra-args", arguments.data);
    buffer_add_char(&out, '\n');
    return buffer_text(&out);
}

/* kubelet's flags after a join. kubeadm writes its own and kubeletExtraArgs to one file. The unit
 * then adds KUBELET_EXTRA_ARGS from another, which is the image's or a script's. */

#include "../unit_file.h"
#include "kubeadm.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/spec/kubelet_tables.h"

#define EXTRA_ARGS_FILES STRINGS("/etc/default/kubelet", "/etc/sysconfig/kubelet")

enum { LAST_MINOR_WITH_PAUSE_FLAG = 34 };

unsigned join_kubelet_minor(const Join *join) {
    unsigned major, minor;
    const char *version = join->reading->facts->kubelet_version;
    return version && version_parse(version, &major, &minor) ? minor : kubelet_newest_minor();
}

static bool has_argument(const Join *join, const char *name) {
    DOC_EACH (argument, join_get(join, "kubeletExtraArgs")) {
        if (text_equal(doc_text_at(argument->value, "name"), name))
            return true;
    }
    return false;
}

static void add_own_flags(Join *join) {
    Arena *arena = join->arena;
    unsigned minor = join_kubelet_minor(join);
    const Doc *socket = join_get(join, "criSocket");
    const char *repository = join->reading->facts->cluster_image_repository;
    if (minor < KUBEADM_INSTANCE_CONFIG_MINOR && !has_argument(join, "container-runtime-endpoint"))
        layer_add_flag(join->layer, "container-runtime-endpoint", socket->text, socket->origin);
    if (minor <= LAST_MINOR_WITH_PAUSE_FLAG && !has_argument(join, "pod-infra-container-image"))
        layer_add_flag(join->layer, "pod-infra-container-image",
                       arena_printf(arena, "%s/pause:%s",
                                    repository ? repository : "registry.k8s.io",
                                    minor <= 30   ? "3.9"
                                    : minor <= 33 ? "3.10"
                                                  : "3.10.1"),
                       origin_built_in(arena, "kubeadm default"));
}

/* kubelet keeps only the last --register-with-taints. */
static void add_words(Join *join, const Doc *words) {
    Layer *layer = join->layer;
    Doc *earlier = layer->settings[SETTING_TAINTS];
    layer->settings[SETTING_TAINTS] = NULL;
    layer_add_kubelet_words(layer, words);
    const Doc *later = layer->settings[SETTING_TAINTS];
    if (!later || !later->first) {
        layer->settings[SETTING_TAINTS] = earlier;
        return;
    }
    DOC_EACH (taint, earlier) {
        if (doc_get(later, taint->key))
            continue;
        findings_warn(join->findings, CODE_VALUE_LOST, later->first->value->origin,
                      "as with kubeadm, --register-with-taints wipes out the taint '%s'",
                      taint->key);
        findings_help(join->findings, "put all taints in nodeRegistration.taints");
    }
}

/* kubeadm writes a value as it is, and systemd then takes its quotes off and splits it. Templates
 * rely on that, as in openstack:///'ID'. */
static void add_argument(Join *join, const Doc *argument) {
    Arena *arena = join->arena;
    const Doc *value = doc_get(argument, "value");
    const char *name = doc_text_at(argument, "name");
    if (*name == '-')
        findings_warn(
            join->findings, CODE_KUBELET_ARGUMENT, argument->origin,
            "a name in kubeletExtraArgs has no dashes before it, or kubeadm makes kubelet "
            "exit; leaving them out");
    Strings pieces = unit_split_words(
        arena, arena_printf(arena, "--%s=%s", name + strspn(name, "-"), value->text));
    if (pieces.count > 1 && *pieces.items[1] != '-') {
        findings_warn(join->findings, CODE_KUBELET_ARGUMENT, value->origin,
                      "kubeadm itself makes kubelet exit over a space in this value");
        pieces = strings_of(arena, STRINGS(strings_join(arena, &pieces, " ")));
    }
    Doc *words = doc_new(arena, DOC_LIST, value->origin);
    VECTOR_EACH (piece, &pieces) {
        if (text_is_plain(*piece))
            doc_append(words, doc_new_string(arena, *piece, value->origin));
        else
            findings_error(join->findings, CODE_KUBELET_ARGUMENT, value->origin,
                           "an argument for kubelet holds a control character, or is not UTF-8");
    }
    add_words(join, words);
}

/* kubeadm leaves the flag out for a name that is the host's. On EC2 the host has a shorter one. */
static void settle_name(Join *join) {
    const Facts *facts = join->reading->facts;
    Layer *layer = join->layer;
    bool has_flag = layer_take_name_flag(layer);
    const Doc *name = layer->settings[SETTING_NODE_NAME];
    if (doc_string(name) && (has_flag || facts_on_aws(facts) || !facts->hostname ||
                             !text_equal(name->text, text_lower(join->arena, facts->hostname))))
        join_set(join, "hostnameOverride", doc_copy(join->arena, name));
}

static void add_extra_arguments(Join *join, const char *path, const Doc *content) {
    Arena *arena = join->arena;
    const Source *source = join_open(join, path, content->origin);
    if (!source)
        return;
    Doc *variables = doc_new_map(arena), *words = doc_new(arena, DOC_LIST, (Origin){source});
    unit_read_environment_file(source, variables);
    const Doc *variable = doc_get(variables, "KUBELET_EXTRA_ARGS"),
              *exported = doc_get(variables, "export KUBELET_EXTRA_ARGS");
    if (exported)
        findings_warn(
            join->findings, CODE_KUBELET_UNIT, exported->origin,
            "systemd ignores a line that starts with 'export', so kubelet lacks these flags");
    if (!variable)
        return;
    Strings pieces = unit_split_words(arena, variable->text);
    VECTOR_EACH (piece, &pieces)
        doc_append(words, doc_new_string(arena, *piece, origin_narrow(variable->origin, *piece)));
    if (!words->count)
        return;
    Doc *file = doc_new_map(arena);
    doc_set(file, "path", doc_new_string(arena, path, variable->origin));
    doc_set(file, "content",
            doc_new_bytes(arena, source->text,
                          (Origin){source, .secret = redact_edit_looks_secret(source->text)}));
    join_set(join, "extraArgs", file);
    add_words(join, words);
}

void flags_assemble(Join *join) {
    add_own_flags(join);
    DOC_EACH (argument, doc_take(join->layer->settings[SETTING_KUBEADM_JOIN], "kubeletExtraArgs"))
        add_argument(join, argument->value);
    settle_name(join);
    for (const char *const *path = EXTRA_ARGS_FILES; *path; path++) {
        const Doc *content = given_file(&join->files, *path);
        if (content && !join_get(join, "extraArgs"))
            add_extra_arguments(join, *path, content);
    }
}

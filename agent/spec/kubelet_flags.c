/* kubelet's flags. They stay flags, since a field does not always mean the same, but each is read
 * as kubelet will read it: to check it, and to know the config that results. */

#include "kubelet_notation.h"
#include "nodeboot/doc/merge.h"
#include "steps.h"

typedef struct {
    const char *name;
    Doc *value; /* a string */
    const char *field;
} Flag;

static Flag flag_read(Arena *arena, const Doc *item) {
    Flag flag = {0};
    const char *value = text_cut(arena, item->text + 2, '=', &flag.name);
    flag.value = doc_new_string(arena, value, item->origin);
    flag.field = kubelet_field_of_flag(flag.name);
    return flag;
}

const char *spec_flag(const Spec *spec, const char *name) {
    return layer_flag(&spec->merged, name);
}

static Doc *parse_scalar(Spec *spec, KubeletType type, Doc *string, const char *what) {
    int64_t number;
    bool is_on;
    if (type == KUBELET_BOOL && switch_parse(string->text, &is_on))
        return doc_new_bool(spec->arena, is_on, string->origin);
    if ((type == KUBELET_INT || type == KUBELET_INT32) && text_to_int(string->text, &number))
        string = doc_new_int(spec->arena, number, string->origin);
    return kubelet_scalar_check(spec, type == KUBELET_FLOAT ? KUBELET_ANY : type, string, what);
}

static Doc *parse_items(Spec *spec, const Flag *flag, KubeletType type, const char *what) {
    Arena *arena = spec->arena;
    Doc *container = doc_new(arena, type == KUBELET_MAP ? DOC_MAP : DOC_LIST, flag->value->origin);
    const char *path = arena_printf(arena, "%s.*", flag->field ? flag->field : "");
    KubeletType item_type = text_equal(flag->name, "feature-gates") ? KUBELET_BOOL : KUBELET_STRING;
    Strings items = text_split(arena, flag->value->text, ",");

    VECTOR_EACH (item, &items) {
        Origin origin = origin_narrow(flag->value->origin, *item);
        const char *key = NULL;
        const char *text = type == KUBELET_MAP
                               ? text_cut(arena, *item, kubelet_pair_separator(flag->name), &key)
                               : *item;
        if (!text) {
            findings_error(spec->findings, CODE_KUBELET_ARGUMENT, origin,
                           "%s takes pairs written as KEY%cVALUE, not '%s'", what,
                           kubelet_pair_separator(flag->name), *item);
            continue;
        }
        Doc *value = parse_scalar(spec, item_type,
                                  doc_new_string(arena, text_trim(arena, text), origin), what);
        if (!value || !(value = kubelet_value_check(spec, path, value, what)))
            continue;
        if (key)
            doc_set(container, text_trim(arena, key), value);
        else
            doc_append(container, value);
    }
    return container;
}

/* NULL after an error. */
static Doc *parse(Spec *spec, const Flag *flag, KubeletType type) {
    const char *what = arena_printf(spec->arena, "--%s", flag->name);
    Doc *value = type == KUBELET_MAP || type == KUBELET_LIST
                     ? parse_items(spec, flag, type, what)
                     : parse_scalar(spec, type, flag->value, what);
    if (value && flag->field)
        value = kubelet_value_check(spec, flag->field, value, what);
    return value ? kubelet_value_check(spec, what, value, what) : NULL;
}

/* In the config, an empty value means the default. Flags come after the defaults, so there it stays
 * empty, and kubelet exits over these. */
static bool needs_value(const char *name) {
    return TEXT_IN(name, "authorization-mode", "container-log-max-size",
                   "container-runtime-endpoint", "cpu-manager-policy", "cpu-manager-policy-options",
                   "hairpin-mode", "image-credential-provider-bin-dir", "logging-format",
                   "memory-manager-policy", "root-dir", "topology-manager-policy",
                   "topology-manager-scope");
}

/* The flag as it should be passed on, or NULL. */
static Doc *check(Spec *spec, Doc *item) {
    Findings *findings = spec->findings;
    Flag flag = flag_read(spec->arena, item);
    const KubeletEntry *known = kubelet_find(KUBELET_FLAGS, flag.name, spec->kubelet_minor);

    if (!known)
        return kubelet_report_unknown(spec, KUBELET_FLAGS, flag.name, item->origin) ? item : NULL;
    if (TEXT_IN(flag.name, "help", "version")) {
        findings_warn(findings, CODE_KUBELET_ARGUMENT, item->origin,
                      "--%s would make kubelet exit; it is dropped", flag.name);
        return NULL;
    }
    if (TEXT_IN(flag.name, "config", "kubeconfig", "bootstrap-kubeconfig"))
        findings_warn(findings, CODE_KUBELET_ARGUMENT, item->origin,
                      "with --%s, kubelet reads this file in place of the one that nodeboot writes",
                      flag.name);
    if (text_equal(flag.name, "cloud-provider") && !TEXT_IN(flag.value->text, "", "external")) {
        findings_warn(findings, CODE_DEPRECATED, item->origin,
                      "kubelet no longer has the cloud provider '%s' built in; using "
                      "--cloud-provider=external",
                      flag.value->text);
        flag.value = doc_new_string(spec->arena, "external", item->origin);
    }

    if (!*flag.value->text && needs_value(flag.name)) {
        findings_error(findings, CODE_KUBELET_ARGUMENT, item->origin,
                       "--%s cannot be empty, and kubelet would exit", flag.name);
        findings_help(findings, "for kubelet's default, leave the flag out");
        return NULL;
    }

    const Doc *value = parse(spec, &flag, known->type);
    /* If every item was dropped, an empty flag would clear the field instead. */
    if (!value || (*flag.value->text && !*value->text && !value->count))
        return NULL;
    return doc_new_string(spec->arena,
                          arena_printf(spec->arena, "--%s=%s", flag.name,
                                       kubelet_flag_value(spec->arena, flag.name, value)),
                          value->origin);
}

void kubelet_flags_check(Spec *spec) {
    Doc *flags = spec_get(spec, SETTING_KUBELET_FLAGS);
    DOC_EACH (entry, flags) {
        Doc *checked = check(spec, entry->value);
        if (checked)
            entry->value = checked;
        else
            doc_remove(flags, entry);
    }
}

void kubelet_flags_apply(Spec *spec) {
    /* Reading the flags a second time has nothing new to report. */
    Spec quiet = *spec;
    quiet.findings = &(Findings){spec->arena};

    /* Repeats of a flag add up, and then replace the field. Only feature gates merge with it. */
    Doc *from_flags = doc_new_map(spec->arena);
    spec->effective =
        doc_copy(spec->arena, layer_ensure(&spec->merged, SETTING_KUBELET_CONFIG, DOC_MAP));
    doc_set(from_flags, "featureGates", doc_ensure(spec->effective, "featureGates", DOC_MAP));

    DOC_EACH (entry, spec_get(spec, SETTING_KUBELET_FLAGS)) {
        Flag flag = flag_read(spec->arena, entry->value);
        const KubeletEntry *known = kubelet_find(KUBELET_FLAGS, flag.name, spec->kubelet_minor);
        Doc *value = flag.field && known ? parse(&quiet, &flag, known->type) : NULL;
        if (!value)
            continue;
        Doc *earlier = doc_get(from_flags, flag.field);
        if (doc_is(earlier, DOC_LIST)) {
            DOC_EACH (item, value)
                doc_append(earlier, item->value);
        } else {
            doc_set(from_flags, flag.field, doc_merge(spec->arena, earlier, value));
        }
    }
    DOC_EACH (entry, from_flags)
        doc_set_at(spec->effective, entry->key, entry->value);
    if (!doc_count(doc_get(spec->effective, "featureGates")))
        doc_take(spec->effective, "featureGates");
}

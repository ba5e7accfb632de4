/* kubelet's config, held to the fields and types that this version of kubelet has. */

#include "nodeboot/base/clock.h"
#include "nodeboot/doc/expect.h"
#include "steps.h"

bool kubelet_report_unknown(Spec *spec, KubeletTable table, const char *name, Origin origin) {
    static const char *const nouns[] = {
        [KUBELET_FLAGS] = "flag",
        [KUBELET_FIELDS] = "config field",
        [KUBELET_GATES] = "feature gate",
        [KUBELET_CIPHER_SUITES] = "cipher suite",
    };
    const char *dashes = table == KUBELET_FLAGS ? "--" : "";
    const KubeletEntry *other = kubelet_find_ever(table, name);
    bool is_long_gone = kubelet_is_long_gone(table, name);
    const char *similar = other ? NULL : kubelet_suggest(table, name, spec->kubelet_minor);
    bool may_be_new = !other && !is_long_gone && spec->kubelet_minor > kubelet_last_known_minor();

    if (may_be_new)
        findings_note(
            spec->findings, CODE_KUBELET_VERSION, origin,
            "nodeboot knows kubelet up to 1.%u, which has no %s '%s%s'; passing it on unchecked",
            kubelet_last_known_minor(), nouns[table], dashes, name);
    else
        findings_warn(spec->findings, CODE_UNKNOWN_KUBELET_SETTING, origin,
                      "kubelet 1.%u has no %s '%s%s'; it is dropped", spec->kubelet_minor,
                      nouns[table], dashes, name);

    if (other && other->last_minor < spec->kubelet_minor)
        findings_help(spec->findings, "it was removed after 1.%u", other->last_minor);
    else if (other)
        findings_help(spec->findings, "it needs a newer kubelet");
    else if (is_long_gone)
        findings_help(spec->findings, "it was removed before 1.%u", kubelet_oldest_minor());
    else if (similar)
        findings_help(spec->findings, "did you mean '%s%s'?", dashes, similar);
    return may_be_new;
}

static Doc *check_duration(Spec *spec, Doc *value, const char *what) {
    double seconds;
    if (!duration_parse(value->text, &seconds)) {
        findings_error(spec->findings, CODE_INVALID_VALUE, value->origin,
                       "%s must be a duration with its unit, such as 30s or 1h15m", what);
        return NULL;
    }
    return doc_new_string(spec->arena, value->text, value->origin);
}

Doc *kubelet_scalar_check(Spec *spec, KubeletType type, Doc *value, const char *what) {
    Findings *findings = spec->findings;
    switch (type) {
    case KUBELET_BOOL:
        return expect_bool(findings, value, what);
    case KUBELET_INT:
        return expect_int(findings, value, what);
    case KUBELET_INT32:
        value = expect_int(findings, value, what);
        if (!value || (value->integer >= INT32_MIN && value->integer <= INT32_MAX))
            return value;
        findings_error(findings, CODE_INVALID_VALUE, value->origin, "%s is out of range: %s", what,
                       value->text);
        return NULL;
    case KUBELET_FLOAT:
        return value->kind == DOC_FLOAT ? value : expect_int(findings, value, what);
    case KUBELET_DURATION:
        return check_duration(spec, value, what);
    case KUBELET_STRING:
        return expect_string(findings, value, what);
    default:
        return value;
    }
}

static Doc *check_field(Spec *spec, const char *path, KubeletType type, Doc *value,
                        const char *what);

/* `path` is the container's in the table, and `what` the same as the user wrote it. */
static Doc *check_members(Spec *spec, Doc *container, bool has_fields, const char *path,
                          const char *what) {
    const char *dot = *path ? "." : "";
    DOC_EACH (entry, container) {
        const char *key = has_fields && entry->key ? entry->key : "*";
        const char *member = arena_printf(spec->arena, "%s%s%s", path, dot, key);
        const char *name = entry->key ? arena_printf(spec->arena, "%s%s%s", what, dot, entry->key)
                                      : arena_printf(spec->arena, "an item of %s", what);
        /* A dot in a key must not pass for nesting. */
        const KubeletEntry *field =
            strchr(key, '.') ? NULL : kubelet_find(KUBELET_FIELDS, member, spec->kubelet_minor);
        Doc *value = entry->value;

        if (entry->key && !doc_is_set(value))
            continue;
        if (field)
            value = check_field(spec, member, field->type, value, name);
        else if (!kubelet_report_unknown(spec, KUBELET_FIELDS, member, entry->origin))
            value = NULL;
        if (value)
            entry->value = value;
        else
            doc_remove(container, entry);
    }
    return container;
}

static Doc *check_field(Spec *spec, const char *path, KubeletType type, Doc *value,
                        const char *what) {
    if (type == KUBELET_LIST)
        value = check_members(spec, expect_list(spec->findings, value, what), false, path, what);
    else if (type == KUBELET_MAP || type == KUBELET_OBJECT)
        value = check_members(spec, expect_map(spec->findings, value, what), type == KUBELET_OBJECT,
                              path, what);
    else
        value = kubelet_scalar_check(spec, type, value, what);
    return value ? kubelet_value_check(spec, path, value, what) : NULL;
}

void kubelet_config_check(Spec *spec) {
    check_members(spec, spec_get(spec, SETTING_KUBELET_CONFIG), true, "", "");
}

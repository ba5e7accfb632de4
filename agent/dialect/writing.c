#include "writing.h"

#include "nodeboot/spec/kubelet_tables.h"
#include "primary.h"

static const Target targets[] = {
    {"nodeadm", SYSTEM_AL2023, "AL2023", "application/node.eks.aws", nodeadm_write},
    {"bottlerocket", SYSTEM_BOTTLEROCKET, "Bottlerocket", NULL, bottlerocket_write},
    {"al2", SYSTEM_AL2, "AL2", "text/x-shellscript", al2_write},
};

const Target *target_find(const char *name) {
    ARRAY_EACH (target, targets) {
        if (strcasecmp(target->name, name) == 0)
            return target;
    }
    return NULL;
}

bool target_runs_scripts(const Target *target) {
    return target->media_type != NULL;
}

Doc *take_at(Doc *map, const char *path) {
    const char *key, *rest = map ? text_cut(map->arena, path, '.', &key) : NULL;
    if (!rest)
        return doc_take(map, path);
    Doc *value = take_at(doc_get(map, key), rest);
    if (value && !doc_count(doc_get(map, key)))
        doc_take(map, key);
    return value;
}

Doc *given_take(Layer *given, Setting setting, const char *path) {
    Doc *value = given->settings[setting];
    if (path)
        return take_at(value, path);
    given->settings[setting] = NULL;
    return value;
}

/* The row's `*` stands for each key of the setting, which may hold dots. */
static void write_wildcard(Layer *given, const Field *field, Doc *out) {
    Arena *arena = out->arena;
    const char *star = strstr(field->path, ".*."),
               *table = arena_copy(arena, field->path, (size_t)(star - field->path));
    DOC_EACH (item, given->settings[field->setting]) {
        Doc *value = take_at(item->value, text_after(field->target, "*."));
        if (value && !doc_at(out, table))
            doc_set_at(out, table, doc_new_map(arena));
        if (value)
            doc_set_at(doc_ensure(doc_at(out, table), item->key, DOC_MAP), star + strlen(".*."),
                       value);
    }
}

void given_write_fields(Layer *given, const FieldTable *table, FieldReader *read, Doc *out) {
    for (const Field *field = table->fields; field < table->fields + table->count; field++) {
        if (field->read != read)
            continue;
        if (strchr(field->path, '*')) {
            write_wildcard(given, field, out);
            continue;
        }
        const Doc *value = field->target ? doc_at(given->settings[field->setting], field->target)
                                         : given->settings[field->setting];
        if (doc_is_set(value) && (!field->choices || text_in(value->text, field->choices)))
            doc_set_at(out, field->path, given_take(given, field->setting, field->target));
    }
}

void given_fold_flags(Layer *given, const Spec *spec, bool maps_too) {
    Arena *arena = spec->arena;
    Doc *flags = given->settings[SETTING_KUBELET_FLAGS];
    DOC_EACH (flag, flags) {
        const char *name;
        text_cut(arena, flag->value->text + 2, '=', &name);
        const char *field = kubelet_field_of_flag(name);
        Doc *value = field ? doc_copy(arena, doc_at(spec->effective, field)) : NULL;
        if (!value || (value->kind == DOC_MAP && !maps_too))
            continue;
        DOC_EACH (item, value) {
            if (origin_is_built_in(item->value->origin))
                doc_remove(value, item);
        }
        doc_set_at(layer_ensure(given, SETTING_KUBELET_CONFIG, DOC_MAP), field, value);
        doc_remove(flags, flag);
    }
}

void given_require(const Layer *given, const Spec *spec, Setting setting, const char *what,
                   const char *tool) {
    const char *spelling = spec->merged.dialect->spelling[setting];
    if (given->settings[setting] || given->is_fragment)
        return;
    findings_warn(given->findings, CODE_CONVERSION_LOSS, given->origin,
                  "the result has no %s, and %s itself does not join without one", what, tool);
    findings_help(given->findings, "set %s in the input, or give 'cluster' in the file for --facts",
                  spelling ? spelling : "it");
}

void given_spell_out(Layer *given, const Spec *spec) {
    static const Setting described[] = {SETTING_ENDPOINT, SETTING_CA, SETTING_SERVICE_CIDR,
                                        SETTING_CLUSTER_ID, SETTING_OUTPOST};
    ARRAY_EACH (setting, described) {
        const Doc *value = spec_get(spec, *setting);
        if (value && origin_is_built_in(value->origin) && !given->is_fragment)
            layer_set(given, *setting, value);
    }
    const Doc *uses_formula = given_take(given, SETTING_USE_MAX_PODS, NULL);
    if (!doc_bool(uses_formula, true) &&
        !doc_get(given->settings[SETTING_KUBELET_CONFIG], "maxPods"))
        doc_set_int(layer_ensure(given, SETTING_KUBELET_CONFIG, DOC_MAP), "maxPods",
                    DEFAULT_MAX_PODS);
    if (given->settings[SETTING_SERVICE_CIDR] || given->settings[SETTING_DNS] ||
        text_equal(doc_string(given->settings[SETTING_IP_FAMILY]), "ipv4"))
        given_take(given, SETTING_IP_FAMILY, NULL);
}

/* The reverse of layer_add_kubelet_arguments, which takes two levels of backslashes off. */
static const char *escaped(Arena *arena, const char *word) {
    Buffer out = {arena};
    for (; *word; word++)
        buffer_printf(&out, "%s%c", strchr(" \"'\\", *word) ? "\\\\\\" : "", *word);
    return buffer_text(&out);
}

Strings given_take_arguments(Layer *given) {
    Arena *arena = given->findings->arena;
    Buffer labels = {arena}, taints = {arena};
    DOC_EACH (label, given_take(given, SETTING_LABELS, NULL))
        buffer_printf(&labels, "%s%s=%s", labels.size ? "," : "", label->key, label->value->text);
    DOC_EACH (taint, given_take(given, SETTING_TAINTS, NULL)) {
        const char *key, *effect = text_cut(arena, taint->key, ':', &key);
        buffer_printf(&taints, "%s%s%s%s:%s", taints.size ? "," : "", key,
                      *taint->value->text ? "=" : "", taint->value->text, effect);
    }
    const char *pairs[][2] = {
        {"hostname-override", doc_string(given_take(given, SETTING_NODE_NAME, NULL))},
        {"node-ip", doc_string(given_take(given, SETTING_NODE_IP, NULL))},
        {"node-labels", labels.data},
        {"register-with-taints", taints.data}};
    Strings words = {0};
    ARRAY_EACH (pair, pairs) {
        if ((*pair)[1])
            VECTOR_PUSH(arena, &words,
                        escaped(arena, arena_printf(arena, "--%s=%s", (*pair)[0], (*pair)[1])));
    }
    DOC_EACH (flag, given_take(given, SETTING_KUBELET_FLAGS, NULL))
        VECTOR_PUSH(arena, &words, escaped(arena, flag->value->text));
    return words;
}

#include "readers.h"

static void flatten_into(Findings *findings, Doc *flat, const Doc *table, const char *prefix) {
    DOC_EACH (entry, table) {
        const char *key = arena_printf(findings->arena, "%s%s", prefix, entry->key);
        if (entry->value->kind == DOC_MAP) {
            flatten_into(findings, flat, entry->value, arena_printf(findings->arena, "%s.", key));
            continue;
        }
        if (*prefix) {
            findings_warn(findings, CODE_VALUE_CORRECTED, entry->origin,
                          "TOML reads the dots in %s as nested tables; reading it as one key", key);
            findings_help(findings, "put the key in quotes: \"%s\"", key);
        }
        if (doc_get(flat, key))
            findings_error(findings, CODE_DUPLICATE_KEY, entry->origin, "'%s' is given twice", key);
        doc_put(flat, bytes_of(key), entry->origin, entry->value);
    }
}

static Doc *flatten(Findings *findings, const Doc *table) {
    if (!table)
        return NULL;
    Doc *flat = doc_new(findings->arena, DOC_MAP, table->origin);
    flatten_into(findings, flat, table, "");
    return flat;
}

Doc *expect_string_table(Findings *findings, Doc *value, const char *what) {
    return expect_each(findings, flatten(findings, expect_map(findings, value, what)), what,
                       expect_line);
}

Doc *expect_percent(Findings *findings, Doc *value, const char *what) {
    int64_t number;
    if (value->kind == DOC_STRING && text_to_int(value->text, &number))
        return doc_new_int(findings->arena, number, value->origin);
    return expect_int(findings, value, what);
}

/* An empty list is a choice here: no cluster DNS at all. */
void read_dns(Layer *layer, const Field *field, Doc *value, UNUSED const char *what) {
    layer_set(layer, field->setting, value);
}

void read_flag(Layer *layer, const Field *field, Doc *value, UNUSED const char *what) {
    const char *text = value->kind == DOC_INT
                           ? doc_new_int(value->arena, value->integer, value->origin)->text
                           : value->text;
    layer_add_flag(layer, field->target, text, value->origin);
}

void read_cloud_provider(Layer *layer, const Field *field, Doc *value, UNUSED const char *what) {
    layer_add_flag(layer, field->target, text_equal(value->text, "\"\"") ? "" : value->text,
                   value->origin);
}

void read_name_source(Layer *layer, const Field *field, Doc *value, const char *what) {
    field_set(layer, field,
              doc_new_bool(value->arena, text_equal(value->text, "instance-id"), value->origin),
              what);
}

void read_unless_zero(Layer *layer, const Field *field, Doc *value, const char *what) {
    if (value->kind == DOC_BOOL ? value->boolean : value->integer != 0)
        field_set(layer, field, value, what);
}

void read_static_pods_enabled(Layer *layer, const Field *field, Doc *value, const char *what) {
    if (!value->boolean)
        field_set(layer, field, doc_new_string(value->arena, "", value->origin), what);
}

void read_taints(Layer *layer, UNUSED const Field *field, Doc *value, const char *what) {
    Findings *findings = layer->findings;
    DOC_EACH (entry, flatten(findings, value)) {
        Doc *list = entry->value;
        if (list->kind != DOC_LIST) {
            list = doc_new(findings->arena, DOC_LIST, entry->origin);
            doc_append(list, entry->value);
        }
        DOC_EACH (item, expect_each(findings, list, what, expect_line)) {
            const char *text = item->value->text;
            if (!strchr(text, ':')) {
                findings_warn(findings, CODE_VALUE_CORRECTED, item->origin,
                              "a taint is written as \"VALUE:EFFECT\"; reading this as \":%s\"",
                              text);
                text = arena_printf(findings->arena, ":%s", text);
            }
            layer_add_taint(layer, arena_printf(findings->arena, "%s=%s", entry->key, text),
                            item->origin);
        }
    }
}

void read_policy_option_list(Layer *layer, const Field *field, Doc *value, const char *what) {
    Doc *options = doc_new(value->arena, DOC_MAP, value->origin);
    DOC_EACH (option, value)
        doc_set(options, option->value->text, doc_new_string(value->arena, "true", option->origin));
    field_set(layer, field, options, what);
}

void read_policy_option_table(Layer *layer, const Field *field, Doc *value, const char *what) {
    DOC_EACH (option, value) {
        if (option->value->kind == DOC_BOOL || option->value->kind == DOC_INT)
            option->value->kind = DOC_STRING;
    }
    field_set(layer, field, value, what);
}

void read_memory_manager_policy(Layer *layer, const Field *field, Doc *value, const char *what) {
    /* settings.c sees to it that the reservations are read first. */
    if (text_equal(value->text, "Static") &&
        !doc_count(doc_get(layer->settings[field->setting], "reservedMemory")))
        findings_warn(
            layer->findings, CODE_NO_EFFECT, value->origin,
            "%s needs an enabled memory-manager-reserved-memory; it is ignored, as on Bottlerocket",
            what);
    else
        field_set(layer, field, value, what);
}

static Doc *read_reservation(Findings *findings, const DocEntry *node, const char *what) {
    Doc *table = expect_map(findings, node->value, what), *enabled = doc_take(table, "enabled");
    int64_t number;
    if (table && !enabled)
        findings_error(findings, CODE_MISSING_VALUE, node->origin,
                       "%s does not say whether it is enabled", what);
    if (!enabled || !doc_bool(expect_bool(findings, enabled, "enabled"), false))
        return NULL;
    if (!text_to_int(node->key, &number)) {
        findings_error(findings, CODE_INVALID_VALUE, node->origin,
                       "'%s' is not the number of a NUMA node", node->key);
        return NULL;
    }
    DOC_EACH (limit, table) {
        if (!text_equal(limit->key, "memory") && !text_after(limit->key, "hugepages-")) {
            findings_warn(findings, CODE_UNKNOWN_SETTING, limit->origin,
                          "unknown setting '%s.%s'; it is ignored", what, limit->key);
            doc_remove(table, limit);
        }
    }
    Doc *reservation = doc_new(findings->arena, DOC_MAP, node->origin);
    doc_set_int(reservation, "numaNode", number);
    doc_set(reservation, "limits", table);
    return reservation;
}

void read_reserved_memory(Layer *layer, const Field *field, Doc *value, const char *what) {
    Doc *list = doc_new(value->arena, DOC_LIST, value->origin);
    DOC_EACH (node, value) {
        Doc *reservation = read_reservation(layer->findings, node,
                                            arena_printf(value->arena, "%s.%s", what, node->key));
        if (reservation)
            doc_append(list, reservation);
    }
    if (list->count)
        field_set(layer, field, list, what);
}

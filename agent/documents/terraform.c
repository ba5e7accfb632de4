/* `terraform show -json`, of a plan or a state. OpenTofu prints the same. */

#include "kinds.h"

enum { SHA1_DIGITS = 40 };

typedef struct {
    const char *type;
    bool is_template;
} Kind;

static const Kind kinds[] = {{"aws_launch_template", true},
                             {"aws_instance"},
                             {"aws_spot_instance_request"},
                             {"aws_launch_configuration"}};

#define USER_DATA_KEYS STRINGS("user_data", "user_data_base64")

typedef struct {
    Document *document;
    DocumentOptions options;
    Arena *scratch;
    Doc *unknown;    /* a set of "ADDRESS KEY": the values that only apply will tell */
    Doc *configured; /* a set of "TYPE.NAME KEY", in any module; NULL if the plan does not say */
} Walk;

static const Kind *kind_of(JsonPlace resource) {
    JsonPlace type = json_get(resource, "type");
    ARRAY_EACH (kind, kinds) {
        if (json_is(type, kind->type))
            return json_is(json_get(resource, "mode"), "data") ? NULL : kind;
    }
    return NULL;
}

static const char *string_at(Arena *arena, JsonPlace map, const char *key) {
    const char *text = doc_string(json_to_doc(&(Findings){arena}, json_get(map, key)));
    return text ? text : "";
}

static const char *configured_key(const Walk *walk, JsonPlace resource, const Kind *kind,
                                  const char *key) {
    return arena_printf(walk->scratch, "%s.%s %s", kind->type,
                        string_at(walk->scratch, resource, "name"), key);
}

static void read_configuration(Walk *walk, JsonPlace module) {
    JSON_EACH (resource, json_get(module, "resources")) {
        const Kind *kind = kind_of(resource.value);
        for (const char *const *key = USER_DATA_KEYS; kind && *key; key++) {
            if (json_get(json_get(resource.value, "expressions"), *key).at)
                doc_set_bool(walk->configured, configured_key(walk, resource.value, kind, *key),
                             true);
        }
    }
    JSON_EACH (call, json_get(module, "module_calls"))
        read_configuration(walk, json_get(call.value, "module"));
}

/* The provider also calls an instance's user data unknown if none is configured. */
static void read_change(Walk *walk, JsonPlace change) {
    const Kind *kind = kind_of(change);
    JsonPlace unknown =
        kind ? json_get(json_get(change, "change"), "after_unknown") : (JsonPlace){0};
    for (const char *const *key = STRINGS("user_data", "user_data_base64", "image_id"); *key;
         key++) {
        if (kind && json_is_true(json_get(unknown, *key)) &&
            (kind->is_template || !walk->configured ||
             doc_get(walk->configured, configured_key(walk, change, kind, *key))))
            doc_set_bool(walk->unknown,
                         arena_printf(walk->scratch, "%s %s",
                                      string_at(walk->scratch, change, "address"), *key),
                         true);
    }
}

static bool is_unknown(const Walk *walk, const char *address, const char *key) {
    return doc_get(walk->unknown, arena_printf(walk->scratch, "%s %s", address, key));
}

static void add_unchecked(const Walk *walk, JsonPlace resource, const char *address, bool is_hash) {
    Origin origin = json_origin(walk->document->findings.arena, resource);
    origin.secret = true;
    Resource *added = resource_add(walk->document, address, origin);
    if (is_hash) {
        resource_leave_out(added, SEVERITY_WARNING, origin,
                           "before version 6, the AWS provider keeps only a hash of user_data");
        findings_help(&added->findings, "set user_data_base64 in its place");
        return;
    }
    added->is_left_out = true;
    findings_warn(&added->findings, CODE_UNKNOWN_UNTIL_APPLY, origin,
                  "the user data is unknown until apply, so it is not checked");
    findings_help(&added->findings,
                  "check the state after the apply, or the fragment's own file with --partial");
}

static void read_resource(const Walk *walk, JsonPlace resource) {
    const Kind *kind = kind_of(resource);
    if (!kind)
        return;
    Findings *findings = &walk->document->findings;
    JsonPlace values = json_get(resource, "values");
    const char *address = string_at(findings->arena, resource, "address");
    bool is_hash = false, waits = false;
    for (const char *const *key = USER_DATA_KEYS; *key; key++) {
        const Doc *value = json_to_doc(findings, json_get(values, *key));
        waits |= is_unknown(walk, address, *key);
        if (!doc_string(value) || !value->text_size)
            continue;
        if (value->text_size == SHA1_DIGITS && text_made_of(value->text, TEXT_DIGITS "abcdef")) {
            is_hash = true;
            continue;
        }
        ec2_user_data_add(
            walk->document,
            (Ec2UserData){.name = address,
                          .value = value,
                          .instance_type = string_at(findings->arena, values, "instance_type"),
                          .is_template = kind->is_template,
                          .has_image = *string_at(walk->scratch, values, "image_id") ||
                                       is_unknown(walk, address, "image_id"),
                          .is_sensitive =
                              json_is_true(json_get(json_get(resource, "sensitive_values"), *key))},
            walk->options);
        return;
    }
    if (is_hash || waits)
        add_unchecked(walk, resource, address, is_hash);
}

static void read_module(const Walk *walk, JsonPlace module) {
    JSON_EACH (member, module) {
        bool has_resources = json_is(member.key, "resources"),
             has_modules = json_is(member.key, "child_modules");
        JSON_EACH (item, has_resources || has_modules ? member.value : (JsonPlace){0})
            (has_resources ? read_resource : read_module)(walk, item.value);
    }
}

bool terraform_read(Document *document, JsonPlace top, DocumentOptions options) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Walk walk = {document, options, scratch, doc_new_map(scratch)};
    JsonPlace values = {0}, changes = {0};
    bool has_version = false;
    JSON_EACH (member, top) {
        has_version |= json_is(member.key, "format_version");
        if (json_is(member.key, "planned_values") || json_is(member.key, "values"))
            values = member.value;
        if (json_is(member.key, "resource_changes"))
            changes = member.value;
        if (json_is(member.key, "configuration")) {
            walk.configured = doc_new_map(scratch);
            read_configuration(&walk, json_get(member.value, "root_module"));
        }
    }
    if (!has_version)
        return false;
    JSON_EACH (change, changes)
        read_change(&walk, change.value);
    read_module(&walk, json_get(values, "root_module"));
    return true;
}

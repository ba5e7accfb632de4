#include "host_readers.h"

Doc *expect_size(Findings *findings, Doc *value, const char *what) {
    static const struct {
        const char *suffix;
        int64_t factor;
    } units[] = {{"kb", 1000},     {"mb", 1000000},  {"gb", 1000000000},
                 {"kib", 1 << 10}, {"mib", 1 << 20}, {"gib", 1 << 30}};
    const char *text = text_lower(findings->arena, value->text);
    size_t digits = strspn(text, TEXT_DIGITS);
    int64_t number;
    ARRAY_EACH (unit, units) {
        if (digits < 9 && text_equal(text + digits, unit->suffix) &&
            text_to_int(arena_copy(findings->arena, text, digits), &number))
            return doc_new_int(findings->arena, number * unit->factor, value->origin);
    }
    return expect_int(findings, value, what);
}

Doc *expect_line_or_number(Findings *findings, Doc *value, const char *what) {
    if (value->kind != DOC_INT)
        return expect_line(findings, value, what);
    return doc_new_string(findings->arena,
                          doc_new_int(findings->arena, value->integer, value->origin)->text,
                          value->origin);
}

static Doc *expect_time_server(Findings *findings, Doc *server, const char *what) {
    DOC_EACH (entry, expect_map(findings, server, what)) {
        if (!key_is_known(findings, entry, STRINGS("address", "directive", "options"), what))
            entry->value = NULL;
        else if (text_equal(entry->key, "directive"))
            entry->value =
                expect_choice(findings, entry->value, entry->key, STRINGS("server", "pool"));
        else
            entry->value = (text_equal(entry->key, "address") ? expect_line : expect_words)(
                findings, entry->value, entry->key);
        if (!entry->value)
            doc_remove(server, entry);
    }
    return server->kind == DOC_MAP ? server : NULL;
}

Doc *expect_time_servers(Findings *findings, Doc *value, const char *what) {
    return value->kind == DOC_MAP ? expect_each(findings, value, what, expect_time_server)
                                  : expect_words(findings, value, what);
}

static void set_key(Layer *layer, Setting setting, const char *key, Origin origin, Doc *value) {
    doc_put(layer_ensure(layer, setting, DOC_MAP), bytes_of(key), origin, value);
}

static void warn_of_rest(Findings *findings, const Doc *table, const char *what) {
    DOC_EACH (entry, table)
        findings_warn(findings, CODE_UNKNOWN_SETTING, entry->origin,
                      "unknown setting '%s.%s'; it is ignored", what, entry->key);
}

/* Takes a key that has to be there. NULL after an error. */
static Doc *take_required(Findings *findings, Doc *table, const char *key, Expect *expect,
                          const char *what) {
    Doc *value = doc_take(table, key);
    if (!value)
        findings_error(findings, CODE_MISSING_VALUE, table->origin, "an item of %s has no '%s'",
                       what, key);
    return value ? expect(findings, value, key) : NULL;
}

void read_snapshotter(Layer *layer, const Field *field, Doc *value, const char *what) {
    field_set(layer, field,
              doc_new_bool(value->arena, text_equal(value->text, "soci"), value->origin), what);
}

void read_no_proxy(Layer *layer, const Field *field, Doc *value, const char *what) {
    Strings hosts = doc_strings(value->arena, value);
    field_set(layer, field,
              doc_new_string(value->arena, strings_join(value->arena, &hosts, ","), value->origin),
              what);
}

void read_hosts(Layer *layer, const Field *field, Doc *value, const char *what) {
    DOC_EACH (entry, value) {
        const Doc *pair = entry->value;
        if (pair->kind != DOC_LIST || pair->count != 2 || !doc_string(pair->first->value)) {
            findings_error(layer->findings, CODE_INVALID_VALUE, entry->origin,
                           "an item of %s is written as [\"ADDRESS\", [\"NAME\", ...]]", what);
            continue;
        }
        const Doc *address = pair->first->value;
        Doc *hosts = layer_ensure(layer, field->setting, DOC_MAP);
        if (!doc_get(hosts, address->text))
            set_key(layer, field->setting, address->text, address->origin,
                    doc_new(value->arena, DOC_LIST, address->origin));
        DOC_EACH (name, expect_words(layer->findings, pair->last->value, what))
            doc_append(doc_get(hosts, address->text), name->value);
    }
}

static void add_mirror(Layer *layer, const Doc *registry, Doc *endpoints, Doc *capabilities) {
    if (!registry || !endpoints)
        return;
    /* A registry has one file, so a second entry for it adds to the first. */
    Doc *mirror = doc_get(layer->settings[SETTING_REGISTRY_MIRRORS], registry->text);
    if (mirror) {
        DOC_EACH (endpoint, endpoints)
            doc_append(doc_get(mirror, "endpoints"), endpoint->value);
    } else {
        mirror = doc_new(layer->findings->arena, DOC_MAP, registry->origin);
        doc_set(mirror, "endpoints", endpoints);
    }
    if (capabilities)
        doc_set(mirror, "capabilities", capabilities);
    set_key(layer, SETTING_REGISTRY_MIRRORS, registry->text, registry->origin, mirror);
}

/* An array of tables, or the older table of registry = endpoints. */
void read_mirrors(Layer *layer, UNUSED const Field *field, Doc *value, const char *what) {
    Findings *findings = layer->findings;
    DOC_EACH (entry, value->kind == DOC_MAP ? value : expect_list(findings, value, what)) {
        Doc *table = entry->value;
        if (entry->key) {
            add_mirror(layer, doc_new_string(value->arena, entry->key, entry->origin),
                       expect_words(findings, table, what), NULL);
        } else if (expect_map(findings, table, what)) {
            Doc *capabilities = doc_take(table, "capabilities");
            const Doc *registry = take_required(findings, table, "registry", expect_line, what);
            Doc *endpoints = take_required(findings, table, "endpoint", expect_words, what);
            add_mirror(layer, registry, endpoints,
                       capabilities ? expect_words(findings, capabilities, "capabilities") : NULL);
            warn_of_rest(findings, table, what);
        }
    }
}

void read_registry_credentials(Layer *layer, UNUSED const Field *field, Doc *value,
                               const char *what) {
    Findings *findings = layer->findings;
    DOC_EACH (entry, value) {
        Doc *table = expect_map(findings, entry->value, what),
            *auth = doc_new(value->arena, DOC_MAP, entry->origin);
        const Doc *registry =
            table ? take_required(findings, table, "registry", expect_line, what) : NULL;
        if (!registry)
            continue;
        DOC_EACH (item, table) {
            if (TEXT_IN(item->key, "username", "password", "auth", "identitytoken"))
                doc_set(auth, item->key, doc_take(table, item->key));
        }
        warn_of_rest(findings, table, what);

        /* containerd looks credentials up by the host that it really contacts. */
        const char *host =
            text_equal(registry->text, "docker.io") ? "registry-1.docker.io" : registry->text;
        Doc *configs = doc_ensure(
            doc_ensure(layer_ensure(layer, SETTING_CRI_IMAGES, DOC_MAP), "registry", DOC_MAP),
            "configs", DOC_MAP);
        doc_set(doc_ensure(configs, host, DOC_MAP), "auth",
                expect_each(findings, auth, what, expect_line));
    }
}

void read_capabilities(Layer *layer, const Field *field, Doc *value, const char *what) {
    static const char *const names[] = {
        "audit-control",   "audit-read",   "audit-write",
        "block-suspend",   "bpf",          "checkpoint-restore",
        "chown",           "dac-override", "dac-read-search",
        "fowner",          "fsetid",       "ipc-lock",
        "ipc-owner",       "kill",         "lease",
        "linux-immutable", "mac-admin",    "mac-override",
        "mknod",           "net-admin",    "net-bind-service",
        "net-broadcast",   "net-raw",      "perfmon",
        "setfcap",         "setgid",       "setpcap",
        "setuid",          "sys-admin",    "sys-boot",
        "sys-chroot",      "sys-module",   "sys-nice",
        "sys-pacct",       "sys-ptrace",   "sys-rawio",
        "sys-resource",    "sys-time",     "sys-tty-config",
        "syslog",          "wake-alarm",   NULL,
    };
    DOC_EACH (entry, expect_each(layer->findings, value, what, expect_bool)) {
        const char *name =
            arena_printf(value->arena, "CAP_%s", text_upper_snake(value->arena, entry->key));
        if (key_is_known(layer->findings, entry, names, what))
            set_key(layer, field->setting, name, entry->origin, entry->value);
    }
}

static Doc *expect_limit(Findings *findings, Doc *value, const char *what) {
    if (text_equal(doc_string(value), "unlimited") || doc_int(value, 0) == -1) {
        Doc *unlimited = doc_new_int(findings->arena, -1, value->origin);
        unlimited->is_unsigned = true;
        return unlimited;
    }
    value = expect_int(findings, value, what);
    if (!value || value->integer >= 0)
        return value;
    findings_error(findings, CODE_INVALID_VALUE, value->origin,
                   "%s must be at least 0, or \"unlimited\"", what);
    return NULL;
}

void read_resource_limits(Layer *layer, const Field *field, Doc *value, const char *what) {
    static const char *const names[] = {
        "max-address-space",
        "max-core-file-size",
        "max-cpu-time",
        "max-data-size",
        "max-file-locks",
        "max-file-size",
        "max-locked-memory",
        "max-msgqueue-size",
        "max-nice-priority",
        "max-open-files",
        "max-pending-signals",
        "max-processes",
        "max-realtime-priority",
        "max-realtime-timeout",
        "max-resident-set",
        "max-stack-size",
        NULL,
    };
    static const char *const types[] = {
        "AS",   "CORE",   "CPU",        "DATA",  "LOCKS",  "FSIZE",  "MEMLOCK", "MSGQUEUE",
        "NICE", "NOFILE", "SIGPENDING", "NPROC", "RTPRIO", "RTTIME", "RSS",     "STACK"};
    Findings *findings = layer->findings;

    DOC_EACH (entry, expect_each(findings, value, what, expect_map)) {
        if (!key_is_known(findings, entry, names, what))
            continue;
        Doc *soft = take_required(findings, entry->value, "soft-limit", expect_limit, what);
        Doc *hard = take_required(findings, entry->value, "hard-limit", expect_limit, what);
        warn_of_rest(findings, entry->value, what);
        if (!soft || !hard)
            continue;
        if ((uint64_t)soft->integer > (uint64_t)hard->integer)
            findings_error(
                findings, CODE_CONFLICTING_SETTINGS, soft->origin,
                "the soft limit of %s is above its hard limit, so no container would start",
                entry->key);

        Doc *limit = doc_new(value->arena, DOC_MAP, entry->origin);
        doc_set(limit, "soft", soft);
        doc_set(limit, "hard", hard);
        for (size_t i = 0; i < COUNT_OF(types); i++) {
            if (text_equal(names[i], entry->key))
                set_key(layer, field->setting, arena_printf(value->arena, "RLIMIT_%s", types[i]),
                        entry->origin, limit);
        }
    }
}

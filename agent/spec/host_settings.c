/* The environment and the resolver. They end up in paths and in systemd's files. */

#include "nodeboot/base/address.h"
#include "nodeboot/doc/merge.h"
#include "proxy.h"
#include "steps.h"

enum { FILE_NAME_MAX_BYTES = 200 };

bool variable_name_check(Findings *findings, const DocEntry *entry) {
    if (text_made_of(entry->key, TEXT_ALNUM "_") && !strchr(TEXT_DIGITS, *entry->key))
        return true;
    /* In `NAME=value: x` the key holds the value. */
    findings_error(findings, CODE_INVALID_VALUE, entry->origin,
                   "'%.*s' is not a valid name for an environment variable",
                   (int)strcspn(entry->key, "=") + 1, entry->key);
    findings_help(findings, "use letters, digits and '_', with no digit first");
    return false;
}

bool file_name_check(Findings *findings, const DocEntry *entry, const char *what) {
    if (text_made_of(entry->key, TEXT_ALNUM "._-@") && *entry->key != '.' &&
        strlen(entry->key) == entry->key_size && entry->key_size <= FILE_NAME_MAX_BYTES)
        return true;
    findings_error(findings, CODE_INVALID_VALUE, entry->origin,
                   "'%s' cannot be the name of a %s, since it becomes part of a path", entry->key,
                   what);
    findings_help(findings, "use letters, digits, '-', '_' and '.', with no dot first");
    return false;
}

static void check_environment(Spec *spec) {
    Doc *services = spec_get(spec, SETTING_ENVIRONMENT), *checked = doc_new_map(spec->arena);
    DOC_EACH (service, services) {
        DOC_EACH (variable, service->value)
            variable_name_check(spec->findings, variable);
        proxy_check(spec, service->value);
        if (!service->value->count || !file_name_check(spec->findings, service, "service"))
            continue;
        const char *name = service->key;
        if (text_ends_with(name, ".service")) {
            name = text_without_suffix(spec->arena, name, ".service");
            findings_warn(spec->findings, CODE_VALUE_CORRECTED, service->origin,
                          "a service is named without '.service' here; reading this as '%s'", name);
        }
        doc_set(checked, name, doc_merge(spec->arena, doc_get(checked, name), service->value));
    }
    spec->merged.settings[SETTING_ENVIRONMENT] = checked->count ? checked : NULL;
}

/* systemd-resolved takes ADDRESS[:PORT][%INTERFACE][#NAME]. */
static bool is_nameserver(Arena *arena, const char *text) {
    const char *server = arena_copy(arena, text, strcspn(text, "%#"));
    const char *host = *server == '[' ? arena_copy(arena, server + 1, strcspn(server + 1, "]"))
                                      : arena_copy(arena, server, strcspn(server, ":"));
    return text_made_of(text, TEXT_ALNUM ".:%#[]_-") &&
           (address_is_valid(server) || address_is_valid(host));
}

static void check_resolver(Spec *spec) {
    DOC_EACH (server, spec_get(spec, SETTING_NAMESERVERS)) {
        if (!is_nameserver(spec->arena, server->value->text)) {
            findings_warn(spec->findings, CODE_INVALID_VALUE, server->origin,
                          "the name server '%s' is not an IP address; it is dropped",
                          server->value->text);
            doc_remove(spec_get(spec, SETTING_NAMESERVERS), server);
        }
    }
    DOC_EACH (domain, spec_get(spec, SETTING_SEARCH_DOMAINS)) {
        if (!text_made_of(domain->value->text, TEXT_ALNUM ".~_-")) {
            findings_warn(spec->findings, CODE_INVALID_VALUE, domain->origin,
                          "the search domain '%s' is not a DNS name; it is dropped",
                          domain->value->text);
            doc_remove(spec_get(spec, SETTING_SEARCH_DOMAINS), domain);
        }
    }
}

void host_settings_check(Spec *spec) {
    check_environment(spec);
    proxy_check(spec, spec_get(spec, SETTING_OWN_ENVIRONMENT));
    check_resolver(spec);
}

/* Settings for the kernel, the network and the clock. They become lines of other programs' files,
 * so each has to be a plain word. */

#include "nodeboot/base/address.h"
#include "nodeboot/base/encoding.h"
#include "steps.h"

static void require_word(Spec *spec, const char *text, Origin origin, const char *characters,
                         const char *what) {
    if (!text_made_of(text, characters) || strchr("-.", *text) || strstr(text, ".."))
        findings_error(spec->findings, CODE_INVALID_VALUE, origin, "'%s' is not a valid %s", text,
                       what);
}

static void require_words(Spec *spec, const Doc *list, const char *characters, const char *what) {
    DOC_EACH (entry, list)
        require_word(spec, entry->key ? entry->key : entry->value->text, entry->origin, characters,
                     what);
}

static void check_names(Spec *spec) {
    const Doc *hostname = spec_get(spec, SETTING_HOSTNAME);
    if (doc_string(hostname))
        require_word(spec, hostname->text, hostname->origin, TEXT_ALNUM ".-", "host name");
    DOC_EACH (entry, spec_get(spec, SETTING_HOSTS)) {
        if (!address_is_valid(entry->key))
            findings_error(spec->findings, CODE_INVALID_VALUE, entry->origin,
                           "'%s' is not an IP address", entry->key);
        require_words(spec, entry->value, TEXT_ALNUM "._-", "host name");
    }
}

static void check_time_servers(Spec *spec) {
    const Doc *ntp = spec_get(spec, SETTING_NTP);
    require_words(spec, doc_get(ntp, "options"), TEXT_ALNUM ".", "option of a time server");
    DOC_EACH (server, doc_get(ntp, "servers")) {
        const Doc *address = server->key ? doc_get(server->value, "address") : server->value;
        if (address)
            require_word(spec, address->text, address->origin, TEXT_ALNUM ".:-", "time server");
        else
            findings_error(spec->findings, CODE_MISSING_VALUE, server->origin,
                           "the time server '%s' has no address", server->key);
        /* An interval is a power of two, so it may be negative. */
        DOC_EACH (option, doc_get(server->value, "options"))
            require_word(spec, option->value->text + (*option->value->text == '-'), option->origin,
                         TEXT_ALNUM ".", "option of a time server");
    }
}

static void check_kernel(Spec *spec) {
    require_words(spec, spec_get(spec, SETTING_SYSCTLS), TEXT_ALNUM "./_-",
                  "name of a kernel setting");
    require_words(spec, spec_get(spec, SETTING_MODULES), TEXT_ALNUM "_-",
                  "name of a kernel module");

    ARRAY_EACH (needed, kubelet_sysctls) {
        const Doc *given = doc_get(spec_get(spec, SETTING_SYSCTLS), needed->name);
        if (given && !text_equal(given->text, needed->value) &&
            doc_bool(doc_get(spec->effective, "protectKernelDefaults"), false))
            findings_error(spec->findings, CODE_KUBELET_WOULD_EXIT, given->origin,
                           "kubelet exits unless %s is %s", needed->name, needed->value);
    }
    DOC_EACH (module, spec_get(spec, SETTING_MODULES)) {
        if (!doc_get(module->value, "allowed"))
            findings_warn(spec->findings, CODE_VALUE_CORRECTED, module->origin,
                          "without 'allowed = true' the module %s is blocked, as on Bottlerocket",
                          module->key);
    }
}

/* Bottlerocket takes these out of the system's bundle. To boot would be to trust them. */
static void refuse_distrust(Spec *spec, const DocEntry *bundle) {
    findings_error(spec->findings, CODE_SECURITY_CONTROL, bundle->origin,
                   "the bundle '%s' is to be distrusted, but nodeboot cannot enforce that",
                   bundle->key);
    findings_help(spec->findings, "take its certificates out of the image, and remove the bundle");
}

static void check_trust(Spec *spec) {
    Doc *bundles = spec_get(spec, SETTING_TRUST);
    DOC_EACH (bundle, bundles) {
        const char *data = doc_string(doc_get(bundle->value, "data"));
        const Doc *trusted = doc_get(bundle->value, "trusted");
        Bytes pem = {0};
        if (!data || !base64_decode(spec->arena, bytes_of(data), &pem) || !bytes_trim(pem).size)
            findings_warn(spec->findings, CODE_INVALID_CERTIFICATE, bundle->origin,
                          "the certificate bundle '%s' is empty", bundle->key);
        else if (!doc_bool(trusted, true) && pem_has_certificate(pem))
            refuse_distrust(spec, bundle);
        else if (!doc_bool(trusted, false))
            findings_warn(spec->findings, CODE_INVALID_CERTIFICATE, bundle->origin,
                          "the bundle '%s' is not marked as trusted, so it is not added; nodeboot "
                          "removes none of the image's certificates",
                          bundle->key);
        else if (!pem_has_certificate(pem))
            findings_add(spec->findings, spec_boot_severity(spec), CODE_INVALID_CERTIFICATE,
                         bundle->origin, "the bundle '%s' holds no PEM certificate", bundle->key);
        else if (file_name_check(spec->findings, bundle, "certificate bundle"))
            continue;
        doc_remove(bundles, bundle);
    }
}

static void check_mirrors(Spec *spec) {
    DOC_EACH (mirror, spec_get(spec, SETTING_REGISTRY_MIRRORS)) {
        if (!text_equal(mirror->key, "*"))
            require_word(spec, mirror->key, mirror->origin, TEXT_ALNUM ".:_-", "registry");
    }
}

/* That includes a file in the place of one of these directories, or of a parent of theirs. */
static bool is_nodeboots_own(Arena *arena, const char *path) {
    const char *as_directory = arena_printf(arena, "%s/", path);
    for (const char *const *own = STRINGS("/var/lib/nodeboot/", "/run/nodeboot/"); *own; own++) {
        if (text_after(path, *own) || text_after(*own, as_directory))
            return true;
    }
    return text_ends_with(path, ".nodeboot-new");
}

static void check_files_and_keys(Spec *spec) {
    DOC_EACH (file, spec_get(spec, SETTING_FILES)) {
        if (!text_is_plain(file->key) || strlen(file->key) != file->key_size ||
            file->key_size > 200 || strstr(file->key, "/..") || strstr(file->key, "/./") ||
            strstr(file->key, "//") || TEXT_IN(text_base_name(file->key), "", ".") ||
            is_nodeboots_own(spec->arena, file->key))
            findings_error(spec->findings, CODE_INVALID_VALUE, file->origin,
                           "'%s' is not a plain path, or is nodeboot's own", file->key);
    }
    const Doc *keys = spec_get(spec, SETTING_SSH_KEYS);
    if (keys)
        require_word(spec, doc_text_at(keys, "user"), keys->origin, TEXT_ALNUM "._-",
                     "name of a user");
    DOC_EACH (key, doc_get(keys, "keys")) {
        if (!text_is_plain(text_trim(spec->arena, key->value->text)))
            findings_error(spec->findings, CODE_INVALID_VALUE, key->origin,
                           "an SSH key is not one line of text");
    }
}

void machine_settings_check(Spec *spec) {
    check_names(spec);
    check_time_servers(spec);
    check_kernel(spec);
    huge_pages_resolve(spec);
    check_trust(spec);
    check_mirrors(spec);
    disks_check(spec);
    eks_check_stack_signal(spec);
    check_files_and_keys(spec);
}

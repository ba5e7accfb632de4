/* What kubelet gets beside its config: a serving certificate, static pods, credential providers. */

#include "nodeboot/base/encoding.h"
#include "steps.h"

static void resolve_serving_certificate(Spec *spec) {
    const Doc *certificate = spec_get(spec, SETTING_SERVER_CERTIFICATE),
              *key = spec_get(spec, SETTING_SERVER_KEY);
    Bytes pem;
    if (!doc_string(certificate) || !doc_string(key)) {
        const Doc *lone = doc_string(key) ? key : certificate;
        if (doc_string(lone))
            findings_warn(spec->findings, CODE_MISSING_VALUE, lone->origin,
                          "kubelet's serving certificate and its key are only used together; this "
                          "one is ignored");
        spec->merged.settings[SETTING_SERVER_CERTIFICATE] =
            spec->merged.settings[SETTING_SERVER_KEY] = NULL;
        return;
    }
    if (!base64_decode(spec->arena, bytes_of(certificate->text), &pem) || !pem_has_certificate(pem))
        findings_add(spec->findings, spec_boot_severity(spec), CODE_INVALID_CERTIFICATE,
                     certificate->origin, "kubelet's serving certificate is not a PEM certificate");

    Doc *config = spec_get(spec, SETTING_KUBELET_CONFIG);
    doc_take(config, "serverTLSBootstrap");
    doc_set(config, "tlsCertFile",
            doc_new_string(spec->arena, PATH_SERVER_CERTIFICATE, certificate->origin));
    doc_set(config, "tlsPrivateKeyFile", doc_new_string(spec->arena, PATH_SERVER_KEY, key->origin));
}

static bool is_wanted(Spec *spec, const DocEntry *entry, const char *what, const char *needed_key,
                      const char *needed) {
    const Doc *enabled = doc_get(entry->value, "enabled");
    if (!enabled)
        findings_error(spec->findings, CODE_MISSING_VALUE, entry->origin,
                       "the %s '%s' does not say whether it is enabled", what, entry->key);
    if (!doc_bool(enabled, false) || !file_name_check(spec->findings, entry, what))
        return false;
    const Doc *value = doc_get(entry->value, needed_key);
    if (value && (value->count || *value->text))
        return true;
    findings_error(spec->findings, CODE_MISSING_VALUE, entry->origin,
                   "the %s '%s' is enabled, but has no %s", what, entry->key, needed);
    return false;
}

static void resolve_static_pods(Spec *spec) {
    Doc *pods = spec_get(spec, SETTING_STATIC_PODS),
        *config = spec_get(spec, SETTING_KUBELET_CONFIG);
    DOC_EACH (pod, pods) {
        if (!is_wanted(spec, pod, "static pod", "manifest", "manifest"))
            doc_remove(pods, pod);
        else if (!doc_get(config, "staticPodPath"))
            doc_set(config, "staticPodPath",
                    doc_new_string(spec->arena, PATH_STATIC_PODS, pod->origin));
    }
}

/* kubelet exits if a provider's program is missing. For ECR we have a provider of our own. */
static void settle_program(Spec *spec, Doc *providers, DocEntry *provider) {
    const Doc *installed = spec->facts->credential_providers;
    Strings names = doc_strings(spec->arena, installed);
    if (installed ? strings_contain(&names, provider->key) : !origin_is_built_in(provider->origin))
        return;

    doc_remove(providers, provider);
    if (installed && text_equal(provider->key, "ecr-credential-provider"))
        doc_set(providers, OWN_ECR_PROVIDER, provider->value);
    else if (installed)
        findings_warn(spec->findings, CODE_CREDENTIAL_PROVIDER, provider->origin,
                      "the image has no " PATH_CREDENTIAL_PROVIDERS
                      "/%s, so kubelet pulls without its credentials",
                      provider->key);
}

/* kubelet reads a pattern as a URL, so its host can have no braces, and its port only digits. */
static void check_image_patterns(Spec *spec, const Doc *patterns) {
    DOC_EACH (pattern, patterns) {
        const char *text = pattern->value->text;
        const char *host = arena_copy(spec->arena, text, strcspn(text, "/?#"));
        const char *port = strrchr(host, ':');
        if (!strpbrk(host, "\\^`{|}") &&
            (!port || strpbrk(port, "]@") || !port[1] || text_made_of(port + 1, TEXT_DIGITS)))
            continue;
        findings_error(spec->findings, CODE_CREDENTIAL_PROVIDER, pattern->origin,
                       "kubelet cannot read the image pattern '%s', and would exit", text);
        findings_help(spec->findings, "write HOST[:PORT][/PATH], with '*' only in the host");
    }
}

static void resolve_credential_providers(Spec *spec) {
    static const char what[] = "a credential provider's cache duration";
    Doc *providers = spec_get(spec, SETTING_CREDENTIAL_PROVIDERS);
    DOC_EACH (provider, providers) {
        if (text_equal(provider->key, OWN_ECR_PROVIDER))
            continue;
        Doc *duration = doc_get(provider->value, "cacheDuration");
        if (duration && kubelet_scalar_check(spec, KUBELET_DURATION, duration, what) &&
            *duration->text == '-')
            findings_error(spec->findings, CODE_INVALID_VALUE, duration->origin,
                           "%s cannot be negative", what);
        DOC_EACH (variable, doc_get(provider->value, "environment"))
            variable_name_check(spec->findings, variable);
        if (!is_wanted(spec, provider, "credential provider", "matchImages", "image patterns")) {
            doc_remove(providers, provider);
            continue;
        }
        check_image_patterns(spec, doc_get(provider->value, "matchImages"));
        settle_program(spec, providers, provider);
    }
}

void kubelet_extras_resolve(Spec *spec) {
    resolve_serving_certificate(spec);
    resolve_static_pods(spec);
    resolve_credential_providers(spec);
}

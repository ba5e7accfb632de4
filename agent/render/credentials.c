/* How kubelet proves itself: to the API server, and to registries. */

#include "nodeboot/base/encoding.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/doc/yaml.h"
#include "parts.h"

#define PATH_BOOTSTRAP_KUBECONFIG "/var/lib/kubelet/bootstrap-kubeconfig"

static const char kubeconfig_frame[] =
    "apiVersion: v1\n"
    "kind: Config\n"
    "clusters: [{name: kubernetes, cluster: {}}]\n"
    "contexts: [{name: kubelet, context: {cluster: kubernetes, user: kubelet}}]\n"
    "current-context: kubelet\n"
    "users: [{name: kubelet, user: {}}]\n";

static void add_variable(Doc *parent, const char *name, const char *value) {
    Doc *variable = doc_new_map(parent->arena);
    variable->origin.secret = redact_sounds_secret(bytes_of(name)) || redact_looks_secret(value);
    doc_set_string(variable, "name", name);
    doc_set_string(variable, "value", value);
    doc_append(doc_ensure(parent, "env", DOC_LIST), variable);
}

/* What nodeboot needs to find AWS again when kubelet runs it. */
static void add_own_variables(const Spec *spec, Doc *command) {
    if (spec->facts->metadata_endpoint)
        add_variable(command, "AWS_EC2_METADATA_SERVICE_ENDPOINT", spec->facts->metadata_endpoint);
    DOC_EACH (variable, spec_get(spec, SETTING_OWN_ENVIRONMENT)) {
        if (text_after(variable->key, "AWS_"))
            add_variable(command, variable->key, variable->value->text);
    }
}

static void add_token_command(const Renderer *renderer, Doc *user) {
    const Spec *spec = renderer->spec;
    Strings arguments =
        strings_of(spec->arena, STRINGS("token", "--cluster", spec->auth.token_cluster, "--region",
                                        spec->auth.region));
    Doc *exec = doc_ensure(user, "exec", DOC_MAP);
    doc_set_string(exec, "apiVersion", "client.authentication.k8s.io/v1beta1");
    doc_set_string(exec, "command", render_own_path(renderer));
    doc_set_strings(exec, "args", &arguments);
    add_own_variables(spec, exec);
}

/* The cluster's certificate authority, and the node's certificate if it is given. */
static void render_identity(Renderer *renderer) {
    const unsigned actions = ACTION_RESTART_KUBELET;
    const Spec *spec = renderer->spec;
    Bytes certificate, key;
    render_add_decoded(renderer, PATH_CA, spec_get(spec, SETTING_CA), MODE_PUBLIC, actions);
    if (spec->auth.kind == AUTH_CLIENT_CERTIFICATE &&
        base64_decode(spec->arena, bytes_of(spec_text(spec, SETTING_CLIENT_CERTIFICATE)),
                      &certificate) &&
        base64_decode(spec->arena, bytes_of(spec_text(spec, SETTING_CLIENT_KEY)), &key))
        render_add(renderer, PATH_CLIENT_CERTIFICATE,
                   arena_printf(spec->arena, "%s\n%s", certificate.data, key.data), MODE_SECRET,
                   actions);
}

Doc *render_kubeconfig_frame(Arena *arena, Doc **ret_cluster, Doc **ret_user) {
    Doc *kubeconfig = yaml_built_in(arena, "kubeconfig", kubeconfig_frame);
    *ret_cluster = doc_get(doc_get(kubeconfig, "clusters")->first->value, "cluster");
    *ret_user = doc_get(doc_get(kubeconfig, "users")->first->value, "user");
    return kubeconfig;
}

void render_kubeconfig(Renderer *renderer, Strings *flags) {
    Arena *arena = renderer->arena;
    const Spec *spec = renderer->spec;

    Doc *cluster, *user, *kubeconfig = render_kubeconfig_frame(arena, &cluster, &user);
    switch (spec->auth.kind) {
    case AUTH_NONE:
    case AUTH_UNUSABLE:
        return;
    case AUTH_EKS_TOKEN:
        add_token_command(renderer, user);
        break;
    case AUTH_BOOTSTRAP_TOKEN:
        doc_set(user, "token", spec_get(spec, SETTING_BOOTSTRAP_TOKEN));
        user->origin.secret = true;
        break;
    case AUTH_CLIENT_CERTIFICATE:
        doc_set_string(user, "client-certificate", PATH_CLIENT_CERTIFICATE);
        doc_set_string(user, "client-key", PATH_CLIENT_CERTIFICATE);
        break;
    }
    doc_set_string(cluster, "certificate-authority", PATH_CA);
    doc_set(cluster, "server", spec_get(spec, SETTING_ENDPOINT));

    /* With a bootstrap kubeconfig, kubelet writes the other one itself. */
    bool bootstraps = spec->auth.bootstraps_certificate;
    render_identity(renderer);
    render_add(renderer, bootstraps ? PATH_BOOTSTRAP_KUBECONFIG : PATH_KUBECONFIG,
               yaml_write(arena, kubeconfig), render_mode_for(kubeconfig), ACTION_RESTART_KUBELET);
    VECTOR_PUSH(arena, flags, "--kubeconfig=" PATH_KUBECONFIG);
    if (bootstraps)
        VECTOR_PUSH(arena, flags, "--bootstrap-kubeconfig=" PATH_BOOTSTRAP_KUBECONFIG);
}

void render_credential_providers(Renderer *renderer, Strings *flags) {
    Arena *arena = renderer->arena;
    const Doc *providers = spec_get(renderer->spec, SETTING_CREDENTIAL_PROVIDERS);
    if (!doc_count(providers))
        return;

    Doc *config = doc_new_map(arena);
    doc_set_string(config, "apiVersion", "kubelet.config.k8s.io/v1");
    doc_set_string(config, "kind", "CredentialProviderConfig");
    DOC_EACH (entry, providers) {
        const char *duration = doc_string(doc_get(entry->value, "cacheDuration"));
        Doc *provider = doc_new_map(arena);
        doc_set_string(provider, "name", entry->key);
        doc_set_string(provider, "apiVersion", "credentialprovider.kubelet.k8s.io/v1");
        doc_set_string(provider, "defaultCacheDuration", duration ? duration : "12h0m0s");
        doc_set(provider, "matchImages", doc_get(entry->value, "matchImages"));
        DOC_EACH (variable, doc_get(entry->value, "environment")) {
            add_variable(provider, variable->key, variable->value->text);
            provider->origin.secret = true;
        }
        if (text_equal(entry->key, OWN_ECR_PROVIDER)) {
            add_own_variables(renderer->spec, provider);
            render_add(renderer, PATH_CREDENTIAL_PROVIDERS "/" OWN_ECR_PROVIDER,
                       arena_printf(arena, "#!/bin/sh\nexec %s internal ecr-credential-provider\n",
                                    text_shell_quote(arena, render_own_path(renderer))),
                       MODE_PROGRAM, 0);
        }
        doc_append(doc_ensure(config, "providers", DOC_LIST), provider);
    }
    render_add(renderer, PATH_PROVIDER_CONFIG, json_write(arena, config, JSON_INDENTED),
               render_mode_for(config), ACTION_RESTART_KUBELET);
    VECTOR_PUSH(arena, flags, "--image-credential-provider-config=" PATH_PROVIDER_CONFIG);
    VECTOR_PUSH(arena, flags, "--image-credential-provider-bin-dir=" PATH_CREDENTIAL_PROVIDERS);
}

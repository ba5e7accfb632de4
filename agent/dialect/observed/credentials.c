/* An observed kubelet's kubeconfig. Its credential program is never run: nodeboot makes EKS's token
 * itself, and does without any other. */

#include "nodeboot/base/encoding.h"
#include "nodeboot/spec/kubeconfig.h"
#include "observed.h"

typedef struct {
    Observer *observer;
    const char *path;
    KubeconfigContext context;
} Kubeconfig;

static Kubeconfig open_kubeconfig(Observer *observer, const char *flag) {
    const char *path = layer_flag(observer->layer, flag);
    return (Kubeconfig){observer, path, kubeconfig_context(observer_read_yaml(observer, path))};
}

/* A relative path starts from the kubeconfig's directory. */
static const char *read_named_file(const Kubeconfig *kubeconfig, const char *path) {
    Observer *observer = kubeconfig->observer;
    if (*path && *path != '/')
        path = arena_printf(observer->arena, "%s/../%s", kubeconfig->path, path);
    return *path ? doc_string(given_file(&observer->files, path)) : NULL;
}

static void set_text(Observer *observer, Setting setting, const char *text, const char *path) {
    Origin origin = {source_new(observer->arena, path, bytes_of("")),
                     .secret = setting_is_secret(setting)};
    if (text && *text)
        observer->layer->settings[setting] = doc_new_string(observer->arena, text, origin);
}

/* In base64, from KEY-data or from the file that KEY names; or NULL. */
static const char *read_pem(const Kubeconfig *kubeconfig, const Doc *from, const char *key) {
    Arena *arena = kubeconfig->observer->arena;
    const char *data = doc_text_at(from, arena_printf(arena, "%s-data", key)),
               *file = *data ? NULL : read_named_file(kubeconfig, doc_text_at(from, key));
    return file ? base64_encode(arena, bytes_of(file)) : *data ? data : NULL;
}

static bool take_certificate(Observer *observer, const char *certificate, const char *key,
                             const char *path) {
    if (!certificate || !key)
        return false;
    /* kubelet keeps its key in the same file as its certificate. */
    set_text(observer, SETTING_CLIENT_CERTIFICATE, certificate, path);
    set_text(observer, SETTING_CLIENT_KEY, key, path);
    observer->layer->settings[SETTING_CLIENT_CERTIFICATE]->origin.secret = true;
    observer->auth.kind = AUTH_CLIENT_CERTIFICATE;
    observer->auth.detail = path;
    return true;
}

static void give_up(Observer *observer, const char *path, const char *why) {
    observer->auth.kind = AUTH_UNUSABLE;
    observer->auth.detail = arena_printf(observer->arena, "%s %s", path, why);
}

static const char *option_of(const Doc *arguments, const char *const *names) {
    DOC_EACH (word, arguments) {
        const char *name, *value = text_cut(arguments->arena, word->value->text, '=', &name);
        if (text_in(name, names))
            return value ? value : word->next ? word->next->value->text : NULL;
    }
    return NULL;
}

static void take_program(const Kubeconfig *kubeconfig, const Doc *exec) {
    Observer *observer = kubeconfig->observer;
    Layer *layer = observer->layer;
    const Doc *arguments = doc_get(exec, "args");
    const char *cluster =
        option_of(arguments, STRINGS("--cluster-name", "--cluster-id", "--cluster", "-i"));
    if (!cluster || option_of(arguments, STRINGS("--role-arn", "--role", "-r", "--profile")) ||
        !TEXT_IN(text_base_name(doc_text_at(exec, "command")), "aws", "aws-iam-authenticator",
                 "nodeboot")) {
        give_up(observer, kubeconfig->path,
                "runs a credential program that nodeboot cannot stand in for");
        return;
    }
    observer->auth.kind = AUTH_EKS_TOKEN;
    observer->auth.token_cluster = cluster;
    observer->auth.region = option_of(arguments, STRINGS("--region"));
    set_text(observer, SETTING_CLUSTER_NAME, cluster, kubeconfig->path);
    set_text(observer, SETTING_REGION, observer->auth.region, kubeconfig->path);
    DOC_EACH (variable, doc_get(exec, "env"))
        doc_set_string(doc_get(layer->settings[SETTING_ENVIRONMENT], "kubelet"),
                       doc_text_at(variable->value, "name"), doc_text_at(variable->value, "value"));
}

/* False if its user has no credentials, or names a file that is not there yet. */
static bool take_user(const Kubeconfig *kubeconfig) {
    Observer *observer = kubeconfig->observer;
    const Doc *user = kubeconfig->context.user;
    const char *file = doc_text_at(user, "client-certificate"), *token = doc_text_at(user, "token");
    if (take_certificate(observer, read_pem(kubeconfig, user, "client-certificate"),
                         read_pem(kubeconfig, user, "client-key"), *file ? file : kubeconfig->path))
        return true;
    token = *token ? token : read_named_file(kubeconfig, doc_text_at(user, "tokenFile"));
    if (token && text_is_plain(token = text_trim(observer->arena, token))) {
        set_text(observer, SETTING_BOOTSTRAP_TOKEN, token, kubeconfig->path);
        observer->auth.kind = AUTH_BOOTSTRAP_TOKEN;
        return true;
    }
    if (doc_is_set(doc_get(user, "exec")))
        take_program(kubeconfig, doc_get(user, "exec"));
    return doc_is_set(doc_get(user, "exec"));
}

/* A kubelet that renews its certificate prefers the latest to the one in its kubeconfig. */
static bool take_renewed_certificate(Observer *observer) {
    const Layer *layer = observer->layer;
    const char *flag = layer_flag(layer, "rotate-certificates"),
               *directory = layer_flag(layer, "cert-dir");
    if (flag ? !text_equal(flag, "true")
             : !doc_bool(doc_get(layer->settings[SETTING_KUBELET_CONFIG], "rotateCertificates"),
                         false))
        return false;
    const char *path = arena_printf(observer->arena, "%s/kubelet-client-current.pem",
                                    directory ? directory : PATH_KUBELET_PKI);
    const char *pem = doc_string(given_file(&observer->files, path));
    pem = pem ? base64_encode(observer->arena, bytes_of(pem)) : NULL;
    return take_certificate(observer, pem, pem, path);
}

static void take_cluster(const Kubeconfig *kubeconfig) {
    Observer *observer = kubeconfig->observer;
    const Doc *cluster = kubeconfig->context.cluster;
    Doc *proxy = doc_get(cluster, "proxy-url");
    set_text(observer, SETTING_ENDPOINT, doc_text_at(cluster, "server"), kubeconfig->path);
    set_text(observer, SETTING_CA, read_pem(kubeconfig, cluster, "certificate-authority"),
             kubeconfig->path);
    if (doc_string(proxy))
        doc_set(doc_get(observer->layer->settings[SETTING_ENVIRONMENT], "kubelet"), "HTTPS_PROXY",
                proxy);
    if (doc_bool(doc_get(cluster, "insecure-skip-tls-verify"), false) ||
        *doc_text_at(cluster, "tls-server-name"))
        give_up(observer, kubeconfig->path, "does not verify the server by its own name");
}

void observer_read_credentials(Observer *observer) {
    Kubeconfig own = open_kubeconfig(observer, "kubeconfig"),
               first = open_kubeconfig(observer, "bootstrap-kubeconfig");
    const Kubeconfig *cluster = *doc_text_at(own.context.cluster, "server") ? &own : &first;
    observer->auth.is_in_settings = true;
    if (!own.path || !*own.path) {
        layer_set(observer->layer, SETTING_STANDALONE,
                  doc_new_bool(observer->arena, true, observer->layer->origin));
        return;
    }
    if (!*doc_text_at(cluster->context.cluster, "server")) {
        give_up(observer, own.path, "is missing, or names no server");
        return;
    }
    if (!take_renewed_certificate(observer) && !take_user(&own)) {
        /* kubeadm deletes the first credentials when it gives up, but kubelet goes on waiting. */
        observer->auth.bootstraps_certificate = first.path;
        observer->auth.kind = AUTH_BOOTSTRAP_TOKEN;
        if (first.path)
            take_user(&first);
        else
            give_up(observer, own.path, "has no credentials that can be read");
    }
    take_cluster(cluster);
}

/* The kubeconfig of --discovery-file: the cluster, and perhaps the first credentials. */

#include "kubeadm.h"
#include "nodeboot/base/encoding.h"
#include "nodeboot/doc/yaml.h"
#include "nodeboot/spec/kubeconfig.h"

/* In base64, from KEY-data or from the file that KEY names. NULL if there is neither. */
static Doc *read_pem(Join *join, const Doc *from, const char *key, const char *directory) {
    Arena *arena = join->arena;
    const char *data_key = arena_printf(arena, "%s-data", key);
    Doc *data = doc_get(from, data_key);
    const Doc *path = doc_get(from, key);
    if (doc_is_set(data))
        return expect_base64(join->findings, data, data_key);
    if (!doc_string(path))
        return NULL;
    const Source *file = join_open(
        join, *path->text == '/' ? path->text : arena_printf(arena, "%s/%s", directory, path->text),
        path->origin);
    return file ? doc_new_string(arena, base64_encode(arena, file->text), path->origin) : NULL;
}

/* These come before tlsBootstrapToken. */
static void read_credentials(Join *join, const Doc *user, const char *directory) {
    Layer *layer = join->layer;
    const Doc *program = doc_get(user, "exec");
    Doc *token = doc_get(user, "token"), *key = read_pem(join, user, "client-key", directory);
    if (doc_is_set(program))
        join_leave_to_kubeadm(join, program->origin, "a join by a credential plugin");
    if (key)
        key->origin.secret = true;
    layer_set(layer, SETTING_CLIENT_KEY, key);
    layer_set(layer, SETTING_CLIENT_CERTIFICATE,
              read_pem(join, user, "client-certificate", directory));
    if (key || doc_is_set(token))
        join_set(join, "fileHasCredentials", doc_new_bool(join->arena, true, user->origin));
    if (doc_is_set(token))
        join_config_set(join, "discovery.tlsBootstrapToken", token, "the kubeconfig's token");
}

void discovery_file_read(Join *join, const Doc *path) {
    if (strstr(path->text, "://")) {
        if (text_after(path->text, "https://"))
            return; /* Discovery fetches it. */
        findings_error(join->findings, CODE_KUBEADM_DISCOVERY, path->origin,
                       "a discovery file is a path or an https URL");
        join->reading->partial = true;
        return;
    }
    const Source *source = join_open(join, path->text, path->origin);
    const Doc *kubeconfig = source ? yaml_read(join->findings, source) : NULL;
    KubeconfigContext context = kubeconfig_context(kubeconfig);
    const char *directory = arena_printf(join->arena, "%s/..", path->text);
    Doc *server = doc_get(context.cluster, "server"),
        *authority = read_pem(join, context.cluster, "certificate-authority", directory);
    if (doc_is_set(server) && authority) {
        join_set(join, "server", expect_line(join->findings, server, "server"));
        join_set(join, "certificateAuthority", authority);
        read_credentials(join, context.user, directory);
        return;
    }
    if (kubeconfig) {
        findings_error(
            join->findings, CODE_KUBEADM_DISCOVERY, kubeconfig->origin,
            "this discovery file does not lead to a server and its certificate authority");
        findings_help(join->findings,
                      "it needs a current-context, or one cluster with an empty name");
    }
    join->reading->partial = true;
}

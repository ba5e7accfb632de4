/* The cluster and the credentials in a kubeconfig. */

#include "nodeboot/spec/kubeconfig.h"
#include "ignition.h"
#include "nodeboot/base/encoding.h"
#include "nodeboot/doc/expect.h"
#include "nodeboot/doc/yaml.h"

/* Given as KEY-data, or as KEY with the path of one of the config's files. */
static bool read_pem(Ignition *ignition, const Doc *from, const char *key, Layer *layer,
                     Setting setting) {
    const char *data_key = arena_printf(ignition->arena, "%s-data", key);
    Doc *data = doc_get(from, data_key), *path = doc_get(from, key);
    const Source *file = doc_string(path) ? ignition_take_file(ignition, path->text) : NULL;
    if (doc_is_set(data)) {
        data->origin.secret = setting_is_secret(setting);
        layer_set(layer, setting, expect_base64(layer->findings, data, data_key));
    } else if (file) {
        layer_set(layer, setting,
                  doc_new_string(ignition->arena, base64_encode(ignition->arena, file->text),
                                 path->origin));
    } else if (doc_is_set(path)) {
        findings_error(layer->findings, CODE_IGNITION_CONFIG, path->origin,
                       "the config has no file %s; give %s", path->text, data_key);
    }
    return layer->settings[setting];
}

void kubeconfig_read(Ignition *ignition, const Source *source, Layer *layer) {
    Findings *findings = layer->findings;
    const Doc *config = yaml_read(findings, source);
    const KubeconfigContext context = kubeconfig_context(config);
    const Doc *cluster = context.cluster, *user = context.user;
    if (!doc_is_set(doc_get(cluster, "server")) || !user) {
        if (config)
            findings_error(findings, CODE_IGNITION_CONFIG, (Origin){source},
                           "this kubeconfig has no context that leads to a server and a user");
        ignition->reading->partial = true;
        return;
    }
    layer_set(layer, SETTING_ENDPOINT, expect_line(findings, doc_get(cluster, "server"), "server"));
    read_pem(ignition, cluster, "certificate-authority", layer, SETTING_CA);

    bool has_certificate =
        read_pem(ignition, user, "client-certificate", layer, SETTING_CLIENT_CERTIFICATE);
    read_pem(ignition, user, "client-key", layer, SETTING_CLIENT_KEY);
    Doc *token = doc_get(user, "token");
    if (doc_is_set(token) && !has_certificate) {
        token->origin.secret = true;
        layer_set(layer, SETTING_BOOTSTRAP_TOKEN, expect_line(findings, token, "token"));
    }
    layer_set(
        layer, SETTING_AUTHENTICATION,
        doc_new_string(ignition->arena, has_certificate ? "certificate" : "tls", user->origin));
    for (const char *const *key =
             STRINGS("insecure-skip-tls-verify", "tls-server-name", "proxy-url");
         *key; key++) {
        if (doc_get(cluster, *key))
            findings_warn(findings, CODE_NOT_APPLIED, doc_get(cluster, *key)->origin,
                          "the kubeconfig's %s is not applied", *key);
    }
}

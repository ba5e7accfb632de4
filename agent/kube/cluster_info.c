/* The ConfigMap cluster-info, which comes from a server that is not trusted yet. */

#include <openssl/crypto.h>
#include <openssl/hmac.h>

#include "nodeboot/base/encoding.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/doc/yaml.h"
#include "nodeboot/kube/api.h"
#include "nodeboot/kube/discovery.h"
#include "nodeboot/spec/kubeconfig.h"

bool cluster_info_from_kubeconfig(Arena *arena, const char *kubeconfig, ClusterInfo *ret_info) {
    const Doc *doc = yaml_read(&(Findings){arena},
                               source_new(arena, "kubeconfig", bytes_of(kubeconfig))),
              *clusters = doc_get(doc, "clusters");
    const Doc *cluster = doc_count(clusters) == 1 ? doc_get(clusters->first->value, "cluster")
                                                  : kubeconfig_context(doc).cluster;
    *ret_info = (ClusterInfo){kubeconfig, doc_text_at(cluster, "server"),
                              doc_text_at(cluster, "certificate-authority-data")};
    const char *host = text_after(ret_info->server, "https://"),
               *pem = kube_pem(arena, ret_info->authority);
    return host && text_made_of(host, TEXT_ALNUM "._-:[]/") && pem && *pem;
}

bool cluster_info_read(Arena *arena, const Doc *config_map, ClusterInfo *ret_info) {
    return cluster_info_from_kubeconfig(arena, doc_text_at(config_map, "data.kubeconfig"),
                                        ret_info);
}

static bool names_hmac(Arena *arena, const char *header) {
    const char *standard = text_replace(arena, text_replace(arena, header, "-", "+"), "_", "/");
    Bytes json;
    return base64_decode(arena, bytes_of(standard), &json) &&
           text_equal(doc_text_at(json_parse(arena, json), "alg"), "HS256");
}

/* The signature is a JWS without its payload, HEADER..SIGNATURE. Its key is the token's secret. */
Signature cluster_info_verify(Arena *arena, const Doc *config_map, const char *token) {
    const char *id, *secret = text_cut(arena, token, '.', &id), *header;
    const char *given = doc_string(
        doc_get(doc_get(config_map, "data"), arena_printf(arena, "jws-kubeconfig-%s", id)));
    if (!given)
        return SIGNATURE_MISSING;
    text_cut(arena, given, '.', &header);
    Bytes content = bytes_of(arena_printf(
        arena, "%s.%s", header,
        base64url_encode(arena, bytes_of(doc_text_at(config_map, "data.kubeconfig")))));

    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    HMAC(EVP_sha256(), secret, (int)strlen(secret), (const unsigned char *)content.data,
         content.size, digest, &size);
    const char *expected = arena_printf(arena, "%s..%s", header,
                                        base64url_encode(arena, (Bytes){(char *)digest, size}));
    bool is_good = size && names_hmac(arena, header) && strlen(given) == strlen(expected) &&
                   CRYPTO_memcmp(given, expected, strlen(expected)) == 0;
    return is_good ? SIGNATURE_GOOD : SIGNATURE_WRONG;
}

#include "nodeboot/cloud/sigv4.h"

#include <openssl/hmac.h>
#include <openssl/sha.h>

#include "nodeboot/base/clock.h"
#include "nodeboot/base/encoding.h"

#define ALGORITHM "AWS4-HMAC-SHA256"

typedef struct {
    Arena *arena;
    const AwsCredentials *credentials;
    const AwsRequest *request;
    const char *time, *scope;
    Strings headers; /* "name:value", added in the order of their names */
} Signer;

static Signer signer_start(Arena *arena, const AwsCredentials *credentials,
                           const AwsRequest *request, uint64_t now_usec) {
    const char *time = text_replace(
        arena, text_replace(arena, timestamp_format(arena, now_usec), "-", ""), ":", "");
    return (Signer){
        arena, credentials, request, time,
        arena_printf(arena, "%.8s/%s/%s/aws4_request", time, request->region, request->service)};
}

static void add_header(Signer *signer, const char *name, const char *value) {
    if (value)
        VECTOR_PUSH(signer->arena, &signer->headers,
                    arena_printf(signer->arena, "%s:%s", name, value));
}

static const char *header_names(const Signer *signer) {
    Strings names = {0};
    VECTOR_EACH (header, &signer->headers)
        VECTOR_PUSH(signer->arena, &names,
                    arena_copy(signer->arena, *header, strcspn(*header, ":")));
    return strings_join(signer->arena, &names, ";");
}

static const char *sha256_hex(Arena *arena, const char *text) {
    unsigned char digest[SHA256_DIGEST_LENGTH];
    must_allocate(SHA256((const unsigned char *)text, strlen(text), digest));
    return hex_encode(arena, (Bytes){(char *)digest, sizeof(digest)});
}

static Bytes hmac(Arena *arena, Bytes key, const char *text) {
    unsigned char *digest = arena_alloc(arena, SHA256_DIGEST_LENGTH);
    must_allocate(HMAC(EVP_sha256(), key.data, (int)key.size, (const unsigned char *)text,
                       strlen(text), digest, NULL));
    return (Bytes){(char *)digest, SHA256_DIGEST_LENGTH};
}

static const char *sign(const Signer *signer, const char *query) {
    Arena *arena = signer->arena;
    const AwsRequest *request = signer->request;
    const char *canonical =
        arena_printf(arena, "%s\n%s\n%s\n%s\n\n%s\n%s", request->method, request->path, query,
                     strings_join(arena, &signer->headers, "\n"), header_names(signer),
                     sha256_hex(arena, request->body ? request->body : ""));

    Bytes key = bytes_of(arena_printf(arena, "AWS4%s", signer->credentials->secret));
    Strings steps = text_split(arena, signer->scope, "/");
    VECTOR_EACH (step, &steps)
        key = hmac(arena, key, *step);
    return hex_encode(arena, hmac(arena, key,
                                  arena_printf(arena, ALGORITHM "\n%s\n%s\n%s", signer->time,
                                               signer->scope, sha256_hex(arena, canonical))));
}

Strings sigv4_headers(Arena *arena, const AwsCredentials *credentials, const AwsRequest *request,
                      uint64_t now_usec) {
    Signer signer = signer_start(arena, credentials, request, now_usec);
    add_header(&signer, "content-type", request->content_type);
    add_header(&signer, "host", request->host);
    add_header(&signer, "x-amz-date", signer.time);
    add_header(&signer, "x-amz-security-token", credentials->session_token);
    add_header(&signer, "x-amz-target", request->target);
    add_header(&signer, "authorization",
               arena_printf(arena, ALGORITHM " Credential=%s/%s, SignedHeaders=%s, Signature=%s",
                            credentials->key_id, signer.scope, header_names(&signer),
                            sign(&signer, "")));
    return signer.headers;
}

const char *sigv4_eks_token(Arena *arena, const AwsCredentials *credentials, const char *region,
                            const char *sts_host, const char *cluster, uint64_t now_usec) {
    AwsRequest request = {"sts", region, "GET", sts_host, "/"};
    Signer signer = signer_start(arena, credentials, &request, now_usec);
    add_header(&signer, "host", sts_host);
    add_header(&signer, "x-k8s-aws-id", cluster);

    /* In the order of the names, as the signature needs them. */
    Buffer query = {arena};
    buffer_printf(
        &query,
        "Action=GetCallerIdentity&Version=2011-06-15&X-Amz-Algorithm=" ALGORITHM
        "&X-Amz-Credential=%s&X-Amz-Date=%s&X-Amz-Expires=60",
        percent_encode(arena, arena_printf(arena, "%s/%s", credentials->key_id, signer.scope)),
        signer.time);
    if (credentials->session_token)
        buffer_printf(&query, "&X-Amz-Security-Token=%s",
                      percent_encode(arena, credentials->session_token));
    buffer_printf(&query, "&X-Amz-SignedHeaders=%s", percent_encode(arena, header_names(&signer)));

    const char *url = arena_printf(arena, "https://%s/?%s&X-Amz-Signature=%s", sts_host,
                                   buffer_text(&query), sign(&signer, buffer_text(&query)));
    return arena_printf(arena, "k8s-aws-v1.%s", base64url_encode(arena, bytes_of(url)));
}

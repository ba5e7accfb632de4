/* Credentials for ECR: for kubelet, in its credential-provider protocol, and for pulling the pause
 * image. */

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "../cloud_question.h"
#include "internal.h"
#include "nodeboot/base/encoding.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/cloud/aws.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"

static ExitStatus log_in(const Invocation *invocation, const char *image, Token *ret_login,
                         const char **ret_host) {
    CloudQuestion *question = ARENA_NEW(invocation->arena, CloudQuestion);
    text_cut(invocation->arena, image ? image : "", '/', ret_host);
    if (!aws_is_registry(*ret_host))
        return fail_usage(NULL, "'%s' is not a registry of ECR's", *ret_host);
    ExitStatus status = question_prepare(invocation, question);
    if (status != EXIT_GOOD)
        return status;
    aws_log_in_to_registry(&question->client, *ret_host, ret_login);
    return question_await(question);
}

ExitStatus internal_ecr_login(const Invocation *invocation) {
    Token token = {0};
    const char *host;
    ExitStatus status = log_in(
        invocation, invocation->files.count ? invocation->files.items[0] : NULL, &token, &host);
    if (status == EXIT_GOOD)
        puts(base64_encode(invocation->arena, bytes_of(token.text)));
    return status;
}

ExitStatus internal_ecr_credential_provider(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    Token token = {0};
    Bytes input;
    if (disk_read_fd(arena, STDIN_FILENO, LIMIT_INPUT_BYTES, &input) < 0)
        return fail_cannot("cannot read kubelet's request");

    const Doc *request = json_parse(arena, input);
    const char *host, *user;
    ExitStatus status = log_in(invocation, doc_string(doc_get(request, "image")), &token, &host);
    if (status != EXIT_GOOD)
        return status;

    /* Half of its life, so that no pull starts with a password that is about to end. */
    uint64_t now = now_realtime_usec(), expiry = token.expiry_usec;
    Doc *response = doc_new_map(arena);
    doc_set_string(response, "kind", "CredentialProviderResponse");
    doc_set_string(response, "apiVersion", "credentialprovider.kubelet.k8s.io/v1");
    doc_set_string(response, "cacheKeyType", "Registry");
    doc_set_string(response, "cacheDuration",
                   arena_printf(arena, "%" PRIu64 "s",
                                (uint64_t)(expiry > now ? (expiry - now) / USEC_PER_SEC / 2 : 0)));
    Doc *login = doc_ensure(doc_ensure(response, "auth", DOC_MAP), host, DOC_MAP);
    doc_set_string(login, "password", text_cut(arena, token.text, ':', &user));
    doc_set_string(login, "username", user);
    fputs(json_write(arena, response, JSON_ONE_LINE), stdout);
    return EXIT_GOOD;
}

#include <stdio.h>

#include "cloud_question.h"
#include "nodeboot/base/clock.h"
#include "nodeboot/doc/json.h"

static void print_credential(Arena *arena, const Token *token) {
    /* The caller says which version it expects. */
    const char *request = cloud_getenv(NULL, "KUBERNETES_EXEC_INFO");
    const char *version =
        request ? doc_string(doc_get(json_parse(arena, bytes_of(request)), "apiVersion")) : NULL;

    Doc *credential = doc_new_map(arena);
    doc_set_string(credential, "kind", "ExecCredential");
    doc_set_string(credential, "apiVersion",
                   version ? version : "client.authentication.k8s.io/v1beta1");
    doc_ensure(credential, "spec", DOC_MAP);
    Doc *status = doc_ensure(credential, "status", DOC_MAP);
    doc_set_string(status, "expirationTimestamp", timestamp_format(arena, token->expiry_usec));
    doc_set_string(status, "token", token->text);
    fputs(json_write(arena, credential, JSON_ONE_LINE), stdout);
}

static ExitStatus run(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    const char *cluster = invocation->options[OPTION_CLUSTER],
               *region = invocation->options[OPTION_REGION];
    if (!text_made_of(cluster, TEXT_ALNUM "._-") ||
        (region && !text_made_of(region, TEXT_ALNUM "-")))
        return fail_usage(
            invocation->command,
            "a cluster's name and a region have only letters, digits, '.', '-' and '_'");

    CloudQuestion *question = ARENA_NEW(arena, CloudQuestion);
    ExitStatus status = question_prepare(invocation, question);
    if (status != EXIT_GOOD)
        return status;
    question->client.region = region;
    Token token = {0};
    TokenSource source = aws_eks_token_source(arena, &question->client, cluster);
    source.get(source.object, &question->client.job, &token);
    if ((status = question_await(question)) == EXIT_GOOD)
        print_credential(arena, &token);
    return status;
}

const Command command_token = {
    "token",
    "--cluster NAME",
    "print kubelet's credential for an EKS cluster",
    "Prints an ExecCredential, which is always JSON, as 'aws eks get-token' does. It signs with\n"
    "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY if they are set, or else with the instance's "
    "role.",
    TAKES(OPTION_CLUSTER) | TAKES(OPTION_REGION) | TAKES(OPTION_CONFIG) | TAKES(OPTION_JSON),
    TAKES(OPTION_CLUSTER),
    .run = run,
};

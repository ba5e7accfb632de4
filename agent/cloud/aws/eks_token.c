/* The bearer token for an EKS cluster. Signing it needs credentials, but no call of an API. */

#include <sys/param.h>

#include "aws.h"

/* EKS takes a token for 15 minutes. */
#define TOKEN_LIFE_USEC (14 * (60 * USEC_PER_SEC))
#define TOKEN_LEAST_LIFE_USEC (60 * USEC_PER_SEC)

typedef struct {
    AwsClient client;
    const char *cluster;
    AwsCredentials credentials;
    Token *token;
} Signing;

static void on_credentials(void *object) {
    const Signing *signing = object;
    const AwsClient *client = &signing->client;
    Arena *arena = client->job.arena;
    uint64_t now = now_realtime_usec(), expiry_usec = now + TOKEN_LIFE_USEC;

    /* A token dies with the credentials that signed it. */
    if (signing->credentials.expiry_usec)
        expiry_usec =
            MAX(MIN(expiry_usec, signing->credentials.expiry_usec), now + TOKEN_LEAST_LIFE_USEC);
    *signing->token = (Token){sigv4_eks_token(arena, &signing->credentials, client->region,
                                              aws_host(client, "sts"), signing->cluster, now),
                              expiry_usec,
                              client->role ? arena_printf(arena, "the IAM role %s", client->role)
                                           : "the environment's credentials"};
    job_succeed(&client->job);
}

static void sign(const void *pattern, const Job *job, Token *ret_token) {
    Signing *signing = ARENA_NEW(job->arena, Signing);
    *signing = *(const Signing *)pattern;
    signing->client.job = *job;
    signing->token = ret_token;
    aws_get_credentials(&signing->client, &signing->credentials, on_credentials, signing);
}

TokenSource aws_eks_token_source(Arena *arena, const AwsClient *client, const char *cluster) {
    Signing *pattern = ARENA_NEW(arena, Signing);
    *pattern = (Signing){*client, cluster};
    return (TokenSource){sign, pattern};
}

/* AWS Signature Version 4, for API calls and for the EKS token. The caller gives the time. */
#pragma once

#include "nodeboot/base/text.h"

typedef struct {
    const char *key_id, *secret;
    const char *session_token; /* may be NULL */
    uint64_t expiry_usec;      /* 0 if they do not expire */
} AwsCredentials;

typedef struct {
    const char *service, *region;
    const char *method, *host;
    const char *path;         /* already encoded */
    const char *content_type; /* NULL without a body */
    const char *body;
    const char *target; /* of a JSON API, or NULL */
} AwsRequest;

/* The headers to send, as "name:value", with the authorization last. */
Strings sigv4_headers(Arena *arena, const AwsCredentials *credentials, const AwsRequest *request,
                      uint64_t now_usec);

/* The bearer token for an EKS cluster: a presigned STS request, which the cluster will send. */
const char *sigv4_eks_token(Arena *arena, const AwsCredentials *credentials, const char *region,
                            const char *sts_host, const char *cluster, uint64_t now_usec);

/* A bearer token. cloud/ makes such tokens and kube/ sends them, and neither knows the other. */
#pragma once

#include "nodeboot/net/job.h"

typedef struct {
    const char *text;     /* a secret */
    uint64_t expiry_usec; /* since 1970; 0 if it is not known */
    const char *signer;   /* for messages, such as "the IAM role node-role" */
} Token;

typedef struct {
    /* Fills in the token, from the job's arena, and ends the job. */
    void (*get)(const void *object, const Job *job, Token *ret_token);
    const void *object;
} TokenSource;

/* The parts of the EC2 provider. Each reports a failure to the job itself, so a callback only ever
 * sees success. */
#pragma once

#include "nodeboot/cloud/cloud.h"
#include "nodeboot/cloud/sigv4.h"
#include "nodeboot/spec/aws.h"

/* imds.c: IMDSv2. Requests run in parallel and share one session token. */
typedef struct Imds Imds;

typedef struct {
    const char *path; /* below /latest/ */
    bool found;
    Bytes value;
} ImdsItem;

Imds *imds_new(CloudJob *job);
/* Fills in every item, and then calls `done`. One batch at a time. */
void imds_get(Imds *imds, ImdsItem *items, size_t count, Callback *done, void *owner);
/* The item's first line, or NULL if it is absent or empty. */
const char *imds_line(Arena *arena, const ImdsItem *item);

/* credentials.c: from the environment, or else the instance's role. Also finds the job's region. */
void aws_get_credentials(CloudJob *job, AwsCredentials *ret_credentials, Callback *done,
                         void *owner);

/* endpoints.c */
const char *aws_host(const CloudJob *job, const char *service);
/* With no slash at its end. */
const char *aws_base_url(const CloudJob *job, const char *service);

/* api.c: a call is a form, a JSON target or a path to get, as its family of APIs has it. */
typedef struct {
    const char *service, *action;
    const char *form, *target, *path;
    /* Takes what it wants from a reply. Returns NULL, or what the reply lacks so far. */
    const char *(*read)(CloudJob *job, const Doc *reply);
    const char *harmless_error;
} AwsCall;

void aws_call(CloudJob *job, const AwsCall *request);

/* describe.c */
void aws_look_up(CloudJob *job, Need need);

/* xml.c: the root's content. Children named `item` make a list, others a map. NULL if malformed. */
Doc *aws_xml_parse(Arena *arena, Bytes text);

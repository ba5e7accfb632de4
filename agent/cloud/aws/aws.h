/* The parts of the EC2 provider. Each reports a failure to the job itself, so a callback only ever
 * sees success. */
#pragma once

#include "../xml.h"
#include "nodeboot/cloud/aws.h"
#include "nodeboot/cloud/metadata.h"
#include "nodeboot/cloud/sigv4.h"
#include "nodeboot/spec/aws.h"

/* imds.c: paths are below /latest/. */
Metadata *imds_new(const Job *job, const char *endpoint, CloudSession *session);

/* notices.c */
void aws_ask_for_notices(NoticePoll *poll);

/* credentials.c: from the environment, or else the instance's role. Also finds the client's region.
 */
void aws_get_credentials(AwsClient *client, AwsCredentials *ret_credentials, Callback *done,
                         void *owner);

/* endpoints.c */
const char *aws_host(const AwsClient *client, const char *service);
/* With no slash at its end. */
const char *aws_base_url(const AwsClient *client, const char *service);

/* api.c: a call is a form, a JSON target or a path to get, as its family of APIs has it. */
typedef struct {
    const char *service, *action;
    const char *form, *target, *path;
    const char *json; /* with a target; NULL for no parameters */
    /* Takes what it wants from a reply. Returns NULL, or what the reply lacks so far. */
    const char *(*read)(void *object, const Doc *reply);
    void *object;
    const char *cluster; /* that the call is about, if any */
    const char *harmless_error;
} AwsCall;

void aws_call(AwsClient *client, const AwsCall *request);

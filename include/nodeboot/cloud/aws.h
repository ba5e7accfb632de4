/* The calls of AWS's APIs. Each ends the client's job. */
#pragma once

#include "nodeboot/cloud/cloud.h"
#include "nodeboot/net/route.h"
#include "nodeboot/net/token.h"

typedef struct {
    Job job;
    bool is_on_ec2;       /* if not, the metadata service's addresses are left alone */
    const char *endpoint; /* of the metadata service, if not the usual one */
    Route route;
    const Doc *environment; /* variables from the user data, which come before our own */
    const char *region;     /* NULL for the instance's */
    Tries *tries;           /* NULL for a few */

    const char *role; /* that signed, if it was the instance's */
} AwsClient;

/* Facts that the metadata service does not have. */
typedef struct {
    AwsClient *client;
    const char *cluster; /* for the two that ask EKS */
    Arena *results;
    Facts *facts;
} AwsLookup;

void aws_look_up_cluster(AwsLookup *lookup);
/* Unlike the whole cluster, this does not need one that is ready for nodes. */
void aws_look_up_service_cidr(AwsLookup *lookup);
void aws_look_up_node_name(AwsLookup *lookup);
void aws_look_up_instance_limits(AwsLookup *lookup);

/* Signs tokens for an EKS cluster. It copies the client, whose job it does not use. */
TokenSource aws_eks_token_source(Arena *arena, const AwsClient *client, const char *cluster);

typedef struct {
    const char *stack, *resource, *instance_id;
    bool succeeded;
} StackSignal;

/* CloudFormation's SignalResource. A stack that has stopped waiting for it is no failure. */
void aws_signal_stack(AwsClient *client, const StackSignal *signal);

/* Sets a tag on the instance, or else on the interface with that MAC address. */
typedef struct {
    const char *instance_id, *mac;
    const char *key, *value;
} Ec2Tag;

void aws_set_tag(AwsClient *client, const Ec2Tag *tag);

/* Whether `host` is a registry of ECR's, private or public. */
bool aws_is_registry(const char *host);
/* For such a host. The token's text is "user:password". */
void aws_log_in_to_registry(AwsClient *client, const char *host, Token *ret_login);

/* A secret of Secrets Manager; or if its name starts with a slash, a parameter of Parameter Store.
 * The content lives in the job's arena. One that is gone already counts as deleted. */
void aws_get_secret(AwsClient *client, const char *name, Bytes *ret_content);
void aws_delete_secret(AwsClient *client, const char *name);

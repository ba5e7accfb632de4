/* What only AWS offers. Like a Cloud's functions, each ends in the job's `done`. */
#pragma once

#include "nodeboot/cloud/cloud.h"

typedef struct {
    const char *stack, *resource, *instance_id;
    bool succeeded;
} StackSignal;

/* CloudFormation's SignalResource. A stack that no longer waits for it is no failure. */
void aws_signal_stack(CloudJob *job, const StackSignal *signal);

/* Whether `host` is a registry of ECR's, private or public. */
bool aws_is_registry(const char *host);
/* For such a host. The job's token becomes "user:password". */
void aws_log_in_to_registry(CloudJob *job, const char *host);

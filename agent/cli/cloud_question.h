/* For commands that ask the cloud something themselves, and wait for the answer. */
#pragma once

#include "command.h"
#include "nodeboot/cloud/cloud.h"

typedef struct {
    CloudJob job;
    Facts facts;
    bool is_done, has_failed;
} CloudQuestion;

/* Readies the job for EC2, from nodeboot's settings. It can be used for one request after another.
 */
ExitStatus question_prepare(const Invocation *invocation, CloudQuestion *question);
/* Waits for the request that has just been started, and prints a failure. */
ExitStatus question_await(CloudQuestion *question);
/* Fetches the user data and the facts. */
ExitStatus question_fetch(CloudQuestion *question);

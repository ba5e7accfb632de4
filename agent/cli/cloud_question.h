/* For commands that ask EC2 something themselves, and wait for the answer. */
#pragma once

#include "nodeboot/cloud/aws.h"
#include "nodeboot/offline/command.h"

typedef struct {
    AwsClient client;
    Facts facts;
    Bytes user_data;
    bool is_done, has_failed;
} CloudQuestion;

/* Sets the client up from nodeboot's settings. It can be used for one request after another. */
ExitStatus question_prepare(const Invocation *invocation, CloudQuestion *question);
/* Waits for the request that has just been started, and prints a failure. */
ExitStatus question_await(CloudQuestion *question);
/* Fetches the user data and the facts. */
ExitStatus question_fetch(CloudQuestion *question);

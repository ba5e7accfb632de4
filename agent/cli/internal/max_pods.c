/* /etc/eks/max-pods-calculator.sh. */

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "../cloud_question.h"
#include "internal.h"
#include "nodeboot/base/log.h"
#include "nodeboot/dialect/max_pods.h"

static ExitStatus describe(const Invocation *invocation, const char *type,
                           CloudQuestion *question) {
    ExitStatus status = question_prepare(invocation, question);
    question->facts.instance_type = type;
    if (status == EXIT_GOOD && !type)
        status = question_fetch(question);
    if (status != EXIT_GOOD)
        return status;
    AwsLookup lookup = {&question->client, .results = invocation->arena, .facts = &question->facts};
    aws_look_up_instance_limits(&lookup);
    return question_await(question);
}

ExitStatus internal_max_pods(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    Doc *environment = doc_new_map(arena);
    for (char **entry = environ; *entry; entry++) {
        const char *name, *value = text_cut(arena, *entry, '=', &name);
        doc_set_string(environment, name, value);
    }
    MaxPodsQuestion usage;
    if (!max_pods_parse(&invocation->files, environment, &usage)) {
        log_error("usage: max-pods-calculator.sh --instance-type TYPE | --instance-type-from-imds "
                  "--cni-version VERSION [--cni-max-eni N] "
                  "[--cni-custom-networking-enabled] [--cni-prefix-delegation-enabled] "
                  "[--show-max-allowed]");
        return EXIT_USAGE;
    }
    CloudQuestion *question = ARENA_NEW(arena, CloudQuestion);
    ExitStatus status = describe(invocation, usage.instance_type, question);
    if (status != EXIT_GOOD)
        return status;

    int64_t pods;
    if (!max_pods_answer(&usage, &question->facts, &pods))
        return fail_cannot("EC2's description of the instance type lacks its limits or its CPUs");
    printf("%" PRId64 "\n", pods);
    return EXIT_GOOD;
}

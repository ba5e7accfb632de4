#include "cloud_question.h"

#include "nodeboot/base/log.h"
#include "nodeboot/load/machine.h"

static void on_done(void *object, const Problem *problem) {
    CloudQuestion *question = object;
    question->is_done = true;
    question->has_failed = problem;
    if (problem)
        log_error("%s; %s", problem->evidence, problem_kind(problem->code)->remedy);
}

ExitStatus question_prepare(const Invocation *invocation, CloudQuestion *question) {
    Arena *arena = invocation->arena;
    Sources sources = {arena, "", .may_block = true};
    Machine machine;
    Loop *loop;
    Error error;
    /* kubelet needs its token even while our settings are broken, and the node runs on its record.
     */
    const Problem *problem =
        machine_identify(&sources, invocation->options[OPTION_CONFIG], &machine);
    if (problem && problem->code == PROBLEM_INPUT_UNREADABLE && !machine.is_identified)
        return fail_cannot(problem->evidence);
    if (problem)
        log_warning("%s", problem->evidence);
    if (loop_new(arena, &loop, &error) < 0)
        return fail_cannot(error.message);

    *question =
        (CloudQuestion){{.job = {.loop = loop, .arena = arena, .done = on_done, .owner = question},
                         .is_on_ec2 = machine.cloud == &cloud_aws,
                         .endpoint = machine.metadata_endpoint}};
    return EXIT_GOOD;
}

ExitStatus question_await(CloudQuestion *question) {
    Error error;
    if (loop_run_until(question->client.job.loop, &question->is_done, &error) < 0)
        return fail_cannot(error.message);
    question->is_done = false;
    return question->has_failed ? EXIT_CANNOT : EXIT_GOOD;
}

ExitStatus question_fetch(CloudQuestion *question) {
    if (!question->client.is_on_ec2)
        return fail_cannot(
            "this machine is not known to be on EC2, so it has no metadata service to ask");
    CloudFetch fetch = {.job = question->client.job,
                        .endpoint = question->client.endpoint,
                        .root = "",
                        .results = question->client.job.arena,
                        .facts = &question->facts};
    cloud_aws.fetch(&fetch);
    ExitStatus status = question_await(question);
    question->user_data = fetch.user_data;
    return status;
}

#include "cloud_question.h"

#include "nodeboot/base/log.h"
#include "nodeboot/daemon/sources.h"

static void on_done(void *object, const Problem *problem) {
    CloudQuestion *question = object;
    question->is_done = true;
    question->has_failed = problem;
    if (problem)
        log_error("%s; %s", problem->evidence, problem_kind(problem->code)->remedy);
}

ExitStatus question_prepare(const Invocation *invocation, CloudQuestion *question) {
    Arena *arena = invocation->arena;
    Inputs inputs = {0};
    Loop *loop;
    Error error;
    if (sources_add_settings(arena, "", invocation->options[OPTION_CONFIG], &inputs, &error) < 0 ||
        loop_new(arena, &loop, &error) < 0)
        return fail_cannot(error.message);

    AgentSettings settings = plan_agent_settings(arena, &inputs);
    const Cloud *cloud;
    cloud_identify(settings.cloud, "", &cloud);
    *question = (CloudQuestion){
        {loop, arena, arena, cloud_endpoint(cloud, settings.metadata_endpoint), .done = on_done,
         .owner = question, .is_elsewhere = cloud != &cloud_aws, .facts = &question->facts}};
    return EXIT_GOOD;
}

ExitStatus question_await(CloudQuestion *question) {
    Error error;
    if (loop_run_until(question->job.loop, &question->is_done, &error) < 0)
        return fail_cannot(error.message);
    question->is_done = false;
    return question->has_failed ? EXIT_CANNOT : EXIT_GOOD;
}

ExitStatus question_fetch(CloudQuestion *question) {
    if (question->job.is_elsewhere)
        return fail_cannot(
            "this machine is not known to be on EC2, so it has no metadata service to ask");
    cloud_aws.fetch(&question->job);
    return question_await(question);
}

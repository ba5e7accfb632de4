/* Deletes the Node as the machine powers off. nodeboot-leave.service runs this when it is stopped,
 * which is after kubelet and before the network. */

#include "../systemd_question.h"
#include "internal.h"
#include "nodeboot/base/log.h"
#include "nodeboot/load/load.h"

typedef struct {
    KubeClient *client;
    bool is_done;
} Leaving;

static void on_deleted(void *object, const HttpReply *reply) {
    Leaving *leaving = object;
    const char *name = leaving->client->node_name;
    leaving->is_done = true;
    if (reply->status / 100 == 2 || reply->status == 404)
        log_info("the Node %s is deleted", name);
    else
        log_warning("the Node %s is not deleted: %s%s", name,
                    http_describe(leaving->client->job.arena, reply),
                    reply->status == 403 ? "; allow the group system:nodes to delete nodes" : "");
}

static void on_logged_in(void *object, const Problem *problem) {
    Leaving *leaving = object;
    leaving->is_done = problem;
    if (problem)
        log_warning("the Node is not deleted: %s", problem->evidence);
    else
        kube_ask(leaving->client, (HttpRequest){"DELETE", kube_node_path(leaving->client)},
                 on_deleted, leaving);
}

/* 1 for a power-off or a halt, and 0 for a reboot or no shutdown at all. */
static int is_powering_off(Loop *loop, Error *error) {
    UnitState targets[2];
    int result = ask_for_units(loop, STRINGS("poweroff.target", "halt.target"), COUNT_OF(targets),
                               targets, error);
    return result < 0 ? result : targets[0].has_job || targets[1].has_job;
}

static int leave(Arena *arena, Error *error) {
    Loop *loop = NULL;
    int result = loop_new(arena, &loop, error);
    if (result < 0 || (result = is_powering_off(loop, error)) <= 0 ||
        (result = take_daemons_environment(loop, error)) < 0)
        return result;

    LoadOptions options = load_options_new(arena, "");
    LoadRequest request = {&options, ARENA_NEW(arena, LoadCache), .scripts_have_ended = true};
    const Config *config = config_from_record(arena, &request, NULL);
    if (!config)
        log_warning("the Node is not deleted: the state record does not describe one");
    if (!config || !spec_deletes_node(&config->plan->spec))
        return 0;

    Leaving leaving = {0};
    Job job = {.loop = loop, .arena = arena, .done = on_logged_in, .owner = &leaving};
    KubeAccess access = config_kube_access(config, arena);
    leaving.client = kube_client_new(&job, &access);
    kube_log_in(leaving.client);
    return loop_run_until(loop, &leaving.is_done, error);
}

ExitStatus internal_leave(const Invocation *invocation) {
    Error error;
    return leave(invocation->arena, &error) < 0 ? fail_cannot(error.message) : EXIT_GOOD;
}

/* Deletes the Node as the machine powers off. nodeboot-leave.service runs this when it is stopped,
 * which is after kubelet and before the network. */

#include "knowledge.h"
#include "nodeboot/base/log.h"
#include "nodeboot/daemon/sources.h"
#include "nodeboot/kube/api.h"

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

static void ignore(UNUSED void *owner) {
}

/* 1 for a power-off or a halt, and 0 for a reboot or no shutdown at all. */
static int is_powering_off(Daemon *daemon, Error *error) {
    Systemd *systemd = NULL;
    int result =
        systemd_connect(loop_event(daemon->loop), daemon->arena, ignore, NULL, &systemd, error);
    for (const char *const *target = STRINGS("poweroff.target", "halt.target");
         *target && result == 0; target++) {
        UnitState state = {0};
        result = systemd_read_unit(systemd, *target, &state, error);
        result = result < 0 ? result : state.has_job;
    }
    if (result > 0)
        take_daemons_environment(daemon->arena, systemd);
    return result;
}

int daemon_leave(Arena *arena, Error *error) {
    Daemon daemon = {arena, .options = {""}, .manages_units = true, .scripts_have_ended = true};
    int result = loop_new(arena, &daemon.loop, error);
    if (result < 0 || (result = is_powering_off(&daemon, error)) <= 0)
        return result;
    const Record *record = record_peek(arena, "");
    if (!record)
        return 0;

    Config config = {arena, .record = *record};
    AgentSettings settings = plan_agent_settings(arena, &record->inputs);
    cloud_identify(settings.cloud, "", &config.cloud);
    config.metadata_endpoint = cloud_endpoint(config.cloud, settings.metadata_endpoint);
    config.reads_scripts = text_equal(settings.scripts, "read");
    knowledge_plan(&daemon, &(Knowledge){0}, &config);
    if (!config.plan->spec.merged.dialect || !spec_deletes_node(&config.plan->spec))
        return 0;

    Leaving leaving = {0};
    CloudJob job = daemon_job(&daemon, &config, arena, "kubelet");
    job.done = on_logged_in;
    job.owner = &leaving;
    leaving.client = kube_client_new(&job, "", &config.plan->spec);
    kube_log_in(leaving.client);
    return loop_run_until(daemon.loop, &leaving.is_done, error);
}

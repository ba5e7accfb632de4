/* Attempts to get from the sources to files on disk, and what to do when one fails. */

#include <limits.h>
#include <unistd.h>

#include "apply.h"
#include "gather.h"
#include "nodeboot/base/log.h"
#include "nodeboot/daemon/sources.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/host/image.h"
#include "nodeboot/host/watch.h"

/* The metadata service cannot tell us of a change. */
#define WARM_POOL_POLL_USEC (5 * USEC_PER_SEC)

/* For a copy that is under way to end. */
#define DELIVERY_USEC (200 * USEC_PER_MSEC)

struct Configurer {
    Daemon *daemon;
    Knowledge knowledge;
    Config *attempt;
    Timer *retry;
    unsigned failures;
};

static Config *config_new(void) {
    Arena *arena = arena_new();
    Config *config = ARENA_NEW(arena, Config);
    config->arena = arena;
    return config;
}

static void drop_attempt(Configurer *configurer) {
    if (configurer->attempt)
        arena_free(configurer->attempt->arena);
    configurer->attempt = NULL;
}

/* On success the daemon owns the config. */
static int put_in_place(Daemon *daemon, Config *config, Error *error) {
    UndoneEdits undone = {0};
    int result = config->plan->awaits_input
                     ? 0
                     : apply_plan(config->arena, daemon->options.root, config->plan,
                                  &config->record, &undone, error);
    if (result >= 0 && config->plan->hold == HOLD_FOR_SCRIPTS)
        result = scripts_seed(error);
    if (result < 0)
        return result;
    examiner_let_go(daemon->examiner);
    if (daemon->config)
        arena_free(daemon->config->arena);
    daemon->config = config;
    reconciler_start(daemon->reconciler, &undone);
    if (!daemon->manages_units)
        return 0;

    Error kernel_error;
    bool kernel_failed = kernel_prepare(&kernel_error) < 0;
    problems_set(&daemon->problems, CONCERN_KERNEL,
                 kernel_failed ? &(Problem){PROBLEM_WRITE_FAILED, kernel_error.message} : NULL);
    supervisor_start(daemon->supervisor, config->record.pending);
    return 0;
}

static bool is_this_instance(const Daemon *daemon, const Config *attempt, const Record *record) {
    const char *id = attempt->record.facts.instance_id;
    if (!id)
        id = cloud_local_instance_id(attempt->cloud, attempt->arena, daemon->options.root);
    bool is_in_no_cloud = text_equal(attempt->record.facts.cloud, "none");
    return (id || is_in_no_cloud) && text_equal(id, record->facts.instance_id);
}

/* A node that worked goes on working, from its record, while its sources are down or bad. */
static void fall_back(Configurer *configurer) {
    Daemon *daemon = configurer->daemon;
    const Config *attempt = configurer->attempt;
    Config *config = config_new();
    const Record *record = record_load(config->arena, daemon->options.root);
    Error error;

    if (record && is_this_instance(daemon, attempt, record)) {
        config->record = *record;
        config->record.facts.lifecycle =
            arena_strdup(config->arena, attempt->record.facts.lifecycle);
        config->reads_scripts = attempt->reads_scripts;
        config->cloud = attempt->cloud;
        config->metadata_endpoint = arena_strdup(config->arena, attempt->metadata_endpoint);
        knowledge_plan(daemon, &configurer->knowledge, config);
        if (config->plan->is_complete && put_in_place(daemon, config, &error) >= 0) {
            log_warning("going on with the last inputs that worked");
            return;
        }
    }
    arena_free(config->arena);
}

static void on_failure(Configurer *configurer, const Problem *problem) {
    Daemon *daemon = configurer->daemon;
    bool metadata_is_down = problem->code == PROBLEM_METADATA_UNAVAILABLE;
    problems_set(&daemon->problems, CONCERN_INPUT, problem);
    if (!daemon->config && problem->code != PROBLEM_WRITE_FAILED &&
        problem->code != PROBLEM_PROGRAM_MISSING)
        fall_back(configurer);
    drop_attempt(configurer);

    /* The metadata service is ours alone, and a boot waits for it. An API is shared by a fleet. */
    configurer->failures++;
    if (metadata_is_down && !daemon->config) {
        timer_start(configurer->retry, 200 * USEC_PER_MSEC);
    } else {
        timer_start(configurer->retry,
                    backoff_usec(configurer->failures, USEC_PER_SEC, 30 * USEC_PER_SEC));
        status_settle(daemon);
    }
}

static void on_delivery(void *configurer) {
    timer_start(((Configurer *)configurer)->retry, DELIVERY_USEC);
}

/* The watch ends with the config. */
static void await_delivery(Configurer *configurer, Config *config) {
    const Daemon *daemon = configurer->daemon;
    Strings paths = strings_of(config->arena, STRINGS(config->plan->awaited_file));
    Error error;
    if (watch_files(loop_event(daemon->loop), config->arena, daemon->options.root, &paths,
                    on_delivery, configurer, &error) < 0)
        timer_start(configurer->retry, WARM_POOL_POLL_USEC);
    /* It may have come before the watch began. */
    if (disk_exists(daemon->options.root, config->plan->awaited_file))
        on_delivery(configurer);
}

static void on_gathered(void *object, const Problem *problem) {
    Configurer *configurer = object;
    Daemon *daemon = configurer->daemon;
    Config *config = configurer->attempt;
    Error error;

    if (!problem || config->plan) /* A failure may come before there is a plan. */
        status_set_findings(daemon, &config->plan->findings);
    daemon->is_reloading = false;
    daemon->is_up_to_date = !problem && put_in_place(daemon, config, &error) >= 0;
    if (daemon->is_up_to_date) {
        configurer->attempt = NULL;
        configurer->failures = 0;
        configurer->knowledge.doubts_name = false;
        configurer->knowledge.asking_since_usec = 0;
        problems_set(&daemon->problems, CONCERN_INPUT, NULL);
        status_settle(daemon);
        if (config->plan->awaited_file)
            await_delivery(configurer, config);
        if (config->plan->hold == HOLD_IN_WARM_POOL)
            timer_start(configurer->retry, WARM_POOL_POLL_USEC);
    } else {
        on_failure(configurer, problem ? problem : &(Problem){PROBLEM_WRITE_FAILED, error.message});
    }
    daemon_changed(daemon);
}

static void on_fetched(void *object) {
    Daemon *daemon = ((Configurer *)object)->daemon;
    daemon->has_fetched = true;
    daemon_changed(daemon);
}

static void start_attempt(void *object) {
    Configurer *configurer = object;
    timer_stop(configurer->retry);
    drop_attempt(configurer);
    configurer->attempt = config_new();
    gather_start(configurer->daemon, &configurer->knowledge, configurer->attempt, on_fetched,
                 on_gathered, configurer);
}

void configurer_start(Configurer *configurer) {
    /* The programs may have been upgraded. */
    memset(configurer->knowledge.versions, 0, sizeof(configurer->knowledge.versions));
    configurer->failures = 0;
    start_attempt(configurer);
}

bool configurer_take_call(Configurer *configurer, const Doc *inputs) {
    Arena *arena = arena_new();
    Inputs call = {0};
    bool is_call = inputs_from_doc(arena, inputs, &call) && call.count;
    VECTOR_EACH (input, &call)
        is_call &= input_is_call(input);

    arena_free(is_call ? configurer->knowledge.call_arena : arena);
    if (is_call) {
        configurer->knowledge.call_arena = arena;
        configurer->knowledge.call = call;
    }
    return is_call;
}

void configurer_doubt_name(Configurer *configurer) {
    const Config *config = configurer->daemon->config;
    const Doc *name = spec_get(&config->plan->spec, SETTING_NODE_NAME);
    if (!config->cloud || !config->cloud->look_up || configurer->knowledge.doubts_name ||
        config->record.name_from_api || !origin_is_built_in(name->origin) ||
        !text_equal(name->text, config->facts.hostname))
        return;
    log_info("the API server does not take the name %s; asking the cloud's API for the right one",
             name->text);
    configurer->knowledge.doubts_name = true;
    start_attempt(configurer);
}

void configurer_trust_name(Configurer *configurer) {
    if (!configurer->knowledge.doubts_name)
        return;
    configurer->knowledge.doubts_name = false;
    start_attempt(configurer);
}

static void release(void *object) {
    Configurer *configurer = object;
    drop_attempt(configurer);
    arena_free(configurer->knowledge.call_arena);
    if (configurer->daemon->config)
        arena_free(configurer->daemon->config->arena);
}

Configurer *configurer_new(Daemon *daemon) {
    Configurer *configurer = ARENA_NEW(daemon->arena, Configurer);
    *configurer = (Configurer){
        daemon, .retry = timer_new(daemon->loop, daemon->arena, start_attempt, configurer)};
    arena_defer(daemon->arena, release, configurer);

    /* Read now: after an upgrade the link names a deleted file. Below a root it is not our path. */
    char path[PATH_MAX] = {0};
    if (!*daemon->options.root && readlink("/proc/self/exe", path, sizeof(path) - 1) > 0)
        configurer->knowledge.executable = arena_strdup(daemon->arena, path);
    return configurer;
}

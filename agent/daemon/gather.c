#include "gather.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "nodeboot/base/encoding.h"
#include "nodeboot/base/log.h"
#include "nodeboot/daemon/sources.h"
#include "nodeboot/host/image.h"

/* For a fact that has a fallback. */
#define OPTIONAL_FACT_USEC (5 * USEC_PER_SEC)

typedef struct {
    const Daemon *daemon;
    Knowledge *knowledge;
    Config *config;
    Callback *fetched;
    Gathered *done;
    void *owner;

    Timer *next;           /* runs `advance`, outside any callback of a job */
    const Record *earlier; /* if it is this instance's */
    bool has_sources, has_fetched;
    Unit unit_asked;
    CloudJob job;
    Need need; /* that the job is for, or 0 */
    unsigned needs_tried;
} Gathering;

static void fail(Gathering *gathering, ProblemCode code, const char *evidence) {
    gathering->done(gathering->owner, &(Problem){code, evidence});
}

static bool read_sources(Gathering *gathering) {
    const DaemonOptions *options = &gathering->daemon->options;
    Config *config = gathering->config;
    Inputs *inputs = &config->record.inputs;
    Error error;

    int result =
        sources_add_settings(config->arena, options->root, options->config_path, inputs, &error);
    if (result >= 0)
        result = sources_add_layers(config->arena, options->root, inputs, &error);
    if (result >= 0 && options->user_data)
        VECTOR_PUSH(config->arena, inputs,
                    {INPUT_USER_DATA, options->user_data_path, *options->user_data});
    else if (result >= 0 && options->user_data_path)
        result = sources_add_file(config->arena, "", options->user_data_path, INPUT_USER_DATA,
                                  inputs, &error);
    if (result < 0) {
        fail(gathering, PROBLEM_INPUT_UNREADABLE, error.message);
        return false;
    }

    AgentSettings settings = plan_agent_settings(config->arena, inputs);
    if (!cloud_identify(settings.cloud, options->root, &config->cloud)) {
        fail(gathering, PROBLEM_CLOUD_UNKNOWN,
             arena_printf(config->arena, "'cloud' is auto, %s or none, not '%s'",
                          cloud_names(config->arena), settings.cloud));
        return false;
    }
    config->metadata_endpoint = cloud_endpoint(config->cloud, settings.metadata_endpoint);
    config->reads_scripts =
        !gathering->daemon->manages_units || text_equal(settings.scripts, "read");
    gathering->has_sources = true;
    return true;
}

static void on_version(void *object, const char *version, const Error *error) {
    Gathering *gathering = object;
    if (!version) {
        fail(gathering, PROBLEM_PROGRAM_MISSING, error->message);
        return;
    }
    snprintf(gathering->knowledge->versions[gathering->unit_asked],
             sizeof(*gathering->knowledge->versions), "%s", version);
    timer_start(gathering->next, 0);
}

/* True if the versions are known, or there are no programs here to ask. */
static bool have_versions(Gathering *gathering) {
    const Daemon *daemon = gathering->daemon;
    if (!daemon->manages_units)
        return true;

    Arena *arena = gathering->config->arena;
    Facts facts = {0};
    knowledge_add_versions(arena, gathering->knowledge, &facts);
    image_read_versions(arena, daemon->options.root, &facts);
    if (daemon->options.facts)
        facts_read(&(Findings){arena}, daemon->options.facts, &facts);
    if (facts.kubelet_version && facts.containerd_version)
        return true;

    Error error;
    gathering->unit_asked = facts.kubelet_version ? UNIT_CONTAINERD : UNIT_KUBELET;
    if (image_ask_version(loop_event(daemon->loop), arena, unit_programs[gathering->unit_asked],
                          on_version, gathering, &error) < 0)
        fail(gathering, PROBLEM_PROGRAM_MISSING, error.message);
    return false;
}

static void end_job(void *object) {
    Gathering *gathering = object;
    gathering->job.arena = arena_free(gathering->job.arena);
}

/* An answer that this instance got before is better than a guess, and keeps a reload from
 * changing a working node because of one failed call. */
static void go_on_without(Gathering *gathering, const char *reason) {
    Facts *facts = &gathering->config->record.facts;
    const Record *earlier = gathering->earlier;
    log_warning("%s", reason);
    if (earlier && gathering->need == NEED_SERVICE_CIDR &&
        text_equal(earlier->endpoint, spec_text(&gathering->config->plan->spec, SETTING_ENDPOINT)))
        facts->cluster_service_cidr = earlier->facts.cluster_service_cidr;
    if (earlier && gathering->need == NEED_INSTANCE_LIMITS &&
        text_equal(earlier->facts.instance_type, facts->instance_type)) {
        facts->max_enis = earlier->facts.max_enis;
        facts->ipv4_per_eni = earlier->facts.ipv4_per_eni;
    }
    end_job(gathering);
    timer_start(gathering->next, 0);
}

static void on_optional_deadline(void *gathering) {
    go_on_without(gathering, "the cloud's API did not answer within 5 s; going on without it");
}

static void on_job_done(void *object, const Problem *problem) {
    Gathering *gathering = object;
    if (problem && gathering->need && !(gathering->need & NEEDS_ESSENTIAL)) {
        go_on_without(gathering, problem->evidence);
    } else if (problem) {
        gathering->done(gathering->owner, problem);
    } else {
        gathering->config->record.name_from_api |= gathering->need == NEED_NODE_NAME;
        end_job(gathering);
        timer_start(gathering->next, 0);
    }
}

static CloudJob *start_job(Gathering *gathering, Need need) {
    Config *config = gathering->config;
    Arena *arena = arena_new();
    CloudJob *job = &gathering->job;
    gathering->need = need;
    gathering->needs_tried |= need;
    *job = need ? daemon_job(gathering->daemon, config, arena, "default")
                : (CloudJob){gathering->daemon->loop, arena, .endpoint = config->metadata_endpoint};
    uint64_t *since_usec = &gathering->knowledge->asking_since_usec;
    *since_usec = need && !*since_usec ? now_monotonic_usec() : *since_usec;
    job->trying_since_usec = *since_usec;
    job->results = config->arena;
    job->root = gathering->daemon->options.root;
    job->facts = &config->record.facts;
    job->done = on_job_done;
    job->owner = gathering;
    if (need & (NEED_CLUSTER | NEED_SERVICE_CIDR))
        job->cluster = spec_text(&config->plan->spec, SETTING_CLUSTER_NAME);
    else
        job->region = config->facts.region;
    if (need && !(need & NEEDS_ESSENTIAL))
        timer_start(timer_new(gathering->daemon->loop, gathering->job.arena, on_optional_deadline,
                              gathering),
                    OPTIONAL_FACT_USEC);
    return &gathering->job;
}

static void while_waiting(UNUSED void *owner) {
    pem_warm_up();
}

/* True if there is nothing to fetch. */
static bool start_fetch(Gathering *gathering) {
    const DaemonOptions *options = &gathering->daemon->options;
    Config *config = gathering->config;
    Facts *facts = &config->record.facts;
    gathering->has_fetched = true;
    facts->cloud = config->cloud ? config->cloud->name : "none";

    if (config->cloud && !(options->user_data_path && options->facts)) {
        config->cloud->fetch(start_job(gathering, 0));
        timer_start(timer_new(gathering->daemon->loop, gathering->job.arena, while_waiting, NULL),
                    USEC_PER_MSEC);
        return false;
    }
    if (options->facts)
        facts_read(&(Findings){config->arena}, options->facts, facts);
    return true;
}

/* A script calls once in an instance's life. Later boots have its call from the record. */
static void take_in_call(Gathering *gathering) {
    Config *config = gathering->config;
    const Inputs *call = &gathering->knowledge->call;
    if (!call->count && gathering->earlier)
        call = &gathering->earlier->inputs;
    VECTOR_EACH (input, call) {
        if (input_is_call(input))
            VECTOR_PUSH(config->arena, &config->record.inputs,
                        {input->kind,
                         arena_strdup(config->arena, input->name),
                         {bytes_text(config->arena, input->data), input->data.size}});
    }
}

/* Runs once, between the fetch and the first plan. */
static void take_in_fetched(Gathering *gathering) {
    Config *config = gathering->config;
    Record *record = &config->record;
    char name[HOST_NAME_MAX + 1] = {0};
    if (!record->facts.hostname && !facts_on_aws(&record->facts) &&
        gethostname(name, sizeof(name) - 1) == 0)
        record->facts.hostname = arena_strdup(config->arena, name);
    if (config->cloud && !gathering->daemon->options.user_data_path)
        VECTOR_PUSH(config->arena, &record->inputs,
                    {INPUT_USER_DATA, "user-data", gathering->job.user_data});

    const Record *earlier = record_peek(config->arena, gathering->daemon->options.root);
    gathering->earlier = earlier && record_is_of(earlier, &record->facts) ? earlier : NULL;
    if (gathering->knowledge->doubts_name) {
        record->facts.hostname = NULL;
    } else if (gathering->earlier && earlier->name_from_api) {
        record->facts.hostname = earlier->facts.hostname;
        record->name_from_api = true;
    }
    take_in_call(gathering);
    record->scripts_have_ended = gathering->earlier && gathering->earlier->scripts_have_ended;
    gathering->fetched(gathering->owner);
}

static void refuse(Gathering *gathering) {
    const Config *config = gathering->config;
    const Findings *findings = &config->plan->findings;
    const Finding *first = findings_first_error(findings);
    size_t more = findings_errors(findings) - 1;
    bool has_input = false;
    VECTOR_EACH (input, &config->record.inputs)
        has_input |= input->kind != INPUT_AGENT_SETTINGS;

    if (!has_input)
        fail(gathering, PROBLEM_CLOUD_UNKNOWN,
             "this machine is in no cloud that nodeboot recognises, so it has no user data");
    else
        fail(gathering, PROBLEM_USER_DATA_INVALID,
             arena_printf(config->arena, "%s%s%s%s",
                          first->origin.source ? origin_describe(config->arena, first->origin) : "",
                          first->origin.source ? ": " : "", first->message,
                          more ? arena_printf(config->arena, " (and %zu more)", more) : ""));
}

static void plan_and_ask(Gathering *gathering) {
    Config *config = gathering->config;
    knowledge_plan(gathering->daemon, gathering->knowledge, config);
    Error error;
    int result = sources_add_awaited(config->arena, gathering->daemon->options.root, config->plan,
                                     &config->record.inputs, &error);
    if (result < 0) {
        fail(gathering, PROBLEM_INPUT_UNREADABLE, error.message);
        return;
    }
    if (result > 0)
        knowledge_plan(gathering->daemon, gathering->knowledge, config);
    const Needs *needs = &config->plan->needs;
    unsigned untried = needs->facts & ~gathering->needs_tried;

    /* A script's errors may only be for want of its metadata. Any other is refused before an API
     * call can hold the reason up. */
    if (config->cloud && config->cloud->look_up_metadata && needs->metadata.count &&
        !doc_get(config->record.facts.metadata, needs->metadata.items[0]))
        config->cloud->look_up_metadata(start_job(gathering, 0), &needs->metadata);
    else if (findings_errors(&config->plan->findings))
        refuse(gathering);
    else if (config->plan->awaits_call && !config->scripts_are_to_run &&
             *gathering->daemon->script_failure)
        fail(gathering, PROBLEM_SCRIPT_FAILED,
             arena_printf(config->arena, "%s, before any call of bootstrap.sh",
                          gathering->daemon->script_failure));
    else if (config->plan->awaits_call && !config->scripts_are_to_run)
        fail(gathering, PROBLEM_SCRIPT_NO_CALL,
             "the scripts ended with status 0, and none called bootstrap.sh or named a cluster");
    else if (config->cloud && config->cloud->look_up && untried)
        config->cloud->look_up(start_job(gathering, (Need)(untried & -untried)),
                               (Need)(untried & -untried));
    else if (config->plan->is_complete)
        gathering->done(gathering->owner, NULL);
    else
        fail(gathering, PROBLEM_CLUSTER_UNAVAILABLE,
             "the cluster's details or the node's name are neither given, nor to be had from the "
             "cloud");
}

static void advance(void *object) {
    Gathering *gathering = object;
    if (!gathering->has_sources && !read_sources(gathering))
        return;
    if (!gathering->has_fetched && (!have_versions(gathering) || !start_fetch(gathering)))
        return;
    if (!gathering->config->plan)
        take_in_fetched(gathering);
    plan_and_ask(gathering);
}

void gather_start(const Daemon *daemon, Knowledge *knowledge, Config *config, Callback *fetched,
                  Gathered *done, void *owner) {
    Gathering *gathering = ARENA_NEW(config->arena, Gathering);
    *gathering = (Gathering){daemon,
                             knowledge,
                             config,
                             fetched,
                             done,
                             owner,
                             timer_new(daemon->loop, config->arena, advance, gathering)};
    arena_defer(config->arena, end_job, gathering);
    timer_start(gathering->next, 0);
}

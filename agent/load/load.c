/* One load, as a sequence of steps on the event loop:
 *
 *   read the local files -> ask for versions -> fetch -> plan -> meet a need -> plan -> ...
 *
 * A local file that cannot be read does not end the load at once. The fetch still tells which
 * instance this is, and only with that can the caller fall back on the state record. */

#include "nodeboot/load/load.h"

#include <stdio.h>
#include <sys/param.h>

#include "nodeboot/base/encoding.h"
#include "nodeboot/base/log.h"
#include "nodeboot/dialect/call.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/host/image.h"
#include "steps.h"

/* How long to wait for a fact that can be guessed. Pods keep the DNS address that they start with,
 * so an instance's first boot waits longest. A private cluster never gets an answer, so later boots
 * hardly wait: they go on as before, while the daemon keeps asking. */
#define FIRST_ANSWER_USEC (15 * USEC_PER_SEC)
#define ANSWER_USEC (5 * USEC_PER_SEC)
#define REPEATED_ANSWER_USEC USEC_PER_SEC

typedef struct Load Load;
typedef void LoadStep(Load *load);

struct Load {
    Loop *loop;
    LoadRequest request;
    LoadDone *done;
    void *owner;

    Timer *timer; /* runs `next`, outside any callback of a job */
    LoadStep *next;
    Config *config;
    Sources sources;
    const Problem *local_problem;
    const Problem *missing_program; /* It only counts on a node that nodeboot manages. */
    const Record *earlier;          /* the last good one, if it is this instance's */
    unsigned earlier_needs_open;    /* of the current config, when its record was copied */
    bool has_lost_user_data;

    Arena *job_arena;
    CloudFetch fetch;
    Unit program_asked;
    Need need_asked;
    Tries tries;
};

static LoadStep ask_for_versions, make_plan;

static void end_job(void *object) {
    Load *load = object;
    load->job_arena = arena_free(load->job_arena);
}

static void go_on_with(Load *load, LoadStep *step) {
    load->next = step;
    timer_start(load->timer, 0);
}

static void run_next_step(void *object) {
    Load *load = object;
    end_job(load);
    load->next(load);
}

/* This may free the load. */
static void finish(Load *load, const Problem *problem) {
    const Plan *plan = load->config->plan;
    if (load->missing_program && !(plan && plan->hold == HOLD_OBSERVING))
        problem = load->missing_program;
    load->done(load->owner, load->config, problem);
}

static void fail(Load *load, ProblemCode code, const char *evidence) {
    finish(load, &(Problem){code, evidence});
}

static Job job_new(Load *load, JobDone *done) {
    load->job_arena = arena_new();
    return (Job){.loop = load->loop,
                 .arena = load->job_arena,
                 .done = done,
                 .owner = load,
                 .network = load->request.network};
}

static CloudFetch *fetch_new(Load *load, JobDone *done) {
    Config *config = load->config;
    load->fetch = (CloudFetch){.job = job_new(load, done),
                               .endpoint = config->machine.metadata_endpoint,
                               .root = config->root,
                               .results = config->arena,
                               .facts = &config->record.facts};
    return &load->fetch;
}

static int add_given_user_data(Load *load, Error *error) {
    const LoadOptions *options = load->request.options;
    if (!options->user_data)
        return options->user_data_path ? sources_add_given(&load->sources, options->user_data_path,
                                                           INPUT_USER_DATA, error)
                                       : 0;
    VECTOR_PUSH(load->config->arena, &load->sources.inputs,
                {INPUT_USER_DATA, options->user_data_path, *options->user_data});
    return 0;
}

static void read_local_files(Load *load) {
    const LoadOptions *options = load->request.options;
    Config *config = load->config;
    Error error;
    load->local_problem = machine_identify(&load->sources, options->config_path, &config->machine);
    if (!load->local_problem &&
        (sources_add_layers(&load->sources, &error) < 0 || add_given_user_data(load, &error) < 0))
        load->local_problem =
            problem_new(config->arena, PROBLEM_INPUT_UNREADABLE, "%s", error.message);
    /* A machine that has its cluster from the image must not wait for cloud-init, or get another
     * identity from it. */
    if (!load->local_problem && !config->machine.cloud && config->machine.is_detected &&
        !options->user_data_path && cloud_init_is_in_boot(config->root) &&
        !plan_names_a_cluster(&load->sources.inputs))
        config->machine.cloud = &cloud_by_cloud_init;
    config->asks_cloud = config->machine.cloud && !(options->user_data_path && options->facts);

    if (load->local_problem && !load->request.current &&
        !(config->machine.is_identified && disk_exists(config->root, RECORD_PATH)))
        finish(load, load->local_problem);
    else
        ask_for_versions(load);
}

static void add_calls(Load *load, const Inputs *inputs) {
    VECTOR_EACH (input, inputs) {
        if (input_is_call(input))
            VECTOR_PUSH(load->config->arena, &load->sources.inputs, *input);
    }
}

static void plan_with_drop_ins(Load *load) {
    Error error;
    if (sources_add_kubelet_drop_ins(&load->sources, load->earlier, &error) < 0)
        fail(load, PROBLEM_INPUT_UNREADABLE, error.message);
    else
        go_on_with(load, make_plan);
}

/* A metadata service answers 404 both for what does not exist and, now and then, by mistake. What
 * it has served since the machine started is taken to exist still. */
static void keep_what_was_served(Load *load) {
    Facts *facts = &load->config->record.facts;
    const Facts *earlier = &load->earlier->facts;
    facts->lifecycle = facts->lifecycle ? facts->lifecycle : earlier->lifecycle;
    facts->ipv4 = facts->ipv4 ? facts->ipv4 : earlier->ipv4;
    facts->ipv6 = facts->ipv6 ? facts->ipv6 : earlier->ipv6;
    facts->vpc_cidrs = doc_count(facts->vpc_cidrs) ? facts->vpc_cidrs : earlier->vpc_cidrs;
    load->has_lost_user_data = !load->request.options->user_data_path &&
                               inputs_have_user_data(&load->earlier->inputs) &&
                               !inputs_have_user_data(&load->sources.inputs);
}

/* With only the one file that a load looks at, since the config keeps the copy as long as it lives.
 */
static const Record *copy_earlier_record(const Load *load) {
    SCOPED_ARENA Arena *scratch = arena_new();
    const Config *current = load->request.current;
    const Record *whole = current && plan_has_files(current->plan)
                              ? &current->record
                              : record_peek(scratch, load->config->root);
    if (!whole)
        return NULL;
    Record record = *whole;
    const Written *drop_in = record_find(whole, CALL_EXTRA_DROP_IN);
    record.files = (Record){0}.files;
    if (drop_in)
        VECTOR_PUSH(scratch, &record.files, *drop_in);
    return record_copy(load->config->arena, &record);
}

static void take_in_earlier_record(Load *load) {
    const LoadRequest *request = &load->request;
    Config *config = load->config;
    Record *record = &config->record;
    const Record *earlier = copy_earlier_record(load);
    if (!earlier || !record_is_of(earlier, &record->facts))
        return;

    load->earlier = earlier;
    load->earlier_needs_open = request->current ? request->current->needs_open : 0;
    record->scripts_have_ended = earlier->scripts_have_ended;
    record->previous = earlier->previous;
    if (earlier->name_from_api && !request->asks_api_for_name) {
        record->facts.hostname = earlier->facts.hostname;
        record->name_from_api = true;
    }
    if (config->asks_cloud && request->was_served_before)
        keep_what_was_served(load);
}

static void take_in_fetched(Load *load) {
    const LoadRequest *request = &load->request;
    Config *config = load->config;
    Facts *facts = &config->record.facts;
    if (load->local_problem) {
        finish(load, load->local_problem);
        return;
    }
    if (!facts->hostname && !facts_on_aws(facts))
        facts->hostname = own_host_name(config->arena);
    if (request->asks_api_for_name)
        facts->hostname = NULL;
    if (config->machine.cloud && !request->options->user_data_path) {
        VECTOR_PUSH(config->arena, &load->sources.inputs,
                    {INPUT_USER_DATA, "user-data", load->fetch.user_data});
        config->awaited_user_data = load->fetch.awaited_file;
        config->awaited_changed_usec = load->fetch.useless_file_usec;
    }
    take_in_earlier_record(load);

    /* A script calls once in an instance's life. Later loads have its call from the record. */
    if (request->call && !request->call_was_refused)
        add_calls(load, request->call);
    else if (load->earlier)
        add_calls(load, &load->earlier->inputs);
    if (request->fetched)
        request->fetched(load->owner);
    plan_with_drop_ins(load);
}

static void on_fetched(void *load, const Problem *problem) {
    if (problem)
        finish(load, problem);
    else
        go_on_with(load, take_in_fetched);
}

static void while_fetching(UNUSED void *owner) {
    pem_warm_up();
}

static void start_fetch(Load *load) {
    Config *config = load->config;
    const Cloud *cloud = config->machine.cloud;
    config->record.facts.cloud = cloud ? cloud->name : "none";
    if (cloud && config->asks_cloud) {
        cloud->fetch(fetch_new(load, on_fetched));
        timer_start(timer_new(load->loop, load->job_arena, while_fetching, NULL), USEC_PER_MSEC);
        return;
    }
    if (load->request.options->facts)
        facts_read(&(Findings){config->arena}, load->request.options->facts, &config->record.facts);
    take_in_fetched(load);
}

static void go_on_without_program(Load *load, const Error *error) {
    load->missing_program =
        problem_new(load->config->arena, PROBLEM_PROGRAM_MISSING, "%s", error->message);
    go_on_with(load, start_fetch);
}

static void on_version(void *object, const char *version, const Error *error) {
    Load *load = object;
    LoadCache *cache = load->request.cache;
    if (!version) {
        go_on_without_program(load, error);
        return;
    }
    snprintf(cache->versions[load->program_asked], sizeof(*cache->versions), "%s", version);
    cache->is_current[load->program_asked] = true;
    go_on_with(load, ask_for_versions);
}

static void ask_for_versions(Load *load) {
    const bool *is_current = load->request.cache->is_current;
    Facts known = known_versions(load->config->arena, &load->request);
    bool has_kubelet = known.kubelet_version || is_current[UNIT_KUBELET],
         has_containerd = known.containerd_version || is_current[UNIT_CONTAINERD];
    if (!load->request.options->manages_units || (has_kubelet && has_containerd)) {
        start_fetch(load);
        return;
    }
    Error error;
    load->program_asked = has_kubelet ? UNIT_CONTAINERD : UNIT_KUBELET;
    load->job_arena = arena_new();
    if (image_ask_version(loop_event(load->loop), load->job_arena,
                          program_names[load->program_asked], on_version, load, &error) < 0)
        go_on_without_program(load, &error);
}

/* An answer that this instance got before is better than a guess, and keeps a reload from changing
 * a working node because of one failed call. */
static void go_on_without(Load *load, const char *reason) {
    log_warning("%s; going on without its answer", reason);
    if (!load->tries.was_refused)
        load->config->needs_open |= load->need_asked;
    if (load->earlier)
        need_reuse(load->config, load->need_asked, load->earlier);
    end_job(load);
    go_on_with(load, make_plan);
}

static void on_deadline(void *object) {
    Load *load = object;
    const char *failure = load->tries.last_failure;
    go_on_without(load, failure ? failure : "the cloud's API has not answered in time");
}

/* The time counts from the first question, or from when the network was last missing. */
static void on_first_answer_due(void *object) {
    Load *load = object;
    uint64_t now = now_monotonic_usec(),
             end_usec = MAX(load->tries.since_usec, load->request.network->missed_usec) +
                        FIRST_ANSWER_USEC;
    if (now < end_usec)
        timer_start(timer_new(load->loop, load->job_arena, on_first_answer_due, load),
                    end_usec - now);
    else
        on_deadline(load);
}

static void limit_wait(Load *load) {
    const LoadRequest *request = &load->request;
    bool is_daemon = request->network,
         is_repeat =
             load->earlier && need_is_as_before(load->config, load->need_asked, load->earlier),
         is_first = is_daemon && !is_repeat;
    load->tries.count = is_first ? TRIES_UNTIL_CANCELLED : TRIES_FEW;
    timer_start(
        timer_new(load->loop, load->job_arena, is_first ? on_first_answer_due : on_deadline, load),
        is_daemon && is_repeat && !request->is_reload ? REPEATED_ANSWER_USEC : ANSWER_USEC);
}

static void on_answer(void *object, const Problem *problem) {
    Load *load = object;
    if (problem && load->need_asked && !(load->need_asked & NEEDS_ESSENTIAL)) {
        go_on_without(load, problem->evidence);
    } else if (problem) {
        finish(load, problem);
    } else {
        load->config->record.name_from_api |= load->need_asked == NEED_NODE_NAME;
        end_job(load);
        go_on_with(load, make_plan);
    }
}

static bool has_answer_already(const Load *load, Need need) {
    const Config *current = load->request.current;
    if (!load->request.reuses_answers || !load->earlier || !current ||
        !(current->needs_tried & need))
        return false;
    const Spec *before = &current->plan->spec, *now = &load->config->plan->spec;
    return text_equal(spec_text(before, SETTING_CLUSTER_NAME),
                      spec_text(now, SETTING_CLUSTER_NAME)) &&
           text_equal(spec_text(before, SETTING_REGION), spec_text(now, SETTING_REGION));
}

static void meet_need(Load *load, Need need) {
    LoadCache *cache = load->request.cache;
    load->need_asked = need;
    load->config->needs_tried |= need;
    if (has_answer_already(load, need)) {
        need_reuse(load->config, need, load->earlier);
        load->config->needs_open |= load->earlier_needs_open & need;
        go_on_with(load, make_plan);
        return;
    }
    Job job = job_new(load, on_answer);
    if (!cache->asking_since_usec)
        cache->asking_since_usec = now_monotonic_usec();
    load->tries = (Tries){TRIES_FEW, cache->asking_since_usec};
    if (!(need & NEEDS_ESSENTIAL))
        limit_wait(load);
    need_meet(load->config, need, &job, &load->tries);
}

/* 0 if there is none that is still to be tried. */
static Need next_need(const Config *config) {
    unsigned untried = config->plan->needs.facts & ~config->needs_tried;
    for (unsigned need = 1; need <= untried; need <<= 1) {
        if (untried & need && config_can_meet(config, need))
            return need;
    }
    return 0;
}

static void make_plan(Load *load) {
    Config *config = load->config;
    Error error;
    if (plan_config(config, &load->request, &load->sources, &error) < 0) {
        fail(load, PROBLEM_INPUT_UNREADABLE, error.message);
        return;
    }
    const Plan *plan = config->plan;
    const Cloud *cloud = config->machine.cloud;
    const Strings *items = &plan->needs.metadata;
    bool is_refused = findings_errors(&plan->findings);

    if (load->missing_program && plan->hold != HOLD_OBSERVING) {
        finish(load, load->missing_program);
    } else if (plan->hold == HOLD_FOR_CALL && load->request.call) {
        /* Nothing else names a cluster, so the refused call is still the reason to give. */
        add_calls(load, load->request.call);
        plan_with_drop_ins(load);
    } else if (cloud && cloud->fetch_items && items->count &&
               !doc_get(config->record.facts.metadata, items->items[0])) {
        /* A script's errors may only be for want of its metadata. */
        load->need_asked = 0;
        cloud->fetch_items(fetch_new(load, on_answer), items);
    } else if (!is_refused && load->has_lost_user_data) {
        fail(load, PROBLEM_METADATA_UNAVAILABLE,
             "the metadata service has no user data now, although it had earlier in this boot; if "
             "that is intended, reboot");
    } else if (!is_refused && !load->request.is_reload && !load->request.is_hypothetical &&
               config_was_rejected(config, load->earlier)) {
        finish(load, &load->earlier->rejection);
    } else if (!is_refused && next_need(config)) {
        meet_need(load, next_need(config));
    } else {
        finish(load, judge_plan(config, load->request.script_failure));
    }
}

void config_load(Loop *loop, Arena *arena, const LoadRequest *request, LoadDone *done,
                 void *owner) {
    Config *config = config_new(arena, request->options->root);
    Load *load = ARENA_NEW(arena, Load);
    *load = (Load){.loop = loop,
                   .request = *request,
                   .done = done,
                   .owner = owner,
                   .timer = timer_new(loop, arena, run_next_step, load),
                   .config = config,
                   .sources = {config->arena, config->root, request->options->may_block}};
    arena_defer(arena, end_job, load);

    load->request.script_failure = problem_copy(arena, request->script_failure);
    if (request->current)
        config_hold(arena, request->current);
    if (request->call) {
        Inputs *call = ARENA_NEW(arena, Inputs);
        inputs_from_doc(config->arena, inputs_to_doc(arena, request->call), call);
        load->request.call = call;
    }
    go_on_with(load, read_local_files);
}

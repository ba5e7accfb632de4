/* The loader decides when to load, and puts the result on disk.
 *
 * One load runs at a time. A reason to load that comes up meanwhile is remembered, and any number
 * of them cause one more load. Only a retry is cancelled to make way, so a stream of reloads cannot
 * keep every load from ending.
 *
 * A load that fails is retried with a back-off. Until one works, the node runs on the last good
 * inputs, which are planned again after each failure; or nodeboot observes it.
 *
 * New inputs that restart a program of a working node are on trial: the record keeps the ones
 * before them, and a reload does not end, until the programs are seen to work or are given those
 * back.
 *
 * Two helpers may have to run first: one copies a seed, and one switches the image to another mode.
 * No load runs meanwhile, and one follows each. */

#include "loader.h"

#include <errno.h>
#include <stdio.h>

#include "apply.h"
#include "hold_watch.h"
#include "image_switch.h"
#include "nodeboot/base/log.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/host/image.h"
#include "nodeboot/host/owners.h"
#include "script_files.h"

/* systemd gives `systemctl reload` 90 s. The trial itself goes on after this. */
#define RELOAD_ANSWER_USEC (75 * USEC_PER_SEC)

struct Loader {
    Loop *loop;
    const LoadOptions *options;
    Callback *changed;
    void *owner;
    LoaderReport report;
    Arena *findings_arena;

    Arena *config_arena; /* holds `config`, its hold's watch, and its open questions */
    Config *config;
    bool has_taken_old_pending;
    Timer *repair; /* for the record and the kernel's settings */
    unsigned repairs;

    bool inputs_work;       /* as far as is known, the programs do with the current config's */
    int64_t reloads_loaded; /* of which those on trial have not finished */
    Timer *trial_deadline;
    uint64_t roll_back_after_usec; /* if that has failed */

    /* What the next load is told. */
    LoadCache cache;
    NetworkWait network;
    bool was_served_before, scripts_have_ended, doubts_name, reuses_answers;
    ProblemSlot script_failure;
    Problem script_problem; /* points into that */
    char lifecycle[64];
    Arena *call_arena;
    Inputs call;
    bool call_was_refused;

    UnitStart seed_helper, switch_helper;
    bool has_seed, has_switched;

    Timer *next;
    unsigned failures;
    bool is_wanted; /* there is a reason to load that no load has begun for */
    struct {
        Arena *arena; /* NULL while none runs */
        bool is_retry, has_call;
        int64_t reloads; /* that it answers */
    } attempt;
};

static void want_load(Loader *loader) {
    loader->is_wanted = true;
    if (!loader->attempt.arena || loader->attempt.is_retry) {
        loader->attempt.arena = arena_free(loader->attempt.arena);
        timer_start(loader->next, 0);
    }
}

LoadRequest loader_make_request(Loader *loader) {
    return (LoadRequest){.options = loader->options,
                         .cache = &loader->cache,
                         .network = &loader->network,
                         .scripts_have_ended = loader->scripts_have_ended,
                         .script_failure =
                             loader->script_failure.is_active ? &loader->script_problem : NULL,
                         .call = loader->call.count ? &loader->call : NULL,
                         .call_was_refused = loader->call_was_refused,
                         .asks_api_for_name = loader->doubts_name,
                         .is_reload = loader->reloads_loaded < loader->report.reloads_requested,
                         .lifecycle = *loader->lifecycle ? loader->lifecycle : NULL,
                         .current = loader->config,
                         .reuses_answers = loader->reuses_answers,
                         .was_served_before = loader->was_served_before};
}

static void note_record_result(Loader *loader, int result, const Error *error) {
    ProblemCode code =
        result == -ENOSPC || result == -EDQUOT ? PROBLEM_DISK_FULL : PROBLEM_WRITE_FAILED;
    problem_slot_set(&loader->report.record_problem,
                     result < 0 ? &(Problem){code, error->message} : NULL);
}

static void save_record(Loader *loader) {
    Error error;
    note_record_result(loader, record_save(loader->config->root, &loader->config->record, &error),
                       &error);
}

static void prepare_kernel(Loader *loader) {
    Error error;
    bool has_failed = loader->options->manages_units &&
                      loader->config->plan->hold != HOLD_OBSERVING && kernel_prepare(&error) < 0;
    problem_slot_set(&loader->report.kernel_problem,
                     has_failed ? &(Problem){PROBLEM_WRITE_FAILED, error.message} : NULL);
}

static void schedule_repair(Loader *loader) {
    const LoaderReport *report = &loader->report;
    loader->repairs = report->record_problem.is_active || report->kernel_problem.is_active
                          ? loader->repairs + 1
                          : 0;
    if (loader->repairs)
        timer_start(loader->repair, backoff_usec(loader->repairs, USEC_PER_SEC, 30 * USEC_PER_SEC));
}

static void repair(void *object) {
    Loader *loader = object;
    if (loader->report.record_problem.is_active)
        save_record(loader);
    if (loader->report.kernel_problem.is_active)
        prepare_kernel(loader);
    schedule_repair(loader);
    loader->changed(loader->owner);
}

static void load_with_known_answers(void *object) {
    Loader *loader = object;
    loader->reuses_answers |= loader->reloads_loaded == loader->report.reloads_requested;
    want_load(loader);
}

static void on_hold_may_have_ended(void *object, const char *lifecycle) {
    Loader *loader = object;
    if (lifecycle)
        snprintf(loader->lifecycle, sizeof(loader->lifecycle), "%s", lifecycle);
    /* A whole pool can be put in service at once, and an API would throttle that. */
    load_with_known_answers(loader);
}

static int put_in_place(Loader *loader, Config *config, Error *error) {
    LoaderReport *report = &loader->report;
    Applied *applied = ARENA_NEW(config->arena, Applied);
    if (plan_has_files(config->plan)) {
        int result =
            apply_config(config, report->record_problem.is_active ? &loader->config->record : NULL,
                         applied, error);
        if (result < 0)
            return result;
        report->actions |=
            loader->has_taken_old_pending ? applied->actions : config->record.pending;
        loader->has_taken_old_pending = true;
    }
    bool observes = config->plan->hold == HOLD_OBSERVING;
    if (config->scripts_are_to_run && config->plan->hold != HOLD_NONE &&
        config->plan->hold != HOLD_IN_WARM_POOL && !observes)
        script_files_seed(plan_has_files(config->plan));
    if (observes && loader->options->manages_units)
        mode_publish(&config->plan->mode);
    /* The two programs may be running under the image's own units. */
    if (loader->has_switched && plan_has_files(config->plan)) {
        report->actions |= ACTIONS_RESTART_PROGRAMS;
        loader->has_switched = false;
    }

    arena_free(loader->config_arena);
    loader->config_arena = arena_new();
    hold_watch(loader->loop, loader->config_arena, config, on_hold_may_have_ended, loader);
    config_keep_asking(loader->loop, loader->config_arena, config, load_with_known_answers, loader);
    report->config = loader->config = config;
    config_replace(&report->for_reporting, NULL);
    report->undone = &applied->undone;
    *loader->lifecycle = '\0';
    note_record_result(loader, applied->record_result, &applied->record_error);
    prepare_kernel(loader);
    schedule_repair(loader);
    return 0;
}

static Config *last_good_config(Loader *loader, const Config *failed, ProblemCode code) {
    const Config *current = loader->config;
    /* Without the programs' versions, the same inputs could give other files. */
    if (!current && code == PROBLEM_PROGRAM_MISSING)
        return NULL;
    LoadRequest request = loader_make_request(loader);
    Config *config = config_from_record(loader->attempt.arena, &request, failed);
    return config && config->plan->is_complete &&
                   (plan_has_files(config->plan) || config->plan->hold == HOLD_OBSERVING)
               ? config
               : NULL;
}

static void fall_back(Loader *loader, const Config *failed, ProblemCode code) {
    const Config *current = loader->config;
    /* An image that is switched away from nodeboot may have a record from before that. */
    bool trusts_record =
        current || !loader->options->manages_units || image_state() != IMAGE_OBSERVE;
    Config *config = trusts_record ? last_good_config(loader, failed, code) : NULL;
    LoadRequest request = loader_make_request(loader);
    if (!config && !current)
        config = config_for_observing(loader->attempt.arena, &request, failed);
    if (!config ||
        (current && current->plan->hold == config->plan->hold &&
         current->scripts_are_to_run == config->scripts_are_to_run) ||
        image_switch_if_needed(&loader->switch_helper, config))
        return;
    Error error;
    if (put_in_place(loader, config, &error) >= 0)
        log_warning("%s", config->lacks_user_data ? "observing the node without its user data"
                                                  : "going on with the last inputs that worked");
    else if (loader->failures == 1)
        log_warning("the last inputs that worked cannot be used either: %s", error.message);
}

static void drop_call(Loader *loader) {
    loader->call_arena = arena_free(loader->call_arena);
    loader->call = (Inputs){0};
    loader->call_was_refused = false;
}

static void on_success(Loader *loader) {
    loader->failures = 0;
    loader->cache.asking_since_usec = 0;
    loader->doubts_name &= loader->is_wanted;
    loader->reuses_answers &= loader->is_wanted;
    /* The call is in the config's record now, or it was refused and the node does without it. */
    if (loader->attempt.has_call && plan_has_files(loader->config->plan))
        drop_call(loader);
    loader->report.outcomes++;
}

static void on_failure(Loader *loader, Config *failed, ProblemCode code) {
    loader->failures++;
    /* A volume may be attached late. */
    loader->has_seed &= code != PROBLEM_CLOUD_UNKNOWN;
    loader->call_was_refused |= loader->attempt.has_call && code == PROBLEM_USER_DATA_INVALID;
    loader->reuses_answers &= code == PROBLEM_METADATA_UNAVAILABLE;
    if (!loader->config) {
        LoadRequest request = loader_make_request(loader);
        config_replace(&loader->report.for_reporting,
                       config_for_reporting(loader->attempt.arena, &request, failed));
    }
    /* The fallback makes a plan too, and may need as much memory. */
    config_drop_plan(failed);
    fall_back(loader, failed, code);

    /* The metadata service is ours alone, and a boot waits for it. An API is shared by a fleet. */
    bool blocks_boot = code == PROBLEM_METADATA_UNAVAILABLE && !loader->config;
    timer_start(loader->next,
                blocks_boot ? 200 * USEC_PER_MSEC
                            : backoff_usec(loader->failures, USEC_PER_SEC, 30 * USEC_PER_SEC));
    loader->report.outcomes += !blocks_boot && !loader->switch_helper.arena;
}

static void log_findings(Arena *arena, const Findings *findings) {
    static const int priorities[] = {
        [SEVERITY_NOTE] = LOG_INFO, [SEVERITY_WARNING] = LOG_WARNING, [SEVERITY_ERROR] = LOG_ERR};
    VECTOR_EACH (finding, &findings->list)
        log_line(priorities[finding->severity], "%s%s%s: %s%s%s",
                 finding->origin.source ? origin_describe(arena, finding->origin) : "",
                 finding->origin.source ? ": " : "", severity_name(finding->severity),
                 finding->message, finding->help ? "; " : "", finding->help ? finding->help : "");
}

/* A retry that finds the same does not log it again. */
static void take_findings(Loader *loader, const Findings *findings) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Arena *arena = arena_new();
    const Doc *before = loader->report.findings, *list = findings_to_doc(arena, findings);
    if (!before || !text_equal(json_write(scratch, list, JSON_ONE_LINE),
                               json_write(scratch, before, JSON_ONE_LINE)))
        log_findings(scratch, findings);
    arena_free(loader->findings_arena);
    loader->findings_arena = arena;
    loader->report.findings = list;
    Findings for_anyone = findings_public(scratch, findings);
    loader->report.public_findings = findings_to_doc(arena, &for_anyone);
}

static bool is_on_trial(const Loader *loader) {
    return loader->config && loader->config->record.previous;
}

static void finish_reloads(void *object) {
    Loader *loader = object;
    timer_stop(loader->trial_deadline);
    if (loader->report.reloads_finished == loader->reloads_loaded)
        return;
    loader->report.reloads_finished = loader->reloads_loaded;
    loader->report.outcomes++;
    loader->changed(loader->owner);
}

static void on_loaded(void *object, Config *config, const Problem *problem) {
    Loader *loader = object;
    LoaderReport *report = &loader->report;
    Error error;
    if (!problem && image_switch_if_needed(&loader->switch_helper, config)) {
        loader->attempt.arena = arena_free(loader->attempt.arena);
        return;
    }
    if (!problem || config->plan) /* A failure may come before there is a plan. */
        take_findings(loader, &config->plan->findings);
    /* A script that calls bootstrap.sh gets its answer at once, and may restart kubelet itself. */
    if (!problem)
        config_keep_good_inputs(config, loader->config, loader->inputs_work,
                                loader->options->manages_units && !loader->attempt.has_call);
    if (!problem && put_in_place(loader, config, &error) < 0)
        problem = problem_new(config->arena, PROBLEM_WRITE_FAILED, "%s", error.message);

    problem_slot_set(&report->load_problem, problem);
    report->state = problem ? LOAD_FAILED : LOAD_CURRENT;
    report->is_up_to_date = !problem;
    loader->network.is_waiting = false;
    loader->was_served_before |= !problem || inputs_have_user_data(&config->record.inputs);
    bool had_waiting_reload = report->reloads_finished < loader->reloads_loaded;
    loader->reloads_loaded = loader->attempt.reloads;
    if (problem || !is_on_trial(loader))
        report->reloads_finished = loader->reloads_loaded;
    else if (!had_waiting_reload)
        timer_start(loader->trial_deadline, RELOAD_ANSWER_USEC);
    if (problem)
        on_failure(loader, config, problem->code);
    else
        on_success(loader);
    loader->attempt.arena = arena_free(loader->attempt.arena);
    if (loader->is_wanted)
        timer_start(loader->next, 0);
    loader->changed(loader->owner);
}

static void on_fetched(void *object) {
    Loader *loader = object;
    loader->report.state = LOAD_PLANNING;
    loader->report.has_fetched = true;
    loader->changed(loader->owner);
}

static void on_network_changed(void *object) {
    const Loader *loader = object;
    if (loader->network.is_waiting)
        log_info("waiting for the network");
    loader->changed(loader->owner);
}

static void on_switched(void *object) {
    Loader *loader = object;
    const ProblemSlot *failure = &loader->switch_helper.problem;
    loader->has_switched = true;
    if (!failure->is_active) {
        want_load(loader);
        return;
    }
    problem_slot_set(&loader->report.load_problem,
                     &(Problem){PROBLEM_SWITCH_FAILED, failure->evidence});
    loader->report.state = LOAD_FAILED;
    loader->report.is_up_to_date = false;
    loader->report.reloads_finished = loader->reloads_loaded = loader->report.reloads_requested;
    loader->report.outcomes++;
    timer_start(loader->next, backoff_usec(++loader->failures, USEC_PER_SEC, 30 * USEC_PER_SEC));
    loader->changed(loader->owner);
}

/* Another source may serve as well, so a failure is for the load to judge. */
static void on_seed_copied(void *object) {
    Loader *loader = object;
    if (loader->seed_helper.problem.is_active)
        log_warning("%s; see 'journalctl -u nodeboot-seed'", loader->seed_helper.problem.evidence);
    want_load(loader);
}

static void start_attempt(void *object) {
    Loader *loader = object;
    if (!loader->has_seed && !loader->seed_helper.arena) {
        loader->has_seed = true;
        if (load_needs_seed(loader->options))
            unit_run(&loader->seed_helper, "nodeboot-seed.service");
    }
    if (loader->seed_helper.arena || loader->switch_helper.arena)
        return;
    LoadRequest request = loader_make_request(loader);
    request.fetched = on_fetched;
    loader->attempt.arena = arena_new();
    loader->attempt.is_retry = !loader->is_wanted;
    loader->attempt.has_call = request.call;
    loader->attempt.reloads = loader->report.reloads_requested;
    loader->is_wanted = false;
    loader->report.state = LOAD_FETCHING;
    config_load(loader->loop, loader->attempt.arena, &request, on_loaded, loader);
    loader->changed(loader->owner);
}

int64_t loader_reload(Loader *loader) {
    /* The programs may have been upgraded. */
    memset(loader->cache.is_current, 0, sizeof(loader->cache.is_current));
    loader->failures = 0;
    loader->reuses_answers = loader->has_seed = false;
    /* On a node that has its files, whoever asks for a reload is waiting for the outcome. */
    if (loader->config && plan_has_files(loader->config->plan) && !loader->call.count)
        loader->network.deadline_usec = 0;
    want_load(loader);
    loader->changed(loader->owner);
    return ++loader->report.reloads_requested;
}

bool loader_take_call(Loader *loader, const Doc *inputs) {
    Arena *arena = arena_new();
    Inputs call = {0};
    bool is_call = inputs_from_doc(arena, inputs, &call) && call.count;
    VECTOR_EACH (input, &call)
        is_call &= input_is_call(input);
    if (!is_call) {
        arena_free(arena);
        return false;
    }
    drop_call(loader);
    loader->call_arena = arena;
    loader->call = call;
    loader->attempt.has_call = false; /* A load that is under way has the one before. */
    return true;
}

void loader_set_scripts(Loader *loader, bool have_ended, const ProblemSlot *failure) {
    if (failure->is_active) {
        loader->script_failure = *failure;
        loader->script_problem = problem_slot_get(&loader->script_failure);
    }
    if (!have_ended || loader->scripts_have_ended)
        return;
    log_info("the scripts have ended");
    loader->scripts_have_ended = true;
    /* They may have installed other versions of the programs. */
    memset(loader->cache.is_current, 0, sizeof(loader->cache.is_current));
    want_load(loader);
}

static void end_trial(Loader *loader) {
    ProblemSlot *problem = &loader->report.load_problem;
    if (problem->is_active && problem->code == PROBLEM_ROLLBACK_FAILED) {
        problem_slot_set(problem, NULL);
        loader->report.is_up_to_date = true;
    }
    loader->inputs_work = true;
    loader->config->record.previous = NULL;
    save_record(loader);
    schedule_repair(loader);
}

static void roll_back(Loader *loader, const Problem *failure) {
    SCOPED_ARENA Arena *arena = arena_new();
    LoaderReport *report = &loader->report;
    LoadRequest request = loader_make_request(loader);
    Config *config = config_rolled_back(arena, &request, failure);
    Error error = {"they no longer describe a node"};
    report->is_up_to_date = false;
    if (!config || put_in_place(loader, config, &error) < 0) {
        problem_slot_set(
            &report->load_problem,
            problem_new(
                arena, PROBLEM_ROLLBACK_FAILED,
                "the programs fail with the new files, and the last good inputs cannot be used: %s",
                error.message));
        loader->roll_back_after_usec = now_monotonic_usec() + 5 * USEC_PER_SEC;
        return;
    }
    loader->inputs_work = true;
    problem_slot_set(&report->load_problem, &config->record.rejection);
    report->state = LOAD_FAILED;
    /* A load that is under way does not know of the rejection. */
    loader->is_wanted |= loader->attempt.arena && !loader->attempt.is_retry;
    loader->attempt.arena = arena_free(loader->attempt.arena);
    timer_start(loader->next, loader->is_wanted ? 0 : 30 * USEC_PER_SEC);
}

void loader_set_programs(Loader *loader, ProgramsState state, const ProblemSlot *failure) {
    if (!is_on_trial(loader)) {
        if (state != PROGRAMS_UNKNOWN && state != PROGRAMS_ARE_BLOCKED)
            loader->inputs_work = state != PROGRAMS_FAIL;
        return;
    }
    if (state == PROGRAMS_UNKNOWN || state == PROGRAMS_SEEM_READY ||
        (state == PROGRAMS_FAIL && now_monotonic_usec() < loader->roll_back_after_usec))
        return;
    Problem problem = problem_slot_get(failure);
    if (state == PROGRAMS_WORK)
        end_trial(loader);
    else if (state == PROGRAMS_FAIL)
        roll_back(loader, &problem);
    if (state != PROGRAMS_ARE_BLOCKED)
        loader->changed(loader->owner);
    finish_reloads(loader);
}

void loader_doubt_name(Loader *loader) {
    const Config *config = loader->config;
    const Doc *name = spec_get(&config->plan->spec, SETTING_NODE_NAME);
    if (!name || !config_can_meet(config, NEED_NODE_NAME) || loader->doubts_name ||
        config->record.name_from_api || !origin_is_built_in(name->origin) ||
        !text_equal(name->text, config->facts.hostname))
        return;
    log_info("the API server does not take the name %s; asking the cloud's API for the right one",
             name->text);
    loader->doubts_name = true;
    want_load(loader);
}

void loader_trust_name(Loader *loader) {
    if (!loader->doubts_name)
        return;
    loader->doubts_name = false;
    want_load(loader);
}

void loader_keep_pending(Loader *loader, unsigned actions) {
    if (!loader->config || !(loader->config->record.pending & ~actions))
        return;
    loader->config->record.pending &= actions;
    save_record(loader);
    schedule_repair(loader);
    loader->changed(loader->owner);
}

LoaderReport loader_take_report(Loader *loader) {
    LoaderReport report = loader->report;
    report.waits_for_network = loader->network.is_waiting;
    loader->report.actions = 0;
    return report;
}

static void release(void *object) {
    Loader *loader = object;
    arena_free(loader->attempt.arena);
    arena_free(loader->config_arena);
    arena_free(loader->findings_arena);
    config_replace(&loader->report.for_reporting, NULL);
    unit_start_cancel(&loader->seed_helper);
    unit_start_cancel(&loader->switch_helper);
    drop_call(loader);
}

Loader *loader_new(Loop *loop, Arena *arena, const LoadOptions *options, bool is_restart,
                   Callback *changed, void *owner) {
    Loader *loader = ARENA_NEW(arena, Loader);
    *loader =
        (Loader){.loop = loop,
                 .options = options,
                 .changed = changed,
                 .owner = owner,
                 .repair = timer_new(loop, arena, repair, loader),
                 .trial_deadline = timer_new(loop, arena, finish_reloads, loader),
                 .seed_helper = {loop, on_seed_copied, loader},
                 .switch_helper = {loop, on_switched, loader},
                 .was_served_before = is_restart || disk_exists(options->root, PATH_CONFIGURED),
                 .next = timer_new(loop, arena, start_attempt, loader)};
    /* A daemon that is restarted has a running node to look after, and the record to do it by. */
    loader->network = (NetworkWait){
        .deadline_usec = loader->was_served_before ? 0 : now_monotonic_usec() + NETWORK_WAIT_USEC,
        .changed = on_network_changed,
        .owner = loader};
    arena_defer(arena, release, loader);
    apply_sweep(options->root);
    timer_start(loader->next, 0);
    return loader;
}

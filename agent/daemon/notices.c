/* Asks the cloud for interruption notices, and does about them what the owner has chosen. */

#include "nodeboot/base/clock.h"
#include "nodeboot/base/log.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/disk/disk.h"
#include "state.h"

/* A line for each notice of this boot that the owner's unit has been started for. */
#define PATH_HANDLED "/run/nodeboot/handled-notices"
#define FIRST_POLL_USEC (4 * USEC_PER_SEC)
/* For the rest of a shutdown, after kubelet's part. */
#define SHUTDOWN_USEC (20 * USEC_PER_SEC)

static const char *const kind_names[NOTICE_KIND_COUNT] = {
    [NOTICE_SPOT] = "spot", [NOTICE_REBALANCE] = "rebalance", [NOTICE_SCHEDULED] = "scheduled"};

struct Lookout {
    Daemon *daemon;
    bool is_on, has_powered_off;
    Timer *poll, *act;
    unsigned failures;
    CloudSession session;
    CloudJob job;
    Arena *standing_arena;
    Notices standing;
};

static const Doc *settings_of(const Daemon *daemon) {
    return spec_get(&daemon->config->plan->spec, SETTING_INTERRUPTIONS);
}

static bool is_acted_on(Arena *arena, const Daemon *daemon, const Notice *notice) {
    const Doc *chosen = doc_get(settings_of(daemon), "actOn");
    Strings kinds = chosen ? doc_strings(arena, chosen) : strings_of(arena, STRINGS("spot"));
    return daemon->manages_units && notice->effect != EFFECT_PAUSE &&
           strings_contain(&kinds, kind_names[notice->kind]);
}

/* The mark follows the start: after a crash between the two, twice is better than never. */
static int start_unit_once(Arena *arena, Daemon *daemon, const Notice *notice, Error *error) {
    const char *unit = doc_text_at(settings_of(daemon), "startUnit"),
               *text = disk_read_text(arena, "", PATH_HANDLED);
    const char *mark = arena_printf(arena, "%s:%s", kind_names[notice->kind], notice->id);
    Strings handled = text_split(arena, text ? text : "", "\n");
    if (!*unit || strings_contain(&handled, text_trim(arena, mark)))
        return 0;
    int result = supervisor_start_unit(daemon->supervisor, unit, error);
    if (result < 0)
        return result;
    log_info("starting %s for the %s notice", unit, kind_names[notice->kind]);
    VECTOR_PUSH(arena, &handled, mark);
    return disk_write(
        "",
        &(FileSet){
            {&(File){PATH_HANDLED, bytes_of(strings_join(arena, &handled, "\n")), MODE_PUBLIC}, 1}},
        error);
}

static int power_off_in_time(Lookout *lookout, const Notice *notice, Error *error) {
    Daemon *daemon = lookout->daemon;
    if (!doc_bool(doc_get(settings_of(daemon), "powerOff"), false) ||
        notice->effect != EFFECT_ENDS || lookout->has_powered_off)
        return 0;
    /* Not before it is needed: until then the pods do work, and the owner's unit can drain. */
    uint64_t done_usec =
        now_realtime_usec() + spec_shutdown_grace_usec(&daemon->config->plan->spec) + SHUTDOWN_USEC;
    if (done_usec < notice->deadline_usec)
        return 0;
    log_warning("powering off ahead of the %s notice's deadline", kind_names[notice->kind]);
    int result = supervisor_start_unit(daemon->supervisor, "nodeboot-power-off.service", error);
    lookout->has_powered_off = result >= 0;
    return result;
}

/* Runs after each poll, and each second while a notice stands that may need a power-off. */
static void act(void *object) {
    SCOPED_ARENA Arena *arena = arena_new();
    Lookout *lookout = object;
    Daemon *daemon = lookout->daemon;
    Error error;
    bool has_failed = false;
    VECTOR_EACH (notice, &lookout->standing) {
        if (!is_acted_on(arena, daemon, notice))
            continue;
        has_failed |= start_unit_once(arena, daemon, notice, &error) < 0;
        has_failed |= power_off_in_time(lookout, notice, &error) < 0;
        if (notice->effect == EFFECT_ENDS &&
            notice->deadline_usec < now_realtime_usec() + 3600 * USEC_PER_SEC)
            timer_start(lookout->act, USEC_PER_SEC);
    }
    if (!lookout->failures)
        problems_set(&daemon->problems, CONCERN_NOTICES,
                     has_failed ? &(Problem){PROBLEM_SYSTEMD_FAILED, error.message} : NULL);
    daemon_changed(daemon);
}

static bool is_known(const Lookout *lookout, const Notice *notice) {
    VECTOR_EACH (known, &lookout->standing) {
        if (known->kind == notice->kind && text_equal(known->id, notice->id))
            return true;
    }
    return false;
}

static void keep(const Lookout *lookout, Arena *arena, Notices *kept, const Notices *from,
                 unsigned kinds) {
    VECTOR_EACH (each, from) {
        Notice notice = *each;
        if (!(kinds & 1U << notice.kind))
            continue;
        notice.id = redact_message(arena, notice.id);
        notice.reason = redact_message(arena, notice.reason);
        VECTOR_PUSH(arena, kept, notice);
        if (!is_known(lookout, &notice))
            log_warning("the cloud gives notice: %s (%s)%s%s", kind_names[notice.kind],
                        notice.reason, notice.deadline_usec ? " at " : "",
                        notice.deadline_usec ? timestamp_format(arena, notice.deadline_usec) : "");
    }
}

static void end_job(Lookout *lookout) {
    lookout->job.arena = arena_free(lookout->job.arena);
}

static void on_answer(void *object, const Problem *problem) {
    Lookout *lookout = object;
    const CloudJob *job = &lookout->job;
    const Doc *settings = settings_of(lookout->daemon);
    bool had_news = lookout->standing.count || lookout->failures;
    lookout->failures = problem ? lookout->failures + 1 : 0;
    if (!problem) {
        Arena *arena = arena_new();
        Notices standing = {0};
        keep(lookout, arena, &standing, &job->notices, job->notice_kinds);
        keep(lookout, arena, &standing, &lookout->standing, ~job->notice_kinds);
        arena_free(lookout->standing_arena);
        lookout->standing_arena = arena;
        lookout->standing = standing;
    } else if (*doc_text_at(settings, "startUnit") ||
               doc_bool(doc_get(settings, "powerOff"), false)) {
        problems_set(&lookout->daemon->problems, CONCERN_NOTICES, problem);
    } else if (lookout->failures == 1) {
        log_warning("cannot ask for interruption notices: %s", problem->evidence);
    }
    timer_start(lookout->poll,
                problem ? backoff_usec(lookout->failures, USEC_PER_SEC, 10 * USEC_PER_SEC)
                        : job->ask_again_usec);
    end_job(lookout);
    if (had_news || problem || lookout->standing.count)
        act(lookout);
}

static void poll_cloud(void *object) {
    Lookout *lookout = object;
    const Config *config = lookout->daemon->config;
    Arena *arena = arena_new();
    Facts *facts = ARENA_NEW(arena, Facts);
    facts->instance_name = arena_strdup(arena, config->facts.instance_name);
    lookout->job = (CloudJob){lookout->daemon->loop,
                              arena,
                              arena,
                              arena_strdup(arena, config->metadata_endpoint),
                              .done = on_answer,
                              .owner = lookout,
                              .facts = facts,
                              .session = &lookout->session};
    config->cloud->ask_for_notices(&lookout->job);
}

static void release(void *object) {
    Lookout *lookout = object;
    end_job(lookout);
    lookout->standing_arena = arena_free(lookout->standing_arena);
    lookout->standing = (Notices){0};
}

void lookout_update(Lookout *lookout) {
    Daemon *daemon = lookout->daemon;
    const Config *config = daemon->config;
    bool is_wanted = config && config->cloud && config->cloud->ask_for_notices &&
                     !(daemon->options.facts && daemon->options.user_data_path) &&
                     doc_bool(doc_get(settings_of(daemon), "watch"), true);
    if (is_wanted == lookout->is_on)
        return;
    lookout->is_on = is_wanted;
    release(lookout);
    problems_set(&daemon->problems, CONCERN_NOTICES, NULL);
    if (is_wanted)
        timer_start(lookout->poll, FIRST_POLL_USEC); /* not while a boot needs the service */
    else
        timer_stop(lookout->poll);
}

void lookout_describe(const Lookout *lookout, Doc *list) {
    VECTOR_EACH (notice, &lookout->standing) {
        Doc *item = doc_new_map(list->arena);
        doc_set_string(item, "kind", kind_names[notice->kind]);
        doc_set_string(item, "id", notice->id);
        doc_set_string(item, "reason", notice->reason);
        doc_set_string(item, "deadline",
                       notice->deadline_usec ? timestamp_format(list->arena, notice->deadline_usec)
                                             : NULL);
        doc_set_bool(item, "endsInstance", notice->effect == EFFECT_ENDS);
        doc_append(list, item);
    }
}

Lookout *lookout_new(Daemon *daemon) {
    Lookout *lookout = ARENA_NEW(daemon->arena, Lookout);
    *lookout =
        (Lookout){daemon, .poll = timer_new(daemon->loop, daemon->arena, poll_cloud, lookout),
                  .act = timer_new(daemon->loop, daemon->arena, act, lookout)};
    arena_defer(daemon->arena, release, lookout);
    return lookout;
}

/* The interruption watcher polls the cloud for notices, such as that of a spot interruption, and
 * does about them what the owner has chosen: start a unit of theirs once for each notice, and power
 * off just ahead of the deadline. A start that fails is tried again after the next poll. */

#include "interruptions.h"

#include <stdio.h>
#include <sys/param.h>

#include "nodeboot/base/clock.h"
#include "nodeboot/base/log.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/disk/disk.h"
#include "unit_start.h"

/* A line for each notice of this boot that the owner's unit has been started for. */
#define PATH_HANDLED "/run/nodeboot/handled-notices"
/* The first poll waits, so that it does not compete with the boot for the metadata service. */
#define FIRST_POLL_USEC (4 * USEC_PER_SEC)
/* For the rest of a shutdown, after kubelet's part. */
#define SHUTDOWN_USEC (20 * USEC_PER_SEC)

/* One of a cloud's polls. None waits for another. */
typedef struct {
    InterruptionWatcher *watcher;
    Timer *next;
    unsigned failures;
    CloudSession session;
    NoticePoll poll;
    ProblemSlot problem;
} Poller;

struct InterruptionWatcher {
    Loop *loop;
    Callback *changed;
    void *owner;
    const Config *config;
    bool may_act;

    Poller pollers[MAX_NOTICE_POLLS];
    NetworkWait network;
    Timer *next_action;
    Arena *notices_arena;
    Notices notices; /* those that are active */

    UnitStart owners_unit, power_off;
    char mark[256]; /* of the notice that the owner's unit is being started for */
    bool has_powered_off;
};

static const Doc *settings_of(const InterruptionWatcher *watcher) {
    return spec_get(&watcher->config->plan->spec, SETTING_INTERRUPTIONS);
}

static bool is_acted_on(Arena *arena, const InterruptionWatcher *watcher, const Notice *notice) {
    const Doc *chosen = doc_get(settings_of(watcher), "actOn");
    Strings kinds = chosen ? doc_strings(arena, chosen) : strings_of(arena, STRINGS("spot"));
    return watcher->may_act && notice->effect != EFFECT_PAUSE &&
           strings_contain(&kinds, notice_kind_names[notice->kind]);
}

static Strings read_handled(Arena *arena) {
    const char *text = disk_read_text(arena, "", PATH_HANDLED);
    return text_split(arena, text ? text : "", "\n");
}

/* The mark follows the start: after a crash between the two, twice is better than never. */
static void on_owners_unit_started(void *object) {
    SCOPED_ARENA Arena *arena = arena_new();
    InterruptionWatcher *watcher = object;
    Error error;
    watcher->changed(watcher->owner);
    if (watcher->owners_unit.problem.is_active)
        return;
    Strings handled = read_handled(arena);
    VECTOR_PUSH(arena, &handled, watcher->mark);
    if (disk_write_file(
            "", (File){PATH_HANDLED, bytes_of(strings_join(arena, &handled, "\n")), MODE_PUBLIC},
            &error) < 0)
        problem_slot_set(&watcher->owners_unit.problem,
                         &(Problem){PROBLEM_WRITE_FAILED, error.message});
    else
        timer_start(watcher->next_action, 0); /* There may be another notice. */
}

/* True if the notice still needs that. */
static bool start_owners_unit(Arena *arena, InterruptionWatcher *watcher, const Notice *notice) {
    const char *unit = doc_text_at(settings_of(watcher), "startUnit"),
               *kind = notice_kind_names[notice->kind],
               *mark = text_trim(arena, arena_printf(arena, "%s:%.200s", kind, notice->id));
    Strings handled = read_handled(arena);
    if (!*unit || strings_contain(&handled, mark))
        return false;
    if (watcher->owners_unit.arena)
        return true;
    if (!watcher->owners_unit.problem.is_active)
        log_info("starting %s for the %s notice", unit, kind);
    snprintf(watcher->mark, sizeof(watcher->mark), "%s", mark);
    unit_start(&watcher->owners_unit, unit);
    return true;
}

static void on_power_off_started(void *object) {
    InterruptionWatcher *watcher = object;
    watcher->has_powered_off = !watcher->power_off.problem.is_active;
    watcher->changed(watcher->owner);
}

/* True if it is time for that. Until then the pods do work, and the owner's unit can drain. */
static bool power_off_in_time(InterruptionWatcher *watcher, const Notice *notice) {
    uint64_t done_usec = now_realtime_usec() +
                         spec_shutdown_grace_usec(&watcher->config->plan->spec) + SHUTDOWN_USEC;
    if (!doc_bool(doc_get(settings_of(watcher), "powerOff"), false) ||
        notice->effect != EFFECT_ENDS || watcher->has_powered_off ||
        done_usec < notice->deadline_usec)
        return false;
    if (watcher->power_off.arena)
        return true;
    log_warning("powering off ahead of the %s notice's deadline", notice_kind_names[notice->kind]);
    unit_start(&watcher->power_off, "nodeboot-power-off.service");
    return true;
}

/* Runs after each poll, and each second while a notice is active that may need a power-off. */
static void act(void *object) {
    SCOPED_ARENA Arena *arena = arena_new();
    InterruptionWatcher *watcher = object;
    bool needs_unit = false, needs_power_off = false;
    VECTOR_EACH (notice, &watcher->notices) {
        if (!is_acted_on(arena, watcher, notice))
            continue;
        needs_unit |= start_owners_unit(arena, watcher, notice);
        needs_power_off |= power_off_in_time(watcher, notice);
        if (notice->effect == EFFECT_ENDS &&
            notice->deadline_usec < now_realtime_usec() + 3600 * USEC_PER_SEC)
            timer_start(watcher->next_action, USEC_PER_SEC);
    }
    watcher->owners_unit.problem.is_active &= needs_unit;
    watcher->power_off.problem.is_active &= needs_power_off;
    watcher->changed(watcher->owner);
}

static bool is_known(const InterruptionWatcher *watcher, const Notice *notice) {
    VECTOR_EACH (known, &watcher->notices) {
        if (known->kind == notice->kind && text_equal(known->id, notice->id))
            return true;
    }
    return false;
}

static void keep(const InterruptionWatcher *watcher, Arena *arena, Notices *kept,
                 const Notices *from, unsigned kinds) {
    VECTOR_EACH (each, from) {
        Notice notice = *each;
        if (!(kinds & 1U << notice.kind))
            continue;
        notice.id = redact_message(arena, notice.id);
        notice.reason = redact_message(arena, notice.reason);
        VECTOR_PUSH(arena, kept, notice);
        if (!is_known(watcher, &notice))
            log_warning("the cloud gives notice: %s (%s)%s%s", notice_kind_names[notice.kind],
                        notice.reason, notice.deadline_usec ? " at " : "",
                        notice.deadline_usec ? timestamp_format(arena, notice.deadline_usec) : "");
    }
}

/* A poll may ask for some kinds only. The notices of the others stay. */
static void take_notices(InterruptionWatcher *watcher, const NoticePoll *poll) {
    Arena *arena = arena_new();
    Notices notices = {0};
    for (unsigned kind = 1; kind & ALL_NOTICE_KINDS; kind <<= 1)
        keep(watcher, arena, &notices,
             kind & poll->notice_kinds ? &poll->notices : &watcher->notices, kind);
    arena_free(watcher->notices_arena);
    watcher->notices_arena = arena;
    watcher->notices = notices;
}

static void end_poll(Poller *poller) {
    poller->poll.job.arena = arena_free(poller->poll.job.arena);
}

static void on_answer(void *object, const Problem *problem) {
    Poller *poller = object;
    InterruptionWatcher *watcher = poller->watcher;
    const Doc *settings = settings_of(watcher);
    bool was_quiet = !watcher->notices.count && !poller->failures,
         is_relied_on =
             *doc_text_at(settings, "startUnit") || doc_bool(doc_get(settings, "powerOff"), false);
    poller->failures = problem ? poller->failures + 1 : 0;
    problem_slot_set(&poller->problem, is_relied_on ? problem : NULL);
    if (!problem)
        take_notices(watcher, &poller->poll);
    else if (!is_relied_on && poller->failures == 1)
        log_warning("cannot ask for interruption notices: %s", problem->evidence);
    timer_start(poller->next, problem
                                  ? backoff_usec(poller->failures, USEC_PER_SEC, 10 * USEC_PER_SEC)
                                  : poller->poll.ask_again_usec);
    end_poll(poller);
    if (!was_quiet || poller->failures || watcher->notices.count)
        act(watcher);
}

static void poll_cloud(void *object) {
    Poller *poller = object;
    InterruptionWatcher *watcher = poller->watcher;
    const Config *config = watcher->config;
    poller->poll = (NoticePoll){.job = {.loop = watcher->loop,
                                        .arena = arena_new(),
                                        .done = on_answer,
                                        .owner = poller,
                                        .network = &watcher->network},
                                .endpoint = config->machine.metadata_endpoint,
                                .instance_name = config->facts.instance_name,
                                .index = (unsigned)(poller - watcher->pollers),
                                .session = &poller->session};
    config_hold(poller->poll.job.arena, config);
    config->machine.cloud->ask_for_notices(&poller->poll);
}

static void stop(void *object) {
    InterruptionWatcher *watcher = object;
    ARRAY_EACH (poller, watcher->pollers) {
        end_poll(poller);
        timer_stop(poller->next);
        poller->problem = (ProblemSlot){0};
    }
    timer_stop(watcher->next_action);
    unit_start_cancel(&watcher->owners_unit);
    unit_start_cancel(&watcher->power_off);
    watcher->notices_arena = arena_free(watcher->notices_arena);
    watcher->notices = (Notices){0};
    watcher->owners_unit.problem = watcher->power_off.problem = (ProblemSlot){0};
    config_replace(&watcher->config, NULL);
}

void interruption_watcher_update(InterruptionWatcher *watcher, const Config *config, bool may_act) {
    /* Each cloud has polls of its own. */
    if (watcher->config && (!config || config->machine.cloud != watcher->config->machine.cloud)) {
        stop(watcher);
        watcher->changed(watcher->owner);
    }
    if (config && !watcher->config) {
        for (unsigned i = 0; i < MAX(config->machine.cloud->notice_polls, 1); i++)
            timer_start(watcher->pollers[i].next, FIRST_POLL_USEC);
    }
    config_replace(&watcher->config, config);
    watcher->may_act = may_act;
}

InterruptionReport interruption_watcher_report(const InterruptionWatcher *watcher) {
    const ProblemSlot *problem = &watcher->pollers[0].problem;
    ARRAY_EACH (poller, watcher->pollers)
        problem = problem->is_active ? problem : &poller->problem;
    return (InterruptionReport){.notices = &watcher->notices,
                                .poll_problem = *problem,
                                .unit_problem = watcher->owners_unit.problem,
                                .power_off_problem = watcher->power_off.problem};
}

InterruptionWatcher *interruption_watcher_new(Loop *loop, Arena *arena, Callback *changed,
                                              void *owner) {
    InterruptionWatcher *watcher = ARENA_NEW(arena, InterruptionWatcher);
    *watcher = (InterruptionWatcher){.loop = loop,
                                     .changed = changed,
                                     .owner = owner,
                                     .network = {now_monotonic_usec() + NETWORK_WAIT_USEC},
                                     .next_action = timer_new(loop, arena, act, watcher),
                                     .owners_unit = {loop, on_owners_unit_started, watcher},
                                     .power_off = {loop, on_power_off_started, watcher}};
    ARRAY_EACH (poller, watcher->pollers)
        *poller = (Poller){watcher, timer_new(loop, arena, poll_cloud, poller)};
    arena_defer(arena, stop, watcher);
    return watcher;
}

/* Looks at kubelet again whenever it starts, or one of its files changes. A look that finds the
 * same keeps the old config, so that the other parts go on undisturbed. */

#include "observer.h"

#include "nodeboot/base/log.h"
#include "nodeboot/doc/merge.h"
#include "nodeboot/host/watch.h"
#include "nodeboot/load/observe.h"

/* A program writes several files, one after another. */
#define SETTLE_USEC (50 * USEC_PER_MSEC)
/* Nothing tells when a launcher has turned into kubelet, or a unit has been installed. */
#define AGAIN_USEC (2 * USEC_PER_SEC)
#define PATIENCE_USEC (300 * USEC_PER_SEC)

struct Observer {
    Loop *loop;
    Callback *changed;
    void *owner;
    ObserverReport report;

    const Config *base, *base_of_report;
    UnitState units[UNIT_COUNT];
    uint64_t set_up_usec;
    Timer *next, *patience;
    bool is_overdue;
    Arena *look_arena, *watch_arena;
    uint64_t look_kubelet_usec;
};

static void look_after(Observer *observer, uint64_t delay_usec) {
    observer->look_arena = arena_free(observer->look_arena);
    timer_start(observer->next, delay_usec);
}

static void on_file_changed(void *observer) {
    look_after(observer, SETTLE_USEC);
}

static const Problem *find_problem(Arena *arena, const Observer *observer) {
    const ObserverReport *report = &observer->report;
    if (!observer->base || report->expects_kubelet)
        return NULL;
    const Problem *problem =
        join_units_problem(arena, observer->units, observer->base->plan->mode.is_kubeadms);
    if (problem || !observer->is_overdue)
        return problem;
    return problem_new(arena, PROBLEM_JOIN_NOT_STARTED, "for over 5 minutes, no program has %s",
                       report->config ? "started kubelet" : "set kubelet up");
}

/* A unit that is enabled has failed in a loop before its files were there, and kubeadm stops it to
 * write them. Neither is news. */
static void judge(Observer *observer) {
    SCOPED_ARENA Arena *arena = arena_new();
    ObserverReport *report = &observer->report, before = *report;
    const UnitState *kubelet = &observer->units[UNIT_KUBELET];
    report->expects_kubelet =
        report->config && (report->expects_kubelet || unit_is_running(kubelet) ||
                           kubelet->started_usec >= observer->set_up_usec);
    if (before.expects_kubelet && !report->expects_kubelet) {
        observer->is_overdue = false;
        timer_start(observer->patience, PATIENCE_USEC);
    }
    problem_slot_set(&report->problem, find_problem(arena, observer));
    if (report->expects_kubelet != before.expects_kubelet ||
        report->problem.is_active != before.problem.is_active ||
        report->problem.code != before.problem.code)
        observer->changed(observer->owner);
}

static void on_overdue(void *object) {
    Observer *observer = object;
    observer->is_overdue = true;
    judge(observer);
}

static void watch_paths(Observer *observer, const Strings *wanted) {
    Arena *arena = arena_new();
    Strings paths = {0};
    VECTOR_EACH (path, wanted) {
        if (!text_ends_with(*path, "/"))
            VECTOR_PUSH(arena, &paths, arena_strdup(arena, *path));
    }
    Error error;
    if (watch_files(loop_event(observer->loop), arena, "", &paths, on_file_changed, observer,
                    &error) < 0)
        log_warning("%s", error.message);
    arena_free(observer->watch_arena);
    observer->watch_arena = arena;
}

static void take_look(Observer *observer, const KubeletLook *look) {
    SCOPED_ARENA Arena *scratch = arena_new();
    ObserverReport *report = &observer->report;
    bool is_same = report->config && look->config && observer->base == observer->base_of_report &&
                   text_equal(report->config->facts.hostname, look->config->facts.hostname) &&
                   !doc_difference(scratch, report->snapshot, look->snapshot);
    if (!is_same) {
        config_replace(&report->config, look->config);
        report->snapshot = look->config ? look->snapshot : NULL;
        observer->base_of_report = observer->base;
    }
    report->kubelet_usec = observer->look_kubelet_usec;
    observer->set_up_usec = look->set_up_usec;
    watch_paths(observer, &look->paths);
    /* A file may have changed between its reading and its watch, so the looks end only when two in
     * a row agree. */
    look_after(observer, AGAIN_USEC);
    if (is_same)
        timer_stop(observer->next);
}

static void on_look(void *object, const KubeletLook *look, const Error *error) {
    Observer *observer = object;
    if (look) {
        take_look(observer, look);
    } else {
        log_debug("%s",
                  error->message); /* The supervisor reports a systemd that does not answer. */
        look_after(observer, AGAIN_USEC);
    }
    judge(observer);
    observer->changed(observer->owner);
}

static void start_look(void *object) {
    Observer *observer = object;
    const UnitState *kubelet = &observer->units[UNIT_KUBELET];
    observer->look_arena = arena_new();
    observer->look_kubelet_usec = kubelet->started_monotonic_usec;
    kubelet_look(observer->loop, observer->look_arena, observer->base, kubelet->pid, on_look,
                 observer);
}

static void stop(void *object) {
    Observer *observer = object;
    observer->look_arena = arena_free(observer->look_arena);
    observer->watch_arena = arena_free(observer->watch_arena);
    config_replace(&observer->report.config, NULL);
    config_replace(&observer->base, NULL);
    observer->report = (ObserverReport){0};
}

void observer_update(Observer *observer, const Config *base, const UnitState units[UNIT_COUNT]) {
    if (!base && observer->base) {
        stop(observer);
        timer_stop(observer->next);
        timer_stop(observer->patience);
        observer->changed(observer->owner);
    }
    if (!base || !unit_is_known(&units[UNIT_KUBELET]))
        return;
    if (!observer->base)
        timer_start(observer->patience, PATIENCE_USEC);
    bool is_new_run = units[UNIT_KUBELET].started_monotonic_usec !=
                      observer->units[UNIT_KUBELET].started_monotonic_usec;
    memcpy(observer->units, units, sizeof(observer->units));
    if (config_replace(&observer->base, base) || is_new_run)
        look_after(observer, 0);
    judge(observer);
}

ObserverReport observer_report(const Observer *observer) {
    return observer->report;
}

Observer *observer_new(Loop *loop, Arena *arena, Callback *changed, void *owner) {
    Observer *observer = ARENA_NEW(arena, Observer);
    *observer = (Observer){.loop = loop,
                           .changed = changed,
                           .owner = owner,
                           .next = timer_new(loop, arena, start_look, observer),
                           .patience = timer_new(loop, arena, on_overdue, observer)};
    arena_defer(arena, stop, observer);
    return observer;
}

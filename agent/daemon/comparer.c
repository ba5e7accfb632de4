/* It loads once more for each config of the loader's, as if nodeboot managed the node. That may
 * call an API, so it is kept off the path of the boot, and a failure is retried rarely. */

#include "comparer.h"

#include "nodeboot/plan/observed.h"

struct Comparer {
    Loop *loop;
    const LoadOptions *options;
    Callback *changed;
    void *owner;
    ComparerReport report;

    const Config *base, *observed, *ours;
    const Doc *snapshot;
    LoadCache cache;
    Timer *next;
    Arena *arena; /* of one load */
    unsigned failures;
};

static void count(Comparer *comparer) {
    SCOPED_ARENA Arena *arena = arena_new();
    ComparerReport *report = &comparer->report;
    const Doc *differences = comparer->ours && comparer->snapshot
                                 ? plan_differences(arena, comparer->snapshot, comparer->ours->plan)
                                 : NULL;
    report->has_counts = differences || report->refusal.is_active;
    size_t unexplained = differences_unexplained(differences);
    report->unexplained = unexplained + report->refusal.is_active;
    report->on_purpose = doc_count(differences) - unexplained;
    comparer->changed(comparer->owner);
}

static void on_loaded(void *object, Config *config, const Problem *problem) {
    Comparer *comparer = object;
    problem_slot_set(&comparer->report.refusal, problem);
    config_replace(&comparer->ours, problem ? NULL : config);
    if (problem && problem->code != PROBLEM_USER_DATA_INVALID)
        timer_start(comparer->next,
                    backoff_usec(++comparer->failures, 10 * USEC_PER_SEC, 1800 * USEC_PER_SEC));
    comparer->arena = arena_free(comparer->arena);
    count(comparer);
}

static void start_load(void *object) {
    Comparer *comparer = object;
    LoadRequest request = {comparer->options, &comparer->cache, .is_hypothetical = true};
    comparer->arena = arena_new();
    config_load(comparer->loop, comparer->arena, &request, on_loaded, comparer);
}

static void release(void *object) {
    Comparer *comparer = object;
    comparer->arena = arena_free(comparer->arena);
    config_replace(&comparer->base, NULL);
    config_replace(&comparer->observed, NULL);
    config_replace(&comparer->ours, NULL);
}

void comparer_update(Comparer *comparer, const Config *base, const Config *observed,
                     const Doc *snapshot) {
    bool has_changed = config_replace(&comparer->observed, base ? observed : NULL);
    comparer->snapshot = base ? snapshot : NULL;
    if (config_replace(&comparer->base, base)) {
        comparer->arena = arena_free(comparer->arena);
        comparer->cache = (LoadCache){0};
        comparer->failures = 0;
        timer_start(comparer->next, 0);
        if (!base) {
            timer_stop(comparer->next);
            release(comparer);
            problem_slot_set(&comparer->report.refusal, NULL);
            has_changed = true;
        }
    }
    if (has_changed)
        count(comparer);
}

ComparerReport comparer_report(const Comparer *comparer) {
    return comparer->report;
}

Comparer *comparer_new(Loop *loop, Arena *arena, const LoadOptions *options, Callback *changed,
                       void *owner) {
    Comparer *comparer = ARENA_NEW(arena, Comparer);
    *comparer = (Comparer){.loop = loop,
                           .options = options,
                           .changed = changed,
                           .owner = owner,
                           .next = timer_new(loop, arena, start_load, comparer)};
    arena_defer(arena, release, comparer);
    return comparer;
}

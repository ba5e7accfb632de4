/* Asks again for the facts that a load has gone on without. A whole fleet may be doing this, for as
 * long as it runs, so each round is one call for each fact, and the rounds become rare. */

#include "nodeboot/base/log.h"
#include "steps.h"

#define FIRST_PAUSE_USEC (2 * USEC_PER_SEC)
#define LONGEST_PAUSE_USEC (1800 * USEC_PER_SEC)

typedef struct {
    Config *config;
    Need need;
    Callback *answered;
    void *owner;
    Timer *pause;
    unsigned rounds;
    Job job;
    Tries tries;
} Asker;

static void end_job(void *object) {
    Asker *asker = object;
    asker->job.arena = arena_free(asker->job.arena);
}

static void wait_for_next_round(Asker *asker) {
    timer_start(asker->pause, backoff_usec(++asker->rounds, FIRST_PAUSE_USEC, LONGEST_PAUSE_USEC));
}

static void on_answer(void *object, const Problem *problem) {
    Asker *asker = object;
    if (problem && !asker->tries.was_refused) {
        log_debug("%s", problem->evidence);
        wait_for_next_round(asker);
    } else if (problem) {
        asker->config->needs_open &= ~asker->need;
        log_warning("%s; nodeboot asks again at a reload", problem->evidence);
    } else {
        asker->config->needs_open &= ~asker->need;
        log_info("the cloud's API has answered now; its answer takes the place of the guess");
        asker->answered(asker->owner);
    }
    end_job(asker);
}

static void ask(void *object) {
    Asker *asker = object;
    asker->job.arena = arena_new();
    asker->tries = (Tries){TRIES_ONE};
    need_meet(asker->config, asker->need, &asker->job, &asker->tries);
}

void config_keep_asking(Loop *loop, Arena *arena, Config *config, Callback *answered, void *owner) {
    unsigned open = config->needs_open & config->plan->needs.facts;
    for (unsigned need = 1; need <= open; need <<= 1) {
        if (!(open & need))
            continue;
        Asker *asker = ARENA_NEW(arena, Asker);
        *asker = (Asker){.config = config,
                         .need = need,
                         .answered = answered,
                         .owner = owner,
                         .pause = timer_new(loop, arena, ask, asker),
                         .job = {.loop = loop, .done = on_answer, .owner = asker}};
        config_hold(arena, config);
        arena_defer(arena, end_job, asker);
        wait_for_next_round(asker);
    }
}

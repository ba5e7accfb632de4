#include <stdlib.h>
#include <sys/random.h>
#include <time.h>

#include "loop_internal.h"

struct Timer {
    sd_event_source *source;
    Callback *fire;
    void *owner;
};

static void release_event(void *event) {
    sd_event_unref(event);
}

int loop_new(Arena *arena, Loop **ret_loop, Error *error) {
    Loop *loop = ARENA_NEW(arena, Loop);
    loop->arena = arena;
    int result = sd_event_new(&loop->event);
    if (result < 0)
        return error_set(error, result, "cannot create an event loop");
    arena_defer(arena, release_event, loop->event);
    http_attach(loop);
    *ret_loop = loop;
    return 0;
}

sd_event *loop_event(const Loop *loop) {
    return loop->event;
}

int loop_run_until(Loop *loop, const bool *done, Error *error) {
    while (!*done) {
        int result = sd_event_run(loop->event, UINT64_MAX);
        if (result < 0)
            return error_set(error, result, "the event loop failed");
    }
    return 0;
}

static int on_time(UNUSED sd_event_source *source, UNUSED uint64_t usec, void *object) {
    const Timer *timer = object;
    timer->fire(timer->owner);
    return 0;
}

static void release_timer(void *timer) {
    sd_event_source_disable_unref(((Timer *)timer)->source);
}

Timer *timer_new(Loop *loop, Arena *arena, Callback *fire, void *owner) {
    Timer *timer = ARENA_NEW(arena, Timer);
    *timer = (Timer){.fire = fire, .owner = owner};
    /* The default accuracy would add up to 250 ms to every wait. */
    sd_event_add_time(loop->event, &timer->source, CLOCK_MONOTONIC, UINT64_MAX, 1, on_time, timer);
    must_allocate(timer->source);
    timer_stop(timer);
    arena_defer(arena, release_timer, timer);
    return timer;
}

void timer_start(Timer *timer, uint64_t delay_usec) {
    sd_event_source_set_time(timer->source, delay_usec ? now_monotonic_usec() + delay_usec : 0);
    sd_event_source_set_enabled(timer->source, SD_EVENT_ONESHOT);
}

void timer_stop(Timer *timer) {
    sd_event_source_set_enabled(timer->source, SD_EVENT_OFF);
}

static uint64_t now_usec(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * USEC_PER_SEC + (uint64_t)now.tv_nsec / 1000;
}

uint64_t now_monotonic_usec(void) {
    return now_usec(CLOCK_MONOTONIC);
}

uint64_t now_realtime_usec(void) {
    return now_usec(CLOCK_REALTIME);
}

int64_t now_since_boot_msec(void) {
    return (int64_t)(now_usec(CLOCK_BOOTTIME) / USEC_PER_MSEC);
}

uint64_t jitter_usec(uint64_t limit_usec) {
    uint64_t random;
    /* Early in a boot there may be no entropy yet, and jitter is not worth waiting for. */
    if (getrandom(&random, sizeof(random), GRND_NONBLOCK) < 0)
        random = now_monotonic_usec();
    return random % (limit_usec + 1);
}

uint64_t backoff_usec(unsigned failures, uint64_t first_usec, uint64_t limit_usec) {
    uint64_t delay = first_usec;
    for (; failures > 1 && delay < limit_usec; failures--)
        delay *= 2;
    delay = delay < limit_usec ? delay : limit_usec;
    return delay - jitter_usec(delay / 2);
}

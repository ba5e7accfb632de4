/* Starts a unit that nothing waits for, such as the owner's drain unit. It has a connection to
 * systemd of its own, so it does not queue behind the supervisor, which may be waiting minutes for
 * the host tasks. */

#include "unit_start.h"

#include "nodeboot/host/systemd.h"

void unit_start_cancel(void *object) {
    UnitStart *start = object;
    start->arena = arena_free(start->arena);
}

static void finish(void *object) {
    UnitStart *start = object;
    unit_start_cancel(start);
    start->done(start->owner);
}

static void on_queued(void *object, int result, const Error *error) {
    UnitStart *start = object;
    problem_slot_set(&start->problem,
                     result < 0 ? &(Problem){PROBLEM_SYSTEMD_FAILED, error->message} : NULL);
    finish(start);
}

void unit_start(UnitStart *start, const char *unit) {
    Systemd *systemd = NULL;
    Error error;
    unit_start_cancel(start);
    start->arena = arena_new();
    if (systemd_connect(loop_event(start->loop), start->arena, &systemd, &error) >= 0) {
        systemd_queue(systemd_batch(systemd, start->arena, on_queued, start), "StartUnit", unit);
        return;
    }
    problem_slot_set(&start->problem, &(Problem){PROBLEM_SYSTEMD_FAILED, error.message});
    timer_start(timer_new(start->loop, start->arena, finish, start), 0);
}

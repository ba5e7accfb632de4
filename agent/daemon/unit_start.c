/* Starts a unit such as the owner's drain unit, or a helper. It has a connection to systemd of its
 * own, so it does not queue behind the supervisor, which may be waiting minutes for the host tasks.
 */

#include "unit_start.h"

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

static void queue(UnitStart *start, const char *unit, SystemdDone *done) {
    Error error;
    unit_start_cancel(start);
    start->arena = arena_new();
    start->unit = arena_strdup(start->arena, unit);
    if (systemd_connect(loop_event(start->loop), start->arena, &start->systemd, &error) >= 0) {
        systemd_queue(systemd_batch(start->systemd, start->arena, done, start), "StartUnit", unit);
        return;
    }
    problem_slot_set(&start->problem, &(Problem){PROBLEM_SYSTEMD_FAILED, error.message});
    timer_start(timer_new(start->loop, start->arena, finish, start), 0);
}

void unit_start(UnitStart *start, const char *unit) {
    queue(start, unit, on_queued);
}

static void look(void *object);

static void on_state(void *object, int result, const Error *error) {
    UnitStart *start = object;
    if (result < 0) {
        on_queued(start, result, error);
    } else if (!unit_is_down(&start->state)) {
        timer_start(timer_new(start->loop, start->arena, look, start),
                    backoff_usec(++start->looks, 5 * USEC_PER_MSEC, 100 * USEC_PER_MSEC));
    } else {
        problem_slot_set(&start->problem, unit_has_failed(&start->state)
                                              ? problem_new(start->arena, PROBLEM_SYSTEMD_FAILED,
                                                            "%s has failed, with status %d",
                                                            start->unit, start->state.exit_status)
                                              : NULL);
        finish(start);
    }
}

static void look(void *object) {
    UnitStart *start = object;
    systemd_read_unit(systemd_batch(start->systemd, start->arena, on_state, start), start->unit,
                      &start->state);
}

void unit_run(UnitStart *start, const char *unit) {
    start->state = (UnitState){0};
    start->looks = 0;
    queue(start, unit, on_state);
}

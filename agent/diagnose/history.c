/* systemd only tells a unit's present state. Counting crashes, and telling a crash loop from a
 * single crash, needs the states that came before. */

#include "nodeboot/diagnose/history.h"

#include <sys/param.h>

#define YOUNG_USEC (4 * USEC_PER_SEC)
#define SETTLED_USEC (15 * USEC_PER_SEC)
#define UNRELATED_USEC (600 * USEC_PER_SEC)

static uint64_t up_usec(const UnitState *state, uint64_t now_usec) {
    return state->started_monotonic_usec && now_usec > state->started_monotonic_usec
               ? now_usec - state->started_monotonic_usec
               : 0;
}

static void count_crash(Track *track, uint64_t run_usec) {
    UnitHistory *history = &track->history;
    history->crashes_in_a_row = track->run_was_ready ? 1 : history->crashes_in_a_row + 1;
    history->crashes_after_ready =
        (run_usec > UNRELATED_USEC ? 0 : history->crashes_after_ready) + track->run_was_ready;
    track->last_run_usec = run_usec;
}

bool track_update(Track *track, const UnitState *state, bool is_ready, uint64_t now_usec) {
    const UnitState *before = &track->history.state;
    bool is_new_run = !text_equal(before->invocation, state->invocation);
    bool went_down = unit_is_down(state) && (is_new_run || !unit_is_down(before));

    /* systemd counts from 0 again when someone restarts the unit. */
    if (is_new_run && !state->restarts)
        track->history.crashes_in_a_row = track->history.crashes_after_ready = 0;
    track->run_was_ready = (track->run_was_ready && !is_new_run) || is_ready;
    if (went_down && !text_equal(state->active, "inactive"))
        count_crash(track, up_usec(state, now_usec));

    if (unit_is_running(state) || unit_is_down(state))
        track->busy_since_usec = 0;
    else if (!track->busy_since_usec)
        track->busy_since_usec = now_usec;
    track->history.state = *state;
    return is_new_run || went_down;
}

UnitHistory track_history(const Track *track, uint64_t now_usec) {
    UnitHistory history = track->history;
    history.busy_usec = track->busy_since_usec ? now_usec - track->busy_since_usec : 0;
    history.up_usec = unit_is_running(&history.state) ? up_usec(&history.state, now_usec) : 0;
    if (history.up_usec > MAX(SETTLED_USEC, 2 * track->last_run_usec))
        history.crashes_after_ready = 0;
    if (history.up_usec &&
        (track->run_was_ready || history.up_usec > SETTLED_USEC + track->last_run_usec))
        history.crashes_in_a_row = 0;
    return history;
}

static bool is_busy(const UnitHistory *unit) {
    return !unit_is_running(&unit->state) && !unit_is_down(&unit->state) &&
           unit->busy_usec < UNIT_STUCK_USEC;
}

bool histories_are_in_flux(const UnitHistory *containerd, const UnitHistory *kubelet) {
    if (!unit_is_running(&containerd->state))
        return is_busy(containerd);
    uint64_t young_usec = kubelet->crashes_in_a_row > 1 ? 2 * YOUNG_USEC : YOUNG_USEC;
    return is_busy(kubelet) || (unit_is_running(&kubelet->state) && kubelet->up_usec < young_usec);
}

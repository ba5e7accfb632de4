/* Keeps the units' states up to date, whatever the supervisor is busy with.
 *
 * systemd's signal only marks a unit as outdated. The outdated units are then read in one batch,
 * and one batch runs at a time, so an older answer never replaces a newer one. Each batch ends by
 * asking whether the machine is shutting down, so a unit that stops for that reason is never seen
 * without it. */

#include "unit_watch.h"

#include <errno.h>

struct UnitWatch {
    Systemd *systemd;
    UnitsRead *read;
    void *owner;
    UnitStates states;
    unsigned outdated; /* a bit for each unit */
    Timer *next, *lost;
    Arena *batch_arena;
};

static void end_batch(void *object) {
    UnitWatch *watch = object;
    watch->batch_arena = arena_free(watch->batch_arena);
}

static void on_read(void *object, int result, const Error *error) {
    UnitWatch *watch = object;
    end_batch(watch);
    if (watch->outdated)
        timer_start(watch->next, 0);
    watch->read(watch->owner, &watch->states, result, error);
}

static void read_outdated(void *object) {
    UnitWatch *watch = object;
    if (watch->batch_arena || !watch->outdated)
        return;
    watch->batch_arena = arena_new();
    SystemdBatch *batch = systemd_batch(watch->systemd, watch->batch_arena, on_read, watch);
    for (Unit unit = 0; unit < UNIT_COUNT; unit++) {
        if (watch->outdated & 1U << unit)
            systemd_read_unit(batch, unit_names[unit], &watch->states.units[unit]);
    }
    systemd_read_is_stopping(batch, &watch->states.machine_is_stopping);
    watch->outdated = 0;
}

void unit_watch_refresh(UnitWatch *watch, Unit unit) {
    watch->outdated |= 1U << unit;
    timer_start(watch->next, 0);
}

bool unit_watch_is_current(const UnitWatch *watch) {
    return !watch->outdated && !watch->batch_arena;
}

static void on_changed(void *watch, Unit unit) {
    unit_watch_refresh(watch, unit);
}

static void report_loss(void *object) {
    UnitWatch *watch = object;
    Error error;
    int result = error_set(&error, ECONNRESET, "the connection to systemd has ended");
    watch->read(watch->owner, &watch->states, result, &error);
}

static void on_lost(void *watch) {
    timer_start(((UnitWatch *)watch)->lost, 0);
}

int unit_watch_new(Loop *loop, Arena *arena, Systemd *systemd, UnitsRead *read, void *owner,
                   UnitWatch **ret_watch, Error *error) {
    UnitWatch *watch = ARENA_NEW(arena, UnitWatch);
    *watch = (UnitWatch){.systemd = systemd,
                         .read = read,
                         .owner = owner,
                         .next = timer_new(loop, arena, read_outdated, watch),
                         .lost = timer_new(loop, arena, report_loss, watch)};
    arena_defer(arena, end_batch, watch);
    int result = systemd_watch(systemd, on_changed, on_lost, watch, error);
    if (result < 0)
        return result;
    for (Unit unit = 0; unit < UNIT_COUNT; unit++)
        unit_watch_refresh(watch, unit);
    *ret_watch = watch;
    return 0;
}

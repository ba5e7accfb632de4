/* What is read from a unit's states over time, from the scripts' units, and from the node's lease.
 */

#include "nodeboot/base/clock.h"
#include "nodeboot/diagnose/history.h"
#include "nodeboot/doc/json.h"
#include "support.h"

#define SECONDS(count) ((uint64_t)(count)*USEC_PER_SEC)

TEST(crashes_are_counted_by_what_came_before_them) {
    static const struct {
        int at, started;
        const char *active, *sub, *invocation;
        uint32_t restarts;
        bool is_ready;
        const char *expected;
    } steps[] = {
        {100, 100, "active", "running", "a", 0, false, "new, 0 in a row, 0 after Ready, in flux"},
        {101, 100, "activating", "auto-restart", "a", 0, false, "new, 1 in a row, 0 after Ready"},
        {102, 100, "activating", "auto-restart", "a", 0, false, "same, 1 in a row, 0 after Ready"},
        /* The run between two readings was missed, and still counts. */
        {105, 104, "activating", "auto-restart", "b", 1, false, "new, 2 in a row, 0 after Ready"},
        {113, 107, "active", "running", "c", 2, false, "new, 2 in a row, 0 after Ready, in flux"},
        {116, 107, "active", "running", "c", 2, true, "same, 0 in a row, 0 after Ready"},
        {117, 107, "activating", "auto-restart", "c", 2, false, "new, 1 in a row, 1 after Ready"},
        {124, 119, "active", "running", "d", 3, true, "new, 0 in a row, 1 after Ready"},
        {150, 119, "active", "running", "d", 3, true, "same, 0 in a row, 0 after Ready"},
        /* Someone restarts it, and then stops it. Neither is a crash. */
        {160, 160, "active", "running", "e", 0, false, "new, 0 in a row, 0 after Ready, in flux"},
        {161, 160, "inactive", "dead", "e", 0, false, "new, 0 in a row, 0 after Ready"},
    };
    Track track = {0};
    ARRAY_EACH (step, steps) {
        UnitState unit = {.restarts = step->restarts,
                          .started_monotonic_usec = SECONDS(step->started)};
        memcpy(unit.active, step->active, strlen(step->active));
        memcpy(unit.sub, step->sub, strlen(step->sub));
        *unit.invocation = *step->invocation;
        bool is_new = track_update(&track, &unit, step->is_ready, SECONDS(step->at));
        UnitHistory history = track_history(&track, SECONDS(step->at));
        assert_string_equal(
            arena_printf(arena, "%s, %u in a row, %u after Ready%s", is_new ? "new" : "same",
                         history.crashes_in_a_row, history.crashes_after_ready,
                         histories_are_in_flux(&(UnitHistory){{"active"}}, &history) ? ", in flux"
                                                                                     : ""),
            step->expected);
    }
}

TEST(scripts_are_only_ours_to_start_if_cloud_init_never_began_them) {
    static const struct {
        UnitState cloud_final, ours;
        bool began;
        ScriptProgress expected;
    } rows[] = {
        {{""}, {""}, false, SCRIPTS_UNKNOWN},
        {{"inactive"}, {"inactive"}, false, SCRIPTS_NOT_STARTED},
        {{"inactive", .has_job = true}, {"inactive"}, false, SCRIPTS_RUNNING},
        {{"deactivating"}, {"inactive"}, true, SCRIPTS_RUNNING},
        {{"inactive"}, {"inactive"}, true, SCRIPTS_ENDED},
        {{"inactive", .started_monotonic_usec = 1}, {"inactive"}, false, SCRIPTS_ENDED},
        {{"failed"}, {"inactive"}, false, SCRIPTS_ENDED},
        {{"inactive"}, {"activating", .has_job = true}, false, SCRIPTS_RUNNING},
        {{"inactive"}, {"active"}, false, SCRIPTS_ENDED},
    };
    ARRAY_EACH (row, rows) {
        UnitState units[UNIT_COUNT] = {
            [UNIT_CLOUD_FINAL] = row->cloud_final, [UNIT_SCRIPTS] = row->ours};
        assert_int_equal(scripts_progress(units, row->began), row->expected);
    }
}

static const Doc *lease_at(int seconds) {
    return json_parse(arena, bytes_of(arena_printf(arena, "{\"spec\": {\"renewTime\": \"%s\"}}",
                                                   timestamp_format(arena, SECONDS(seconds)))));
}

/* kubelet starts at 10000 by the wall clock. */
TEST(a_step_of_the_clock_neither_fakes_nor_hides_a_heartbeat) {
    static const struct {
        const char *name;
        int up, step, renewed;
        bool is_fresh;
    } rows[] = {
        {"this kubelet's", 5, 0, 10002, true},
        {"the last kubelet's", 5, 0, 9995, false},
        {"one that has run out", 500, 0, 10100, false},
        {"the last kubelet's, from before a step back", 5, 0, 13590, false},
        {"the last kubelet's, after a small step back", 20, -15, 9995, false},
        {"the last kubelet's, after a step forward", 5, 3600, 9995, false},
        {"this kubelet's, after a step forward", 15, 3600, 13612, true},
        {"this kubelet's, long after a step back", 500, -3600, 6895, true},
    };
    ARRAY_EACH (row, rows) {
        Heartbeat heartbeat = {{SECONDS(10000), SECONDS(50)}};
        Moment now = {SECONDS(10000 + row->up + row->step), SECONDS(50 + row->up)};
        if (heartbeat_is_fresh(&heartbeat, NULL, lease_at(row->renewed), now) != row->is_fresh)
            fail_msg("%s", row->name);
        /* Once the clock has passed an old lease's time, that still does not count. A change does.
         */
        now = (Moment){SECONDS(row->renewed + 1), now.monotonic_usec + SECONDS(3600)};
        assert_int_equal(heartbeat_is_fresh(&heartbeat, NULL, lease_at(row->renewed), now),
                         row->is_fresh);
        assert_true(heartbeat_is_fresh(&heartbeat, NULL, lease_at(6000), now));
    }
}

RUN_TESTS(CASE(crashes_are_counted_by_what_came_before_them),
          CASE(scripts_are_only_ours_to_start_if_cloud_init_never_began_them),
          CASE(a_step_of_the_clock_neither_fakes_nor_hides_a_heartbeat))

/* Follows the user data's scripts until they have ended, and starts nodeboot-scripts.service for
 * them if cloud-init is not part of this boot.
 *
 * Progress and failure are both read from the state of the unit that runs them. So a daemon that is
 * started again finds them as they were, and a failure ends when that unit's does. */

#include "script_runner.h"

#include "nodeboot/base/log.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/host/health.h"
#include "script_files.h"
#include "secret_fetch.h"
#include "unit_start.h"

#define OUTPUT_USEC (200 * USEC_PER_MSEC)
/* The journal may also drop lines, so the wait for it ends after five seconds. */
enum { MAX_OUTPUT_LOOKS = 25 };

struct ScriptRunner {
    Callback *changed;
    void *owner;
    ScriptReport report;
    bool cloud_final_began;
    UnitStart start;
    Timer *pause; /* after a start, for the unit's state to show it, or before the next try */
    bool is_pausing;
    enum { OUTPUT_IS_NOT_NEEDED, OUTPUT_IS_AWAITED, OUTPUT_IS_LOGGED } output;
    Timer *settle;
    unsigned output_looks_left;
    unsigned starts, fetches;
    Arena *fetch_arena; /* while the real user data is being fetched for a stub */
};

static void on_pause_ended(void *object) {
    ScriptRunner *runner = object;
    runner->is_pausing = false;
    runner->changed(runner->owner);
}

static void on_started(void *object) {
    ScriptRunner *runner = object;
    runner->report.start_problem = runner->start.problem;
    timer_start(runner->pause, backoff_usec(runner->starts, 2 * USEC_PER_SEC, 30 * USEC_PER_SEC));
    runner->changed(runner->owner);
}

static void end_fetch(void *object) {
    ScriptRunner *runner = object;
    runner->fetch_arena = arena_free(runner->fetch_arena);
}

static void on_secrets_fetched(void *object, const Problem *problem) {
    ScriptRunner *runner = object;
    problem_slot_set(&runner->report.start_problem, problem);
    timer_start(runner->pause,
                problem ? backoff_usec(++runner->fetches, 2 * USEC_PER_SEC, 30 * USEC_PER_SEC) : 0);
    end_fetch(runner);
    runner->changed(runner->owner);
}

/* The loader then finds the file, and the next config has the scripts. */
static void fetch_secrets(ScriptRunner *runner, const Config *config) {
    if (disk_exists("", PATH_SECRET_USER_DATA))
        return;
    runner->is_pausing = true;
    runner->fetch_arena = arena_new();
    secret_fetch(config, &(Job){runner->start.loop, runner->fetch_arena, .done = on_secrets_fetched,
                                .owner = runner});
}

/* The helper itself sees to it that the scripts run once, however often its unit is started. */
static void start_own_unit(ScriptRunner *runner, const Config *config) {
    Error error;
    if (!runner->starts++)
        log_info("cloud-init %s, so %s runs the scripts",
                 config->plan->has_own_scripts ? "does not read this user data"
                                               : "is not part of this boot",
                 unit_names[UNIT_SCRIPTS]);
    runner->is_pausing = true;
    if (script_files_write(config, &error) >= 0) {
        unit_start(&runner->start, unit_names[UNIT_SCRIPTS]);
        return;
    }
    problem_slot_set(&runner->start.problem, &(Problem){PROBLEM_WRITE_FAILED, error.message});
    on_started(runner);
}

static void note_cloud_final(ScriptRunner *runner, const UnitState *state) {
    if (runner->cloud_final_began || !unit_is_known(state) || text_equal(state->active, "inactive"))
        return;
    Error error;
    runner->cloud_final_began = true;
    if (disk_write_file("", (File){PATH_CLOUD_FINAL_BEGAN, bytes_of(""), MODE_PUBLIC}, &error) < 0)
        log_warning("%s", error.message);
}

static void on_output_settled(void *object) {
    ScriptRunner *runner = object;
    if (runner->output_looks_left && !own_scripts_failure_is_logged()) {
        runner->output_looks_left--;
        timer_start(runner->settle, OUTPUT_USEC);
        return;
    }
    runner->output = OUTPUT_IS_LOGGED;
    runner->changed(runner->owner);
}

/* True while the last lines of scripts that have failed may still be on their way to the log. */
static bool awaits_output(ScriptRunner *runner, const UnitState *units, bool has_failed) {
    if (has_failed && runner->output == OUTPUT_IS_NOT_NEEDED) {
        runner->output = OUTPUT_IS_AWAITED;
        runner->output_looks_left = unit_has_failed(&units[UNIT_SCRIPTS]) ? MAX_OUTPUT_LOOKS : 0;
        timer_start(runner->settle, OUTPUT_USEC);
    }
    return runner->output == OUTPUT_IS_AWAITED;
}

static void follow_failure(ScriptRunner *runner, const Config *config, const UnitState *units,
                           bool has_failed) {
    SCOPED_ARENA Arena *arena = arena_new();
    if (has_failed == runner->report.failure.is_active)
        return;
    problem_slot_set(&runner->report.failure,
                     has_failed ? scripts_problem(arena, units, config_secrets(config, arena))
                                : NULL);
    runner->changed(runner->owner);
}

void script_runner_update(ScriptRunner *runner, const Config *config,
                          const UnitState units[UNIT_COUNT], bool may_start) {
    ScriptReport *report = &runner->report;
    if (!config) {
        follow_failure(runner, NULL, units, false);
        return;
    }
    note_cloud_final(runner, &units[UNIT_CLOUD_FINAL]);
    ScriptProgress progress = config->plan->has_own_scripts
                                  ? own_scripts_progress(units)
                                  : scripts_progress(units, runner->cloud_final_began);
    bool has_failed = progress != SCRIPTS_UNKNOWN && scripts_have_failed(units);
    if (progress == SCRIPTS_UNKNOWN || awaits_output(runner, units, has_failed))
        return;
    follow_failure(runner, config, units, has_failed);
    if (!config->scripts_are_to_run || report->progress == SCRIPTS_ENDED)
        return;

    if (progress != report->progress) {
        report->progress = progress;
        problem_slot_set(&report->start_problem, NULL);
        runner->changed(runner->owner);
    }
    if (progress == SCRIPTS_NOT_STARTED && may_start && !runner->is_pausing)
        (config->plan->stub.names.count ? fetch_secrets : start_own_unit)(runner, config);
}

ScriptReport script_runner_report(const ScriptRunner *runner) {
    return runner->report;
}

ScriptRunner *script_runner_new(Loop *loop, Arena *arena, Callback *changed, void *owner) {
    ScriptRunner *runner = ARENA_NEW(arena, ScriptRunner);
    *runner = (ScriptRunner){.changed = changed,
                             .owner = owner,
                             .cloud_final_began = disk_exists("", PATH_CLOUD_FINAL_BEGAN),
                             .start = {loop, on_started, runner},
                             .settle = timer_new(loop, arena, on_output_settled, runner),
                             .pause = timer_new(loop, arena, on_pause_ended, runner)};
    arena_defer(arena, unit_start_cancel, &runner->start);
    arena_defer(arena, end_fetch, runner);
    return runner;
}

/* How far the user data's scripts are, and whether one has failed.
 *
 * From 24.3 on, cloud-init runs all its stages in cloud-init-main.service (all_stages in its
 * cmd/main.py). cloud-final.service only waits for its stage, and often succeeds although the stage
 * has failed. The truth is in status.json, which cloud-init writes before that unit ends. */

#include "nodeboot/base/limits.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/host/health.h"
#include "nodeboot/host/units.h"

/* NULL unless the stage that runs the scripts has begun. */
static const Doc *read_final_stage(Arena *arena) {
    const char *text = disk_read_text(arena, "", "/run/cloud-init/status.json");
    const Doc *stage = text ? doc_at(json_parse(arena, bytes_of(text)), "v1.modules-final") : NULL;
    return doc_is_set(doc_get(stage, "start")) ? stage : NULL;
}

static bool is_unfinished(const Doc *stage) {
    return stage && !doc_is_set(doc_get(stage, "finished"));
}

static ScriptProgress progress_of(const UnitState *state, bool has_begun) {
    if (!unit_is_known(state))
        return SCRIPTS_UNKNOWN;
    if (state->has_job || !TEXT_IN(state->active, "active", "failed", "inactive"))
        return SCRIPTS_RUNNING;
    /* A unit is also inactive after it has been stopped, or its failure has been reset. */
    bool has_run =
        !text_equal(state->active, "inactive") || state->started_monotonic_usec || has_begun;
    return has_run ? SCRIPTS_ENDED : SCRIPTS_NOT_STARTED;
}

ScriptProgress own_scripts_progress(const UnitState units[UNIT_COUNT]) {
    return progress_of(&units[UNIT_SCRIPTS], false);
}

ScriptProgress scripts_progress(const UnitState units[UNIT_COUNT], bool cloud_final_began) {
    ScriptProgress progress = progress_of(&units[UNIT_CLOUD_FINAL], cloud_final_began);
    /* Stopping the stage's unit does not stop the stage. */
    SCOPED_ARENA Arena *arena = arena_new();
    if (progress == SCRIPTS_ENDED && unit_is_running(&units[UNIT_CLOUD_MAIN]) &&
        is_unfinished(read_final_stage(arena)))
        return SCRIPTS_RUNNING;
    return progress == SCRIPTS_NOT_STARTED ? own_scripts_progress(units) : progress;
}

/* The failure that cloud-final.service does not show, or NULL. `systemctl reset-failed` ends it, as
 * it does any other: that leaves cloud-init-main.service inactive, with its exit status. */
static const char *read_hidden_failure(Arena *arena, const UnitState units[UNIT_COUNT]) {
    const UnitState *process = &units[UNIT_CLOUD_MAIN];
    if (!unit_is_running(&units[UNIT_CLOUD_FINAL]) ||
        (text_equal(process->active, "inactive") && process->exit_status))
        return NULL;
    const Doc *stage = read_final_stage(arena);
    if (doc_count(doc_get(stage, "errors")))
        return "cloud-init's final stage, which runs the scripts, has errors in its status.json";
    return is_unfinished(stage) && unit_has_failed(process)
               ? "cloud-init-main.service died while it ran the scripts"
               : NULL;
}

bool scripts_have_failed(const UnitState units[UNIT_COUNT]) {
    SCOPED_ARENA Arena *arena = arena_new();
    return unit_has_failed(&units[UNIT_CLOUD_FINAL]) || unit_has_failed(&units[UNIT_SCRIPTS]) ||
           read_hidden_failure(arena, units);
}

/* cloud-init exits 1 for any failure. Only its log has the script's own status. */
static const char *read_cloud_init_failure(Arena *arena) {
    static const char marker[] = "Command: ['/var/lib/cloud/";
    Bytes log = {0};
    Error ignored;
    if (disk_read(arena, "", "/var/log/cloud-init.log", LIMIT_EXPANDED_BYTES, &log, &ignored) < 0)
        return NULL;

    const char *last = NULL;
    for (const char *at = log.data; (at = strstr(at, marker)); at++)
        last = at + strlen("Command: ['");
    const char *code = last ? strstr(last, "\nExit code: ") : NULL;
    if (!code)
        return NULL;
    code += strlen("\nExit code: ");
    if (!strspn(code, TEXT_DIGITS))
        return NULL;
    return arena_printf(arena, "the script %.*s exited with status %.*s", (int)strcspn(last, "'\n"),
                        last, (int)strspn(code, TEXT_DIGITS), code);
}

const Problem *scripts_problem(Arena *arena, const UnitState units[UNIT_COUNT],
                               const Strings *secrets) {
    Unit unit = unit_has_failed(&units[UNIT_SCRIPTS]) ? UNIT_SCRIPTS : UNIT_CLOUD_FINAL;
    const char *detail = unit == UNIT_CLOUD_FINAL ? read_cloud_init_failure(arena) : NULL;
    detail = detail ? detail : read_hidden_failure(arena, units);
    detail = detail ? detail
                    : arena_printf(arena, "%s, which runs the scripts, exited with status %d",
                                   unit_names[unit], units[unit].exit_status);
    const char *line = !secrets               ? NULL
                       : unit == UNIT_SCRIPTS ? own_scripts_last_words(arena)
                                              : cloud_init_last_words(arena);
    return problem_quoting(arena, &(Problem){PROBLEM_SCRIPT_FAILED, detail}, "the last output was",
                           redact_evidence(arena, line, secrets));
}

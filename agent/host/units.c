#include "nodeboot/host/units.h"

#include "nodeboot/base/limits.h"
#include "nodeboot/disk/disk.h"

/* nodeboot-host.service says with this that the node can do without what failed. */
enum { EXIT_INCOMPLETE = 2 };

const char *const unit_names[UNIT_COUNT] = {
    [UNIT_CONTAINERD] = "containerd.service",    [UNIT_KUBELET] = "kubelet.service",
    [UNIT_HOST] = "nodeboot-host.service",       [UNIT_CLOUD_FINAL] = "cloud-final.service",
    [UNIT_SCRIPTS] = "nodeboot-scripts.service", [UNIT_RESOLVED] = "systemd-resolved.service",
};

const char *const program_names[PROGRAM_COUNT] = {
    [UNIT_CONTAINERD] = "containerd", [UNIT_KUBELET] = "kubelet"};

bool unit_is_known(const UnitState *state) {
    return *state->active;
}

bool unit_is_running(const UnitState *state) {
    return text_equal(state->active, "active") && !state->has_job;
}

bool unit_is_down(const UnitState *state) {
    return text_equal(state->sub, "auto-restart") ||
           (text_in(state->active, STRINGS("failed", "inactive")) && !state->has_job);
}

static bool has_failed(const UnitState *state) {
    return text_equal(state->active, "failed");
}

const Problem *host_tasks_problem(Arena *arena, const UnitState *state) {
    if (!has_failed(state))
        return NULL;
    const char *text = disk_read_text(arena, "", "/run/nodeboot/host-failure");
    Strings failures = text_split(arena, text ? text : "", "\n");
    bool is_incomplete =
        text_equal(state->result, "exit-code") && state->exit_status == EXIT_INCOMPLETE;
    return problem_new(arena, is_incomplete ? PROBLEM_HOST_INCOMPLETE : PROBLEM_HOST_FAILED, "%s",
                       failures.count ? strings_join(arena, &failures, "; ")
                                      : "nodeboot-host.service failed");
}

static ScriptProgress progress_of(const UnitState *state, bool has_begun) {
    if (!unit_is_known(state))
        return SCRIPTS_UNKNOWN;
    if (state->has_job || !text_in(state->active, STRINGS("active", "failed", "inactive")))
        return SCRIPTS_RUNNING;
    /* A unit is also inactive after it has been stopped, or its failure has been reset. */
    bool has_run =
        !text_equal(state->active, "inactive") || state->started_monotonic_usec || has_begun;
    return has_run ? SCRIPTS_ENDED : SCRIPTS_NOT_STARTED;
}

ScriptProgress scripts_progress(const UnitState units[UNIT_COUNT], bool cloud_final_began) {
    ScriptProgress progress = progress_of(&units[UNIT_CLOUD_FINAL], cloud_final_began);
    return progress == SCRIPTS_NOT_STARTED ? progress_of(&units[UNIT_SCRIPTS], false) : progress;
}

bool scripts_have_failed(const UnitState units[UNIT_COUNT]) {
    return has_failed(&units[UNIT_CLOUD_FINAL]) || has_failed(&units[UNIT_SCRIPTS]);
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

const char *scripts_describe_failure(Arena *arena, const UnitState units[UNIT_COUNT]) {
    Unit unit = has_failed(&units[UNIT_CLOUD_FINAL]) ? UNIT_CLOUD_FINAL : UNIT_SCRIPTS;
    const char *detail = unit == UNIT_CLOUD_FINAL ? read_cloud_init_failure(arena) : NULL;
    return detail ? detail
                  : arena_printf(arena, "%s, which runs the scripts, exited with status %d",
                                 unit_names[unit], units[unit].exit_status);
}

#include "nodeboot/host/units.h"

#include "nodeboot/disk/disk.h"

/* nodeboot-host.service says with this that the node can do without what failed. */
enum { EXIT_INCOMPLETE = 2 };

const char *const unit_names[UNIT_COUNT] = {
    [UNIT_CONTAINERD] = "containerd.service",
    [UNIT_KUBELET] = "kubelet.service",
    [UNIT_HOST] = "nodeboot-host.service",
    [UNIT_CLOUD_FINAL] = "cloud-final.service",
    [UNIT_CLOUD_MAIN] = "cloud-init-main.service",
    [UNIT_SCRIPTS] = "nodeboot-scripts.service",
    [UNIT_RESOLVED] = "systemd-resolved.service",
    [UNIT_KUBELET_MOUNT] = "var-lib-kubelet.mount",
    [UNIT_CONTAINERD_MOUNT] = "var-lib-containerd.mount",
    [UNIT_POD_LOGS_MOUNT] = "var-log-pods.mount",
    [UNIT_NODEADM_CONFIG] = "nodeadm-config.service",
    [UNIT_NODEADM_RUN] = "nodeadm-run.service",
    [UNIT_KUBEADM] = "kubeadm.service",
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
           (TEXT_IN(state->active, "failed", "inactive") && !state->has_job);
}

bool unit_has_failed(const UnitState *state) {
    return text_equal(state->active, "failed");
}

const Problem *host_tasks_problem(Arena *arena, const UnitState *state) {
    if (!unit_has_failed(state))
        return NULL;
    const char *text = disk_read_text(arena, "", "/run/nodeboot/host-failure");
    Strings failures = text_split(arena, text ? text : "", "\n");
    bool is_incomplete =
        text_equal(state->result, "exit-code") && state->exit_status == EXIT_INCOMPLETE;
    return problem_new(arena, is_incomplete ? PROBLEM_HOST_INCOMPLETE : PROBLEM_HOST_FAILED, "%s",
                       failures.count ? strings_join(arena, &failures, "; ")
                                      : "nodeboot-host.service failed");
}

/* Amazon's setup-local-disks enables these units, on top of one that names its array by UUID. After
 * a stop and start that array is gone. They then stay inactive rather than fail. */
const Problem *mount_units_problem(Arena *arena, const UnitState units[UNIT_COUNT]) {
    static const Unit mounts[] = {UNIT_KUBELET_MOUNT, UNIT_CONTAINERD_MOUNT, UNIT_POD_LOGS_MOUNT};
    Strings missing = {0};
    ARRAY_EACH (mount, mounts) {
        const UnitState *state = &units[*mount];
        if (unit_is_down(state) && (state->is_enabled || unit_has_failed(state)))
            VECTOR_PUSH(arena, &missing, unit_names[*mount]);
    }
    return missing.count ? problem_new(arena, PROBLEM_MOUNT_MISSING,
                                       "not mounted, so the node writes to the disk below: %s",
                                       strings_join(arena, &missing, ", "))
                         : NULL;
}

const Problem *join_units_problem(Arena *arena, const UnitState units[UNIT_COUNT],
                                  bool is_kubeadms) {
    for (Unit unit = UNIT_NODEADM_CONFIG; unit <= UNIT_KUBEADM; unit++) {
        if (unit_has_failed(&units[unit]) && is_kubeadms == (unit == UNIT_KUBEADM))
            return problem_new(arena, PROBLEM_JOIN_FAILED, "%s has failed, with status %d",
                               unit_names[unit], units[unit].exit_status);
    }
    return NULL;
}

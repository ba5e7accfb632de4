/* The links on the machine: the host, containerd, the pause image and kubelet. */

#include "nodeboot/kube/kubelet.h"
#include "rules.h"

static bool is_stopped(const UnitHistory *unit) {
    return unit_is_down(&unit->state) && text_equal(unit->state.active, "inactive");
}

static bool kubelet_has_failed(const Observations *seen) {
    return unit_is_down(&seen->kubelet.state) && !is_stopped(&seen->kubelet);
}

static bool kubelet_says(const Observations *seen, const char *field, bool by_default) {
    return doc_bool(doc_get(seen->spec->effective, field), by_default);
}

static const char *describe_exit(Arena *arena, const char *name, const UnitState *state) {
    if (text_equal(state->result, "exit-code"))
        return arena_printf(arena, "%s exited with status %d", name, state->exit_status);
    if (text_equal(state->result, "signal"))
        return arena_printf(arena, "%s was killed by signal %d", name, state->exit_status);
    return arena_printf(arena, "%s ended with the result '%s'", name, state->result);
}

const char *disk_is_full(const Observations *seen) {
    return seen->host.full_disk
               ? arena_printf(seen->arena, "the disk that holds %s is full", seen->host.full_disk)
               : NULL;
}

const char *swap_is_on(const Observations *seen) {
    if (!kubelet_has_failed(seen) || !seen->host.swap_device ||
        !kubelet_says(seen, "failSwapOn", true))
        return NULL;
    return arena_printf(seen->arena, "%s is in use as swap, and kubelet exits over that",
                        seen->host.swap_device);
}

const char *sysctl_is_wrong(const Observations *seen) {
    return kubelet_has_failed(seen) && kubelet_says(seen, "protectKernelDefaults", false)
               ? seen->host.wrong_sysctl
               : NULL;
}

const char *cgroups_are_unfit(const Observations *seen) {
    if (!kubelet_has_failed(seen))
        return NULL;
    if (seen->host.has_cgroup_v1 &&
        kubelet_says(seen, "failCgroupV1", seen->spec->kubelet_minor >= 35))
        return "the machine has cgroup v1, which this kubelet refuses";
    return seen->host.missing_controller
               ? arena_printf(seen->arena, "the cgroup controller '%s' is off",
                              seen->host.missing_controller)
               : NULL;
}

const char *containerd_is_stopped(const Observations *seen) {
    return is_stopped(&seen->containerd) ? "containerd.service is not running" : NULL;
}

const char *containerd_config_is_flawed(const Observations *seen) {
    return seen->containerd_config_flaw;
}

const char *containerd_has_exited(const Observations *seen) {
    return unit_is_down(&seen->containerd.state)
               ? describe_exit(seen->arena, "containerd.service", &seen->containerd.state)
               : NULL;
}

const char *containerd_is_stuck(const Observations *seen) {
    if (seen->containerd.busy_usec >= UNIT_STUCK_USEC)
        return "containerd.service has been starting or stopping for over a minute";
    return seen->cri == CRI_SILENT ? "containerd runs, but does not answer on its socket" : NULL;
}

const char *containerd_lacks_cri(const Observations *seen) {
    return seen->cri == CRI_NOT_SERVED
               ? "containerd runs without the CRI service, which kubelet needs"
               : NULL;
}

const char *drivers_differ(const Observations *seen) {
    const Doc *runtimes = doc_get(seen->cri_config, "containerd");
    const Doc *runtime =
        doc_get(doc_get(runtimes, "runtimes"), doc_text_at(runtimes, "defaultRuntimeName"));
    const char *version = seen->spec->facts->containerd_version;
    /* From these versions on, kubelet takes containerd's word for it. */
    bool asks_runtime = seen->spec->kubelet_minor >= 31 && version && !text_after(version, "1.");
    bool in_kubelet = text_equal(doc_text_at(seen->spec->effective, "cgroupDriver"), "systemd");
    if (asks_runtime || !strstr(doc_text_at(runtime, "runtimeType"), "runc") ||
        in_kubelet == doc_bool(doc_at(runtime, "options.SystemdCgroup"), false))
        return NULL;
    return arena_printf(
        seen->arena,
        "kubelet's cgroup driver is %s and containerd's is %s, so pods fail or restart",
        in_kubelet ? "systemd" : "cgroupfs", in_kubelet ? "cgroupfs" : "systemd");
}

const char *pause_image_is_gone(const Observations *seen) {
    const char *image = seen->missing_pause_image;
    if (!image || !unit_is_running(&seen->kubelet.state))
        return NULL;
    /* Any other is pulled when the first pod comes. */
    const char *why = text_after(image, "localhost/") ? "no registry serves it"
                                                      : clue_for(seen, PROBLEM_PAUSE_MISSING);
    return why ? arena_printf(seen->arena,
                              "containerd does not have %s and %s, so no pod can start", image, why)
               : NULL;
}

const char *kubelet_is_stopped(const Observations *seen) {
    return is_stopped(&seen->kubelet) ? "kubelet.service is not running" : NULL;
}

const char *kubelet_crashes_when_ready(const Observations *seen) {
    unsigned count = seen->kubelet.crashes_after_ready;
    return count >= CRASHES_FOR_A_LOOP
               ? arena_printf(seen->arena,
                              "kubelet has died %u times, each time after the Node was Ready",
                              count)
               : NULL;
}

const char *kubelet_has_exited(const Observations *seen) {
    const UnitHistory *kubelet = &seen->kubelet;
    if (!kubelet_has_failed(seen) || (kubelet->crashes_in_a_row < CRASHES_FOR_A_LOOP &&
                                      !text_equal(kubelet->state.active, "failed")))
        return NULL;
    return describe_exit(seen->arena, "kubelet.service", &kubelet->state);
}

const char *kubelet_is_stuck(const Observations *seen) {
    return seen->kubelet.busy_usec >= UNIT_STUCK_USEC
               ? "kubelet.service has been starting or stopping for over a minute"
               : NULL;
}

const char *kubelet_is_starved(const Observations *seen) {
    if (!seen->kubelet_is_silent || !seen->host.memory_pressure)
        return NULL;
    return arena_printf(seen->arena, "%s; %s", kubelet_is_silent(seen), seen->host.memory_pressure);
}

const char *kubelet_is_silent(const Observations *seen) {
    return seen->kubelet_is_silent
               ? arena_printf(seen->arena,
                              "kubelet runs, but does not answer its health check within %d s",
                              KUBELET_PING_SECONDS)
               : NULL;
}

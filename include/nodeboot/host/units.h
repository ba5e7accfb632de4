/* The units that nodeboot watches, and what their states mean. */
#pragma once

#include "nodeboot/base/problem.h"
#include "nodeboot/base/text.h"

/* The two programs come first, so that a loop up to PROGRAM_COUNT visits only them. */
typedef enum {
    UNIT_CONTAINERD,
    UNIT_KUBELET,
    UNIT_HOST,
    UNIT_CLOUD_FINAL,
    UNIT_CLOUD_MAIN,
    UNIT_SCRIPTS,
    UNIT_RESOLVED,
    UNIT_KUBELET_MOUNT,
    UNIT_CONTAINERD_MOUNT,
    UNIT_POD_LOGS_MOUNT,
    /* Those that set kubelet up on a node that nodeboot observes. */
    UNIT_NODEADM_CONFIG,
    UNIT_NODEADM_RUN,
    UNIT_KUBEADM,
    UNIT_COUNT,
} Unit;
#define PROGRAM_COUNT (UNIT_KUBELET + 1)

extern const char *const unit_names[UNIT_COUNT], *const program_names[PROGRAM_COUNT];

/* All zeros means that the state is not known. */
typedef struct {
    char active[24], sub[24], result[24]; /* systemd's ActiveState, SubState and Result */
    /* Of the main process, by the wall clock as it was then, and by the monotonic clock. */
    uint64_t started_usec, started_monotonic_usec;
    uint32_t pid;
    int32_t exit_status;
    uint32_t restarts; /* by systemd, since it was last started on request */
    bool has_job, is_enabled;
    bool needs_reload;   /* its files have changed since systemd read them */
    char invocation[33]; /* names this run in the journal */
} UnitState;

bool unit_is_known(const UnitState *state);
/* A known unit that is neither is starting or stopping. */
bool unit_is_running(const UnitState *state);
bool unit_is_down(const UnitState *state);
bool unit_has_failed(const UnitState *state);

/* Why the last run of nodeboot-host.service failed, or NULL if it did not. */
const Problem *host_tasks_problem(Arena *arena, const UnitState *state);

/* Names the mount units for the node's directories that should be mounted and are not. Or NULL. */
const Problem *mount_units_problem(Arena *arena, const UnitState units[UNIT_COUNT]);

/* Names the unit of nodeadm's, or else of kubeadm's, that has failed. Or NULL. */
const Problem *join_units_problem(Arena *arena, const UnitState units[UNIT_COUNT],
                                  bool is_kubeadms);

/* cloud-init runs the user data's scripts if its last stage is part of this boot. Otherwise
 * nodeboot-scripts.service has to be started. */
typedef enum {
    SCRIPTS_UNKNOWN,
    SCRIPTS_NOT_STARTED,
    SCRIPTS_RUNNING,
    SCRIPTS_ENDED,
    SCRIPT_PROGRESS_COUNT,
} ScriptProgress;

/* systemd forgets an inactive unit that nothing refers to, so this file says that cloud-init's last
 * stage has begun in this boot. */
#define PATH_CLOUD_FINAL_BEGAN "/run/nodeboot/cloud-final-began"

ScriptProgress scripts_progress(const UnitState units[UNIT_COUNT], bool cloud_final_began);
ScriptProgress own_scripts_progress(const UnitState units[UNIT_COUNT]);
bool scripts_have_failed(const UnitState units[UNIT_COUNT]);
/* For scripts that have failed. With the node's `secrets`, it quotes their last output. */
const Problem *scripts_problem(Arena *arena, const UnitState units[UNIT_COUNT],
                               const Strings *secrets);

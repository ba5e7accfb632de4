#include "nodeboot/plan/observed.h"

#include "nodeboot/base/budget.h"
#include "nodeboot/doc/yaml.h"

typedef struct {
    Plan *plan;
    const Doc *snapshot;
    KubeletView view;
    ObservedKubelet kubelet;
} Observing;

static void observe(void *context) {
    Observing *work = context;
    Spec *spec = &work->plan->spec;
    /* Whether kubelet takes its own settings is for the probes to say. */
    spec->findings = ARENA_NEW(spec->arena, Findings);
    spec->findings->arena = spec->arena;
    work->kubelet =
        observed_read(spec->findings, work->snapshot, work->view, work->plan->mode.tool);
    spec->auth = work->kubelet.auth;
    if (work->kubelet.layer && spec->facts)
        spec_observe(spec, work->kubelet.layer);
}

Strings snapshot_wanted(Arena *arena, const Doc *snapshot) {
    Strings wanted = {0};
    for (KubeletView view = VIEW_RUNNING; view <= VIEW_WRITTEN; view++) {
        Observing work = {plan_new(arena, NULL, PURPOSE_EXPLAIN), snapshot, view};
        budget_try(observe, &work);
        VECTOR_EACH (path, &work.kubelet.wanted)
            VECTOR_PUSH(arena, &wanted, arena_strdup(arena, *path));
        plan_free(work.plan);
    }
    return wanted;
}

Doc *snapshot_of_eks_unit(Arena *arena) {
    return yaml_built_in(arena, "kubelet.service",
                         "{command: [kubelet, $NODEADM_KUBELET_ARGS], "
                         "environmentFiles: [/etc/eks/kubelet/environment]}");
}

Plan *plan_observe(Arena *arena, const Doc *snapshot, KubeletView view, const Facts *facts,
                   const Mode *mode, const char **ret_main_file) {
    Observing work = {plan_new(arena, facts, PURPOSE_EXPLAIN), snapshot, view};
    work.plan->mode = *mode;
    if (!budget_try(observe, &work) || !work.kubelet.layer) {
        plan_free(work.plan);
        return NULL;
    }
    if (ret_main_file)
        *ret_main_file = work.kubelet.main_file;
    work.plan->is_complete = true;
    return work.plan;
}

/* A load whose result is compared with the node, and then dropped. The daemon does this and not the
 * command, since only it has its own options, environment and view of the scripts. */

#include "dry_run.h"

#include "apply.h"
#include "nodeboot/base/budget.h"
#include "nodeboot/daemon/daemon.h"
#include "nodeboot/doc/json.h"

struct DryRun {
    Loop *loop;
    Callback *changed;
    void *owner;
    DryRunReport report;
    Arena *report_arena;

    int64_t requested;
    Arena *arena; /* of one load */
    const Config *current;
    Config *config;
    const Problem *problem;
};

static const struct {
    Action action;
    const char *unit;
} restarts[] = {
    {ACTION_RESTART_RESOLVED, "systemd-resolved.service"},
    {ACTION_PREPARE_HOST, "nodeboot-host.service"},
    {ACTION_RESTART_CONTAINERD, "containerd.service"},
    {ACTION_RESTART_KUBELET, "kubelet.service"},
};

static Preview preview_of(const DryRun *dry_run, Arena *arena) {
    const Config *current = dry_run->current, *config = dry_run->config;
    Preview preview = {0};
    if (dry_run->problem)
        return preview;
    if (plan_has_files(config->plan))
        preview = apply_preview(arena, dry_run->config,
                                current && plan_has_files(current->plan) ? &current->record : NULL);
    if (current && config_was_rejected(config, &current->record))
        VECTOR_PUSH(arena, &preview.warnings,
                    arena_printf(arena, "these inputs were rolled back before: %s",
                                 current->record.rejection.evidence));
    if (current && current->plan->mode.kind != config->plan->mode.kind)
        VECTOR_PUSH(arena, &preview.warnings,
                    arena_printf(arena, "the mode becomes %s, which switches the image%s",
                                 mode_name(&config->plan->mode),
                                 plan_has_files(config->plan)
                                     ? " and restarts containerd and kubelet"
                                     : ""));
    return preview;
}

static void write_answer(void *object) {
    SCOPED_ARENA Arena *arena = arena_new();
    DryRun *dry_run = object;
    const Config *current = dry_run->current;
    const Plan *plan = dry_run->config->plan;
    Preview preview = preview_of(dry_run, arena);
    Strings units = {0};
    ARRAY_EACH (row, restarts) {
        if (preview.actions & row->action)
            VECTOR_PUSH(arena, &units, row->unit);
    }

    Doc *answer = doc_new_map(arena);
    doc_set_bool(answer, "ok", !dry_run->problem);
    Doc *problems = doc_ensure(answer, "problems", DOC_LIST);
    if (dry_run->problem)
        doc_append(problems, problem_describe(arena, dry_run->problem));
    doc_set(answer, "findings",
            findings_to_doc(arena, plan ? &plan->findings : &(Findings){arena}));
    doc_set(answer, "settings",
            plan && !dry_run->problem
                ? spec_changes(arena, current ? &current->plan->spec : NULL, &plan->spec)
                : doc_new(arena, DOC_LIST, answer->origin));
    doc_set_strings(answer, "write", &preview.written);
    doc_set_strings(answer, "remove", &preview.removed);
    doc_set_strings(answer, "restart", &units);
    doc_set_strings(answer, "warnings", &preview.warnings);
    dry_run->report.json = json_write(dry_run->report_arena, answer, JSON_INDENTED);
}

static void on_loaded(void *object, Config *config, const Problem *problem) {
    DryRun *dry_run = object;
    arena_free(dry_run->report_arena);
    dry_run->report_arena = arena_new();
    dry_run->config = config;
    dry_run->problem = problem;
    dry_run->report =
        (DryRunReport){dry_run->requested, "{\"error\": \"the changes are too many to list\"}\n"};
    budget_try(write_answer, dry_run);
    dry_run->arena = arena_free(dry_run->arena);
    dry_run->changed(dry_run->owner);
}

/* A request that is still running is answered by the newer one. */
int64_t dry_run_start(DryRun *dry_run, LoadRequest request) {
    arena_free(dry_run->arena);
    dry_run->arena = arena_new();
    dry_run->current = request.current;
    request.cache = ARENA_NEW(dry_run->arena, LoadCache);
    request.network = NULL;
    request.lifecycle = NULL;
    request.is_reload = true;
    request.reuses_answers = false;
    config_load(dry_run->loop, dry_run->arena, &request, on_loaded, dry_run);
    return ++dry_run->requested;
}

const DryRunReport *dry_run_report(const DryRun *dry_run) {
    return &dry_run->report;
}

static void release(void *object) {
    DryRun *dry_run = object;
    arena_free(dry_run->arena);
    arena_free(dry_run->report_arena);
}

DryRun *dry_run_new(Loop *loop, Arena *arena, Callback *changed, void *owner) {
    DryRun *dry_run = ARENA_NEW(arena, DryRun);
    *dry_run = (DryRun){.loop = loop, .changed = changed, .owner = owner};
    arena_defer(arena, release, dry_run);
    return dry_run;
}

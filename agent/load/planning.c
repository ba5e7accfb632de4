/* Making a config's plan from what is at hand. Nothing here asks another machine or program. */

#include "nodeboot/base/budget.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/host/cloud_init.h"
#include "nodeboot/host/image.h"
#include "nodeboot/host/owners.h"
#include "steps.h"

static void add_versions(Arena *arena, const LoadCache *cache, Facts *facts) {
    const char *containerd = cache->versions[UNIT_CONTAINERD],
               *kubelet = cache->versions[UNIT_KUBELET];
    facts->containerd_version = *containerd ? arena_strdup(arena, containerd) : NULL;
    facts->kubelet_version = *kubelet ? arena_strdup(arena, kubelet) : NULL;
}

Facts known_versions(Arena *arena, const LoadRequest *request) {
    Facts facts = {0};
    image_read_versions(arena, request->options->root, &facts);
    if (request->options->facts)
        facts_read(&(Findings){arena}, request->options->facts, &facts);
    return facts;
}

static Facts all_facts(const Config *config, const LoadRequest *request) {
    Arena *arena = config->arena;
    const LoadOptions *options = request->options;
    Facts facts = config->record.facts;
    facts.metadata_endpoint = config->machine.metadata_endpoint;
    facts.executable = options->executable;
    add_versions(arena, request->cache, &facts);
    image_read_machine(arena, options->root, &facts);
    image_read_facts(arena, options->root, &facts);
    if (options->manages_units)
        facts.missing_units = image_missing_units(arena);
    Doc *proxy = doc_new_map(arena);
    for (const char *const *name = PROXY_VARIABLES; *name; name++)
        doc_set_string(proxy, *name, cloud_getenv(NULL, *name));
    facts.own_proxy = proxy;
    if (options->facts)
        facts_read(&(Findings){arena}, options->facts, &facts);
    /* A warm pool only keeps kubelet from starting. nodeboot never stops one that has started. */
    facts.kubelet_may_run = options->manages_units && disk_exists(options->root, PATH_CONFIGURED);
    facts.awaited_user_data = config->awaited_user_data;
    facts.for_mode =
        (ModeFacts){.is_asked = !request->is_hypothetical,
                    .lacks_user_data = config->lacks_user_data || config->awaited_user_data};
    if (options->manages_units)
        owners_read_facts(arena, &facts.for_mode);
    return facts;
}

static ScriptState script_state(const Config *config, const LoadRequest *request) {
    if (request->is_hypothetical)
        return SCRIPTS_HAVE_RUN;
    if (!request->options->manages_units || config->machine.reads_scripts)
        return SCRIPTS_ARE_READ;
    bool have_run = request->scripts_have_ended ||
                    (config->record.scripts_have_ended && !config->facts.boot_scripts);
    return have_run ? SCRIPTS_HAVE_RUN : SCRIPTS_WILL_RUN;
}

/* The new plan takes the old one's place, so that a load needs the memory of one. */
static Plan *plan_again(Config *config, const Sources *sources, ScriptState scripts) {
    config_drop_plan(config);
    Plan *plan =
        plan_make(config->arena, &sources->inputs, &config->facts,
                  config->facts.for_mode.is_asked ? PURPOSE_BOOT : PURPOSE_COMPARE, scripts);
    config->plan = plan;
    /* A script can ask for one item of metadata after another, and is read again for each. */
    config->planning_steps += budget_used().steps;
    if (config->planning_steps > 2 * (size_t)LIMIT_STEPS)
        plan->needs.metadata.count = 0;
    return plan;
}

/* Only on EC2: elsewhere cloud-init also has vendor data, and may give the node its name. */
static bool skips_cloud_init(const Config *config, const LoadOptions *options) {
    SCOPED_ARENA Arena *arena = arena_new();
    return options->manages_units && !config->facts.kubelet_may_run &&
           facts_on_aws(&config->facts) && !config->lacks_user_data &&
           !config->machine.reads_scripts && !config->plan->has_scripts &&
           cloud_init_is_idle(arena, options->root);
}

int plan_config(Config *config, const LoadRequest *request, Sources *sources, Error *error) {
    config->facts = all_facts(config, request);
    ScriptState scripts = script_state(config, request);
    Plan *plan = plan_again(config, sources, scripts);
    /* The real bootstrap.sh has had the call, so only the script's text still tells of it. */
    if (request->is_hypothetical && plan->hold == HOLD_FOR_CALL)
        plan = plan_again(config, sources, scripts = SCRIPTS_ARE_READ);
    int result = config->awaited_user_data ? 0 : sources_add_awaited(sources, plan, error);
    if (result > 0)
        plan = plan_again(config, sources, scripts);
    sources_note_skipped(sources, &plan->findings);

    if (plan->hold == HOLD_OBSERVING)
        scripts = request->scripts_have_ended ? SCRIPTS_HAVE_RUN : SCRIPTS_WILL_RUN;
    config->scripts_are_to_run = scripts == SCRIPTS_WILL_RUN && plan->has_scripts;
    config->skips_cloud_init = skips_cloud_init(config, request->options);
    config->record.inputs = sources->inputs;
    config->record.endpoint = spec_text(&plan->spec, SETTING_ENDPOINT);
    config->record.scripts_have_ended |= !config->scripts_are_to_run;
    config->record.takes_edits = config->scripts_are_to_run;
    return result < 0 ? result : 0;
}

const Problem *describe_refusal(const Config *config) {
    Arena *arena = config->arena;
    const Findings *findings = &config->plan->findings;
    const Finding *first = findings_first_error(findings);
    size_t more = findings_errors(findings) - 1;
    bool has_input = false;
    VECTOR_EACH (input, &config->record.inputs)
        has_input |= input->kind != INPUT_AGENT_SETTINGS;

    if (!has_input)
        return problem_new(
            arena, PROBLEM_CLOUD_UNKNOWN,
            "this machine is in no cloud that nodeboot recognises, so it has no user data");
    const char *place = first->origin.source
                            ? arena_printf(arena, "%s: ", origin_describe(arena, first->origin))
                            : "",
               *rest = more ? arena_printf(arena, " (and %zu more)", more) : "";
    Problem *problem = ARENA_NEW(arena, Problem);
    *problem = (Problem){PROBLEM_USER_DATA_INVALID,
                         arena_printf(arena, "%s%s%s", place, first->message, rest),
                         arena_printf(arena, "%s%s%s", place, first->public_message, rest)};
    return problem;
}

/* The words go between our own sentence and the script's line, which only root's evidence has. */
static const Problem *before_any_call(Arena *arena, const Problem *failure) {
    const char *own = problem_public_evidence(failure), *line = text_after(failure->evidence, own);
    Problem *problem =
        problem_new(arena, PROBLEM_SCRIPT_FAILED, "%s, before any call of bootstrap.sh", own);
    problem->evidence = arena_printf(arena, "%s%s", problem->evidence, line ? line : "");
    return problem;
}

const Problem *judge_plan(const Config *config, const Problem *script_failure) {
    Arena *arena = config->arena;
    bool lacks_call = config->plan->hold == HOLD_FOR_CALL && !config->scripts_are_to_run;
    if (findings_errors(&config->plan->findings))
        return describe_refusal(config);
    if (lacks_call && script_failure)
        return before_any_call(arena, script_failure);
    if (lacks_call)
        return problem_new(
            arena, PROBLEM_SCRIPT_NO_CALL,
            "the scripts ended with status 0, and none called bootstrap.sh or named a cluster");
    if (!config->plan->is_complete)
        return problem_new(arena, PROBLEM_CLUSTER_UNAVAILABLE,
                           "the cluster's details or the node's name are not given, and the cloud "
                           "cannot tell them");
    return NULL;
}

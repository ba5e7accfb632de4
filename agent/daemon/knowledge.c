#include "knowledge.h"

#include "nodeboot/host/image.h"

void knowledge_add_versions(Arena *arena, const Knowledge *knowledge, Facts *facts) {
    const char *containerd = knowledge->versions[UNIT_CONTAINERD],
               *kubelet = knowledge->versions[UNIT_KUBELET];
    facts->containerd_version = *containerd ? arena_strdup(arena, containerd) : NULL;
    facts->kubelet_version = *kubelet ? arena_strdup(arena, kubelet) : NULL;
}

static Facts all_facts(const Daemon *daemon, const Knowledge *knowledge, const Config *config) {
    Arena *arena = config->arena;
    Facts facts = config->record.facts;
    facts.metadata_endpoint = config->metadata_endpoint;
    facts.executable = knowledge->executable;
    knowledge_add_versions(arena, knowledge, &facts);
    image_read_hardware(&facts);
    image_read_facts(arena, daemon->options.root, &facts);
    if (daemon->manages_units)
        facts.missing_units = image_missing_units(arena);
    Doc *proxy = doc_new_map(arena);
    for (const char *const *name = PROXY_VARIABLES; *name; name++)
        doc_set_string(proxy, *name, cloud_getenv(NULL, *name));
    facts.own_proxy = proxy;
    if (daemon->options.facts)
        facts_read(&(Findings){arena}, daemon->options.facts, &facts);
    return facts;
}

void knowledge_plan(const Daemon *daemon, const Knowledge *knowledge, Config *config) {
    config->facts = all_facts(daemon, knowledge, config);
    Record *record = &config->record;
    bool have_run =
        daemon->scripts_have_ended || (record->scripts_have_ended && !config->facts.boot_scripts);
    ScriptState state = config->reads_scripts ? SCRIPTS_ARE_READ
                        : have_run            ? SCRIPTS_HAVE_RUN
                                              : SCRIPTS_WILL_RUN;
    config->plan = plan_make(config->arena, &record->inputs, &config->facts, PURPOSE_BOOT, state);
    config->scripts_are_to_run = state == SCRIPTS_WILL_RUN && config->plan->has_scripts;
    record->scripts_have_ended |= !config->scripts_are_to_run;
    record->takes_edits = config->scripts_are_to_run;
}

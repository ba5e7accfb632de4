#include "nodeboot/load/machine.h"

#include <strings.h>

#include "nodeboot/load/record.h"

static Machine identify(const char *root, const AgentSettings *settings) {
    Machine machine = {.reads_scripts = text_equal(settings->scripts, "read"),
                       .is_detected = !settings->cloud || strcasecmp(settings->cloud, "auto") == 0};
    machine.is_identified = cloud_identify(settings->cloud, root, &machine.cloud);
    machine.metadata_endpoint = cloud_endpoint(machine.cloud, settings->metadata_endpoint);
    return machine;
}

Machine machine_of(Arena *arena, const char *root, const Inputs *inputs) {
    AgentSettings settings;
    plan_agent_settings(arena, inputs, &settings);
    return identify(root, &settings);
}

const Problem *machine_identify(Sources *sources, const char *config_path, Machine *ret_machine) {
    Arena *arena = sources->arena;
    const Problem *problem = NULL;
    AgentSettings settings;
    Machine machine = {0};
    bool is_sound = false;
    Error error;

    if (sources_add_settings(sources, config_path, &error) < 0) {
        problem = problem_new(arena, PROBLEM_INPUT_UNREADABLE, "%s", error.message);
    } else {
        is_sound = plan_agent_settings(arena, &sources->inputs, &settings);
        machine = identify(sources->root, &settings);
        if (!machine.is_identified)
            problem = problem_new(
                arena, PROBLEM_CLOUD_UNKNOWN, "%s: 'cloud' is auto, %s or none, not '%s'",
                origin_describe(arena, settings.cloud_origin), cloud_names(arena), settings.cloud);
    }
    const Record *record = problem || !is_sound ? record_peek(arena, sources->root) : NULL;
    *ret_machine = record ? machine_of(arena, sources->root, &record->inputs) : machine;
    return problem;
}

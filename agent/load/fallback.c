/* A node that has worked goes on working while its sources are down or wrong. Its last good inputs
 * are planned again rather than reused as files, since the scripts may have ended or the instance
 * may have left its warm pool in the meantime. */

#include "nodeboot/doc/json.h"
#include "steps.h"

/* Without the metadata service, the firmware may still tell the instance's ID. */
static bool is_same_instance(const Record *record, const Config *failed) {
    const Machine *machine = &failed->machine;
    const char *id = failed->record.facts.instance_id;
    if (!machine->is_identified)
        return false;
    return id || !machine->cloud
               ? text_equal(id, record->facts.instance_id)
               : cloud_firmware_has_id(machine->cloud, failed->root, record->facts.instance_id);
}

static const Record *last_good_record(Arena *arena, const LoadRequest *request,
                                      const Config *failed) {
    if (request->current)
        return record_copy(arena, &request->current->record);
    const Record *record = record_peek(arena, request->options->root);
    return record && (!failed || is_same_instance(record, failed)) ? record : NULL;
}

Config *plan_from_record(Config *config, const LoadRequest *request, const Record *record,
                         const Config *failed) {
    config->record = *record;
    const Config *model = request->current ? request->current : failed;
    config->machine =
        model ? model->machine : machine_of(config->arena, config->root, &record->inputs);
    config->machine.metadata_endpoint =
        arena_strdup(config->arena, config->machine.metadata_endpoint);
    config->asks_cloud = model && model->asks_cloud;

    /* With no news, an instance that was in its warm pool is taken to be there still. If it joined
     * from the pool, it would get pods and then be stopped. */
    const char *lifecycle = failed ? failed->record.facts.lifecycle : NULL;
    lifecycle = lifecycle ? lifecycle : request->lifecycle;
    if (lifecycle)
        config->record.facts.lifecycle = arena_strdup(config->arena, lifecycle);

    Sources sources = {config->arena, config->root, .inputs = record->inputs};
    Error ignored; /* The load that failed has reported it. */
    return plan_config(config, request, &sources, &ignored) >= 0 &&
                   (config->plan->spec.merged.dialect || config->plan->hold == HOLD_OBSERVING)
               ? config
               : NULL;
}

Config *config_from_record(Arena *arena, const LoadRequest *request, const Config *failed) {
    Config *config = config_new(arena, request->options->root);
    const Record *record = last_good_record(config->arena, request, failed);
    return record ? plan_from_record(config, request, record, failed) : NULL;
}

Config *config_for_observing(Arena *arena, const LoadRequest *request, const Config *failed) {
    Config *config = config_new(arena, request->options->root);
    Sources sources = {config->arena, config->root};
    Error ignored; /* The load that failed has reported it. */
    config->lacks_user_data = true;
    config->record.facts.cloud = "none";
    config->record.facts.instance_id =
        arena_strdup(config->arena, failed->record.facts.instance_id);
    if (sources_add_settings(&sources, request->options->config_path, &ignored) < 0)
        sources.inputs.count = 0;
    return plan_config(config, request, &sources, &ignored) >= 0 &&
                   config->plan->hold == HOLD_OBSERVING
               ? config
               : NULL;
}

/* The copy shares nothing with the spec, whose plan may be large and is about to be freed. */
static void copy_for_reporting(Layer *layer, const Spec *spec) {
    Arena *arena = layer->findings->arena;
    for (Setting setting = 0; setting < SETTING_COUNT; setting++) {
        const Doc *value = spec_get(spec, setting);
        if (value && (setting_is_the_daemons(setting) || setting == SETTING_ENVIRONMENT ||
                      setting == SETTING_OWN_ENVIRONMENT || setting == SETTING_TRUST))
            layer_set(layer, setting,
                      json_parse(arena, bytes_of(json_write(arena, value, JSON_ONE_LINE))));
    }
}

Config *config_for_reporting(Arena *arena, const LoadRequest *request, const Config *failed) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Config *config = config_new(arena, request->options->root);
    const Record *copy = record_copy(config->arena, &(Record){.facts = failed->record.facts});
    config->facts = copy ? copy->facts : (Facts){0};
    /* Without the metadata service, nothing else tells the receiver which machine this is. */
    if (!config->facts.hostname)
        config->facts.hostname = own_host_name(config->arena);
    config->machine = failed->machine;
    config->machine.metadata_endpoint =
        arena_strdup(config->arena, failed->machine.metadata_endpoint);
    Plan *plan = plan_new(config->arena, &config->facts, PURPOSE_BOOT);
    config->plan = plan;

    /* The image's settings count even if the load has not got as far as a plan. */
    Sources sources = {scratch, config->root};
    Error ignored; /* The load that failed has reported it. */
    Facts facts = facts_example(scratch);
    if (sources_add_settings(&sources, request->options->config_path, &ignored) >= 0 ||
        sources.inputs.count)
        copy_for_reporting(
            &plan->spec.merged,
            &plan_make(scratch, &sources.inputs, &facts, PURPOSE_CHECK, SCRIPTS_HAVE_RUN)->spec);
    if (failed->plan)
        copy_for_reporting(&plan->spec.merged, &failed->plan->spec);
    return config;
}

/* The status document. docs/socket.md has each key. */

#include "nodeboot/base/clock.h"
#include "state.h"

static Doc *describe_node(Arena *arena, const Config *config) {
    if (!config || config->plan->awaits_input)
        return doc_new(arena, DOC_NULL, (Origin){0});
    const Spec *spec = &config->plan->spec;
    Strings dns = doc_strings(arena, spec_get(spec, SETTING_DNS));
    Doc *node = doc_new_map(arena);
    doc_set_string(node, "name", spec_text(spec, SETTING_NODE_NAME));
    doc_set_string(node, "instanceId", config->facts.instance_id);
    doc_set_string(node, "cluster", spec_text(spec, SETTING_CLUSTER_NAME));
    doc_set_string(node, "endpoint", spec_text(spec, SETTING_ENDPOINT));
    doc_set_strings(node, "clusterDNS", &dns);
    doc_set_string(node, "dialect", spec->merged.dialect->id);
    return node;
}

static void describe_units(const Daemon *daemon, Doc *units) {
    for (Unit unit = 0; unit < UNIT_COUNT && *daemon->units[unit].active; unit++) {
        const Facts *facts = &daemon->config->facts;
        const UnitState *state = &daemon->units[unit];
        Doc *item = doc_ensure(units, unit_programs[unit], DOC_MAP);
        doc_set_string(item, "version",
                       unit == UNIT_KUBELET ? facts->kubelet_version : facts->containerd_version);
        doc_set_string(item, "activeState", state->active);
        doc_set_string(item, "subState", state->sub);
        doc_set_int(item, "pid", state->pid);
        Doc *restarts = doc_ensure(item, "restarts", DOC_MAP);
        doc_set_int(restarts, "systemd", state->restarts);
        doc_set_int(restarts, "nodeboot", daemon->restarts[unit]);
    }
}

static void describe_timeline(const Daemon *daemon, Doc *list) {
    DOC_EACH (step, daemon->timeline) {
        Doc *item = doc_new_map(list->arena);
        doc_set_string(item, "step", step->key);
        doc_set_int(item, "sinceBootMs", doc_int(step->value, 0));
        doc_append(list, item);
    }
}

Doc *daemon_describe(const Daemon *daemon, Arena *arena) {
    const Status *status = &daemon->status;
    Doc *doc = doc_new_map(arena);
    doc_set_string(doc, "phase", phase_names[status->phase]);
    doc_set_bool(doc, "ready", status->phase == PHASE_READY);
    doc_set_string(doc, "summary", status->summary);
    doc_set_string(doc, "since", timestamp_format(arena, status->since_usec));
    doc_set(doc, "problems", problems_describe(arena, &daemon->problems));
    doc_set(doc, "node", describe_node(arena, daemon->config));
    describe_units(daemon, doc_ensure(doc, "units", DOC_MAP));
    reconciler_describe(daemon->reconciler, doc_ensure(doc, "drift", DOC_MAP));
    lookout_describe(daemon->lookout, doc_ensure(doc, "notices", DOC_LIST));
    describe_timeline(daemon, doc_ensure(doc, "timeline", DOC_LIST));
    doc_set(doc, "findings",
            status->findings ? doc_copy(arena, status->findings)
                             : doc_new(arena, DOC_LIST, doc->origin));
    doc_set_bool(doc, "reloading", daemon->is_reloading);
    doc_set_bool(doc, "upToDate", daemon->is_up_to_date);
    doc_set_int(doc, "revision", status->revision);
    doc_set_string(doc, "version", NODEBOOT_VERSION);
    return doc;
}

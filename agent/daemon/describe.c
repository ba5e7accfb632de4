/* The node's state as the status document, and as words. docs/socket.md has each key. The keys are
 * public, so one may be added here but none may change. */

#include "describe.h"

#include "nodeboot/base/clock.h"
#include "nodeboot/base/redact.h"

static Doc *describe_node(Arena *arena, const Config *config) {
    if (!config)
        return doc_new(arena, DOC_NULL, (Origin){0});
    const Spec *spec = &config->plan->spec;
    Strings dns = doc_strings(arena, spec_get(spec, SETTING_DNS));
    Doc *node = doc_new_map(arena);
    doc_set_string(node, "name", spec_text(spec, SETTING_NODE_NAME));
    doc_set_string(node, "instanceId", config->facts.instance_id);
    doc_set_string(node, "cluster", spec_text(spec, SETTING_CLUSTER_NAME));
    const Doc *endpoint = spec_get(spec, SETTING_ENDPOINT);
    doc_set_string(node, "endpoint",
                   doc_string(endpoint) ? redact_value(arena, endpoint->origin, endpoint->text)
                                        : NULL);
    doc_set_strings(node, "clusterDNS", &dns);
    doc_set_string(node, "dialect", spec->merged.dialect->id);
    return node;
}

static void describe_mode(const NodeState *state, Doc *status) {
    const Mode *mode = state->load.config ? &state->load.config->plan->mode : NULL;
    doc_set_string(status, "mode", mode ? mode_name(mode) : NULL);
    doc_set_string(status, "modeReason", mode ? mode->reason : NULL);
    doc_set_string(status, "differences", NULL);
    if (!state->comparer.has_counts)
        return;
    Doc *counts = doc_new_map(status->arena);
    doc_set_int(counts, "unexplained", (int64_t)state->comparer.unexplained);
    doc_set_int(counts, "onPurpose", (int64_t)state->comparer.on_purpose);
    doc_set(status, "differences", counts);
}

static void describe_units(const NodeState *state, Doc *units) {
    const Config *config = state->load.config;
    for (Unit unit = 0; config && unit < PROGRAM_COUNT; unit++) {
        const UnitState *each = &state->supervisor.units[unit];
        if (!unit_is_known(each))
            continue;
        Doc *item = doc_ensure(units, program_names[unit], DOC_MAP);
        doc_set_string(item, "version",
                       unit == UNIT_KUBELET ? config->facts.kubelet_version
                                            : config->facts.containerd_version);
        doc_set_string(item, "activeState", each->active);
        doc_set_string(item, "subState", each->sub);
        doc_set_int(item, "pid", each->pid);
        Doc *restarts = doc_ensure(item, "restarts", DOC_MAP);
        doc_set_int(restarts, "systemd", each->restarts);
        doc_set_int(restarts, "nodeboot", state->supervisor.restarts[unit]);
    }
}

static void describe_notices(const Notices *notices, Doc *list) {
    VECTOR_EACH (notice, notices) {
        Doc *item = doc_new_map(list->arena);
        doc_set_string(item, "kind", notice_kind_names[notice->kind]);
        doc_set_string(item, "id", notice->id);
        doc_set_string(item, "reason", notice->reason);
        doc_set_string(item, "deadline",
                       notice->deadline_usec ? timestamp_format(list->arena, notice->deadline_usec)
                                             : NULL);
        doc_set_bool(item, "endsInstance", notice->effect == EFFECT_ENDS);
        doc_append(list, item);
    }
}

static void describe_reports(const ReporterReport *reports, Doc *map) {
    static const char *const names[REPORTS_STATE_COUNT] = {[REPORTS_IDLE] = "idle",
                                                           [REPORTS_SENDING] = "sending",
                                                           [REPORTS_FAILING] = "failing",
                                                           [REPORTS_BLOCKED] = "blocked"};
    ARRAY_EACH (channel, reports->channels) {
        if (channel->state == REPORTS_OFF)
            continue;
        Doc *item = doc_ensure(map, channels[channel - reports->channels]->name, DOC_MAP);
        doc_set_string(item, "state", names[channel->state]);
        doc_set_string(item, "reason", *channel->reason ? channel->reason : NULL);
        doc_set_int(item, "sent", channel->sent);
    }
}

/* A reason quotes the runtime, so only root gets it. */
static void describe_images(const NodeState *state, Audience audience, Doc *list) {
    const Config *config = state->load.config;
    bool is_on_trial = config && config->plan->mode.kind == NODE_IS_OBSERVED;
    VECTOR_EACH (each, &state->preloads) {
        const Preload *preload = *each;
        const char *reason = is_on_trial                 ? "nodeboot only observes this node"
                             : audience == AUDIENCE_ROOT ? preload->reason
                                                         : "";
        Doc *item = doc_new_map(list->arena);
        doc_set_string(item, "image", preload->image);
        doc_set_bool(item, "afterReady", preload->is_after_ready);
        doc_set_string(item, "state", preload_state_names[preload->state]);
        doc_set_int(item, "failures", preload->failures);
        doc_set_string(item, "reason", *reason ? reason : NULL);
        doc_append(list, item);
    }
}

Doc *describe_status(Arena *arena, const NodeState *state, Phase phase, const Timeline *timeline,
                     Audience audience) {
    const LoaderReport *load = &state->load;
    const Doc *findings = audience == AUDIENCE_ROOT ? load->findings : load->public_findings;
    NodeProblems problems = node_state_problems(state);
    Doc *doc = doc_new_map(arena);
    doc_set_string(doc, "phase", phase_names[phase]);
    doc_set_bool(doc, "ready", phase == PHASE_READY);
    doc_set_string(doc, "summary", NULL);
    doc_set_string(doc, "since", NULL);
    doc_set(doc, "problems",
            problem_slots_describe(arena, problems.slots, COUNT_OF(problems.slots), audience));
    doc_set(doc, "node", describe_node(arena, node_state_kubelets_config(state)));
    describe_mode(state, doc);
    describe_units(state, doc_ensure(doc, "units", DOC_MAP));
    doc_set(doc, "drift", doc_copy(arena, state->files.drift));
    describe_notices(state->interruptions.notices, doc_ensure(doc, "notices", DOC_LIST));
    describe_reports(&state->reports, doc_ensure(doc, "reports", DOC_MAP));
    describe_images(state, audience, doc_ensure(doc, "images", DOC_LIST));
    doc_set(doc, "timeline", timeline_describe_steps(arena, timeline));
    doc_set(doc, "bootSteps", timeline_describe_spans(arena, timeline));
    doc_set(doc, "findings",
            findings ? doc_copy(arena, findings) : doc_new(arena, DOC_LIST, doc->origin));
    doc_set_bool(doc, "reloading", load->reloads_finished < load->reloads_requested);
    Doc *reloads = doc_ensure(doc, "reloads", DOC_MAP);
    doc_set_int(reloads, "requested", load->reloads_requested);
    doc_set_int(reloads, "finished", load->reloads_finished);
    doc_set_bool(doc, "upToDate", load->is_up_to_date);
    doc_set_string(doc, "revision", NULL);
    doc_set_string(doc, "version", NODEBOOT_VERSION);
    return doc;
}

static const char *describe_wait(Arena *arena, const NodeState *state) {
    const Config *config = state->load.config;
    switch (config->plan->hold) {
    case HOLD_OBSERVING:
        if (!state->manages_units)
            return "nodeboot only observes, so it writes no file";
        if (state->observer.config)
            return "for kubelet to be started";
        return config->plan->mode.is_kubeadms ? "for kubeadm join"
                                              : "for another program to set kubelet up";
    case HOLD_FOR_FILE:
        return arena_printf(arena, "for %s to be delivered", config->plan->awaited_file);
    case HOLD_FOR_CALL:
        return "for a script to call /etc/eks/bootstrap.sh";
    case HOLD_FOR_SCRIPTS:
        return "for the user data's scripts to end";
    case HOLD_IN_WARM_POOL:
        return "for the instance to leave its warm pool";
    case HOLD_NONE:
    case HOLD_COUNT:
        break;
    }
    return arena_printf(arena, "the files are written; kubelet is not started, since %s",
                        *config->root ? "--root is given" : "systemd is not running");
}

const char *describe_activity(Arena *arena, const NodeState *state, Phase phase) {
    const Config *config = state->load.config;
    if (phase == PHASE_STOPPING)
        return state->supervisor.machine_is_stopping ? "the machine is shutting down"
                                                     : "kubelet is left as it is";
    if (state->load.waits_for_network && !node_state_kubelets_config(state))
        return "waiting for the network";
    if (!config)
        return phase == PHASE_FETCHING ? "reading the user data and the instance's facts"
                                       : "working out the node's settings";
    if (phase == PHASE_WAITING)
        return describe_wait(arena, state);
    if (phase == PHASE_STARTING)
        return unit_is_known(&state->supervisor.units[UNIT_KUBELET])
                   ? "waiting for containerd and kubelet to run"
                   : "waiting for systemd to answer";
    const Spec *spec = &node_state_kubelets_config(state)->plan->spec;
    if (spec->auth.kind == AUTH_NONE)
        return "kubelet runs standalone";
    return arena_printf(
        arena, phase == PHASE_READY ? "Node %s is Ready" : "waiting for Node %s to be Ready",
        spec_text(spec, SETTING_NODE_NAME));
}

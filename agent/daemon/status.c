/* The phase and the problems, and telling systemd and the log of each change. */

#include <inttypes.h>
#include <stdio.h>
#include <systemd/sd-daemon.h>

#include "nodeboot/base/clock.h"
#include "nodeboot/base/log.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/doc/json.h"
#include "state.h"

/* A dead metadata service must not hold up cloud-init, and with it logins, for over 30 s. */
#define SETTLE_DEADLINE_USEC (25 * USEC_PER_SEC)

static const char *const phase_names[] = {
    [PHASE_FETCHING] = "fetching", [PHASE_CONFIGURING] = "configuring", [PHASE_WAITING] = "waiting",
    [PHASE_STARTING] = "starting", [PHASE_JOINING] = "joining",         [PHASE_READY] = "ready",
    [PHASE_STOPPING] = "stopping",
};

typedef struct {
    bool is_present;
    ProblemCode code;
    char evidence[768];
    uint64_t since_usec;
} Standing;

struct Status {
    Daemon *daemon;
    Standing problems[LINK_COUNT];
    Arena *findings_arena;
    const Doc *findings;

    Phase phase;
    uint64_t since_usec;
    int64_t revision;
    Arena *published_arena;
    const char *summary, *published;

    Timer *deadline;
    bool is_settled, owes_ready;
};

void status_set_problem(Status *status, Link link, const Problem *problem) {
    SCOPED_ARENA Arena *arena = arena_new();
    Standing *standing = &status->problems[link];
    if (!problem) {
        standing->is_present = false;
        return;
    }
    if (!standing->is_present || standing->code != problem->code) {
        *standing = (Standing){true, problem->code, .since_usec = now_realtime_usec()};
        log_error("%s: %s; %s", problem_name(problem->code), problem->evidence,
                  problem_remedy(problem->code));
    }
    /* Cut first, so that a character cut in two is mended. */
    const char *evidence = redact_message(arena, problem->evidence);
    evidence = redact_message(
        arena, arena_printf(arena, "%.*s", (int)sizeof(standing->evidence) - 1, evidence));
    snprintf(standing->evidence, sizeof(standing->evidence), "%s", evidence);
}

void status_set_findings(Status *status, const Findings *findings) {
    static const int priorities[] = {
        [SEVERITY_NOTE] = LOG_INFO, [SEVERITY_WARNING] = LOG_WARNING, [SEVERITY_ERROR] = LOG_ERR};
    SCOPED_ARENA Arena *scratch = arena_new();
    Arena *arena = arena_new();
    const Doc *list = findings_to_doc(arena, findings);
    bool are_new =
        !status->findings || !text_equal(json_write(scratch, list, JSON_ONE_LINE),
                                         json_write(scratch, status->findings, JSON_ONE_LINE));

    VECTOR_EACH (finding, &findings->list) {
        if (are_new)
            log_line(priorities[finding->severity], "%s%s%s: %s%s%s",
                     finding->origin.source ? origin_describe(scratch, finding->origin) : "",
                     finding->origin.source ? ": " : "", severity_name(finding->severity),
                     finding->message, finding->help ? "; " : "",
                     finding->help ? finding->help : "");
    }
    arena_free(status->findings_arena);
    status->findings_arena = arena;
    status->findings = list;
}

void status_settle(Status *status) {
    status->owes_ready |= !status->is_settled;
    status->is_settled = true;
    timer_stop(status->deadline);
}

static void on_deadline(void *object) {
    Status *status = object;
    status_settle(status);
    daemon_changed(status->daemon);
}

void status_begin_reload(Status *status) {
    if (!status->is_settled)
        return;
    status->is_settled = false;
    sd_notifyf(0, "RELOADING=1\nMONOTONIC_USEC=%" PRIu64, now_monotonic_usec());
    timer_start(status->deadline, SETTLE_DEADLINE_USEC);
}

static Phase phase_of(const Daemon *daemon) {
    if (daemon->is_stopping)
        return PHASE_STOPPING;
    if (!daemon->config)
        return daemon->has_fetched ? PHASE_CONFIGURING : PHASE_FETCHING;
    if (!daemon->manages_units || daemon->config->plan->hold != HOLD_NONE ||
        daemon->config->plan->awaits_call)
        return PHASE_WAITING;
    if (!supervisor_units_run(daemon))
        return PHASE_STARTING;
    return daemon->is_confirmed ? PHASE_READY : PHASE_JOINING;
}

static const char *activity(const Status *status, Arena *arena) {
    const Daemon *daemon = status->daemon;
    const Spec *spec = daemon->config ? &daemon->config->plan->spec : &(Spec){0};
    switch (status->phase) {
    case PHASE_FETCHING:
        return "reading the user data and the instance's facts";
    case PHASE_CONFIGURING:
        return "working out the node's settings";
    case PHASE_WAITING:
        if (daemon->config && daemon->config->plan->awaits_call)
            return "for a script to call /etc/eks/bootstrap.sh";
        if (daemon->config && daemon->config->plan->hold != HOLD_NONE)
            return daemon->config->plan->hold == HOLD_FOR_SCRIPTS
                       ? "for the user data's scripts to end"
                       : "for the instance to leave its warm pool";
        return arena_printf(arena, "the files are written; kubelet is not started, since %s",
                            *daemon->options.root ? "--root is given" : "systemd is not running");
    case PHASE_STARTING:
        return "waiting for containerd and kubelet to run";
    case PHASE_JOINING:
        return arena_printf(arena, "waiting for Node %s to be Ready",
                            spec_text(spec, SETTING_NODE_NAME));
    case PHASE_READY:
        return spec_is_on(spec, SETTING_STANDALONE)
                   ? "kubelet runs standalone"
                   : arena_printf(arena, "Node %s is Ready", spec_text(spec, SETTING_NODE_NAME));
    default:
        return "kubelet is left as it is";
    }
}

static const char *summarize(const Status *status, Arena *arena) {
    ARRAY_EACH (problem, status->problems) {
        if (problem->is_present && status->phase != PHASE_STOPPING)
            return arena_printf(arena, "%s: %s: %s", phase_names[status->phase],
                                problem_name(problem->code), problem->evidence);
    }
    return arena_printf(arena, "%s: %s", phase_names[status->phase], activity(status, arena));
}

static Doc *describe_node(Arena *arena, const Config *config) {
    if (!config || config->plan->awaits_call)
        return doc_new(arena, DOC_NULL, (Origin){0});
    const Spec *spec = &config->plan->spec;
    const char *endpoint = spec_text(spec, SETTING_ENDPOINT);
    Strings dns = doc_strings(arena, spec_get(spec, SETTING_DNS));
    Doc *node = doc_new_map(arena);
    doc_set_string(node, "name", spec_text(spec, SETTING_NODE_NAME));
    doc_set_string(node, "instanceId", config->facts.instance_id);
    doc_set_string(node, "cluster", spec_text(spec, SETTING_CLUSTER_NAME));
    doc_set_string(node, "endpoint", endpoint);
    doc_set_strings(node, "clusterDNS", &dns);
    doc_set_string(node, "dialect", spec->merged.home->dialect);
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
    }
}

Doc *status_describe(const Status *status, Arena *arena) {
    const Daemon *daemon = status->daemon;
    Doc *doc = doc_new_map(arena);
    doc_set_string(doc, "phase", phase_names[status->phase]);
    doc_set_bool(doc, "ready", status->phase == PHASE_READY);
    doc_set_string(doc, "summary", status->summary);
    doc_set_string(doc, "since", timestamp_format(arena, status->since_usec));

    Doc *problems = doc_ensure(doc, "problems", DOC_LIST);
    ARRAY_EACH (problem, status->problems) {
        if (!problem->is_present)
            continue;
        Doc *item = doc_new_map(arena);
        doc_set_string(item, "code", problem_name(problem->code));
        doc_set_string(item, "evidence", problem->evidence);
        doc_set_string(item, "remedy", problem_remedy(problem->code));
        doc_set_string(item, "since", timestamp_format(arena, problem->since_usec));
        doc_append(problems, item);
    }
    doc_set(doc, "node", describe_node(arena, daemon->config));
    describe_units(daemon, doc_ensure(doc, "units", DOC_MAP));
    doc_set(doc, "findings",
            status->findings ? doc_copy(arena, status->findings)
                             : doc_new(arena, DOC_LIST, doc->origin));
    doc_set_bool(doc, "reloading", daemon->is_reloading);
    doc_set_bool(doc, "upToDate", daemon->is_up_to_date);
    doc_set_int(doc, "revision", status->revision);
    doc_set_string(doc, "version", NODEBOOT_VERSION);
    return doc;
}

bool status_publish(Status *status) {
    Arena *old_arena = status->published_arena;
    const char *old_summary = status->summary, *old_published = status->published;
    Arena *arena = status->published_arena = arena_new();
    Phase phase = phase_of(status->daemon);
    bool is_new_phase = phase != status->phase || !old_summary;

    status->phase = phase;
    status->since_usec = is_new_phase ? now_realtime_usec() : status->since_usec;
    status->summary = summarize(status, arena);
    if (is_new_phase)
        log_info("%s: %s", phase_names[phase], activity(status, arena));
    if (!text_equal(old_summary, status->summary) || status->owes_ready)
        sd_notifyf(0, "%s%sSTATUS=%s", status->owes_ready ? "READY=1\n" : "",
                   phase == PHASE_STOPPING ? "STOPPING=1\n" : "", status->summary);
    status->owes_ready = false;

    Doc *doc = status_describe(status, arena);
    doc_take(doc, "revision");
    status->published = json_write(arena, doc, JSON_ONE_LINE);
    bool has_changed = !text_equal(old_published, status->published);
    status->revision += has_changed;
    arena_free(old_arena);
    return has_changed;
}

Phase status_phase(const Status *status) {
    return status->phase;
}

const char *status_summary(const Status *status) {
    return status->summary;
}

int64_t status_revision(const Status *status) {
    return status->revision;
}

static void release(void *object) {
    Status *status = object;
    arena_free(status->findings_arena);
    arena_free(status->published_arena);
}

Status *status_new(Daemon *daemon) {
    Status *status = ARENA_NEW(daemon->arena, Status);
    /* Starting from the clock, a restarted daemon does not repeat a revision that a client holds.
     */
    *status = (Status){daemon, .revision = (int64_t)(now_monotonic_usec() / USEC_PER_MSEC),
                       .deadline = timer_new(daemon->loop, daemon->arena, on_deadline, status)};
    arena_defer(daemon->arena, release, status);
    timer_start(status->deadline, SETTLE_DEADLINE_USEC);
    return status;
}

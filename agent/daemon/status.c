/* The phase, and telling systemd, the log and the console of each change. */

#include <inttypes.h>
#include <systemd/sd-daemon.h>

#include "nodeboot/base/log.h"
#include "nodeboot/doc/json.h"
#include "state.h"

/* A dead metadata service must not hold up cloud-init, and with it logins, for over 30 s. */
#define SETTLE_DEADLINE_USEC (25 * USEC_PER_SEC)

const char *const phase_names[PHASE_COUNT] = {
    [PHASE_FETCHING] = "fetching", [PHASE_CONFIGURING] = "configuring", [PHASE_WAITING] = "waiting",
    [PHASE_STARTING] = "starting", [PHASE_JOINING] = "joining",         [PHASE_READY] = "ready",
    [PHASE_STOPPING] = "stopping",
};

void status_set_findings(Daemon *daemon, const Findings *findings) {
    Status *status = &daemon->status;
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

void status_settle(Daemon *daemon) {
    Status *status = &daemon->status;
    status->owes_ready |= !status->is_settled;
    status->is_settled = true;
    timer_stop(status->deadline);
}

static void on_deadline(void *daemon) {
    status_settle(daemon);
    daemon_changed(daemon);
}

void status_begin_reload(Daemon *daemon) {
    Status *status = &daemon->status;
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
        daemon->config->plan->awaits_input)
        return PHASE_WAITING;
    if (!supervisor_units_run(daemon))
        return PHASE_STARTING;
    return daemon->is_confirmed ? PHASE_READY : PHASE_JOINING;
}

static const char *activity(const Daemon *daemon, Arena *arena) {
    const Spec *spec = daemon->config ? &daemon->config->plan->spec : &(Spec){0};
    switch (daemon->status.phase) {
    case PHASE_FETCHING:
        return "reading the user data and the instance's facts";
    case PHASE_CONFIGURING:
        return "working out the node's settings";
    case PHASE_WAITING:
        if (daemon->config && daemon->config->plan->awaited_file)
            return arena_printf(arena, "for %s to be delivered",
                                daemon->config->plan->awaited_file);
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

static const char *summarize(const Daemon *daemon, Arena *arena) {
    const Standing *problem = daemon->is_stopping ? NULL : problems_first(&daemon->problems);
    const char *phase = phase_names[daemon->status.phase];
    return problem ? arena_printf(arena, "%s: %s: %s", phase, problem_label(arena, problem->code),
                                  problem->evidence)
                   : arena_printf(arena, "%s: %s", phase, activity(daemon, arena));
}

bool status_publish(Daemon *daemon) {
    Status *status = &daemon->status;
    if (daemon->is_stopping && status->phase != PHASE_STOPPING && status->summary)
        console_update(&status->console, daemon_describe(daemon, status->published_arena), true);

    Arena *old_arena = status->published_arena;
    const char *old_summary = status->summary, *old_published = status->published;
    Arena *arena = status->published_arena = arena_new();
    Phase phase = phase_of(daemon);
    bool is_new_phase = phase != status->phase || !old_summary;

    status->phase = phase;
    status->since_usec = is_new_phase ? now_realtime_usec() : status->since_usec;
    status->summary = summarize(daemon, arena);
    /* A unit that crashes in a loop changes the phase each time, and that is no news. */
    if (is_new_phase &&
        (phase > PHASE_JOINING || !daemon->problems.of[CONCERN_DIAGNOSIS].is_present))
        log_info("%s: %s", phase_names[phase], activity(daemon, arena));
    if (!text_equal(old_summary, status->summary) || status->owes_ready)
        sd_notifyf(0, "%s%sSTATUS=%s", status->owes_ready ? "READY=1\n" : "",
                   phase == PHASE_STOPPING ? "STOPPING=1\n" : "", status->summary);
    status->owes_ready = false;

    Doc *doc = daemon_describe(daemon, arena);
    if (!daemon->is_stopping)
        console_update(&status->console, doc, false);
    doc_take(doc, "revision");
    status->published = json_write(arena, doc, JSON_ONE_LINE);
    bool has_changed = !text_equal(old_published, status->published);
    status->revision += has_changed;
    arena_free(old_arena);
    return has_changed;
}

static void release(void *object) {
    Status *status = object;
    arena_free(status->findings_arena);
    arena_free(status->published_arena);
}

void status_init(Daemon *daemon) {
    Status *status = &daemon->status;
    /* Starting from the clock, a restarted daemon does not repeat a revision that a client holds.
     */
    *status = (Status){
        .revision = (int64_t)(now_monotonic_usec() / USEC_PER_MSEC),
        .console = {daemon->manages_units || *daemon->options.root ? daemon->options.root : NULL},
        .deadline = timer_new(daemon->loop, daemon->arena, on_deadline, daemon)};
    arena_defer(daemon->arena, release, status);
    timer_start(status->deadline, SETTLE_DEADLINE_USEC);
}

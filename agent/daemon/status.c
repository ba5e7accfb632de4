/* Publishes the node's state: as the document and the metrics that the socket serves, as one line
 * for systemd, as a line of the log at each new phase, and on the console.
 *
 * systemd holds back cloud-init until we say READY=1. That does not mean that the node is Ready,
 * only that its files are written or cannot be yet. */

#include "status.h"

#include <inttypes.h>
#include <systemd/sd-daemon.h>

#include "console.h"
#include "describe.h"
#include "metrics.h"
#include "nodeboot/base/clock.h"
#include "nodeboot/base/log.h"
#include "nodeboot/doc/json.h"

/* A dead metadata service must not hold up cloud-init, and with it logins, for over 30 s. */
#define READY_DEADLINE_USEC (25 * USEC_PER_SEC)

struct Status {
    Published published;
    Arena *arena; /* of `published` */
    Phase phase;
    uint64_t since_usec;
    Console *console;

    enum { SYSTEMD_AWAITS_START, SYSTEMD_AWAITS_RELOAD, SYSTEMD_AWAITS_NOTHING } awaited;
    Timer *deadline;
    unsigned outcomes;
    int64_t reloads_requested;
};

static void on_deadline(void *object) {
    Status *status = object;
    status->awaited = SYSTEMD_AWAITS_NOTHING;
    sd_notify(0, "READY=1");
}

static void notify_systemd(Status *status, const NodeState *state, const char *summary) {
    const LoaderReport *load = &state->load;
    if (load->reloads_requested != status->reloads_requested &&
        status->awaited == SYSTEMD_AWAITS_NOTHING) {
        status->awaited = SYSTEMD_AWAITS_RELOAD;
        sd_notifyf(0, "RELOADING=1\nMONOTONIC_USEC=%" PRIu64, now_monotonic_usec());
        timer_start(status->deadline, READY_DEADLINE_USEC);
    }
    bool is_reloading = load->reloads_finished < load->reloads_requested;
    bool is_ready = load->outcomes != status->outcomes &&
                    (status->awaited == SYSTEMD_AWAITS_START ||
                     (status->awaited == SYSTEMD_AWAITS_RELOAD && !is_reloading));
    status->outcomes = load->outcomes;
    status->reloads_requested = load->reloads_requested;
    if (is_ready) {
        status->awaited = SYSTEMD_AWAITS_NOTHING;
        timer_stop(status->deadline);
    }
    if (is_ready || state->daemon_is_stopping ||
        !text_equal(summary, status->published.summary[AUDIENCE_ANYONE]))
        sd_notifyf(0, "%s%sSTATUS=%s", is_ready ? "READY=1\n" : "",
                   state->daemon_is_stopping ? "STOPPING=1\n" : "", summary);
}

static const char *summarize(Arena *arena, const NodeState *state, Phase phase, Audience audience) {
    const ProblemSlot *problem = phase == PHASE_STOPPING ? NULL : node_state_first_problem(state);
    return problem ? arena_printf(arena, "%s: %s: %s", phase_names[phase],
                                  problem_label(arena, problem->code),
                                  problem_slot_evidence(problem, audience))
                   : arena_printf(arena, "%s: %s", phase_names[phase],
                                  describe_activity(arena, state, phase));
}

/* The console's last block says how the node was before the shutdown, not that it is shutting down.
 */
static void write_last_block(Status *status, const NodeState *state, const Timeline *timeline) {
    Doc *doc = describe_status(status->arena, state, status->phase, timeline, AUDIENCE_ROOT);
    doc_set_string(doc, "summary", status->published.summary[AUDIENCE_ROOT]);
    console_update(status->console, doc, true);
}

static void enter_phase(Status *status, const NodeState *state, Phase phase,
                        const Timeline *timeline) {
    SCOPED_ARENA Arena *arena = arena_new();
    if (phase == PHASE_STOPPING && status->arena)
        write_last_block(status, state, timeline);
    status->phase = phase;
    status->since_usec = now_realtime_usec();
    /* A unit in a crash loop changes the phase at each crash, which would fill the log. */
    if (phase == PHASE_READY || phase == PHASE_STOPPING || !state->monitor.verdict.is_active)
        log_info("%s: %s", phase_names[phase], describe_activity(arena, state, phase));
    else
        log_debug("%s: %s", phase_names[phase], describe_activity(arena, state, phase));
}

static Doc *document_for(Arena *arena, const Status *status, const NodeState *state,
                         const Timeline *timeline, Audience audience) {
    Doc *doc = describe_status(arena, state, status->phase, timeline, audience);
    doc_set_string(doc, "summary", summarize(arena, state, status->phase, audience));
    doc_set_string(doc, "since", timestamp_format(arena, status->since_usec));
    doc_set_int(doc, "revision", status->published.revision);
    return doc;
}

void status_publish(Status *status, const NodeState *state, Phase phase, const Timeline *timeline) {
    Published *published = &status->published;
    if (phase != status->phase || !status->arena)
        enter_phase(status, state, phase, timeline);
    config_replace(&published->config,
                   node_state_observes(state) ? state->observer.config : state->load.config);

    SCOPED_ARENA Arena *scratch = arena_new();
    /* Any user can ask systemd for a unit's status line. */
    notify_systemd(status, state, summarize(scratch, state, phase, AUDIENCE_ANYONE));
    const Doc *doc = document_for(scratch, status, state, timeline, AUDIENCE_ROOT);
    if (phase != PHASE_STOPPING)
        console_update(status->console, doc, false);
    if (text_equal(json_write(scratch, doc, JSON_INDENTED), published->json[AUDIENCE_ROOT]))
        return;

    arena_free(status->arena);
    status->arena = arena_new();
    published->revision++;
    published->reloads_finished = state->load.reloads_finished;
    published->is_ready = phase == PHASE_READY;
    published->phase = phase_names[phase];
    published->metrics = arena_strdup(status->arena, metrics_write(scratch, doc));
    for (Audience audience = 0; audience < AUDIENCE_COUNT; audience++) {
        doc = document_for(scratch, status, state, timeline, audience);
        published->summary[audience] = arena_strdup(status->arena, doc_text_at(doc, "summary"));
        published->json[audience] = json_write(status->arena, doc, JSON_INDENTED);
    }
}

const Published *status_published(const Status *status) {
    return &status->published;
}

static void release(void *object) {
    Status *status = object;
    arena_free(status->arena);
    config_replace(&status->published.config, NULL);
}

Status *status_new(Loop *loop, Arena *arena, const char *console_root) {
    Status *status = ARENA_NEW(arena, Status);
    /* Starting from the clock, a restarted daemon does not repeat a revision that a client holds.
     */
    *status = (Status){.published.revision = (int64_t)(now_monotonic_usec() / USEC_PER_MSEC),
                       .console = console_new(loop, arena, console_root),
                       .deadline = timer_new(loop, arena, on_deadline, status)};
    arena_defer(arena, release, status);
    timer_start(status->deadline, READY_DEADLINE_USEC);
    return status;
}

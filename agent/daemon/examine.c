/* When to run the probes, and what to do about their verdict.
 *
 * They run soon after a unit goes down, a few seconds after one starts, and from then on for as
 * long as the node is not Ready or has a problem. A node on which all is well only pings kubelet.
 */

#include <sys/param.h>

#include "history.h"
#include "nodeboot/base/log.h"
#include "nodeboot/host/image.h"
#include "nodeboot/kube/kubelet.h"
#include "state.h"

#define AFTER_EXIT_USEC (200 * USEC_PER_MSEC) /* for the journal to have its last words */
#define AFTER_START_USEC (5 * USEC_PER_SEC)
#define IN_FLUX_USEC (500 * USEC_PER_MSEC)
#define PING_USEC (10 * USEC_PER_SEC)
#define HUNG_USEC (8 * USEC_PER_SEC)
#define SLOW_SCRIPTS_USEC (300 * USEC_PER_SEC)
#define FORGIVEN_USEC (1800 * USEC_PER_SEC)

struct Examiner {
    Daemon *daemon;
    Track tracks[UNIT_COUNT];
    enum { MODE_OFF, MODE_SCRIPTS, MODE_UNITS } mode;
    bool was_confirmed;
    bool is_well, cluster_is_well;
    Timer *next;
    unsigned rounds;

    Arena *arena; /* of one examination, or one ping */
    Observations seen;
    bool is_outdated; /* a unit has changed since it began */

    uint64_t verdict_usec, revive_after_usec;
    unsigned revivals;
};

static void cancel(void *object) {
    Examiner *examiner = object;
    examiner->arena = arena_free(examiner->arena);
}

static void schedule(Examiner *examiner, uint64_t delay_usec) {
    cancel(examiner);
    timer_start(examiner->next, delay_usec);
}

static const Standing *verdict_of(const Examiner *examiner) {
    const Standing *standing = &examiner->daemon->problems.of[CONCERN_DIAGNOSIS];
    return standing->is_present ? standing : NULL;
}

static bool is_local(const Standing *verdict) {
    return verdict && problem_kind(verdict->code)->link <= LINK_KUBELET;
}

static bool outlasts_ready(ProblemCode code) {
    return code == PROBLEM_DISK_FULL || code == PROBLEM_CGROUP_DRIVER ||
           code == PROBLEM_PAUSE_MISSING || code == PROBLEM_KUBELET_CRASH_LOOP ||
           problem_kind(code)->link == LINK_USABILITY;
}

static void set_verdict(Examiner *examiner, const Problem *problem) {
    const Standing *standing = verdict_of(examiner);
    if (problem && (!standing || standing->code != problem->code))
        examiner->verdict_usec = now_monotonic_usec();
    problems_set(&examiner->daemon->problems, CONCERN_DIAGNOSIS, problem);
}

static void revive_kubelet(Examiner *examiner) {
    uint64_t now = now_monotonic_usec();
    if (now < examiner->verdict_usec + HUNG_USEC || now < examiner->revive_after_usec)
        return;
    examiner->revivals =
        now > examiner->revive_after_usec + FORGIVEN_USEC ? 1 : examiner->revivals + 1;
    examiner->revive_after_usec =
        now + backoff_usec(examiner->revivals, 60 * USEC_PER_SEC, 900 * USEC_PER_SEC);
    log_warning("restarting kubelet, which does not answer");
    supervisor_start(examiner->daemon->supervisor, ACTION_RESTART_KUBELET);
}

static void mend(Examiner *examiner, ProblemCode code) {
    Error error;
    if (code == PROBLEM_KUBELET_HUNG || code == PROBLEM_KUBELET_STARVED)
        revive_kubelet(examiner);
    else if (code == PROBLEM_KERNEL_SETTINGS && kernel_prepare(&error) < 0)
        log_warning("%s", error.message);
}

/* The API server is shared by a fleet, so a problem that lasts is looked at less and less often. */
static uint64_t longest_pause_usec(const Examiner *examiner) {
    if (is_local(verdict_of(examiner)) || examiner->seen.kubelet.up_usec < 120 * USEC_PER_SEC)
        return 8 * USEC_PER_SEC;
    return (examiner->daemon->is_confirmed ? 300 : 60) * USEC_PER_SEC;
}

static void on_observed(void *object) {
    Examiner *examiner = object;
    Observations *seen = &examiner->seen;
    seen->kubelet.up_usec =
        track_history(&examiner->tracks[UNIT_KUBELET], now_monotonic_usec()).up_usec;
    Verdict verdict = diagnose_judge(seen);
    const Standing *standing = verdict_of(examiner);
    bool stands = verdict.problem &&
                  (!verdict.early_by_usec || (standing && standing->code == verdict.problem->code));
    set_verdict(examiner, stands ? verdict.problem : NULL);
    if (stands)
        mend(examiner, verdict.problem->code);

    /* Before Kubernetes 1.32 a node may watch any name, so join.c does not notice a wrong one. */
    if (verdict.problem && verdict.problem->code == PROBLEM_WRONG_NODE_NAME)
        configurer_doubt_name(examiner->daemon->configurer);

    bool is_confirmed = examiner->daemon->is_confirmed;
    examiner->cluster_is_well |=
        is_confirmed && !examiner->is_outdated &&
        (!verdict.problem || verdict.problem->code == PROBLEM_SERVING_CERTIFICATE);
    examiner->is_well = is_confirmed && examiner->cluster_is_well && !verdict.problem;
    examiner->rounds = examiner->is_well || verdict.early_by_usec ? 0 : examiner->rounds + 1;
    if (examiner->is_outdated && !stands)
        schedule(examiner, AFTER_EXIT_USEC);
    else if (verdict.early_by_usec)
        schedule(examiner, MIN(verdict.early_by_usec, AFTER_START_USEC));
    else
        schedule(examiner, examiner->is_well ? PING_USEC
                                             : backoff_usec(examiner->rounds, 2 * USEC_PER_SEC,
                                                            longest_pause_usec(examiner)));
    daemon_changed(examiner->daemon);
}

static void examine(Examiner *examiner) {
    const Daemon *daemon = examiner->daemon;
    uint64_t now = now_monotonic_usec();
    Observations *seen = &examiner->seen;
    examiner->is_outdated = false;
    *seen = (Observations){examiner->arena,
                           &daemon->config->plan->spec,
                           "",
                           .has_units = true,
                           .spares_cluster = daemon->is_confirmed && examiner->cluster_is_well,
                           track_history(&examiner->tracks[UNIT_CONTAINERD], now),
                           track_history(&examiner->tracks[UNIT_KUBELET], now)};
    if (histories_are_in_flux(&seen->containerd, &seen->kubelet)) {
        schedule(examiner, IN_FLUX_USEC);
        return;
    }
    CloudJob job = daemon_job(daemon, daemon->config, seen->arena, "kubelet");
    diagnose_observe(seen, &job, on_observed, examiner);
}

static void on_ping(void *object, const HttpReply *reply) {
    Examiner *examiner = object;
    examiner->is_well = reply->fault != FAULT_SILENT;
    schedule(examiner, examiner->is_well ? PING_USEC : 0);
}

static void on_next(void *object) {
    Examiner *examiner = object;
    Daemon *daemon = examiner->daemon;
    if (examiner->mode == MODE_SCRIPTS) {
        set_verdict(
            examiner,
            &(Problem){PROBLEM_SCRIPT_SLOW,
                       "kubelet has been waiting for the user data's scripts for over 5 minutes"});
        daemon_changed(daemon);
        return;
    }
    examiner->arena = arena_new();
    if (examiner->is_well)
        kubelet_ping(daemon->loop, examiner->arena, &daemon->config->plan->spec, on_ping, examiner);
    else
        examine(examiner);
}

static void follow_units(Examiner *examiner, bool is_new_mode) {
    const Daemon *daemon = examiner->daemon;
    bool has_changed = is_new_mode, is_down = false;
    for (Unit unit = 0; unit < UNIT_COUNT; unit++) {
        has_changed |= track_update(&examiner->tracks[unit], &daemon->units[unit],
                                    daemon->is_confirmed, now_monotonic_usec());
        is_down |= unit_is_down(&daemon->units[unit]);
    }
    const Standing *verdict = verdict_of(examiner);
    bool became_ready = daemon->is_confirmed && !examiner->was_confirmed;
    examiner->was_confirmed = daemon->is_confirmed;
    if (became_ready && verdict && !outlasts_ready(verdict->code))
        set_verdict(examiner, NULL);
    if (!has_changed && !(became_ready && verdict))
        return;

    bool is_examining = examiner->arena && !examiner->is_well;
    examiner->is_well = examiner->cluster_is_well = false;
    examiner->is_outdated = true;
    /* A crash loop must not keep the probes from ending. If its cause is known, it sets no pace. */
    if (!is_new_mode && !became_ready &&
        (is_examining || (is_local(verdict) && examiner->rounds > 1)))
        return;
    examiner->rounds = 0;
    schedule(examiner, is_down ? AFTER_EXIT_USEC : AFTER_START_USEC);
}

void examiner_update(Examiner *examiner) {
    const Daemon *daemon = examiner->daemon;
    const Plan *plan = daemon->config ? daemon->config->plan : NULL;
    __typeof__(examiner->mode) mode = MODE_OFF;
    if (plan && !daemon->machine_is_stopping &&
        (plan->hold == HOLD_FOR_SCRIPTS || plan->awaits_call))
        mode = daemon->scripts_have_ended ? MODE_OFF : MODE_SCRIPTS;
    else if (plan && !daemon->machine_is_stopping && plan->hold == HOLD_NONE &&
             daemon->units_are_queued)
        mode = MODE_UNITS;

    bool is_new_mode = mode != examiner->mode;
    if (is_new_mode && examiner->mode == MODE_SCRIPTS && !daemon->machine_is_stopping)
        set_verdict(examiner, NULL);
    examiner->mode = mode;
    if (mode == MODE_UNITS) {
        follow_units(examiner, is_new_mode);
    } else if (is_new_mode && mode == MODE_SCRIPTS) {
        schedule(examiner, SLOW_SCRIPTS_USEC);
    } else if (is_new_mode) {
        cancel(examiner);
        timer_stop(examiner->next);
    }
}

void examiner_let_go(Examiner *examiner) {
    if (examiner->arena)
        schedule(examiner, AFTER_EXIT_USEC);
}

Examiner *examiner_new(Daemon *daemon) {
    Examiner *examiner = ARENA_NEW(daemon->arena, Examiner);
    *examiner =
        (Examiner){daemon, .next = timer_new(daemon->loop, daemon->arena, on_next, examiner)};
    arena_defer(daemon->arena, cancel, examiner);
    return examiner;
}

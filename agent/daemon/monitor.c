/* The monitor decides when to run the probes of diagnose/, and what to do about their verdict.
 *
 * The probes run soon after a unit goes down, a few seconds after one starts, and from then on for
 * as long as the node is not Ready or has a problem. On a healthy node they only run when a health
 * check raises a doubt. While the monitor is off, as during a restart that we asked for, its last
 * verdict stays. */

#include "monitor.h"

#include <sys/param.h>

#include "health_check.h"
#include "nodeboot/base/log.h"
#include "nodeboot/diagnose/history.h"
#include "nodeboot/host/image.h"

#define AFTER_EXIT_USEC (200 * USEC_PER_MSEC) /* for the unit's last lines to reach the journal */
#define AFTER_START_USEC (5 * USEC_PER_SEC)
#define IN_FLUX_USEC (500 * USEC_PER_MSEC)
/* Long enough for an API server to restart. Kubernetes gives a silent node more than this. */
#define CONFIRM_USEC (30 * USEC_PER_SEC)
#define HUNG_USEC (8 * USEC_PER_SEC)
#define SLOW_SCRIPTS_USEC (300 * USEC_PER_SEC)
#define RESTARTS_FORGOTTEN_USEC (1800 * USEC_PER_SEC)

struct Monitor {
    Loop *loop;
    Callback *changed;
    void *owner;
    MonitorReport report;

    const Config *config;
    MonitorMode mode;
    bool has_joined, may_repair;
    HealthCheck *health_check;
    Track tracks[PROGRAM_COUNT];
    Heartbeat heartbeat;

    Timer *next;
    Arena *arena; /* of one round of probes */
    Observations seen;
    unsigned rounds;  /* of probes since the node was last healthy, or a unit changed */
    bool is_outdated; /* a unit has changed since the round began */
    bool is_idle;     /* the node is healthy, and no round is due */
    bool was_healthy, cluster_is_healthy;
    uint64_t round_usec, doubt_usec; /* when the round began; when the cluster first failed, or 0 */

    uint64_t verdict_usec, restart_after_usec;
    unsigned restarts;
};

static void cancel(Monitor *monitor) {
    monitor->arena = arena_free(monitor->arena);
}

static void schedule(Monitor *monitor, uint64_t delay_usec) {
    cancel(monitor);
    monitor->is_idle = false;
    timer_start(monitor->next, delay_usec);
}

static bool has_verdict(const Monitor *monitor, ProblemCode code) {
    return monitor->report.verdict.is_active && monitor->report.verdict.code == code;
}

/* Such a problem is on this machine, so probing for it costs the API server nothing. */
static bool has_local_verdict(const Monitor *monitor) {
    const ProblemSlot *verdict = &monitor->report.verdict;
    return verdict->is_active && problem_kind(verdict->code)->link <= LINK_KUBELET;
}

static void set_verdict(Monitor *monitor, const Problem *problem) {
    if (problem && !has_verdict(monitor, problem->code))
        monitor->verdict_usec = now_monotonic_usec();
    problem_slot_set(&monitor->report.verdict, problem);
    monitor->changed(monitor->owner);
}

static void restart_hung_kubelet(Monitor *monitor) {
    uint64_t now = now_monotonic_usec();
    if (now < monitor->verdict_usec + HUNG_USEC || now < monitor->restart_after_usec)
        return;
    monitor->restarts =
        now > monitor->restart_after_usec + RESTARTS_FORGOTTEN_USEC ? 1 : monitor->restarts + 1;
    monitor->restart_after_usec =
        now + backoff_usec(monitor->restarts, 60 * USEC_PER_SEC, 900 * USEC_PER_SEC);
    log_warning("restarting kubelet, which does not answer");
    monitor->report.restarts_kubelet = true;
}

static void repair(Monitor *monitor, ProblemCode code) {
    Error error;
    if (code == PROBLEM_KUBELET_HUNG || code == PROBLEM_KUBELET_STARVED)
        restart_hung_kubelet(monitor);
    else if (code == PROBLEM_KERNEL_SETTINGS && kernel_prepare(&error) < 0)
        log_warning("%s", error.message);
}

/* The API server is shared by a fleet, so a problem that lasts is looked at less and less often. */
static uint64_t longest_pause_usec(const Monitor *monitor) {
    const Observations *seen = &monitor->seen;
    if ((has_local_verdict(monitor) && !(seen->has_joined && seen->client)) ||
        seen->kubelet.up_usec < 120 * USEC_PER_SEC)
        return 8 * USEC_PER_SEC;
    return (monitor->has_joined && !monitor->report.is_down ? 300 : 60) * USEC_PER_SEC;
}

/* On a node that was healthy, a fault on the cluster's side only counts once it has lasted. So does
 * a later link on the way back, such as a Node that kubelet has yet to call Ready again. Gives the
 * time that is left. */
static uint64_t await_confirmation(Monitor *monitor, const Verdict *outage) {
    const ProblemSlot *before = &monitor->report.verdict;
    if (!monitor->was_healthy || !outage->problem || outage->is_local) {
        monitor->doubt_usec = 0;
        return 0;
    }
    bool is_recovering =
        before->is_active && !problem_allows_ready(before->code) &&
        problem_kind(outage->problem->code)->link > problem_kind(before->code)->link;
    if (!monitor->doubt_usec || is_recovering)
        monitor->doubt_usec = monitor->round_usec;
    uint64_t end_usec = monitor->doubt_usec + CONFIRM_USEC, now = now_monotonic_usec();
    return monitor->round_usec >= end_usec ? 0 : end_usec > now ? end_usec - now : 1;
}

static void judge_programs(Monitor *monitor) {
    const Observations *seen = &monitor->seen;
    const Problem *failure = diagnose_programs(seen);
    bool both_work = !monitor->is_outdated && seen->kubelet_has_started &&
                     unit_is_running(&seen->containerd.state) == spec_uses_containerd(seen->spec);
    if (!failure && !both_work)
        return;
    monitor->report.judged = monitor->config;
    problem_slot_set(&monitor->report.program_failure, failure);
}

static void judge_readiness(Monitor *monitor, const Problem *cause, const Verdict *outage,
                            bool is_confirmed) {
    if (!monitor->seen.has_joined || !monitor->has_joined)
        return;
    monitor->report.is_down =
        outage->problem && (outage->is_local || is_confirmed || monitor->report.is_down);
    monitor->was_healthy |= !outage->problem;
    monitor->cluster_is_healthy =
        !outage->problem && !(cause && cause->code == PROBLEM_UNINITIALIZED);
}

static void on_observed(void *object) {
    Monitor *monitor = object;
    Observations *seen = &monitor->seen;
    /* A kubelet that has started during the round gets the patience of a start. */
    seen->was_healthy &= monitor->was_healthy;
    seen->has_joined &= !monitor->is_outdated;
    seen->kubelet.up_usec =
        track_history(&monitor->tracks[UNIT_KUBELET], now_monotonic_usec()).up_usec;
    Verdict verdict = diagnose_judge(seen), outage = diagnose_outage(seen);
    uint64_t unconfirmed_usec = await_confirmation(monitor, &outage);
    bool is_early =
        verdict.early_by_usec || (unconfirmed_usec && !problem_allows_ready(verdict.problem->code));
    bool is_active = verdict.problem && (!is_early || has_verdict(monitor, verdict.problem->code));
    set_verdict(monitor, is_active ? verdict.problem : NULL);
    judge_programs(monitor);
    judge_readiness(monitor, verdict.problem, &outage, !unconfirmed_usec && !outage.early_by_usec);
    if (is_active && monitor->may_repair)
        repair(monitor, verdict.problem->code);

    /* Before Kubernetes 1.32 a node may watch any name, so join.c does not notice a wrong one. */
    monitor->report.name_is_refused |=
        verdict.problem && verdict.problem->code == PROBLEM_WRONG_NODE_NAME;

    bool is_healthy = monitor->has_joined && monitor->cluster_is_healthy && !verdict.problem &&
                      monitor->report.judged;
    monitor->rounds = is_healthy || verdict.early_by_usec ? 0 : monitor->rounds + 1;
    if (monitor->is_outdated && !is_active) {
        schedule(monitor, AFTER_EXIT_USEC);
    } else if (verdict.early_by_usec) {
        schedule(monitor, MIN(verdict.early_by_usec, AFTER_START_USEC));
    } else if (unconfirmed_usec) {
        schedule(monitor, monitor->report.is_down ? MIN(unconfirmed_usec, AFTER_START_USEC)
                                                  : unconfirmed_usec);
    } else if (is_healthy) {
        cancel(monitor);
        monitor->is_idle = true;
    } else {
        schedule(monitor,
                 backoff_usec(monitor->rounds, 2 * USEC_PER_SEC, longest_pause_usec(monitor)));
    }
}

static void start_probes(Monitor *monitor) {
    uint64_t now = monitor->round_usec = now_monotonic_usec();
    Observations *seen = &monitor->seen;
    monitor->is_outdated = false;
    monitor->arena = arena_new();
    *seen = (Observations){.arena = monitor->arena,
                           .spec = &monitor->config->plan->spec,
                           .root = "",
                           .has_units = true,
                           .spares_cluster = monitor->has_joined && monitor->cluster_is_healthy,
                           .has_joined = monitor->has_joined,
                           .was_healthy = monitor->was_healthy,
                           .containerd = track_history(&monitor->tracks[UNIT_CONTAINERD], now),
                           .kubelet = track_history(&monitor->tracks[UNIT_KUBELET], now),
                           .heartbeat = &monitor->heartbeat};
    if (histories_are_in_flux(&seen->containerd, &seen->kubelet)) {
        schedule(monitor, IN_FLUX_USEC);
        return;
    }
    if (unit_is_down(&seen->containerd.state) || unit_is_down(&seen->kubelet.state))
        seen->secrets = config_secrets(monitor->config, monitor->arena);
    KubeAccess access = config_kube_access(monitor->config, monitor->arena);
    diagnose_observe(monitor->loop, seen, &access, on_observed, monitor);
}

static void on_next(void *object) {
    Monitor *monitor = object;
    if (monitor->mode == MONITOR_SCRIPTS)
        set_verdict(
            monitor,
            &(Problem){PROBLEM_SCRIPT_SLOW,
                       "kubelet has been waiting for the user data's scripts for over 5 minutes"});
    else
        start_probes(monitor);
}

static void on_sign(void *object, bool has_changed) {
    Monitor *monitor = object;
    if (!has_changed && !monitor->is_idle)
        return;
    monitor->rounds = 0;
    schedule(monitor, 0);
}

/* The probes only follow when the fault would count, so an API server that restarts gets no more
 * requests than a healthy one. */
static void on_cluster_doubt(void *object, uint64_t asked_usec) {
    Monitor *monitor = object;
    if (monitor->doubt_usec)
        return;
    uint64_t end_usec = asked_usec + CONFIRM_USEC, now = now_monotonic_usec();
    monitor->doubt_usec = asked_usec;
    monitor->cluster_is_healthy = false;
    monitor->rounds = 0;
    schedule(monitor, monitor->was_healthy && end_usec > now ? end_usec - now : 0);
}

static void follow_heartbeat(Monitor *monitor, const UnitState *kubelet) {
    if (kubelet->started_monotonic_usec != monitor->heartbeat.started.monotonic_usec)
        monitor->heartbeat = (Heartbeat){{kubelet->started_usec, kubelet->started_monotonic_usec}};
    monitor->heartbeat.is_fresh |= monitor->has_joined;
}

static void follow_units(Monitor *monitor, const MonitorInput *input, bool is_new_mode) {
    bool has_changed = is_new_mode, is_down = false,
         became_ready = input->has_joined && !monitor->has_joined;
    monitor->has_joined = input->has_joined;
    for (Unit unit = 0; unit < PROGRAM_COUNT; unit++) {
        has_changed |= track_update(&monitor->tracks[unit], &input->units[unit], input->has_joined,
                                    now_monotonic_usec());
        is_down |= unit_is_down(&input->units[unit]);
    }
    follow_heartbeat(monitor, &input->units[UNIT_KUBELET]);

    bool had_verdict = monitor->report.verdict.is_active;
    if (became_ready && had_verdict && !problem_allows_ready(monitor->report.verdict.code))
        set_verdict(monitor, NULL);
    if (!has_changed && !(became_ready && had_verdict))
        return;

    monitor->was_healthy = monitor->cluster_is_healthy = false;
    monitor->doubt_usec = 0;
    monitor->is_outdated = true;
    /* A crash loop changes a unit every few seconds. That must not cancel each round before it
     * ends, and a problem with a known cause does not shorten the probe interval. */
    if (!is_new_mode && !became_ready &&
        (monitor->arena || (has_local_verdict(monitor) && monitor->rounds > 1)))
        return;
    monitor->rounds = 0;
    schedule(monitor, is_down ? AFTER_EXIT_USEC : AFTER_START_USEC);
}

void monitor_update(Monitor *monitor, MonitorInput input) {
    /* A verdict on the old settings could be wrong for the new ones. */
    if (config_replace(&monitor->config, input.config)) {
        monitor->report.judged = NULL;
        if (monitor->mode == MONITOR_UNITS)
            schedule(monitor, AFTER_EXIT_USEC);
    }

    bool is_new_mode = input.mode != monitor->mode;
    /* With no config, an observed node has been reset, and its old verdict is about nothing. */
    if ((is_new_mode && monitor->mode == MONITOR_SCRIPTS) ||
        (!input.config && monitor->report.verdict.is_active))
        set_verdict(monitor, NULL);
    monitor->mode = input.mode;
    monitor->may_repair = input.may_repair;
    if (input.mode == MONITOR_UNITS) {
        follow_units(monitor, &input, is_new_mode);
    } else if (is_new_mode && input.mode == MONITOR_SCRIPTS) {
        monitor->has_joined = false;
        schedule(monitor, SLOW_SCRIPTS_USEC);
    } else if (is_new_mode) {
        monitor->has_joined = false;
        cancel(monitor);
        timer_stop(monitor->next);
    }

    if (!monitor->has_joined && monitor->report.is_down) {
        monitor->report.is_down = false;
        monitor->changed(monitor->owner);
    }
    health_check_update(monitor->health_check, monitor->has_joined ? input.config : NULL,
                        monitor->report.is_down ? 0 : input.cluster_interval_usec);
}

MonitorReport monitor_take_report(Monitor *monitor) {
    MonitorReport report = monitor->report;
    monitor->report.restarts_kubelet = monitor->report.name_is_refused = false;
    return report;
}

static void release(void *object) {
    Monitor *monitor = object;
    cancel(monitor);
    config_replace(&monitor->config, NULL);
}

Monitor *monitor_new(Loop *loop, Arena *arena, Callback *changed, void *owner) {
    Monitor *monitor = ARENA_NEW(arena, Monitor);
    *monitor = (Monitor){.loop = loop,
                         .changed = changed,
                         .owner = owner,
                         .health_check = health_check_new(
                             loop, arena, (HealthListener){on_sign, on_cluster_doubt, monitor}),
                         .next = timer_new(loop, arena, on_next, monitor)};
    arena_defer(arena, release, monitor);
    return monitor;
}

/* The daemon owns the node's state, and is the only caller of its parts.
 *
 * A part never calls another. When its report has changed it calls `on_changed`, which only arms
 * one deferred event. That event does the same four things each time:
 *
 *   take the parts' reports -> decide the policy -> tell the parts -> publish the status
 *
 * Telling a part can change its report, so the first three repeat until nothing changes. The status
 * is therefore never published halfway, and nothing is entered twice. */

#include "nodeboot/daemon/daemon.h"

#include <malloc.h>
#include <signal.h>
#include <sys/stat.h>
#include <systemd/sd-event.h>

#include "boot_times.h"
#include "join_watch.h"
#include "listener.h"
#include "metrics_port.h"
#include "nodeboot/base/log.h"
#include "server.h"
#include "stack_signal.h"
#include "timeline.h"

enum { MAPPED_BLOCK_BYTES = 128 * 1024 };
/* A launch that is longer before the kernel's start was that of an earlier boot. */
enum { LAUNCH_MAX_MSEC = 30 * 60 * 1000 };

typedef struct {
    Loop *loop;
    sd_event_source *update;
    bool has_changed, is_told_to_stop, has_stopped;
    NodeState state;
    Timeline timeline;
    int64_t host_tasks_start_msec;

    Loader *loader;
    Supervisor *supervisor;
    ScriptRunner *script_runner;
    Observer *observer;
    Comparer *comparer;
    JoinWatch *join_watch;
    Joiner *joiner;
    Monitor *monitor;
    Reconciler *reconciler;
    InterruptionWatcher *interruptions;
    StackSignaller *signaller;
    Reporter *reporter;
    MetricsPort *metrics_port;
    Preloader *preloader;
    BootTimes *boot_times;
    DryRun *dry_run;
    Status *status;
    Server *server;
} Daemon;

static void on_changed(void *object) {
    Daemon *daemon = object;
    daemon->has_changed = true;
    sd_event_source_set_enabled(daemon->update, SD_EVENT_ONESHOT);
}

static NodeState take_reports(Daemon *daemon) {
    const Doc *steps = daemon->timeline.steps;
    NodeState state = {.manages_units = daemon->state.manages_units,
                       .daemon_is_stopping = daemon->is_told_to_stop,
                       .scripts_have_run = doc_get(steps, "scripts"),
                       .was_configured = doc_get(steps, "configured"),
                       .programs_have_started =
                           doc_get(steps, "containerd") && doc_get(steps, "kubelet"),
                       .load = loader_take_report(daemon->loader),
                       .scripts = script_runner_report(daemon->script_runner),
                       .supervisor = supervisor_report(daemon->supervisor),
                       .observer = observer_report(daemon->observer),
                       .comparer = comparer_report(daemon->comparer),
                       .kubeadm_problem = join_watch_report(daemon->join_watch),
                       .join = joiner_take_report(daemon->joiner),
                       .monitor = monitor_take_report(daemon->monitor),
                       .files = reconciler_take_report(daemon->reconciler),
                       .interruptions = interruption_watcher_report(daemon->interruptions),
                       .signal_problem = stack_signaller_report(daemon->signaller),
                       .metrics_problem = metrics_port_report(daemon->metrics_port),
                       .reports = *reporter_report(daemon->reporter),
                       .preloads = preloader_report(daemon->preloader)};
    /* On the way down, parts are turned off, units stop and systemd refuses jobs. None of that is
     * news about the node, so the problems stay as they were for the console's last block. */
    if (state.supervisor.machine_is_stopping || state.daemon_is_stopping) {
        const NodeState *before = &daemon->state;
        state.scripts = before->scripts;
        state.supervisor.host_problem = before->supervisor.host_problem;
        state.supervisor.mount_problem = before->supervisor.mount_problem;
        state.supervisor.resolver_problem = before->supervisor.resolver_problem;
        state.supervisor.systemd_problem = before->supervisor.systemd_problem;
        state.monitor.verdict = before->monitor.verdict;
        state.signal_problem = before->signal_problem;
        state.observer = before->observer;
        state.comparer = before->comparer;
        state.kubeadm_problem = before->kubeadm_problem;
    }
    return state;
}

/* The one place where the state changes. */
static void set_state(Daemon *daemon, const NodeState *state) {
    node_state_log_changes(&daemon->state, state);
    config_replace(&daemon->state.load.config, state->load.config);
    config_replace(&daemon->state.observer.config, state->observer.config);
    daemon->state = *state;
}

static void reach_steps(Daemon *daemon, const Policy *policy) {
    const NodeState *state = &daemon->state;
    const UnitState *units = state->supervisor.units;
    bool units_count = policy->monitor == MONITOR_UNITS;
    const struct {
        const char *name;
        bool is_reached;
    } steps[] = {
        {"started", true},
        {"fetched", state->load.has_fetched},
        {"configured", node_state_kubelets_config(state)},
        {"scripts", state->scripts.progress == SCRIPTS_ENDED},
        {"containerd", units_count && unit_is_running(&units[UNIT_CONTAINERD])},
        {"kubelet", units_count && unit_is_running(&units[UNIT_KUBELET])},
        {"registered", state->join.state == JOIN_REGISTERED},
        {"ready", policy->phase == PHASE_READY},
    };
    ARRAY_EACH (step, steps) {
        if (step->is_reached && timeline_reach(&daemon->timeline, step->name))
            on_changed(daemon);
    }
}

static void add_spans(Daemon *daemon) {
    const NodeState *state = &daemon->state;
    Timeline *timeline = &daemon->timeline;
    SCOPED_ARENA Arena *arena = arena_new();
    uint64_t launched_usec = state->load.config ? state->load.config->facts.launched_usec : 0;
    if (launched_usec && timeline_msec_of(launched_usec) > -LAUNCH_MAX_MSEC)
        timeline_add_span(timeline, "launch", timeline_msec_of(launched_usec), 0);
    VECTOR_EACH (each, &state->preloads) {
        if ((*each)->state == PRELOAD_PULLED)
            timeline_add_span(timeline, preload_step(arena, (*each)->image), (*each)->start_msec,
                              (*each)->end_msec);
    }
    boot_times_add_to(daemon->boot_times, timeline);
    /* cloud-init's last stage may well end after the last step. */
    if (state->manages_units)
        boot_times_update(
            daemon->boot_times,
            2 * timeline->steps->count +
                text_equal(state->supervisor.units[UNIT_CLOUD_FINAL].active, "activating"));
}

static void tell_supervisor(Daemon *daemon, const Policy *policy, bool is_new_config) {
    const NodeState *state = &daemon->state;
    supervisor_update(daemon->supervisor, policy_for_supervisor(state, policy, is_new_config));

    /* Saving the record syncs the disk, which must not come between two quick calls to systemd. */
    SupervisorStep step = state->supervisor.state.step;
    if (!daemon->has_changed && (step == SUPERVISOR_IDLE || step == SUPERVISOR_PREPARE_BACKOFF ||
                                 step == SUPERVISOR_CONNECTING))
        loader_keep_pending(daemon->loader, supervisor_pending(&state->supervisor.state));
}

static void tell_loader(Daemon *daemon, const Policy *policy) {
    const NodeState *state = &daemon->state;
    loader_set_programs(daemon->loader, policy->programs, &state->monitor.program_failure);
    loader_set_scripts(daemon->loader, state->scripts.progress == SCRIPTS_ENDED,
                       &state->scripts.failure);
    if (state->join.state == JOIN_READY)
        loader_trust_name(daemon->loader);
    else if (state->join.name_is_refused || state->monitor.name_is_refused)
        loader_doubt_name(daemon->loader);
}

static void tell_parts(Daemon *daemon, const Policy *policy, bool is_new_config) {
    const NodeState *state = &daemon->state;
    const Config *config = state->load.config;
    const UnitState *units = state->supervisor.units;
    const Config *kubelets = node_state_observes(state) ? state->observer.config : config;

    observer_update(daemon->observer, policy->observe ? config : NULL, units);
    comparer_update(daemon->comparer, policy->compare ? config : NULL, state->observer.config,
                    state->observer.snapshot);
    join_watch_update(daemon->join_watch, policy->watch_kubeadm ? config : NULL,
                      policy->kubeadm_is_overdue);
    /* If the joiner finds that its answer is out of date, the phase is too, and the others must not
     * hear it. */
    joiner_update(daemon->joiner, policy->confirm_join ? kubelets : NULL, units);
    bool phase_holds = !daemon->has_changed;
    if (phase_holds) {
        reach_steps(daemon, policy);
        monitor_update(daemon->monitor,
                       (MonitorInput){.mode = policy->monitor,
                                      .config = kubelets,
                                      .units = units,
                                      .has_joined = policy->has_joined,
                                      .cluster_interval_usec = policy->cluster_interval_usec,
                                      .may_repair = !policy->observe});
        preloader_update(daemon->preloader,
                         (PreloadInput){.config = config,
                                        .kubelets = policy->pull_images ? kubelets : NULL,
                                        .may_pull_all = policy->pull_all_images,
                                        .timeline = &daemon->timeline});
    }
    if (state->manages_units)
        tell_supervisor(daemon, policy, is_new_config);
    script_runner_update(daemon->script_runner, policy->watch_scripts ? config : NULL, units,
                         policy->start_scripts);
    reconciler_update(daemon->reconciler, (ReconcilerInput){.config = config,
                                                            .undone = state->load.undone,
                                                            .watches = policy->watch_files,
                                                            .units = units});
    interruption_watcher_update(daemon->interruptions, policy->poll_notices ? config : NULL,
                                policy->may_act);
    stack_signaller_update(daemon->signaller, policy->signal_stack ? config : NULL,
                           state->programs_have_started);
    /* Last, since a rollback replaces what the loader's report points to. */
    tell_loader(daemon, policy);
}

/* These only hear of a state that has settled, and work without a config that loads. */
static void tell_the_outside(Daemon *daemon, const Policy *policy) {
    const NodeState *state = &daemon->state;
    const Config *config = state->load.config ? state->load.config : state->load.for_reporting;
    if (!config || policy->phase == PHASE_STOPPING)
        return;
    NodeProblems problems = node_state_problems(state);
    metrics_port_update(daemon->metrics_port,
                        doc_text_at(spec_get(&config->plan->spec, SETTING_METRICS), "listen"));
    reporter_update(daemon->reporter,
                    &(ReporterInput){
                        .config = config,
                        .kubelets = state->manages_units ? node_state_kubelets_config(state) : NULL,
                        .problems = problems.slots,
                        .problem_count = COUNT_OF(problems.slots),
                        .phase = phase_names[policy->phase],
                        .is_ready = policy->phase == PHASE_READY,
                        .is_waiting = policy->phase == PHASE_WAITING});
}

static void follow_host_tasks(Daemon *daemon, const NodeState *next) {
    bool ran = daemon->state.supervisor.state.step == SUPERVISOR_PREPARING_HOST,
         runs = next->supervisor.state.step == SUPERVISOR_PREPARING_HOST;
    if (runs && !ran)
        daemon->host_tasks_start_msec = now_since_boot_msec();
    if (runs || !ran)
        return;
    /* They may have mounted a disk over our files. */
    reconciler_look(daemon->reconciler);
    /* systemd forgets the times of their unit as soon as it has ended. */
    if (!doc_get(daemon->timeline.steps, "ready"))
        timeline_add_span(&daemon->timeline, "host-tasks", daemon->host_tasks_start_msec,
                          now_since_boot_msec());
}

static int update(UNUSED sd_event_source *source, void *object) {
    Daemon *daemon = object;
    const NodeState *state = &daemon->state;
    bool had_config = state->load.config, has_new_config = false;
    Policy policy;
    do {
        daemon->has_changed = false;
        NodeState next = take_reports(daemon);
        bool is_new_config = next.load.config != state->load.config;
        has_new_config |= is_new_config;
        follow_host_tasks(daemon, &next);
        set_state(daemon, &next);
        policy = policy_decide(state);
        tell_parts(daemon, &policy, is_new_config);
        if (!daemon->has_changed)
            tell_the_outside(daemon, &policy);
    } while (daemon->has_changed);
    sd_event_source_set_enabled(daemon->update, SD_EVENT_OFF);

    add_spans(daemon);
    status_publish(daemon->status, state, policy.phase, &daemon->timeline);
    server_wake(daemon->server);
    if (state->manages_units && state->load.config)
        timeline_save(&daemon->timeline);
    /* The old config leaves a hole in the heap, which glibc would never give back. */
    if (had_config && has_new_config)
        malloc_trim(0);
    daemon->has_stopped = state->daemon_is_stopping;
    return 0;
}

static int64_t reload(void *object, const Doc *call) {
    const Daemon *daemon = object;
    return call && !loader_take_call(daemon->loader, call) ? 0 : loader_reload(daemon->loader);
}

static int64_t start_dry_run(void *object) {
    const Daemon *daemon = object;
    return dry_run_start(daemon->dry_run, loader_make_request(daemon->loader));
}

static int on_signal(UNUSED sd_event_source *source, const struct signalfd_siginfo *info,
                     void *object) {
    Daemon *daemon = object;
    if (info->ssi_signo == SIGHUP)
        reload(daemon, NULL);
    else
        daemon->is_told_to_stop = true;
    on_changed(daemon);
    return 0;
}

static int handle_signals(Daemon *daemon, Error *error) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM};
    ARRAY_EACH (number, numbers) {
        sigset_t set;
        sigemptyset(&set);
        sigaddset(&set, *number);
        sigprocmask(SIG_BLOCK, &set, NULL);
        int result =
            sd_event_add_signal(loop_event(daemon->loop), NULL, *number, on_signal, daemon);
        if (result < 0)
            return error_set(error, result, "cannot handle signals");
    }
    signal(SIGPIPE, SIG_IGN);
    return 0;
}

static void release(void *object) {
    Daemon *daemon = object;
    sd_event_source_disable_unref(daemon->update);
    config_replace(&daemon->state.load.config, NULL);
    config_replace(&daemon->state.observer.config, NULL);
}

/* The update comes before every other event. So no part acts on an old config after the loader has
 * written a new one, and the socket never answers before there is a status. */
static int set_up_loop(Daemon *daemon, Arena *arena, Error *error) {
    int result = loop_new(arena, &daemon->loop, error);
    if (result < 0 || (result = handle_signals(daemon, error)) < 0)
        return result;
    sd_event *event = loop_event(daemon->loop);
    if ((result = sd_event_set_watchdog(event, true)) < 0)
        return error_set(error, result, "cannot feed the watchdog");
    arena_defer(arena, release, daemon);
    if ((result = sd_event_add_defer(event, &daemon->update, update, daemon)) < 0 ||
        (result = sd_event_source_set_priority(daemon->update, SD_EVENT_PRIORITY_IMPORTANT)) < 0)
        return error_set(error, result, "cannot set up the event loop");
    return 0;
}

int daemon_run(const LoadOptions *options, const char *socket_path, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    Daemon *daemon = ARENA_NEW(arena, Daemon);
    bool manages_units = daemon->state.manages_units = options->manages_units;
    umask(022);
    /* Unless this is set, glibc stops giving large blocks back once it has freed the first. */
    mallopt(M_MMAP_THRESHOLD, MAPPED_BLOCK_BYTES);
    int result = set_up_loop(daemon, arena, error);
    /* The socket comes first, so that a second daemon fails before it touches any file. */
    int listener = result < 0 ? result : listener_open(arena, options->root, socket_path, error);
    if (listener < 0)
        return listener;

    Loop *loop = daemon->loop;
    daemon->timeline = timeline_new(arena, manages_units);
    daemon->status =
        status_new(loop, arena, manages_units || *options->root ? options->root : NULL);
    daemon->loader =
        loader_new(loop, arena, options, daemon->timeline.is_restart, on_changed, daemon);
    daemon->supervisor = supervisor_new(loop, arena, on_changed, daemon);
    daemon->script_runner = script_runner_new(loop, arena, on_changed, daemon);
    daemon->observer = observer_new(loop, arena, on_changed, daemon);
    daemon->comparer = comparer_new(loop, arena, options, on_changed, daemon);
    daemon->join_watch = join_watch_new(loop, arena, on_changed, daemon);
    daemon->joiner = joiner_new(loop, arena, on_changed, daemon);
    daemon->monitor = monitor_new(loop, arena, on_changed, daemon);
    daemon->reconciler = reconciler_new(loop, arena, on_changed, daemon);
    daemon->interruptions = interruption_watcher_new(loop, arena, on_changed, daemon);
    daemon->signaller = stack_signaller_new(loop, arena, on_changed, daemon);
    daemon->reporter = reporter_new(loop, arena, on_changed, daemon);
    daemon->preloader = preloader_new(loop, arena, on_changed, daemon);
    daemon->boot_times = boot_times_new(loop, arena, on_changed, daemon);
    daemon->dry_run = dry_run_new(loop, arena, on_changed, daemon);
    Backend backend = {.status = status_published(daemon->status),
                       .reload = reload,
                       .dry_run = dry_run_report(daemon->dry_run),
                       .start_dry_run = start_dry_run,
                       .owner = daemon};
    daemon->metrics_port = metrics_port_new(loop, arena, backend, on_changed, daemon);
    if ((result = server_new(loop, arena, listener, backend, &daemon->server, error)) < 0)
        return result;

    /* Connecting now lets systemd answer while the metadata service does. */
    if (manages_units)
        supervisor_start(daemon->supervisor);
    else
        log_info("%s, so nodeboot only writes files: it starts no unit and runs no script",
                 *options->root ? "--root is given" : "systemd is not running");
    return loop_run_until(loop, &daemon->has_stopped, error);
}

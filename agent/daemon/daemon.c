#include <signal.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <systemd/sd-event.h>

#include "nodeboot/base/log.h"
#include "state.h"

const char *const unit_programs[UNIT_COUNT] = {
    [UNIT_CONTAINERD] = "containerd", [UNIT_KUBELET] = "kubelet"};

const char *const unit_names[UNIT_COUNT] = {
    [UNIT_CONTAINERD] = "containerd.service", [UNIT_KUBELET] = "kubelet.service"};

void daemon_changed(Daemon *daemon) {
    joiner_update(daemon->joiner);
    examiner_update(daemon->examiner);
    timeline_update(daemon);
    lookout_update(daemon->lookout);
    signaller_update(daemon->signaller);
    if (status_publish(daemon))
        server_wake(daemon->server);
}

void daemon_reload(Daemon *daemon) {
    daemon->is_reloading = true;
    status_begin_reload(daemon);
    configurer_start(daemon->configurer);
    daemon_changed(daemon);
}

static int on_signal(UNUSED sd_event_source *source, const struct signalfd_siginfo *info,
                     void *object) {
    Daemon *daemon = object;
    if (info->ssi_signo == SIGHUP) {
        daemon_reload(daemon);
    } else {
        daemon->is_stopping = true;
        daemon_changed(daemon);
    }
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

int daemon_run(const DaemonOptions *options, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    Daemon *daemon = ARENA_NEW(arena, Daemon);
    *daemon =
        (Daemon){arena, .options = *options, .manages_units = !*options->root && sd_booted() > 0};
    umask(022);

    int result = loop_new(arena, &daemon->loop, error);
    if (result < 0 || (result = handle_signals(daemon, error)) < 0)
        return result;
    if ((result = sd_event_set_watchdog(loop_event(daemon->loop), true)) < 0)
        return error_set(error, result, "cannot feed the watchdog");

    status_init(daemon);
    daemon->timeline = timeline_new(daemon);

    daemon->configurer = configurer_new(daemon);
    daemon->supervisor = supervisor_new(daemon);
    daemon->joiner = joiner_new(daemon);
    daemon->examiner = examiner_new(daemon);
    daemon->reconciler = reconciler_new(daemon);
    daemon->lookout = lookout_new(daemon);
    daemon->signaller = signaller_new(daemon);
    if ((result = server_new(daemon, &daemon->server, error)) < 0)
        return result;

    if (!daemon->manages_units)
        log_info("%s, so nodeboot only writes files: it starts no unit and runs no script",
                 *options->root ? "--root is given" : "systemd is not running");
    configurer_start(daemon->configurer);
    daemon_changed(daemon);
    return loop_run_until(daemon->loop, &daemon->is_stopping, error);
}

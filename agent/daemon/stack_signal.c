/* Tells CloudFormation, once for each instance, whether kubelet has started. It does not wait for
 * Ready: the stack may only install the CNI once it has the signal. */

#include "nodeboot/base/log.h"
#include "nodeboot/cloud/aws.h"
#include "nodeboot/disk/disk.h"
#include "state.h"

#define PATH_SIGNALLED "/var/lib/nodeboot/signalled"
#define GIVE_UP_USEC (600 * USEC_PER_SEC)

struct Signaller {
    Daemon *daemon;
    Timer *next;
    bool has_begun;
    uint64_t deadline_usec;
    unsigned failures;
    Arena *arena;
    CloudJob job;
    StackSignal signal;
};

static void end_job(void *object) {
    Signaller *signaller = object;
    signaller->arena = arena_free(signaller->arena);
}

static void on_sent(void *object, const Problem *problem) {
    Signaller *signaller = object;
    Error error;
    File file = {PATH_SIGNALLED, bytes_of(signaller->signal.instance_id), MODE_PUBLIC};

    problems_set(&signaller->daemon->problems, CONCERN_SIGNAL, problem);
    if (problem)
        timer_start(signaller->next,
                    backoff_usec(++signaller->failures, USEC_PER_SEC, 300 * USEC_PER_SEC));
    else if (disk_write("", &(FileSet){{&file, 1}}, &error) < 0)
        log_warning("%s", error.message);
    end_job(signaller);
    daemon_changed(signaller->daemon);
}

static void send_signal(void *object) {
    Signaller *signaller = object;
    const Config *config = signaller->daemon->config;
    const Doc *setting = spec_get(&config->plan->spec, SETTING_STACK_SIGNAL);
    if (!doc_bool(doc_get(setting, "enabled"), false))
        return;

    Arena *arena = signaller->arena = arena_new();
    signaller->has_begun = true;
    signaller->signal = (StackSignal){arena_strdup(arena, doc_string(doc_get(setting, "stack"))),
                                      arena_strdup(arena, doc_string(doc_get(setting, "resource"))),
                                      arena_strdup(arena, config->facts.instance_id),
                                      supervisor_units_run(signaller->daemon)};
    signaller->job = daemon_job(signaller->daemon, config, arena, "default");
    signaller->job.done = on_sent;
    signaller->job.owner = signaller;
    log_info("signalling %s to the stack %s", signaller->signal.succeeded ? "success" : "failure",
             signaller->signal.stack);
    aws_signal_stack(&signaller->job, &signaller->signal);
}

void signaller_update(Signaller *signaller) {
    const Daemon *daemon = signaller->daemon;
    const Config *config = daemon->config;
    if (signaller->has_begun || !daemon->manages_units || !config || !config->facts.instance_id ||
        config->plan->hold != HOLD_NONE ||
        !doc_bool(doc_get(spec_get(&config->plan->spec, SETTING_STACK_SIGNAL), "enabled"), false))
        return;

    SCOPED_ARENA Arena *arena = arena_new();
    signaller->has_begun =
        text_equal(disk_read_text(arena, "", PATH_SIGNALLED), config->facts.instance_id);
    if (!signaller->deadline_usec)
        signaller->deadline_usec = now_monotonic_usec() + GIVE_UP_USEC;
    uint64_t now = now_monotonic_usec();
    if (!signaller->has_begun)
        timer_start(signaller->next, supervisor_units_run(daemon) || now > signaller->deadline_usec
                                         ? 0
                                         : signaller->deadline_usec - now);
}

Signaller *signaller_new(Daemon *daemon) {
    Signaller *signaller = ARENA_NEW(daemon->arena, Signaller);
    *signaller =
        (Signaller){daemon, timer_new(daemon->loop, daemon->arena, send_signal, signaller)};
    arena_defer(daemon->arena, end_job, signaller);
    return signaller;
}

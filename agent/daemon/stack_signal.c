/* Tells CloudFormation, once for each instance, whether kubelet has started. Success goes out as
 * soon as it has, and failure if it has not after ten minutes. A call that fails is repeated until
 * one arrives.
 *
 * This does not wait for Ready: the stack may only install the CNI once it has the signal. */

#include "stack_signal.h"

#include "nodeboot/base/log.h"
#include "nodeboot/disk/disk.h"

#define PATH_SIGNALLED STATE_DIRECTORY "/signalled"
#define GIVE_UP_USEC (600 * USEC_PER_SEC)

struct StackSignaller {
    Loop *loop;
    Callback *changed;
    void *owner;
    const Config *config;
    bool has_started;
    enum { SIGNAL_OFF, SIGNAL_WAITING, SIGNAL_SENDING, SIGNAL_SENT } state;
    Timer *next;
    NetworkWait network;
    unsigned failures;
    Arena *arena; /* of one call */
    ProblemSlot problem;
};

static void on_sent(void *object, const Problem *problem) {
    StackSignaller *signaller = object;
    File file = {PATH_SIGNALLED, bytes_of(signaller->config->facts.instance_id), MODE_PUBLIC};
    Error error;

    problem_slot_set(&signaller->problem, problem);
    signaller->state = problem ? SIGNAL_SENDING : SIGNAL_SENT;
    if (problem)
        timer_start(signaller->next,
                    backoff_usec(++signaller->failures, USEC_PER_SEC, 300 * USEC_PER_SEC));
    else if (disk_write_file("", file, &error) < 0)
        log_warning("%s", error.message);
    signaller->arena = arena_free(signaller->arena);
    signaller->changed(signaller->owner);
}

static void send_signal(void *object) {
    StackSignaller *signaller = object;
    const Config *config = signaller->config;
    const Doc *setting = spec_get(&config->plan->spec, SETTING_STACK_SIGNAL);
    StackSignal signal = {.stack = doc_text_at(setting, "stack"),
                          .resource = doc_text_at(setting, "resource"),
                          .instance_id = config->facts.instance_id,
                          .succeeded = signaller->has_started};
    signaller->state = SIGNAL_SENDING;
    signaller->arena = arena_new();
    Job job = {.loop = signaller->loop,
               .arena = signaller->arena,
               .done = on_sent,
               .owner = signaller,
               .network = &signaller->network};
    log_info("signalling %s to the stack %s", signal.succeeded ? "success" : "failure",
             signal.stack);
    aws_signal_stack(config_aws_client(config, &job), &signal);
}

static void stop(void *object) {
    StackSignaller *signaller = object;
    signaller->arena = arena_free(signaller->arena);
    timer_stop(signaller->next);
    problem_slot_set(&signaller->problem, NULL);
    signaller->state = signaller->state == SIGNAL_SENT ? SIGNAL_SENT : SIGNAL_OFF;
    config_replace(&signaller->config, NULL);
}

void stack_signaller_update(StackSignaller *signaller, const Config *config, bool has_started) {
    if (!config && signaller->config) {
        stop(signaller);
        signaller->changed(signaller->owner);
    }
    config_replace(&signaller->config, config);
    signaller->has_started = has_started;

    if (config && signaller->state == SIGNAL_OFF) {
        SCOPED_ARENA Arena *arena = arena_new();
        bool was_sent =
            text_equal(disk_read_text(arena, "", PATH_SIGNALLED), config->facts.instance_id);
        signaller->state = was_sent ? SIGNAL_SENT : SIGNAL_WAITING;
        if (!was_sent)
            timer_start(signaller->next, GIVE_UP_USEC);
    }
    if (signaller->state == SIGNAL_WAITING && has_started)
        timer_start(signaller->next, 0);
}

ProblemSlot stack_signaller_report(const StackSignaller *signaller) {
    return signaller->problem;
}

StackSignaller *stack_signaller_new(Loop *loop, Arena *arena, Callback *changed, void *owner) {
    StackSignaller *signaller = ARENA_NEW(arena, StackSignaller);
    *signaller = (StackSignaller){.loop = loop,
                                  .changed = changed,
                                  .owner = owner,
                                  .network = {now_monotonic_usec() + NETWORK_WAIT_USEC},
                                  .next = timer_new(loop, arena, send_signal, signaller)};
    arena_defer(arena, stop, signaller);
    return signaller;
}

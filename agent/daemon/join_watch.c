/* kubeadm says nothing for five minutes when a token has expired. So once an attempt has not set
 * kubelet up within two seconds, this takes the same steps, and changes nothing.
 *
 * The compatibility wrapper saves its own call. The real kubeadm's is read from its process, which
 * inotify tells of even if it lives for a moment. If neither was seen, the user data is read. */

#include "join_watch.h"

#include <stdio.h>

#include "nodeboot/base/log.h"
#include "nodeboot/dialect/kubeadm.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/host/owners.h"
#include "nodeboot/host/watch.h"
#include "nodeboot/load/join.h"
#include "nodeboot/spec/kubeadm.h"

#define FIRST_PROBE_USEC (2 * USEC_PER_SEC)
/* From the opening of the program until its process has its command line. */
#define EXEC_USEC (20 * USEC_PER_MSEC)
/* While the node has not joined, a script may yet install kubeadm. */
#define POLL_USEC (2 * USEC_PER_SEC)

struct JoinWatch {
    Loop *loop;
    Callback *changed;
    void *owner;
    ProblemSlot problem;
    char last_cause[64];

    const Config *base;
    bool is_overdue, has_read_user_data;
    Timer *look, *probe;
    bool look_is_due, is_probing;
    unsigned probes, last_pid;
    Arena *watch_arena, *probe_arena;
    JoinAttempt attempt; /* in the probe's arena */
};

static void report(JoinWatch *watch, const Problem *problem) {
    problem_slot_set(&watch->problem, problem);
    watch->changed(watch->owner);
}

static void end_probing(JoinWatch *watch) {
    watch->probe_arena = arena_free(watch->probe_arena);
    timer_stop(watch->probe);
    watch->is_probing = false;
    watch->probes = 0;
    *watch->last_cause = '\0';
    if (watch->problem.is_active)
        report(watch, NULL);
}

static void on_prepared(void *object, const JoinOutcome *outcome) {
    JoinWatch *watch = object;
    Arena *arena = watch->probe_arena;
    /* The join may have got on while this probe ran, and then its own Node has taken its name. */
    JoinAttempt now = join_attempt_read(arena);
    bool has_got_on =
        watch->attempt.call.data ? !now.call.data : disk_exists("", PATH_KUBEADM_CONFIG);
    if (has_got_on || outcome->has_joined || outcome->is_unreadable) {
        watch->has_read_user_data = true;
        if (outcome->has_joined && !now.is_running)
            join_attempt_forget();
        end_probing(watch);
        return;
    }
    if (outcome->problem) {
        snprintf(watch->last_cause, sizeof(watch->last_cause), "%s",
                 problem_label(arena, outcome->problem->code));
        report(watch, outcome->problem);
    } else if (now.is_running) {
        report(watch, NULL);
    } else {
        report(watch,
               problem_new(
                   arena, PROBLEM_JOIN_FAILED, "%s without setting kubelet up; %s",
                   now.call.data ? "kubeadm join has ended" : "the user data's commands have ended",
                   *watch->last_cause
                       ? arena_printf(arena, "its cause, %s, has gone since", watch->last_cause)
                       : "nodeboot finds nothing that would stop the join"));
    }
    watch->probe_arena = arena_free(watch->probe_arena);
    timer_start(watch->probe, backoff_usec(++watch->probes, 2 * USEC_PER_SEC, 60 * USEC_PER_SEC));
}

static void start_probe(void *object) {
    JoinWatch *watch = object;
    arena_free(watch->probe_arena);
    watch->probe_arena = arena_new();
    watch->attempt = join_attempt_read(watch->probe_arena);
    if (watch->attempt.call.data || watch->is_overdue)
        join_prepare(watch->loop, watch->probe_arena, &(JoinRequest){watch->attempt, watch->base},
                     on_prepared, watch);
    else
        end_probing(watch);
}

/* A relative path is not followed, since the daemon may not see the process's directory. */
static bool save_call_of(unsigned pid) {
    SCOPED_ARENA Arena *arena = arena_new();
    Strings words = process_arguments(arena, pid);
    if (!words.count)
        return false;
    Doc *call =
        join_call_new(arena, &(Strings){words.items + 1, words.count - 1}, "/nonexistent", pid);
    KubeadmSurvey survey = kubeadm_survey(arena, call);
    Error error;
    if (survey.kubeadms_own || survey.lacks_files)
        return false;
    if (join_attempt_save(call, false, &(Bytes){0}, &error) >= 0)
        return true;
    log_warning("%s", error.message);
    return false;
}

static void look_soon(void *object) {
    JoinWatch *watch = object;
    if (!watch->look_is_due)
        timer_start(watch->look, EXEC_USEC);
    watch->look_is_due = true;
}

static void renew_watches(JoinWatch *watch) {
    Arena *arena = arena_new();
    struct sd_event *event = loop_event(watch->loop);
    const char *program = kubeadm_find_binary(arena);
    Strings paths = strings_of(arena, STRINGS(PATH_KUBEADM_CALL, PATH_KUBEADM_CONFIG));
    Error error;
    if (watch_files(event, arena, "", &paths, look_soon, watch, &error) < 0 ||
        (program && watch_opening(event, arena, program, look_soon, watch, &error) < 0))
        log_debug("%s", error.message);
    arena_free(watch->watch_arena);
    watch->watch_arena = arena;
}

static void look(void *object) {
    SCOPED_ARENA Arena *arena = arena_new();
    JoinWatch *watch = object;
    unsigned pid = kubeadm_find_join();
    bool is_new = pid && pid != watch->last_pid && save_call_of(pid);
    watch->last_pid = pid;
    renew_watches(watch);
    watch->look_is_due = false;

    JoinAttempt attempt = join_attempt_read(arena);
    bool is_set_up = disk_exists("", PATH_KUBEADM_CONFIG);
    if (!attempt.call.data && (is_set_up || !watch->is_overdue || watch->has_read_user_data)) {
        /* It has set kubelet up, so its token is of no more use. */
        if (attempt.has_got_on)
            join_attempt_forget();
        end_probing(watch);
    } else if (!watch->is_probing || (is_new && !watch->probe_arena && watch->probes > 1)) {
        watch->is_probing = true;
        timer_start(watch->probe, FIRST_PROBE_USEC);
    }
    if (!is_set_up)
        timer_start(watch->look, POLL_USEC);
}

static void release(void *object) {
    JoinWatch *watch = object;
    watch->watch_arena = arena_free(watch->watch_arena);
    watch->probe_arena = arena_free(watch->probe_arena);
    config_replace(&watch->base, NULL);
}

void join_watch_update(JoinWatch *watch, const Config *base, bool is_overdue) {
    if (!config_replace(&watch->base, base) && is_overdue == watch->is_overdue)
        return;
    watch->is_overdue = is_overdue;
    if (base) {
        look_soon(watch);
        return;
    }
    end_probing(watch);
    timer_stop(watch->look);
    watch->look_is_due = false;
    release(watch);
}

ProblemSlot join_watch_report(const JoinWatch *watch) {
    return watch->problem;
}

JoinWatch *join_watch_new(Loop *loop, Arena *arena, Callback *changed, void *owner) {
    JoinWatch *watch = ARENA_NEW(arena, JoinWatch);
    *watch = (JoinWatch){.loop = loop,
                         .changed = changed,
                         .owner = owner,
                         .look = timer_new(loop, arena, look, watch),
                         .probe = timer_new(loop, arena, start_probe, watch)};
    arena_defer(arena, release, watch);
    return watch;
}

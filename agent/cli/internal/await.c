/* Waiting for the daemon to get as far as another program would have got: for a script that calls
 * bootstrap.sh or nodeadm, and for the units that have the names of nodeadm's. */

#include <unistd.h>

#include "../client.h"
#include "internal.h"
#include "nodeboot/base/log.h"
#include "nodeboot/base/problem.h"
#include "nodeboot/net/loop.h"

bool status_is_up_to_date(const Doc *status) {
    return doc_bool(doc_get(status, "upToDate"), false);
}

static bool is_kind(const Doc *problem, ProblemCode code) {
    return text_equal(doc_text_at(problem, "code"), problem_kind(code)->code);
}

/* A script that has failed only stops the node if that leaves it without settings. A program may be
 * "stuck" behind a long boothook, which a unit can sit out. A script's call may be the cause. */
static bool has_lasting_problem(const Doc *status, bool is_for_call) {
    static const ProblemCode passing[] = {PROBLEM_METADATA_UNAVAILABLE, PROBLEM_AWS_UNAVAILABLE,
                                          PROBLEM_SCRIPT_SLOW, PROBLEM_HOST_INCOMPLETE};
    DOC_EACH (problem, doc_get(status, "problems")) {
        bool may_pass =
            is_kind(problem->value, PROBLEM_SCRIPT_FAILED) && status_is_up_to_date(status);
        may_pass |= !is_for_call && text_equal(doc_text_at(problem->value, "cause"), "stuck");
        ARRAY_EACH (code, passing)
            may_pass |= is_kind(problem->value, *code);
        if (!may_pass)
            return true;
    }
    return false;
}

static bool has_step(const Doc *status, const char *name) {
    DOC_EACH (step, doc_get(status, "timeline")) {
        if (text_equal(doc_text_at(step->value, "step"), name))
            return true;
    }
    return false;
}

/* A node that has worked goes on with its last good inputs, whatever is wrong with the new ones. */
static bool has_fallen_back(const Doc *status) {
    return has_step(status, "configured") && !status_is_up_to_date(status);
}

static ExitStatus conclude(Arena *arena, const Doc *status, bool is_reached, bool is_for_call) {
    if (is_for_call)
        status_print_findings(arena, stderr, status);
    log_info("%s", doc_text_at(status, "summary"));
    if (!is_reached)
        status_print_problems(arena, stderr, status);
    return is_reached ? EXIT_GOOD : EXIT_REFUSED;
}

/* A daemon that does not answer is restarting, or has yet to listen. */
ExitStatus internal_await_status(const Invocation *invocation, StatusTest *is_reached,
                                 uint64_t deadline_usec, bool is_for_call) {
    for (int64_t revision = -1;;) {
        SCOPED_ARENA Arena *arena = arena_new();
        Error error;
        const Doc *status =
            client_next_status(invocation, arena, revision, CLIENT_TIMEOUT_USEC, &error);
        bool is_late = now_monotonic_usec() > deadline_usec;
        bool is_hopeless =
            has_lasting_problem(status, is_for_call) && (is_for_call || !has_fallen_back(status));
        if (status && (is_reached(status) || is_hopeless || is_late))
            return conclude(arena, status, is_reached(status), is_for_call);
        if (is_late)
            return fail_cannot(error.message);
        if (!status)
            usleep(CLIENT_RECONNECT_USEC);
        revision = doc_int(doc_get(status, "revision"), -1);
    }
}

/* Files that wait for a script's call count too, since that script may come after the unit. */
static bool has_files(const Doc *status) {
    return has_step(status, "configured") || status_is_up_to_date(status);
}

static bool has_kubelet(const Doc *status) {
    return has_step(status, "kubelet");
}

/* It sets no deadline, since a warm pool holds kubelet back for any length of time. */
ExitStatus internal_await(const Invocation *invocation) {
    const char *what = invocation->files.count == 1 ? invocation->files.items[0] : NULL;
    if (!TEXT_IN(what, "files", "kubelet"))
        return fail_usage(invocation->command, "await takes 'files' or 'kubelet'");
    return internal_await_status(invocation, text_equal(what, "files") ? has_files : has_kubelet,
                                 UINT64_MAX, false);
}

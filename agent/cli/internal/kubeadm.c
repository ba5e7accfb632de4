/* The compatibility wrapper for kubeadm. It takes a worker's join, and passes any other command to
 * the real program.
 *
 * The join is this process's own work, and not the daemon's. What it writes then belongs to nobody:
 * `kubeadm upgrade node` and `kubeadm reset` can change it, and a reboot needs neither the token
 * nor nodeboot. As with kubeadm, any failure is exit status 1. */

#include "nodeboot/dialect/kubeadm.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../load_question.h"
#include "internal.h"
#include "kubeadm_start.h"
#include "nodeboot/base/log.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/host/owners.h"
#include "nodeboot/offline/terminal.h"
#include "nodeboot/spec/kubeadm.h"

enum { DISCOVERY_SECONDS = 300 };

static ExitStatus refuse(const char *message) {
    log_error("%s", message);
    return EXIT_REFUSED;
}

/* The daemon knows what the user data says too. */
static const char *read_mode_setting(Arena *arena) {
    const char *published = disk_read_text(arena, "", PATH_MODE_SETTING);
    Sources sources = {arena, ""};
    AgentSettings settings = {0};
    Error ignored;
    if (!published && sources_add_settings(&sources, NULL, &ignored) >= 0)
        plan_agent_settings(arena, &sources.inputs, &settings);
    return published ? published : settings.mode;
}

/* NULL if the call is ours to take. */
static const char *why_not_ours(Arena *arena, const Doc *call, bool has_real_kubeadm) {
    const char *own = kubeadm_survey(arena, call).kubeadms_own, *setting = read_mode_setting(arena);
    if (own)
        return arena_printf(arena, "%s is the real kubeadm's work", own);
    if (disk_exists("", PATH_CONFIGURED))
        return "nodeboot has set this node up from other settings";
    if (text_equal(setting, "observe"))
        return "'mode: observe' is set";
    return has_real_kubeadm && !text_equal(setting, "manage") ? "the image has kubeadm" : NULL;
}

static ExitStatus pass_on(Arena *arena, const char *program, const Strings *arguments) {
    Strings words = strings_of(arena, STRINGS(program));
    VECTOR_EACH (argument, arguments)
        VECTOR_PUSH(arena, &words, *argument);
    VECTOR_PUSH(arena, &words, NULL);
    execv(program, (char *const *)words.items);
    Error error;
    error_set(&error, errno, "cannot run %s", program);
    return refuse(error.message);
}

/* The daemon has usually done this at boot. */
static bool switch_image(void) {
    char *const words[] = {"systemctl", "start", "nodeboot-switch@kubeadm.service", NULL};
    pid_t pid;
    int status;
    return image_state() == IMAGE_KUBEADM ||
           (posix_spawnp(&pid, *words, NULL, NULL, words, environ) == 0 &&
            waitpid(pid, &status, 0) == pid && !status);
}

/* Trying again cannot change these. A token may get its signature in a moment, and a server or
 * containerd may be starting. */
static bool is_final(ProblemCode code) {
    static const ProblemCode codes[] = {PROBLEM_USER_DATA_INVALID, PROBLEM_PROGRAM_MISSING,
                                        PROBLEM_JOINED_ELSEWHERE,  PROBLEM_SWAP_ON,
                                        PROBLEM_WRONG_CA_HASH,     PROBLEM_WRONG_TOKEN_SECRET,
                                        PROBLEM_TOKEN_FORBIDDEN,   PROBLEM_NODE_NAME_TAKEN};
    ARRAY_EACH (each, codes) {
        if (*each == code)
            return true;
    }
    return false;
}

static void print_problem(Arena *arena, const Problem *problem, bool goes_on) {
    log_error("%s: %s; %s%s", problem_label(arena, problem->code), problem->evidence,
              problem_kind(problem->code)->remedy, goes_on ? "; trying again meanwhile" : "");
}

static ExitStatus conclude(Loop *loop, Arena *arena, const JoinOutcome *outcome) {
    if (outcome->config->plan)
        print_findings(&outcome->config->plan->findings);
    if (outcome->problem) {
        print_problem(arena, outcome->problem, false);
        return EXIT_REFUSED;
    }
    Error error;
    if (outcome->has_joined)
        join_attempt_forget();
    else if (kubeadm_start_kubelet(loop, outcome->config, &error) < 0)
        return refuse(error.message);
    printf("This node has joined the cluster%s. 'nodeboot wait' returns when it is Ready.\n",
           outcome->has_joined ? " before, so nothing is changed" : "");
    return EXIT_GOOD;
}

static ExitStatus join(Loop *loop, const JoinRequest *request) {
    uint64_t start_usec = now_monotonic_usec();
    ProblemCode shown = PROBLEM_COUNT;
    for (unsigned tries = 1;; tries++) {
        SCOPED_ARENA Arena *arena = arena_new();
        JoinOutcome outcome;
        Error error;
        if (ask_for_join(loop, arena, request, &outcome, &error) < 0)
            return refuse(error.message);
        if (!outcome.problem || is_final(outcome.problem->code) ||
            now_monotonic_usec() - start_usec >
                kubeadm_timeout_usec(&outcome.config->plan->spec, "discovery", DISCOVERY_SECONDS))
            return conclude(loop, arena, &outcome);
        if (outcome.problem->code != shown)
            print_problem(arena, outcome.problem, true);
        shown = outcome.problem->code;
        if (pause_for(loop, backoff_usec(tries, 200 * USEC_PER_MSEC, 6 * USEC_PER_SEC), &error) < 0)
            return refuse(error.message);
    }
}

ExitStatus internal_kubeadm(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    char directory[PATH_MAX] = "/";
    Doc *call = join_call_new(arena, &invocation->files, getcwd(directory, sizeof(directory)),
                              (unsigned)getpid());
    const char *program = kubeadm_find(arena), *reason = why_not_ours(arena, call, program);
    if (reason && program)
        return pass_on(arena, program, &invocation->files);
    if (reason)
        return refuse(arena_printf(
            arena, "this is nodeboot's compatibility wrapper, and no real kubeadm is installed: %s",
            reason));
    if (geteuid() != 0)
        return refuse("a join has to run as root");

    Loop *loop;
    Error error;
    JoinRequest request = {{.is_by_wrapper = true}};
    if (loop_new(arena, &loop, &error) < 0 ||
        join_attempt_save(call, true, &request.attempt.call, &error) < 0)
        return refuse(error.message);
    if (!switch_image())
        return refuse("cannot give kubelet the unit that a kubeadm join needs; see 'journalctl -u "
                      "nodeboot-switch@kubeadm'");
    return join(loop, &request);
}

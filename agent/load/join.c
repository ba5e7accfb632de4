/*   kubelet's version -> plan -> joined already? -> the runtime -> discovery -> plan
 *     -> joined already? -> the node's name -> the rest of kubeadm's preflight checks
 */

#include "nodeboot/load/join.h"

#include "nodeboot/host/image.h"
#include "nodeboot/kube/cri.h"
#include "nodeboot/kube/discovery.h"
#include "nodeboot/spec/kubeadm.h"
#include "preflight.h"
#include "steps.h"

typedef struct Preparing Preparing;
typedef void JoinStep(Preparing *work);

struct Preparing {
    Loop *loop;
    Arena *arena;
    JoinRequest request;
    JoinDone *done;
    void *owner;
    Config *config;
    Timer *timer; /* runs `next`, outside any callback of a job */
    JoinStep *next;
};

static Discovery discovery_of(Config *config, const Job *job) {
    return (Discovery){.job = *job,
                       .spec = &config->plan->spec,
                       .route = config_kube_access(config, job->arena).route,
                       .results = config->arena,
                       .facts = &config->record.facts};
}

void join_discover(Config *config, const Job *job) {
    Discovery discovery = discovery_of(config, job);
    discovery_start(&discovery);
}

static void run_next_step(void *object) {
    Preparing *work = object;
    work->next(work);
}

static void go_on_with(Preparing *work, JoinStep *step) {
    work->next = step;
    timer_start(work->timer, 0);
}

/* These two may free the work. */
static void finish(Preparing *work, JoinOutcome outcome) {
    outcome.config = work->config;
    work->done(work->owner, &outcome);
}

static void fail(Preparing *work, const Problem *problem) {
    finish(work, (JoinOutcome){.problem = problem});
}

static Job job_new(Preparing *work, JobDone *done) {
    return (Job){.loop = work->loop, .arena = work->arena, .done = done, .owner = work};
}

/* False if the work has ended. */
static bool plan_and_check(Preparing *work) {
    Config *config = work->config;
    config->facts = config->record.facts;
    config->plan = plan_make(config->arena, &config->record.inputs, &config->facts, PURPOSE_BOOT,
                             SCRIPTS_ARE_READ);
    const Spec *spec = &config->plan->spec;
    bool has_errors = findings_errors(&config->plan->findings), has_joined = false;
    if (!work->request.attempt.call.data &&
        (has_errors || !spec->merged.dialect || !spec->merged.dialect->is_kubeadms)) {
        finish(work, (JoinOutcome){.is_unreadable = true});
        return false;
    }
    const Problem *problem = has_errors ? describe_refusal(config)
                                        : preflight_check_joined(work->arena, spec, &has_joined);
    if (problem || has_joined)
        finish(work, (JoinOutcome){.has_joined = has_joined, .problem = problem});
    return !problem && !has_joined;
}

static void on_name_checked(void *object, const Problem *problem) {
    Preparing *work = object;
    fail(work, problem ? problem
                       : preflight_check_machine(work->arena, &work->config->plan->spec,
                                                 &work->request.attempt));
}

static void check_name(Preparing *work) {
    if (!plan_and_check(work))
        return;
    Job job = job_new(work, on_name_checked);
    Discovery discovery = discovery_of(work->config, &job);
    discovery_check_name(&discovery, preflight_own_uuid(work->arena),
                         work->request.attempt.is_by_wrapper);
}

static void on_discovered(void *work, const Problem *problem) {
    if (problem)
        fail(work, problem);
    else
        go_on_with(work, check_name);
}

static void discover(Preparing *work) {
    Job job = job_new(work, on_discovered);
    Discovery discovery = discovery_of(work->config, &job);
    discovery.keeps_connection = !work->request.base;
    discovery_start(&discovery);
}

static void on_runtime_knocked(void *object, const HttpReply *reply) {
    Preparing *work = object;
    if (cri_outcome(work->arena, reply) == CRI_NOT_SERVED)
        fail(work, &(Problem){PROBLEM_CONTAINERD_NO_CRI,
                              "containerd runs without the CRI service, which kubelet needs"});
    else
        fail(work, problem_new(work->arena, PROBLEM_CONTAINERD_STOPPED,
                               "no container runtime answers at %s",
                               spec_runtime_socket(&work->config->plan->spec)));
}

static void on_runtime_status(void *object, const HttpReply *reply) {
    Preparing *work = object;
    CriOutcome outcome = cri_outcome(work->arena, reply);
    if (outcome == CRI_ANSWERED)
        go_on_with(work, discover);
    else if (outcome == CRI_SILENT)
        fail(work, &(Problem){PROBLEM_CONTAINERD_STUCK,
                              "containerd runs, but does not answer on its socket"});
    else
        cri_knock(work->loop, work->arena, spec_runtime_socket(&work->config->plan->spec),
                  on_runtime_knocked, work);
}

static void check_runtime(Preparing *work) {
    if (!plan_and_check(work))
        return;
    const Spec *spec = &work->config->plan->spec;
    if (kubeadm_ignores(spec, "CRI") || !spec_uses_containerd(spec))
        discover(work);
    else
        cri_ask_status(work->loop, work->arena, spec_runtime_socket(spec), true, on_runtime_status,
                       work);
}

static void on_version(void *object, const char *version, const Error *error) {
    Preparing *work = object;
    work->config->record.facts.kubelet_version = arena_strdup(work->config->arena, version);
    if (version)
        go_on_with(work, check_runtime);
    else
        fail(work, problem_new(work->arena, PROBLEM_PROGRAM_MISSING, "%s", error->message));
}

static void ask_for_version(Preparing *work) {
    Error error;
    if (work->config->record.facts.kubelet_version)
        check_runtime(work);
    else if (image_ask_version(loop_event(work->loop), work->arena, "kubelet", on_version, work,
                               &error) < 0)
        on_version(work, NULL, &error);
}

void join_prepare(Loop *loop, Arena *arena, const JoinRequest *request, JoinDone *done,
                  void *owner) {
    Config *config = config_new(arena, "");
    Record *record = &config->record;
    const Bytes *call = &request->attempt.call;
    if (call->data) {
        record->facts = (Facts){.cloud = "none", .hostname = own_host_name(config->arena)};
        image_read_facts(config->arena, "", &record->facts);
        VECTOR_PUSH(
            config->arena, &record->inputs,
            {INPUT_KUBEADM_CALL, "kubeadm join", {bytes_text(config->arena, *call), call->size}});
    } else {
        config_hold(config->arena, request->base);
        record->inputs = request->base->record.inputs;
        record->facts = request->base->facts;
        record->facts.for_mode.is_asked = false;
    }
    Preparing *work = ARENA_NEW(arena, Preparing);
    *work = (Preparing){.loop = loop,
                        .arena = arena,
                        .request = *request,
                        .done = done,
                        .owner = owner,
                        .config = config,
                        .timer = timer_new(loop, arena, run_next_step, work)};
    go_on_with(work, ask_for_version);
}

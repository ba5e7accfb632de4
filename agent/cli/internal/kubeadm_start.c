#include "kubeadm_start.h"

#include <errno.h>
#include <unistd.h>

#include "../load_question.h"
#include "../systemd_question.h"
#include "nodeboot/base/log.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/host/image.h"
#include "nodeboot/kube/kubelet.h"
#include "nodeboot/load/join.h"
#include "nodeboot/spec/kubeadm.h"

/* kubeadm's defaults. */
enum { HEALTH_SECONDS = 240, CERTIFICATE_SECONDS = 300, NODE_SECONDS = 60 };

typedef struct {
    Loop *loop;
    const Config *config;
    const Spec *spec;
    bool has_answer;
    int status; /* of the last request; 0 for none */
} Start;

static void on_reply(void *object, const HttpReply *reply) {
    Start *start = object;
    start->has_answer = true;
    start->status = reply->status;
}

static int await_reply(Start *start, Error *error) {
    start->has_answer = false;
    return loop_run_until(start->loop, &start->has_answer, error);
}

/* Each of these returns 1 once its step is reached. */
typedef int Check(Start *start, Arena *arena, Error *error);

static int is_healthy(Start *start, Arena *arena, Error *error) {
    kubelet_ping(start->loop, arena, start->spec, on_reply, start);
    int result = await_reply(start, error);
    return result < 0 ? result : start->status && start->status < 500;
}

static int has_certificate(Start *start, Arena *arena, UNUSED Error *error) {
    return disk_exists("", PATH_KUBEADM_KUBECONFIG) &&
           disk_exists("", kube_issued_certificate(arena, start->spec));
}

/* Before 1.34, `kubeadm upgrade node` learns the runtime's socket from this. */
static int has_annotated(Start *start, Arena *arena, Error *error) {
    Doc *patch = doc_new_map(arena);
    doc_set_string(doc_ensure(doc_ensure(patch, "metadata", DOC_MAP), "annotations", DOC_MAP),
                   "kubeadm.alpha.kubernetes.io/cri-socket",
                   kubeadm_setting(start->spec, "criSocket"));
    KubeAccess access = config_kube_access(start->config, arena);
    KubeClient *client = kube_client_new(&(Job){start->loop, arena}, &access);
    kube_ask(client,
             (HttpRequest){.method = "PATCH",
                           .url = kube_node_path(client),
                           .headers = strings_of(
                               arena, STRINGS("Content-Type: application/merge-patch+json")),
                           .body = json_write(arena, patch, JSON_ONE_LINE)},
             on_reply, start);
    int result = await_reply(start, error);
    return result < 0 ? result : start->status == 200;
}

static int wait_until(Start *start, Check *check, uint64_t timeout_usec, const char *what,
                      Error *error) {
    uint64_t start_usec = now_monotonic_usec();
    for (bool has_said = false;;) {
        SCOPED_ARENA Arena *arena = arena_new();
        int result = check(start, arena, error);
        uint64_t so_far_usec = now_monotonic_usec() - start_usec;
        if (result)
            return result;
        if (so_far_usec > timeout_usec)
            return error_set(error, ETIMEDOUT,
                             "'nodeboot status' says why; gave up waiting until %s", what);
        if (!has_said && (has_said = so_far_usec > 10 * USEC_PER_SEC))
            log_info("still waiting until %s; 'nodeboot status' says why", what);
        if ((result = pause_for(start->loop,
                                has_said ? USEC_PER_SEC : 20 * USEC_PER_MSEC + so_far_usec / 20,
                                error)) < 0)
            return result;
    }
}

/* kubelet would go on presenting a certificate that an earlier join has left. */
static int write_files(const Start *start, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    const char *certificate = kube_issued_certificate(arena, start->spec);
    DiskChange change = {.set_aside =
                             strings_of(arena, STRINGS(PATH_KUBEADM_KUBECONFIG, certificate)),
                         .suffix = "earlier-join",
                         .write = start->config->plan->files};
    return disk_change("", &change, error);
}

static int start_and_wait(Start *start, Error *error) {
    const Spec *spec = start->spec;
    int result = restart_unit(start->loop, unit_names[UNIT_KUBELET], error);
    if (result >= 0)
        result = wait_until(start, is_healthy,
                            kubeadm_timeout_usec(spec, "kubeletHealthCheck", HEALTH_SECONDS),
                            "kubelet is healthy", error);
    if (result >= 0)
        result = wait_until(start, has_certificate,
                            kubeadm_timeout_usec(spec, "tlsBootstrap", CERTIFICATE_SECONDS),
                            "kubelet has its client certificate", error);
    if (result >= 0 && spec->kubelet_minor < KUBEADM_INSTANCE_CONFIG_MINOR)
        result = wait_until(start, has_annotated, NODE_SECONDS * USEC_PER_SEC,
                            "the Node is registered", error);
    return result;
}

int kubeadm_start_kubelet(Loop *loop, const Config *config, Error *error) {
    Start start = {loop, config, &config->plan->spec};
    if (kernel_prepare(error) < 0)
        log_warning("%s", error->message);
    int result = write_files(&start, error);
    if (result < 0)
        return result;
    join_attempt_forget();
    result = start_and_wait(&start, error);
    unlink(PATH_KUBEADM_BOOTSTRAP_KUBECONFIG);
    return result;
}

/* The links from a node that the API server knows to one that can be used. */

#include "rules.h"

#define UNINITIALIZED_TAINT "node.cloudprovider.kubernetes.io/uninitialized"

typedef struct {
    const char *sign, *meaning;
} Sign;

/* In containerd's message about a pull. The first that matches counts. */
static const Sign pull_steps[] = {
    {"failed to authorize", " at its token"},
    {"no basic auth credentials", " at its token"},
    {"failed to resolve", " at its manifest"},
    {"failed to copy", " at a layer"},
    {"", ""},
};
static const Sign pull_reasons[] = {
    {"401 Unauthorized", ", by policy (401)"},
    {"403 Forbidden", ", by policy (403)"},
    {"no basic auth credentials", ", for want of credentials"},
    {": not found", ": the registry does not have it"},
    {"x509: ", ": the registry's certificate is not trusted"},
    {"dial tcp", ", on the network"},
    {"timeout", ", on the network"},
    {"", ""},
};

static const char *meaning_of(const Sign *signs, const char *message) {
    while (!strstr(message, signs->sign))
        signs++;
    return signs->meaning;
}

static const char *with_hint(const Observations *seen, const char *evidence) {
    const char *hint = clue_for(seen, PROBLEM_NO_HEARTBEAT);
    return hint ? arena_printf(seen->arena, "%s; %s", evidence, hint) : evidence;
}

const char *node_was_deleted(const Observations *seen) {
    return seen->node_is_absent && seen->has_joined
               ? arena_printf(
                     seen->arena,
                     "the Node %s was Ready and is gone; kubelet only registers when it starts",
                     seen->client->node_name)
               : NULL;
}

const char *node_is_absent(const Observations *seen) {
    return seen->node_is_absent
               ? with_hint(seen,
                           arena_printf(seen->arena, "kubelet has not registered a Node called %s",
                                        seen->client->node_name))
               : NULL;
}

const char *heartbeat_is_missing(const Observations *seen) {
    return seen->lacks_heartbeat ? with_hint(seen, "this kubelet has not renewed the node's lease")
                                 : NULL;
}

static const char *pod_name(Arena *arena, const Doc *pod) {
    return arena_printf(arena, "%s/%s", doc_text_at(pod, "metadata.namespace"),
                        doc_text_at(pod, "metadata.name"));
}

/* A pod that sets up the CNI has the host's directory for its config or programs. */
static const Doc *find_cni_pod(const Observations *seen) {
    DOC_EACH (pod, doc_get(seen->pods, "items")) {
        DOC_EACH (volume, doc_at(pod->value, "spec.volumes")) {
            if (strstr(doc_text_at(volume->value, "hostPath.path"), "/cni"))
                return pod->value;
        }
    }
    return NULL;
}

static bool cannot_pull(const Doc *container) {
    return TEXT_IN(doc_text_at(container, "state.waiting.reason"), "ErrImagePull",
                   "ImagePullBackOff");
}

static bool keeps_exiting(const Doc *container) {
    return doc_int(doc_get(container, "restartCount"), 0) && !doc_at(container, "state.running") &&
           doc_int(doc_at(container, "state.terminated.exitCode"), 1);
}

/* The status of a container of the pod. */
static const Doc *find_container(const Doc *pod, bool (*matches)(const Doc *container)) {
    for (const char *const *list =
             STRINGS("status.initContainerStatuses", "status.containerStatuses");
         *list; list++) {
        DOC_EACH (status, doc_at(pod, *list)) {
            if (matches(status->value))
                return status->value;
        }
    }
    return NULL;
}

const char *image_pull_fails(const Observations *seen) {
    const Doc *pod = find_cni_pod(seen), *container = find_container(pod, cannot_pull);
    if (!container)
        return NULL;
    const char *message = doc_text_at(container, "state.waiting.message");
    return arena_printf(seen->arena, "the pull of %s for the CNI's pod %s fails%s%s",
                        doc_text_at(container, "image"), pod_name(seen->arena, pod),
                        meaning_of(pull_steps, message), meaning_of(pull_reasons, message));
}

static bool waits_for_network(const Observations *seen) {
    return seen->pods &&
           (seen->lacks_network || strstr(doc_text_at(kube_ready_condition(seen->node), "message"),
                                          "NetworkPluginNotReady"));
}

const char *cni_is_missing(const Observations *seen) {
    return waits_for_network(seen) && !find_cni_pod(seen)
               ? "the runtime reports 'cni plugin not initialized', and no CNI pod is bound to "
                 "this node"
               : NULL;
}

const char *cni_is_crashing(const Observations *seen) {
    const Doc *pod = find_cni_pod(seen), *container = find_container(pod, keeps_exiting);
    return container
               ? arena_printf(seen->arena, "the container %s of the CNI's pod %s keeps exiting",
                              doc_text_at(container, "name"), pod_name(seen->arena, pod))
               : NULL;
}

const char *cni_is_slow(const Observations *seen) {
    return waits_for_network(seen)
               ? arena_printf(seen->arena, "the CNI's pod %s has not set up the node's network",
                              pod_name(seen->arena, find_cni_pod(seen)))
               : NULL;
}

const char *node_is_not_ready(const Observations *seen) {
    return seen->node && !kube_is_ready(seen->node)
               ? arena_printf(seen->arena, "the Node is not Ready: %s",
                              doc_text_at(kube_ready_condition(seen->node), "message"))
               : NULL;
}

const char *taint_lingers(const Observations *seen) {
    DOC_EACH (taint, doc_at(seen->node, "spec.taints")) {
        if (text_equal(doc_text_at(taint->value, "key"), UNINITIALIZED_TAINT))
            return "the Node is Ready, but still has the taint " UNINITIALIZED_TAINT
                   ", so no ordinary pod is scheduled to it";
    }
    return NULL;
}

const char *serving_certificate_is_pending(const Observations *seen) {
    if (!unit_is_running(&seen->kubelet.state) || seen->has_serving_certificate ||
        !doc_bool(doc_get(seen->spec->effective, "serverTLSBootstrap"), false))
        return NULL;
    return "nobody has approved kubelet's serving certificate, so logs, exec and metrics do not "
           "work";
}

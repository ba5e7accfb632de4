#include "nodeboot/kube/kubelet.h"

#include <inttypes.h>

#include "nodeboot/disk/disk.h"

/* kubelet makes this anew once its managers of CPU and memory have read their checkpoints. Device
 * plugins rely on that to notice a restart, so the path does not follow --root-dir. */
#define PATH_DEVICE_PLUGIN_SOCKET "/var/lib/kubelet/device-plugins/kubelet.sock"
/* For when the clock has stepped back. */
#define SURELY_STARTED_USEC (45 * USEC_PER_SEC)

static const char *url_of(Arena *arena, const char *address, int64_t port) {
    if (TEXT_IN(address, "", "0.0.0.0", "::"))
        address = "127.0.0.1";
    if (strchr(address, ':'))
        address = arena_printf(arena, "[%s]", address);
    return arena_printf(arena, "http://%s:%" PRId64 "/healthz", address, port);
}

void kubelet_ping(Loop *loop, Arena *arena, const Spec *spec, HttpDone *done, void *owner) {
    const Doc *config = spec->effective;
    int64_t port = doc_int(doc_get(config, "healthzPort"), 10248);
    /* Without that port the main one serves: even its refusal of plain HTTP is an answer. */
    const char *url = port ? url_of(arena, doc_text_at(config, "healthzBindAddress"), port)
                           : url_of(arena, doc_text_at(config, "address"),
                                    doc_int(doc_get(config, "port"), 10250));
    http_start(loop, arena,
               &(HttpRequest){
                   .url = url, .proxy = "", .timeout_usec = KUBELET_PING_SECONDS * USEC_PER_SEC},
               done, owner);
}

bool kubelet_has_started(uint64_t started_usec, uint64_t up_usec) {
    return up_usec > SURELY_STARTED_USEC ||
           (up_usec && disk_changed_usec(PATH_DEVICE_PLUGIN_SOCKET) > started_usec);
}

#include "nodeboot/kube/kubelet.h"

#include <inttypes.h>

static const char *url_of(Arena *arena, const char *address, int64_t port) {
    if (text_in(address, STRINGS("", "0.0.0.0", "::")))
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

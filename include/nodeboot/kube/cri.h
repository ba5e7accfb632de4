/* The calls of the container runtime's interface that a diagnosis and a pull need. They are gRPC,
 * which is HTTP/2 with a length before each protobuf message. */
#pragma once

#include "nodeboot/doc/doc.h"
#include "nodeboot/net/http.h"

void cri_ask_status(Loop *loop, Arena *arena, const char *socket, bool wants_config, HttpDone *done,
                    void *owner);
/* A request with no message. A server that lacks the service resets the stream of any other before
 * its message has gone out, and libcurl may then lose the answer. */
void cri_knock(Loop *loop, Arena *arena, const char *socket, HttpDone *done, void *owner);
void cri_ask_image(Loop *loop, Arena *arena, const char *socket, const char *image, HttpDone *done,
                   void *owner);

/* With no password, the pull is anonymous, unless containerd's config has credentials. */
typedef struct {
    const char *user, *password;
} RegistryLogin;

/* The same call as kubelet's, so the same mirrors, proxy and snapshotter apply. */
void cri_pull_image(Loop *loop, Arena *arena, const char *socket, const char *image,
                    const RegistryLogin *login, HttpDone *done, void *owner);

typedef enum { CRI_ANSWERED, CRI_NOT_SERVED, CRI_SILENT, CRI_FAILED } CriOutcome;

CriOutcome cri_outcome(Arena *arena, const HttpReply *reply);
bool cri_says_not_found(Arena *arena, const HttpReply *reply);
/* Why a call has failed, in the runtime's words. They may hold a secret. */
const char *cri_describe(Arena *arena, const HttpReply *reply);
/* From the bodies of the two replies. The config that containerd runs with may be NULL. */
Doc *cri_read_config(Arena *arena, Bytes body);
bool cri_lacks_network(Bytes body);
bool cri_has_image(Bytes body);

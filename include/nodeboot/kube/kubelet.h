/* Whether kubelet has started, and answers. That says nothing about whether it has joined. */
#pragma once

#include "nodeboot/net/http.h"
#include "nodeboot/spec/spec.h"

enum { KUBELET_PING_SECONDS = 4 };

/* Only FAULT_SILENT means that it hangs: one that is starting refuses the connection. */
void kubelet_ping(Loop *loop, Arena *arena, const Spec *spec, HttpDone *done, void *owner);

/* Whether the kubelet that began at that time of the wall clock has got through its start. It
 * answers the ping, and may renew its lease, before the checks that can still end it. */
bool kubelet_has_started(uint64_t started_usec, uint64_t up_usec);

/* Whether kubelet answers at all. That says nothing about whether it has joined. */
#pragma once

#include "nodeboot/net/http.h"
#include "nodeboot/spec/spec.h"

enum { KUBELET_PING_SECONDS = 4 };

/* Only FAULT_SILENT means that it hangs: one that is starting refuses the connection. */
void kubelet_ping(Loop *loop, Arena *arena, const Spec *spec, HttpDone *done, void *owner);

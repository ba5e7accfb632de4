/* Asking kubelet's credential providers for the login to an image's registry. */
#pragma once

#include "nodeboot/kube/cri.h"
#include "nodeboot/spec/spec.h"

/* `failure` is NULL unless a provider has failed. kubelet would then pull without it. */
typedef void LoginDone(void *owner, const RegistryLogin *login, const char *failure);

/* `spec` is kubelet's, and has to outlive the arena. `done` may be called at once. */
void registry_log_in(Loop *loop, Arena *arena, const Spec *spec, const char *image, LoginDone *done,
                     void *owner);

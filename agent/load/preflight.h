/* Those of kubeadm's preflight checks that a look at the machine decides. Each gives NULL, or what
 * stops the join. */
#pragma once

#include "nodeboot/load/join.h"

/* It may be unable to tell until discovery has given the cluster's CA. */
const Problem *preflight_check_joined(Arena *arena, const Spec *spec, bool *ret_has_joined);
const Problem *preflight_check_machine(Arena *arena, const Spec *spec, const JoinAttempt *attempt);

/* The system UUID that kubelet reports for this machine, or NULL. */
const char *preflight_own_uuid(Arena *arena);

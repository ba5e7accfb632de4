/* What the compatibility wrappers in packaging/ run, in the place of other programs. The
 * invocation's files are that program's arguments. */
#pragma once

#include "../command.h"
#include "nodeboot/plan/plan.h"

ExitStatus internal_bootstrap(const Invocation *invocation);
ExitStatus internal_ecr_credential_provider(const Invocation *invocation);
ExitStatus internal_ecr_login(const Invocation *invocation);
ExitStatus internal_leave(const Invocation *invocation);
ExitStatus internal_max_pods(const Invocation *invocation);
ExitStatus internal_nodeadm(const Invocation *invocation);

/* Hands a script's inputs to the daemon. Returns when kubelet has started, or fails with why not.
 */
ExitStatus internal_hand_over(const Invocation *invocation, const Inputs *inputs);

/* What the compatibility wrappers in packaging/ run, in the place of other programs. The
 * invocation's files are that program's arguments. */
#pragma once

#include "nodeboot/offline/command.h"
#include "nodeboot/plan/plan.h"

ExitStatus internal_await(const Invocation *invocation);
ExitStatus internal_bootstrap(const Invocation *invocation);
ExitStatus internal_ecr_credential_provider(const Invocation *invocation);
ExitStatus internal_ecr_login(const Invocation *invocation);
ExitStatus internal_kubeadm(const Invocation *invocation);
ExitStatus internal_leave(const Invocation *invocation);
ExitStatus internal_max_pods(const Invocation *invocation);
ExitStatus internal_nodeadm(const Invocation *invocation);

/* Hands a script's inputs to the daemon. Returns when kubelet has started, or fails with why not.
 */
ExitStatus internal_hand_over(const Invocation *invocation, const Inputs *inputs);

typedef bool StatusTest(const Doc *status);
StatusTest status_is_up_to_date;

/* Waits until the status passes the test. Fails with why not if it shows a problem that will not
 * pass by itself, or at the deadline. A script's call also gets the findings. */
ExitStatus internal_await_status(const Invocation *invocation, StatusTest *is_reached,
                                 uint64_t deadline_usec, bool is_for_call);

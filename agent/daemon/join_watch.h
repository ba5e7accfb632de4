/* The part that says why a `kubeadm join` does not get as far as setting kubelet up. */
#pragma once

#include "nodeboot/load/load.h"
#include "problems.h"

typedef struct JoinWatch JoinWatch;

JoinWatch *join_watch_new(Loop *loop, Arena *arena, Callback *changed, void *owner);
/* `base` is NULL unless the node is to join so. `is_overdue` says that whatever was to call kubeadm
 * has ended, and that kubelet has not been set up in this boot. */
void join_watch_update(JoinWatch *watch, const Config *base, bool is_overdue);
ProblemSlot join_watch_report(const JoinWatch *watch);

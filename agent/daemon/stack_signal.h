/* The part that tells CloudFormation whether kubelet has started. */
#pragma once

#include "nodeboot/load/config.h"
#include "problems.h"

typedef struct StackSignaller StackSignaller;

StackSignaller *stack_signaller_new(Loop *loop, Arena *arena, Callback *changed, void *owner);
/* `config` is NULL unless a signal is wanted. `has_started` is about any time in this boot. */
void stack_signaller_update(StackSignaller *signaller, const Config *config, bool has_started);
ProblemSlot stack_signaller_report(const StackSignaller *signaller);

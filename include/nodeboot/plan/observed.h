/* The plan of a node that another program has set up, and how it differs from ours. */
#pragma once

#include "nodeboot/dialect/observed.h"
#include "nodeboot/plan/plan.h"

/* The files that a snapshot (dialect/observed.h) should have, so far as those that it has tell. */
Strings snapshot_wanted(Arena *arena, const Doc *snapshot);
/* A snapshot, still without files, of a kubelet whose unit is nodeadm's or ours. */
Doc *snapshot_of_eks_unit(Arena *arena);

/* It has a spec and no files. NULL while kubelet is not set up. `ret_main_file` may be NULL. */
Plan *plan_observe(Arena *arena, const Doc *snapshot, KubeletView view, const Facts *facts,
                   const Mode *mode, const char **ret_main_file);

/* A list of {key, node, nodeboot, source, onPurpose}: each value that the snapshot's files give
 * otherwise than those of `ours` would. The two values are texts or null, with secrets hidden.
 * `onPurpose` is a reason, or null. NULL if kubelet is not set up, or past the budget. */
Doc *plan_differences(Arena *arena, const Doc *snapshot, const Plan *ours);
size_t differences_unexplained(const Doc *differences);

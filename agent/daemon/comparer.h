/* The part that counts the differences between an observed node and the one that nodeboot would
 * have made of the same user data. */
#pragma once

#include "nodeboot/load/load.h"
#include "problems.h"

typedef struct {
    bool has_counts;
    size_t unexplained, on_purpose;
    ProblemSlot refusal; /* why nodeboot would make no node; that counts as one difference */
} ComparerReport;

typedef struct Comparer Comparer;

Comparer *comparer_new(Loop *loop, Arena *arena, const LoadOptions *options, Callback *changed,
                       void *owner);
/* `base` is NULL unless there is something to compare. `snapshot` lives in `observed`, and both are
 * NULL while kubelet is not set up. */
void comparer_update(Comparer *comparer, const Config *base, const Config *observed,
                     const Doc *snapshot);
ComparerReport comparer_report(const Comparer *comparer);

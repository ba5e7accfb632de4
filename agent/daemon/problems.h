/* A problem as a plain value that a part of the daemon can keep and report. */
#pragma once

#include "nodeboot/base/problem.h"
#include "nodeboot/doc/doc.h"

/* Each has one owner, which sets it for as long as the cause lasts. */
typedef struct {
    bool is_active;
    ProblemCode code;
    char evidence[768]; /* redacted */
    uint64_t since_usec;
} ProblemSlot;

/* NULL clears it. A problem with the same code keeps its time. */
void problem_slot_set(ProblemSlot *slot, const Problem *problem);
/* Tells the journal if the problem has begun, ended or become another. */
void problem_slot_log_change(const ProblemSlot *before, const ProblemSlot *after);
/* The list for the status document. */
Doc *problem_slots_describe(Arena *arena, const ProblemSlot *const *slots, size_t count);

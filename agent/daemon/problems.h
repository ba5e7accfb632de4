/* A problem as a plain value that a part of the daemon can keep and report. */
#pragma once

#include "nodeboot/base/problem.h"
#include "nodeboot/doc/doc.h"

/* Any user of the machine gets locations and our own sentences. Root also gets the user's text. */
typedef enum { AUDIENCE_ANYONE, AUDIENCE_ROOT, AUDIENCE_COUNT } Audience;

enum { EVIDENCE_SIZE = 768 };

/* Each has one owner, which sets it for as long as the cause lasts. */
typedef struct {
    bool is_active;
    ProblemCode code;
    char evidence[EVIDENCE_SIZE], public_evidence[EVIDENCE_SIZE]; /* redacted */
    uint64_t since_usec;
} ProblemSlot;

/* NULL clears it. A problem with the same code keeps its time. */
void problem_slot_set(ProblemSlot *slot, const Problem *problem);
/* It points into the slot. */
Problem problem_slot_get(const ProblemSlot *slot);
const char *problem_slot_evidence(const ProblemSlot *slot, Audience audience);
/* Tells the journal if the problem has begun, ended or become another. */
void problem_slot_log_change(const ProblemSlot *before, const ProblemSlot *after);
/* The list for the status document. */
Doc *problem_slots_describe(Arena *arena, const ProblemSlot *const *slots, size_t count,
                            Audience audience);

/* How a problem is kept, and how it looks in the journal and in the status document. The journal
 * gets an entry with fields, so that a log shipper can match on the code. */

#include "problems.h"

#include <stdio.h>
#include <systemd/sd-journal.h>

#include "nodeboot/base/clock.h"
#include "nodeboot/base/log.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/daemon/daemon.h"
#include "nodeboot/net/loop.h"

#define PROBLEM_MESSAGE_ID "5b0d3a7e91c84f62a4e1d7c09f3b6e28"

static void log_problem(const ProblemSlot *slot) {
    SCOPED_ARENA Arena *arena = arena_new();
    const ProblemKind *kind = problem_kind(slot->code);
    const char *message = arena_printf(arena, "%s: %s; %s", problem_label(arena, slot->code),
                                       slot->evidence, kind->remedy);
    if (!log_is_journal() ||
        sd_journal_send("MESSAGE=%s", message, "PRIORITY=%d", LOG_ERR,
                        "MESSAGE_ID=" PROBLEM_MESSAGE_ID, "NODEBOOT_CODE=%s", kind->code,
                        "NODEBOOT_CAUSE=%s", kind->cause ? kind->cause : "", "NODEBOOT_LINK=%s",
                        link_name(kind->link), "NODEBOOT_EVIDENCE=%s", slot->evidence,
                        "NODEBOOT_REMEDY=%s", kind->remedy, NULL) < 0)
        log_error("%s", message);
}

static void keep_evidence(char kept[EVIDENCE_SIZE], const char *evidence) {
    SCOPED_ARENA Arena *arena = arena_new();
    /* The second pass repairs a character that the cut has split in two. */
    const char *cut =
        arena_printf(arena, "%.*s", EVIDENCE_SIZE - 1, redact_message(arena, evidence));
    snprintf(kept, EVIDENCE_SIZE, "%s", redact_message(arena, cut));
}

void problem_slot_set(ProblemSlot *slot, const Problem *problem) {
    if (!problem) {
        slot->is_active = false;
        return;
    }
    if (!slot->is_active || slot->code != problem->code)
        *slot = (ProblemSlot){true, problem->code, .since_usec = now_realtime_usec()};
    keep_evidence(slot->evidence, problem->evidence);
    keep_evidence(slot->public_evidence, problem_public_evidence(problem));
}

Problem problem_slot_get(const ProblemSlot *slot) {
    return (Problem){slot->code, slot->evidence, slot->public_evidence};
}

const char *problem_slot_evidence(const ProblemSlot *slot, Audience audience) {
    return audience == AUDIENCE_ROOT ? slot->evidence : slot->public_evidence;
}

void problem_slot_log_change(const ProblemSlot *before, const ProblemSlot *after) {
    if (before->is_active == after->is_active && before->code == after->code)
        return;
    SCOPED_ARENA Arena *arena = arena_new();
    if (before->is_active)
        log_info("problem cleared: %s", problem_label(arena, before->code));
    if (after->is_active)
        log_problem(after);
}

static bool is_repeat(const ProblemSlot *const *slots, size_t index) {
    for (size_t i = 0; i < index; i++) {
        if (slots[i]->is_active && slots[i]->code == slots[index]->code &&
            text_equal(slots[i]->evidence, slots[index]->evidence))
            return true;
    }
    return false;
}

Doc *problem_slots_describe(Arena *arena, const ProblemSlot *const *slots, size_t count,
                            Audience audience) {
    Doc *list = doc_new(arena, DOC_LIST, (Origin){0});
    for (size_t i = 0; i < count; i++) {
        if (!slots[i]->is_active || is_repeat(slots, i))
            continue;
        Doc *item = problem_describe(
            arena, &(Problem){slots[i]->code, problem_slot_evidence(slots[i], audience)});
        doc_set_string(item, "since", timestamp_format(arena, slots[i]->since_usec));
        doc_append(list, item);
    }
    return list;
}

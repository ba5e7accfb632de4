/* Adding verdicts up, and reporting the losses among them. */

#include "verdict.h"

/* A command in a loop or a function may do thousands of things. */
enum { MAX_VERDICTS_PER_COMMAND = 6 };

Verdict verdict_unsure(const Migration *migration, Fate fate, const char *what) {
    return (Verdict){fate, what,
                     arena_printf(migration->arena, "it is not known to do the same on %s",
                                  migration->target->system_name)};
}

Verdict verdict_absent(const Migration *migration, Fate fate, const char *what) {
    return (Verdict){
        fate, what,
        arena_printf(migration->arena, "%s does not have it", migration->target->system_name)};
}

Verdict verdict_waits(const Migration *migration, const char *what) {
    return (Verdict){FATE_WAITS, what,
                     arena_printf(migration->arena,
                                  "it needs kubelet or containerd, which %s only starts once "
                                  "every script has ended",
                                  migration->target->name)};
}

/* The lists are about AL2 and AL2023. With no scripts, all that is no setting is lost. */
static Verdict without_scripts(const Migration *migration, Verdict verdict) {
    if (verdict.fate == FATE_SETTING || verdict.fate == FATE_ABSENT)
        return verdict;
    if (verdict.fate <= FATE_SCRATCH)
        return (Verdict){FATE_IDLE};
    return (Verdict){FATE_LOST, verdict.what,
                     arena_printf(migration->arena,
                                  "%s runs no script, and no setting stands for it",
                                  migration->target->system_name)};
}

void outcome_add(const Migration *migration, Outcome *outcome, Verdict verdict) {
    if (!target_runs_scripts(migration->target))
        verdict = without_scripts(migration, verdict);
    Fate fate = verdict.fate;
    outcome->is_left_out |= fate >= FATE_SETTING;
    outcome->has_work |= fate >= FATE_SCRATCH && fate <= FATE_UNSURE;
    outcome->has_setting |= fate == FATE_SETTING;
    outcome->is_unsure |= fate == FATE_UNSURE;
    outcome->waits |= fate == FATE_WAITS;
    if (fate == FATE_IDLE || fate == FATE_SCRATCH || fate == FATE_SETTING)
        return;

    Verdict *least_grave = NULL;
    VECTOR_EACH (other, &outcome->verdicts) {
        if (other->fate == fate && text_equal(other->what, verdict.what))
            return;
        if (!least_grave || other->fate < least_grave->fate)
            least_grave = other;
    }
    if (outcome->verdicts.count < MAX_VERDICTS_PER_COMMAND)
        VECTOR_PUSH(migration->arena, &outcome->verdicts, verdict);
    else if (least_grave && least_grave->fate < fate)
        *least_grave = verdict;
}

/* NULL if it is no loss. */
static const char *reason_of_loss(const Verdict *verdict, const Outcome *outcome,
                                  Placement placement) {
    static const char goes_along[] = "it is part of a command that cannot stay";
    switch (verdict->fate) {
    case FATE_VARIES:
        return placement.is_kept && !outcome->is_unsure ? verdict->why : NULL;
    case FATE_SAME:
        return placement.is_kept ? NULL : goes_along;
    case FATE_UNSURE:
        return placement.is_kept ? verdict->why : goes_along;
    case FATE_ABSENT:
        /* An edit reads its file too. */
        return !outcome->has_setting && (placement.is_needed || outcome->has_work) ? verdict->why
                                                                                   : NULL;
    default:
        return verdict->why;
    }
}

void outcome_report(const Migration *migration, const Outcome *outcome, Placement placement) {
    Arena *arena = migration->arena;
    unsigned line = origin_line(placement.origin);
    /* A script's line may hold a password in a form that nobody has marked. */
    placement.origin.secret = true;
    VECTOR_EACH (verdict, &outcome->verdicts) {
        const char *why = reason_of_loss(verdict, outcome, placement);
        if (why)
            findings_warn(migration->given->findings, CODE_CONVERSION_LOSS, placement.origin,
                          "%s (%s) is %s %s", verdict->what,
                          placement.last_line > line
                              ? arena_printf(arena, "lines %u-%u", line, placement.last_line)
                              : arena_printf(arena, "line %u", line),
                          placement.is_kept ? "kept, but" : "left out:", why);
    }
}

bool report_unjudged(const Migration *migration, const char *what, Origin origin,
                     unsigned last_line) {
    Outcome outcome = {0};
    outcome_add(migration, &outcome, verdict_unsure(migration, FATE_UNSURE, what));
    outcome_report(migration, &outcome,
                   (Placement){origin, last_line, .is_kept = !outcome.is_left_out});
    return !outcome.is_left_out;
}

#include "problems.h"

#include <stdio.h>
#include <systemd/sd-journal.h>

#include "nodeboot/base/clock.h"
#include "nodeboot/base/log.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/daemon/daemon.h"
#include "nodeboot/net/loop.h"

#define PROBLEM_MESSAGE_ID "5b0d3a7e91c84f62a4e1d7c09f3b6e28"

static void log_problem(const Standing *standing) {
    SCOPED_ARENA Arena *arena = arena_new();
    const ProblemKind *kind = problem_kind(standing->code);
    const char *message = arena_printf(arena, "%s: %s; %s", problem_label(arena, standing->code),
                                       standing->evidence, kind->remedy);
    if (!log_is_journal() ||
        sd_journal_send("MESSAGE=%s", message, "PRIORITY=%d", LOG_ERR,
                        "MESSAGE_ID=" PROBLEM_MESSAGE_ID, "NODEBOOT_CODE=%s", kind->code,
                        "NODEBOOT_CAUSE=%s", kind->cause ? kind->cause : "", "NODEBOOT_LINK=%s",
                        link_name(kind->link), "NODEBOOT_EVIDENCE=%s", standing->evidence,
                        "NODEBOOT_REMEDY=%s", kind->remedy, NULL) < 0)
        log_error("%s", message);
}

void problems_set(Problems *problems, Concern concern, const Problem *problem) {
    SCOPED_ARENA Arena *arena = arena_new();
    Standing *standing = &problems->of[concern];
    if (!problem) {
        if (standing->is_present)
            log_info("no longer: %s", problem_label(arena, standing->code));
        standing->is_present = false;
        return;
    }
    bool is_new = !standing->is_present || standing->code != problem->code;
    if (is_new)
        *standing = (Standing){true, problem->code, .since_usec = now_realtime_usec()};

    /* Cut first, so that a character cut in two is corrected. */
    const char *evidence = redact_message(arena, problem->evidence);
    evidence = redact_message(
        arena, arena_printf(arena, "%.*s", (int)sizeof(standing->evidence) - 1, evidence));
    snprintf(standing->evidence, sizeof(standing->evidence), "%s", evidence);
    if (is_new)
        log_problem(standing);
}

const Standing *problems_first(const Problems *problems) {
    ARRAY_EACH (standing, problems->of) {
        if (standing->is_present)
            return standing;
    }
    return NULL;
}

Doc *problem_describe(Arena *arena, const Problem *problem) {
    const ProblemKind *kind = problem_kind(problem->code);
    Doc *item = doc_new_map(arena);
    doc_set_string(item, "code", kind->code);
    doc_set_string(item, "cause", kind->cause);
    doc_set_string(item, "link", link_name(kind->link));
    doc_set_string(item, "evidence", redact_message(arena, problem->evidence));
    doc_set_string(item, "remedy", kind->remedy);
    return item;
}

const char *problem_label_of(Arena *arena, const Doc *problem) {
    const char *cause = doc_text_at(problem, "cause");
    return arena_printf(arena, "%s%s%s", doc_text_at(problem, "code"), *cause ? "/" : "", cause);
}

Doc *problems_describe(Arena *arena, const Problems *problems) {
    Doc *list = doc_new(arena, DOC_LIST, (Origin){0});
    bool is_listed[PROBLEM_COUNT] = {0};
    ARRAY_EACH (standing, problems->of) {
        if (!standing->is_present || is_listed[standing->code])
            continue;
        is_listed[standing->code] = true;
        Doc *item = problem_describe(arena, &(Problem){standing->code, standing->evidence});
        doc_set_string(item, "since", timestamp_format(arena, standing->since_usec));
        doc_append(list, item);
    }
    return list;
}

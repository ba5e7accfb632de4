#include "nodeboot/report/problem.h"

#include "nodeboot/base/redact.h"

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

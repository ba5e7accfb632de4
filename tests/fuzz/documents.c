/* Manifests, plans and fragments, and the difference of each of their nodes from itself. */

#include "nodeboot/documents/documents.h"

#include "nodeboot/convert/diff.h"
#include "support.h"

void fuzz(Arena *arena, Bytes input) {
    DocumentOptions options = {.launcher = (Launcher)(input.size % 3),
                               .is_unasked = input.size % 5 == 0};
    Facts facts = facts_example(arena);
    const Document *document = document_read(arena, "input", input, options);
    findings_to_doc(arena, &document->findings);
    VECTOR_EACH (resource, &document->resources) {
        if ((*resource)->is_left_out)
            continue;
        Input own = (*resource)->input;
        const Plan *plan =
            plan_make(arena, &(Inputs){&own, 1, 1}, &facts, PURPOSE_EXPLAIN, SCRIPTS_ARE_TRACED);
        VECTOR_EACH (finding, &plan->findings.list)
            require(origin_line(origin_in_file(finding->origin)) <= input.size + 1,
                    "a finding is within the file");
        findings_to_doc(arena, &plan->findings);
        DiffSide side = {&own, plan};
        require(findings_errors(&plan->findings) || !doc_count(diff_nodes(arena, side, side)),
                "a node is the same as itself");
    }
}

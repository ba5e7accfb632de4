/* Renders templates for tests/cli/test_jinja.py. Standard input has a JSON object with "facts" and
 * "parts", each of which has a "type" and a "text". Prints a list of the results. */

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "dialect/al2/jinja.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"

static Doc *result_of(Arena *arena, const Facts *facts, const Doc *request) {
    Findings findings = {arena};
    Needs needs = {0};
    Part part = {source_new(arena, "user-data", bytes_of(doc_string(doc_get(request, "text")))),
                 doc_string(doc_get(request, "type"))};
    Doc *result = doc_new_map(arena);
    if (!jinja_is_template(&part))
        return result;

    const Source *rendered = jinja_render(&findings, SEVERITY_ERROR, &part, facts, &needs);
    if (rendered) {
        doc_set_string(result, "text", rendered->text.data);
        doc_set_int(result, "line", origin_line((Origin){rendered, 1}));
        return result;
    }
    const Finding *error = findings_first_error(&findings);
    doc_set_string(
        result, "error",
        arena_printf(arena, "%s: %s", origin_describe(arena, error->origin), error->message));
    doc_set_string(result, "needs", strings_join(arena, &needs.metadata, " "));
    return result;
}

int main(void) {
    SCOPED_ARENA Arena *arena = arena_new();
    Bytes text = {0};
    if (disk_read_fd(arena, STDIN_FILENO, INT_MAX, &text) < 0)
        return 2;

    const Doc *input = json_parse(arena, text);
    Findings findings = {arena};
    Facts facts = {0};
    facts_read(&findings, doc_get(input, "facts"), &facts);
    Doc *results = doc_new(arena, DOC_LIST, (Origin){0});
    DOC_EACH (request, doc_get(input, "parts"))
        doc_append(results, result_of(arena, &facts, request->value));
    fputs(json_write(arena, results, JSON_ONE_LINE), stdout);
    return findings_errors(&findings) ? 1 : 0;
}

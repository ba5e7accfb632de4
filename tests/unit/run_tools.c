/* Runs the text tools for tests/cli/test_text_tools.py. Standard input has a JSON list of runs,
 * each with its "words" and its "files", of which "-" is standard input. Prints a list of the
 * results, with texts in base64, and null for a run that is refused. */

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "dialect/tools/tools.h"
#include "nodeboot/base/budget.h"
#include "nodeboot/base/encoding.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"

typedef struct {
    ToolRun run;
    bool is_followed;
} Work;

static const char *read_file(void *files, const char *path) {
    return doc_string(doc_get(files, path ? path : "-"));
}

static void run_tool(void *context) {
    Work *work = context;
    work->is_followed = tool_run(&work->run);
}

static Doc *result_of(Arena *arena, const Doc *request) {
    Work work = {.run = {.arena = arena,
                         .words = doc_strings(arena, doc_get(request, "words")),
                         .read = read_file,
                         .owner = doc_get(request, "files")}};
    if (!budget_run(&(Findings){arena}, run_tool, &work))
        return doc_new_string(arena, "over budget", (Origin){0});
    if (!work.is_followed)
        return doc_new(arena, DOC_NULL, (Origin){0});

    Doc *result = doc_new_map(arena);
    doc_set_string(result, "output", base64_encode(arena, bytes_of(work.run.output)));
    doc_set_string(result, "edited", work.run.edited_path);
    doc_set_string(result, "backup", work.run.backup_path);
    doc_set_int(result, "status", work.run.status);
    return result;
}

int main(void) {
    SCOPED_ARENA Arena *arena = arena_new();
    Bytes text = {0};
    if (disk_read_fd(arena, STDIN_FILENO, INT_MAX, &text) < 0)
        return 2;

    const Doc *requests = json_parse(arena, text);
    Doc *results = doc_new(arena, DOC_LIST, (Origin){0});
    DOC_EACH (request, requests)
        doc_append(results, result_of(arena, request->value));
    fputs(json_write(arena, results, JSON_ONE_LINE), stdout);
    return requests ? 0 : 1;
}

/* The input is the words of a command, one a line, then an empty line and the text of every file.
 */

#include "dialect/tools/tools.h"
#include "nodeboot/base/budget.h"
#include "support.h"

static const char *read_file(void *text, UNUSED const char *path) {
    return text;
}

static void run_tool(void *context) {
    ToolRun *run = context;
    bool is_followed = tool_run(run);
    require(is_followed == (run->output != NULL), "only a run that is followed has an output");
    require(is_followed || !run->edited_path, "a run that is refused edits no file");
}

void fuzz(Arena *arena, Bytes input) {
    ToolRun run = {.arena = arena, .read = read_file};
    for (Bytes line; bytes_take_line(&input, &line) && line.size;)
        VECTOR_PUSH(arena, &run.words, bytes_text(arena, line));
    run.owner = arena_copy(arena, input.data, input.size);
    Findings findings = {arena};
    if (run.words.count && !budget_run(&findings, run_tool, &run))
        require(findings_errors(&findings) > 0, "a run that is stopped says why");
}

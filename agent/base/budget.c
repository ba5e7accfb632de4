#include "nodeboot/base/budget.h"

#include <setjmp.h>
#include <stdio.h>

#include "nodeboot/base/limits.h"

/* There is one thread, and nested runs share a budget, so there is at most one run. */
static struct {
    Arena *scope; /* the parent of the work's arenas; NULL between runs */
    jmp_buf start;
    Cost cost;
    char source[256];
    unsigned part, line;
} run;

static void end_run(void) {
    cost_count_in(NULL);
    arena_adopt_new(NULL);
    run.scope = arena_free(run.scope);
}

/* The arenas are freed before the jump, since a deferred call may refer to the work's stack. */
static void stop_work(void) {
    end_run();
    longjmp(run.start, 1);
}

static void report_excess(Findings *findings) {
    Origin origin = origin_new(NULL, run.line, 0, 0);
    if (*run.source) {
        Source *source =
            source_new(findings->arena, arena_strdup(findings->arena, run.source), bytes_of(""));
        source->part = run.part;
        origin.source = source;
    }
    if (run.cost.steps > LIMIT_STEPS)
        findings_error(findings, CODE_TOO_LARGE, origin,
                       "this input takes more than %d million steps to process",
                       LIMIT_STEPS / 1000000);
    else
        findings_error(findings, CODE_TOO_LARGE, origin,
                       "this input takes more than %zu MiB of memory to process",
                       LIMIT_MEMORY_BYTES / MIB);
    findings_help(findings, "make it smaller: shorten its longest lists, keys and loops, and put "
                            "large files in the image");
}

bool budget_run(Findings *findings, BudgetWork *work, void *context) {
    if (run.scope) {
        work(context);
        return true;
    }
    run.scope = arena_new();
    run.cost = (Cost){.on_excess = stop_work};
    budget_at((Origin){0});
    if (setjmp(run.start)) {
        report_excess(findings);
        return false;
    }
    arena_adopt_new(run.scope);
    cost_count_in(&run.cost);
    work(context);
    end_run();
    return true;
}

bool budget_try(BudgetWork *work, void *context) {
    SCOPED_ARENA Arena *scratch = arena_new();
    return budget_run(&(Findings){scratch}, work, context);
}

void budget_at(Origin origin) {
    const char *name = origin.source ? origin.source->name : "";
    size_t size = strnlen(name, sizeof(run.source) - 1);
    memcpy(run.source, name, size);
    run.source[size] = '\0';
    run.part = origin.source ? origin.source->part : 0;
    run.line = origin_line(origin);
}

Cost budget_used(void) {
    return run.cost;
}

#include "nodeboot/doc/json.h"
#include "nodeboot/offline/offline.h"
#include "nodeboot/offline/terminal.h"

static void print_verdict(Arena *arena, const Doc *report, const Plan *plan) {
    const char *dialect = doc_string(doc_get(report, "dialect")),
               *cluster = doc_string(doc_get(report, "cluster"));
    bool ok = doc_bool(doc_get(report, "ok"), false);
    printf("%s: %s: %s", doc_string(doc_get(report, "file")),
           styled(arena, stdout, ok ? STYLE_GREEN : STYLE_RED, ok ? "ok" : "refused"),
           findings_tally(arena, &plan->findings));
    if (ok)
        printf(" (%s%s%s)", dialect, cluster ? ", cluster " : "", cluster ? cluster : "");
    putchar('\n');
    fflush(stdout);
}

static ExitStatus check_file(const Invocation *invocation, const char *path, const Facts *facts,
                             Doc *reports) {
    SCOPED_ARENA Arena *arena = arena_new();
    Input input;
    if (offline_read(arena, path, &input) != EXIT_GOOD)
        return EXIT_CANNOT;

    const Plan *plan =
        plan_make(arena, &(Inputs){&input, 1, 1}, facts, PURPOSE_CHECK, SCRIPTS_ARE_READ);
    bool ok = !findings_errors(&plan->findings) &&
              !(invocation->options[OPTION_STRICT] && plan->findings.counts[SEVERITY_WARNING]);
    doc_append(reports, offline_report(reports->arena, &input, plan, ok));
    if (!invocation->options[OPTION_JSON]) {
        print_findings(arena, &plan->findings);
        print_verdict(arena, reports->last->value, plan);
    }
    return ok ? EXIT_GOOD : EXIT_REFUSED;
}

static ExitStatus run(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    const char *machine;
    Facts facts;
    ExitStatus worst = offline_facts(invocation, NULL, &facts, &machine);
    if (worst != EXIT_GOOD)
        return worst;

    Doc *result = doc_new_map(arena), *reports = doc_new(arena, DOC_LIST, result->origin);
    VECTOR_EACH (path, &invocation->files) {
        ExitStatus status = check_file(invocation, *path, &facts, reports);
        worst = status > worst ? status : worst;
    }
    doc_set_bool(result, "ok", worst == EXIT_GOOD);
    doc_set(result, "files", reports);
    if (invocation->options[OPTION_JSON])
        fputs(json_write(arena, result, JSON_INDENTED), stdout);
    else if (reports->count)
        printf("Checked for %s.\n", machine);
    return worst;
}

const Command command_check = {
    "check",
    "FILE...",
    "find every mistake in user data, before an instance is launched",
    "Checks each FILE of user data as a node would, and shows every finding. - is standard input.\n"
    "It uses no network: the machine is an example, unless the options describe it.",
    TAKES_FACTS | TAKES(OPTION_STRICT) | TAKES(OPTION_JSON),
    .min_files = 1,
    .max_files = SIZE_MAX,
    .run = run,
};

#include "client.h"
#include "nodeboot/base/problem.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/offline/terminal.h"

#define LEFT_AS_IT_WAS "Not reloaded: the node is left as it was."

typedef struct {
    ProblemCode code;
    ExitStatus status;
    const char *text;
} Outcome;

static const Outcome refusals[] = {
    {PROBLEM_USER_DATA_INVALID, EXIT_REFUSED, LEFT_AS_IT_WAS},
    {PROBLEM_RELOAD_ROLLED_BACK, EXIT_REFUSED,
     "Rolled back: the node has its last good files again."},
    {PROBLEM_ROLLBACK_FAILED, EXIT_REFUSED,
     "The node does not work with the new files, and still has them."},
};

static Outcome outcome_of_failure(const Doc *answer) {
    const DocEntry *first = doc_first(doc_get(answer, "problems"));
    ARRAY_EACH (refusal, refusals) {
        if (first &&
            text_equal(doc_text_at(first->value, "code"), problem_kind(refusal->code)->code))
            return *refusal;
    }
    return (Outcome){.status = EXIT_CANNOT, .text = LEFT_AS_IT_WAS};
}

static void print_each(const Doc *answer, const char *key, const char *lead) {
    DOC_EACH (entry, doc_get(answer, key))
        printf("%s %s\n", lead, entry->value->text);
}

static void print_preview(Arena *arena, const Doc *answer) {
    DOC_EACH (entry, doc_get(answer, "settings")) {
        const char *from = doc_string(doc_get(entry->value, "from")),
                   *to = doc_string(doc_get(entry->value, "to")),
                   *origin = doc_text_at(entry->value, "origin");
        printf("%s: %s -> %s%s\n",
               styled(arena, stdout, STYLE_BOLD, doc_text_at(entry->value, "key")),
               from ? from : "not set", to ? to : "not set",
               *origin ? styled(arena, stdout, STYLE_BLUE, arena_printf(arena, "  (%s)", origin))
                       : "");
    }
    print_each(answer, "write", "Would write");
    print_each(answer, "remove", "Would remove");
    print_each(answer, "restart", "Would restart");
    print_each(answer, "warnings", styled(arena, stdout, STYLE_YELLOW, "Warning:"));
    if (!doc_count(doc_get(answer, "restart")))
        puts(doc_count(doc_get(answer, "settings")) || doc_count(doc_get(answer, "write")) ||
                     doc_count(doc_get(answer, "remove")) || doc_count(doc_get(answer, "warnings"))
                 ? "No unit would restart for these files."
                 : "A reload would change nothing.");
}

static ExitStatus preview(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    Error error;
    const Doc *answer = client_post(invocation, "/v1/dry-run", "", 3 * CLIENT_TIMEOUT_USEC, &error);
    if (!answer || doc_get(answer, "error"))
        return fail_cannot(answer ? doc_text_at(answer, "error") : error.message);
    bool is_good = doc_bool(doc_get(answer, "ok"), false);
    if (invocation->options[OPTION_JSON]) {
        fputs(json_write(arena, answer, JSON_INDENTED), stdout);
    } else {
        status_print_findings(arena, stderr, answer);
        status_print_problems(arena, stderr, answer);
        if (is_good)
            print_preview(arena, answer);
        else
            puts("A reload would fail, and leave the node as it is.");
    }
    return is_good ? EXIT_GOOD : outcome_of_failure(answer).status;
}

static ExitStatus run(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    Error error;
    if (invocation->options[OPTION_DRY_RUN])
        return preview(invocation);
    const Doc *status = client_post(invocation, "/v1/reload", "", CLIENT_TIMEOUT_USEC, &error);
    /* Later reloads by others may keep `reloading` true for ever. */
    int64_t own = doc_int(doc_at(status, "reloads.requested"), 1);
    while (doc_bool(doc_get(status, "reloading"), false) &&
           doc_int(doc_at(status, "reloads.finished"), 0) < own)
        status = client_next_status(invocation, arena, doc_int(doc_get(status, "revision"), -1),
                                    CLIENT_TIMEOUT_USEC, &error);
    if (!status)
        return fail_cannot(error.message);

    bool is_applied = doc_bool(doc_get(status, "upToDate"), false);
    Outcome outcome = is_applied ? (Outcome){.status = EXIT_GOOD,
                                             .text = "Reloaded: the node's files are up to date."}
                                 : outcome_of_failure(status);
    if (invocation->options[OPTION_JSON]) {
        fputs(json_write(arena, status, JSON_INDENTED), stdout);
    } else {
        status_print_findings(arena, stderr, status);
        if (!is_applied)
            status_print_problems(arena, stderr, status);
        puts(outcome.text);
    }
    return outcome.status;
}

const Command command_reload = {
    "reload",
    "",
    "read every source again, and apply what has changed",
    "Makes the daemon read the user data and the local files again, and waits for the outcome. "
    "Only\n"
    "a unit whose files change is restarted. Bad input leaves the node as it is, and exits 1. So "
    "does\n"
    "input with which kubelet or containerd does not come back: it is rolled back.",
    TAKES(OPTION_DRY_RUN) | TAKES(OPTION_SOCKET) | TAKES(OPTION_JSON),
    .run = run,
};

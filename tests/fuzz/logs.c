/* Other programs' output: console logs for `why`, and lines that become evidence. */

#include "cli/console_log.h"
#include "nodeboot/base/budget.h"
#include "nodeboot/base/redact.h"
#include "support.h"

typedef struct {
    Arena *arena;
    Bytes text;
    Strings secrets;
} Learning;

static void learn(void *context) {
    Learning *learning = context;
    redact_learn_text(learning->arena, &learning->secrets, learning->text);
}

void fuzz(Arena *arena, Bytes input) {
    ConsoleLogs logs = {0};
    console_logs_open(arena, input, &logs);
    VECTOR_EACH (log, &logs) {
        DOC_EACH (problem, doc_get(console_log_verdict(arena, log->text), "problems"))
            require(text_is_plain(doc_text_at(problem->value, "evidence")),
                    "it cannot drive a terminal");
    }
    Learning learning = {arena, input};
    if (budget_try(learn, &learning))
        require(text_is_plain(redact_evidence(arena, input.data, &learning.secrets)),
                "evidence is one line of text");
}

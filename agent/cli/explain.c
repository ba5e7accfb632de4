/* `explain` on a node, where it needs no file. */

#include "nodeboot/offline/explain.h"

#include <unistd.h>

#include "client.h"
#include "nodeboot/base/log.h"

static ExitStatus run(const Invocation *invocation) {
    const Strings *words = &invocation->files;
    const char *word = words->count ? words->items[0] : "";
    if (words->count == 2 || text_equal(word, "-") || access(word, F_OK) == 0)
        return command_explain_file.run(invocation);

    Error error;
    const Doc *settings = doc_get(client_get(invocation, "/v1/config", &error), "settings");
    if (settings)
        return explain_settings(invocation, settings, word);
    ExitStatus status = fail_cannot(error.message);
    if (*word)
        log_error("there is no file '%s' either", word);
    return status;
}

const Command command_explain = {
    "explain",
    "[FILE] [KEY]",
    EXPLAIN_SUMMARY,
    "Shows the settings that result from the user data in FILE, or without one, those of the "
    "running\n"
    "node. KEY picks those whose key holds it, in any letter case. Secrets are hidden.",
    TAKES_DOCUMENTS | TAKES(OPTION_SOCKET) | TAKES(OPTION_JSON),
    .max_files = 2,
    .run = run,
};

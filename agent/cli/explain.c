#include <unistd.h>

#include "client.h"
#include "nodeboot/base/log.h"
#include "nodeboot/doc/json.h"
#include "offline.h"
#include "terminal.h"

enum { SHOWN_BYTES = 100 };

static ExitStatus settings_of_file(const Invocation *invocation, const char *path,
                                   const Doc **ret_settings) {
    Arena *arena = invocation->arena;
    Facts *facts = ARENA_NEW(arena, Facts);
    const char *machine;
    Input input;
    ExitStatus status = offline_facts(invocation, NULL, facts, &machine);
    if (status != EXIT_GOOD || (status = offline_read(arena, path, &input)) != EXIT_GOOD)
        return status;

    const Plan *plan =
        plan_make(arena, &(Inputs){&input, 1, 1}, facts, PURPOSE_EXPLAIN, SCRIPTS_ARE_READ);
    print_findings(arena, &plan->findings);
    if (findings_errors(&plan->findings))
        return EXIT_REFUSED;
    if (!invocation->options[OPTION_FACTS])
        log_info("note: explained for %s", machine);
    *ret_settings = spec_describe(arena, &plan->spec);
    return EXIT_GOOD;
}

static ExitStatus settings_of_node(const Invocation *invocation, const Doc **ret_settings) {
    Error error;
    *ret_settings = doc_get(client_get(invocation, "/v1/config", &error), "settings");
    return *ret_settings ? EXIT_GOOD : fail_cannot(error.message);
}

static const char *show_value(Arena *arena, const Doc *item) {
    const Doc *value = doc_get(item, "value");
    const char *text = doc_string(value) && *value->text
                           ? value->text
                           : text_trim(arena, json_write(arena, value, JSON_ONE_LINE));
    if (strlen(text) <= SHOWN_BYTES || strchr(text, ' ') || *text == '-')
        return text;
    return arena_printf(arena, "%.*s...", (int)bytes_utf8_prefix((Bytes){text, SHOWN_BYTES / 2}),
                        text);
}

static void print_setting(Arena *arena, const Doc *setting) {
    printf("%s = %s  %s\n", styled(arena, stdout, STYLE_BOLD, doc_text_at(setting, "key")),
           show_value(arena, setting),
           styled(arena, stdout, STYLE_BLUE,
                  arena_printf(arena, "(%s)", doc_text_at(setting, "origin"))));
    DOC_EACH (loser, doc_get(setting, "overrode"))
        printf("    overrode %s  (%s)\n", show_value(arena, loser->value),
               doc_text_at(loser->value, "origin"));
}

static ExitStatus run(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    const Strings *words = &invocation->files;
    bool has_file =
        words->count == 2 ||
        (words->count && (text_equal(words->items[0], "-") || access(words->items[0], F_OK) == 0));
    const char *key = words->count > has_file ? words->items[has_file] : "";
    const Doc *settings = NULL;
    ExitStatus status = has_file ? settings_of_file(invocation, words->items[0], &settings)
                                 : settings_of_node(invocation, &settings);
    if (status == EXIT_CANNOT && !has_file && *key)
        log_error("there is no file '%s' either", key);
    if (status != EXIT_GOOD)
        return status;

    Doc *result = doc_new_map(arena), *matches = doc_ensure(result, "settings", DOC_LIST);
    DOC_EACH (setting, settings) {
        if (!strcasestr(doc_text_at(setting->value, "key"), key))
            continue;
        doc_append(matches, setting->value);
        if (!invocation->options[OPTION_JSON])
            print_setting(arena, setting->value);
    }
    if (invocation->options[OPTION_JSON])
        fputs(json_write(arena, result, JSON_INDENTED), stdout);
    if (!matches->count)
        log_error("no setting's key holds '%s'%s", key,
                  has_file ? "" : ", and there is no such file");
    return matches->count ? EXIT_GOOD : EXIT_REFUSED;
}

const Command command_explain = {
    "explain",
    "[FILE] [KEY]",
    "show each setting, where it came from, and what it overrode",
    "Shows the settings that result from the user data in FILE, or without one, those of the "
    "running\n"
    "node. KEY picks those whose key holds it, in any letter case. Secrets are hidden.",
    TAKES_FACTS | TAKES(OPTION_SOCKET) | TAKES(OPTION_JSON),
    .max_files = 2,
    .run = run,
};

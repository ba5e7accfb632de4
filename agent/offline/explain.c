#include "nodeboot/offline/explain.h"

#include "nodeboot/base/budget.h"
#include "nodeboot/base/log.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/offline/offline.h"
#include "nodeboot/offline/terminal.h"

enum { SHOWN_BYTES = 100 };

typedef struct {
    Arena *arena;
    FILE *stream; /* that it is for, or NULL for a file */
    bool is_json;
    const char *key;
    const Spec *spec;    /* of a file */
    const Doc *settings; /* or of the running node */
    const char *text;
    size_t match_count;
} Explanation;

static ExitStatus spec_of_file(const Invocation *invocation, const char *path,
                               const Spec **ret_spec) {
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
    *ret_spec = &plan->spec;
    return EXIT_GOOD;
}

static const char *show_value(Arena *arena, const Doc *item) {
    const Doc *value = doc_get(item, "value");
    const char *text = doc_string(value) && *value->text
                           ? value->text
                           : text_trim(arena, json_write(arena, value, JSON_ONE_LINE));
    if (strlen(text) <= SHOWN_BYTES || strchr(text, ' ') || *text == '-')
        return text;
    return text_shorten(arena, text, SHOWN_BYTES / 2);
}

static void add_setting(Buffer *out, FILE *stream, const Doc *setting) {
    SCOPED_ARENA Arena *arena = arena_new();
    buffer_printf(out, "%s = %s  %s\n",
                  styled(arena, stream, STYLE_BOLD, doc_text_at(setting, "key")),
                  show_value(arena, setting),
                  styled(arena, stream, STYLE_BLUE,
                         arena_printf(arena, "(%s)", doc_text_at(setting, "origin"))));
    DOC_EACH (loser, doc_get(setting, "overrode"))
        buffer_printf(out, "    overrode %s  (%s)\n", show_value(arena, loser->value),
                      doc_text_at(loser->value, "origin"));
}

/* Each setting repeats the keys above it, so this can be far larger than the input. */
static void write_explanation(void *context) {
    Explanation *explanation = context;
    Arena *arena = explanation->arena;
    bool is_json = explanation->is_json;
    const Doc *settings =
        explanation->spec ? spec_describe(arena, explanation->spec) : explanation->settings;
    Doc *result = doc_new_map(arena), *matches = doc_ensure(result, "settings", DOC_LIST);
    Buffer lines = {arena};
    DOC_EACH (setting, settings) {
        if (!strcasestr(doc_text_at(setting->value, "key"), explanation->key))
            continue;
        doc_append(matches, setting->value);
        if (!is_json)
            add_setting(&lines, explanation->stream, setting->value);
    }
    explanation->match_count = matches->count;
    explanation->text = is_json ? json_write(arena, result, JSON_INDENTED) : buffer_text(&lines);
}

const char *explain_spec(Arena *arena, const Spec *spec) {
    Explanation explanation = {.arena = arena, .key = "", .spec = spec};
    return budget_try(write_explanation, &explanation) ? explanation.text : NULL;
}

static ExitStatus print_explanation(const Invocation *invocation, Explanation explanation,
                                    const char *or_else) {
    explanation.arena = invocation->arena;
    explanation.stream = stdout;
    explanation.is_json = invocation->options[OPTION_JSON];
    if (!budget_try(write_explanation, &explanation)) {
        log_error("the settings are too many or too long to list; 'nodeboot render' writes the "
                  "files that they make");
        return EXIT_REFUSED;
    }
    fputs(explanation.text, stdout);
    if (!explanation.match_count)
        log_error("no setting's key holds '%s'%s", explanation.key, or_else);
    return explanation.match_count ? EXIT_GOOD : EXIT_REFUSED;
}

ExitStatus explain_settings(const Invocation *invocation, const Doc *settings, const char *key) {
    return print_explanation(invocation, (Explanation){.key = key, .settings = settings},
                             ", and there is no such file");
}

static ExitStatus run(const Invocation *invocation) {
    const Strings *words = &invocation->files;
    Explanation explanation = {.key = words->count > 1 ? words->items[1] : ""};
    ExitStatus status = spec_of_file(invocation, words->items[0], &explanation.spec);
    return status == EXIT_GOOD ? print_explanation(invocation, explanation, "") : status;
}

const Command command_explain_file = {
    "explain",
    "FILE [KEY]",
    EXPLAIN_SUMMARY,
    "Shows the settings that result from the user data in FILE. KEY picks those whose key holds "
    "it,\n"
    "in any letter case. Secrets are hidden.",
    TAKES_FACTS | TAKES(OPTION_JSON),
    .min_files = 1,
    .max_files = 2,
    .run = run,
};

#include "nodeboot/offline/explain.h"

#include "files.h"
#include "nodeboot/base/budget.h"
#include "nodeboot/base/log.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/offline/terminal.h"

enum { SHOWN_BYTES = 100 };

/* The settings of a resource, or of the running node. */
typedef struct {
    const char *name; /* may be NULL */
    const Spec *spec;
    const Doc *settings;
} Subject;

typedef struct {
    Arena *arena;
    FILE *stream; /* that it is for, or NULL for a file */
    bool is_json;
    const char *key;
    VECTOR(Subject) subjects;
    const char *text;
    size_t match_count;
} Explanation;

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
    Doc *result = doc_new_map(arena), *matches = doc_ensure(result, "settings", DOC_LIST);
    Buffer lines = {arena};
    VECTOR_EACH (subject, &explanation->subjects) {
        if (explanation->subjects.count > 1)
            buffer_printf(&lines, "%s# %s\n", lines.size ? "\n" : "",
                          redact_message(arena, subject->name));
        DOC_EACH (setting,
                  subject->spec ? spec_describe(arena, subject->spec) : subject->settings) {
            if (!strcasestr(doc_text_at(setting->value, "key"), explanation->key))
                continue;
            if (subject->name)
                doc_set_string(setting->value, "resource", subject->name);
            doc_append(matches, setting->value);
            if (!is_json)
                add_setting(&lines, explanation->stream, setting->value);
        }
    }
    explanation->match_count = matches->count;
    explanation->text = is_json ? json_write(arena, result, JSON_INDENTED) : buffer_text(&lines);
}

const char *explain_spec(Arena *arena, const Spec *spec) {
    Explanation explanation = {
        .arena = arena, .key = "", .subjects = {&(Subject){.spec = spec}, 1, 1}};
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
    return print_explanation(
        invocation, (Explanation){.key = key, .subjects = {&(Subject){.settings = settings}, 1, 1}},
        ", and there is no such file");
}

static ExitStatus run(const Invocation *invocation) {
    const Strings *words = &invocation->files;
    Explanation explanation = {.key = words->count > 1 ? words->items[1] : ""};
    Arena *arena = invocation->arena;
    MachineOptions options;
    Nodes nodes;
    ExitStatus status = machines_read_options(invocation, NULL, false, &options);
    if (status != EXIT_GOOD ||
        (status = files_read_nodes(&options, words->items[0], &nodes)) != EXIT_GOOD)
        return status;
    VECTOR_EACH (node, &nodes) {
        const char *name = node->resource->name;
        const Plan *plan = files_plan_node(arena, node, SCRIPTS_ARE_READ);
        if (findings_errors(&plan->findings))
            return EXIT_REFUSED;
        if (!invocation->options[OPTION_FACTS])
            log_info("note: explained %s%sfor %s", name ? name : "", name ? " " : "",
                     machine_describe(arena, node->machine));
        VECTOR_PUSH(arena, &explanation.subjects, {name, &plan->spec});
    }
    return print_explanation(invocation, explanation, "");
}

const Command command_explain_file = {
    "explain",
    "FILE [KEY]",
    EXPLAIN_SUMMARY,
    "Shows the settings that result from the user data in FILE. KEY picks those whose key holds "
    "it,\n"
    "in any letter case. Secrets are hidden.",
    TAKES_DOCUMENTS | TAKES(OPTION_JSON),
    .min_files = 1,
    .max_files = 2,
    .run = run,
};

/* nodeadm's `init`, `config check` and `config dump`. */

#include <errno.h>

#include "../cloud_question.h"
#include "internal.h"
#include "nodeboot/base/budget.h"
#include "nodeboot/base/log.h"
#include "nodeboot/dialect/node_config.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/offline/terminal.h"
#include "nodeboot/sources/sources.h"

typedef struct {
    const char *command, *output;
    Strings sources;
} Usage;

static bool parse(const Invocation *invocation, Usage *usage) {
    Arena *arena = invocation->arena;
    const Strings *arguments = &invocation->files;
    Strings words = {0};
    for (size_t i = 0; i < arguments->count; i++) {
        const char *name, *value = text_cut(arena, arguments->items[i], '=', &name);
        if (*name != '-') {
            VECTOR_PUSH(arena, &words, arguments->items[i]);
            continue;
        }
        /* Before the command, -d is --development, which takes no value. */
        if (text_equal(name, "--development") || (text_equal(name, "-d") && !words.count))
            continue;
        if (!value && ++i == arguments->count)
            return false;
        value = value ? value : arguments->items[i];
        if (TEXT_IN(name, "-c", "--config-source"))
            VECTOR_PUSH(arena, &usage->sources, value);
        else if (TEXT_IN(name, "-o", "--config-output"))
            usage->output = value;
        else if (TEXT_IN(name, "-s", "--skip", "-d", "--daemon", "--config-cache"))
            log_warning(
                "%s has no effect: nodeboot writes whatever has changed, and starts both units",
                name);
        else
            return false;
    }
    usage->command = strings_join(arena, &words, " ");
    if (!usage->sources.count)
        VECTOR_PUSH(arena, &usage->sources, "imds://user-data");
    return TEXT_IN(usage->command, "init", "config check", "config dump");
}

static ExitStatus add_source(const Invocation *invocation, const char *source, bool needs_user_data,
                             Sources *sources) {
    Arena *arena = invocation->arena;
    const char *path = text_after(source, "file://");
    Error error;

    if (path) {
        int result = sources_add_given(sources, path, INPUT_NODEADM_INIT, &error);
        if (result == -EISDIR)
            result = sources_add_directory(sources, path, INPUT_NODEADM_INIT, &error);
        return result < 0 ? fail_cannot(error.message) : EXIT_GOOD;
    }
    if (!text_after(source, "imds://"))
        return fail_usage(NULL, "a source starts with file:// or imds://, unlike '%s'", source);

    CloudQuestion *question = ARENA_NEW(arena, CloudQuestion);
    ExitStatus status = needs_user_data ? question_prepare(invocation, question) : EXIT_GOOD;
    if (needs_user_data && status == EXIT_GOOD)
        status = question_fetch(question);
    VECTOR_PUSH(
        arena, &sources->inputs,
        {INPUT_NODEADM_INIT, "user-data", needs_user_data ? question->user_data : bytes_of("")});
    return status;
}

static ExitStatus check(Arena *arena, const Inputs *inputs) {
    Facts facts = facts_example(arena);
    /* The scripts are left alone: one of them is most likely the caller. */
    const Plan *plan = plan_make(arena, inputs, &facts, PURPOSE_CHECK, SCRIPTS_HAVE_RUN);
    print_findings(&plan->findings);
    return findings_errors(&plan->findings) ? EXIT_REFUSED : EXIT_GOOD;
}

typedef struct {
    const Inputs *inputs;
    Findings findings;
    const char *text;
} Dump;

static void merge_inputs(void *context) {
    Dump *dump = context;
    Findings *findings = &dump->findings;
    Doc *merged = NULL;
    VECTOR_EACH (input, dump->inputs) {
        budget_at((Origin){&(Source){input->name}});
        Parts parts = userdata_open(findings, input->name, input->data);
        merged = node_config_merge(findings, merged, &parts);
    }
    if (merged)
        dump->text = json_write(findings->arena, merged, JSON_ONE_LINE);
    else
        findings_error(findings, CODE_NO_CLUSTER, (Origin){0}, "no source has a NodeConfig");
}

static ExitStatus dump(Arena *arena, const Inputs *inputs, const char *output) {
    Dump result = {inputs, {arena}};
    bool is_whole = budget_run(&result.findings, merge_inputs, &result);
    print_findings(&result.findings);
    if (!is_whole || findings_errors(&result.findings))
        return EXIT_REFUSED;

    const char *text = result.text;
    if (!output)
        return fputs(text, stdout) < 0 ? EXIT_CANNOT : EXIT_GOOD;
    File file = {*output == '/' ? output : arena_printf(arena, "/proc/self/cwd/%s", output),
                 bytes_of(text), MODE_SECRET};
    Error error;
    return disk_write_file("", file, &error) < 0 ? fail_cannot(error.message) : EXIT_GOOD;
}

ExitStatus internal_nodeadm(const Invocation *invocation) {
    Usage usage = {0};
    if (!parse(invocation, &usage)) {
        log_error("usage: nodeadm init | config check | config dump [-o FILE]; each takes -c "
                  "file://PATH or -c imds://user-data");
        return EXIT_USAGE;
    }
    bool is_init = text_equal(usage.command, "init");
    Sources sources = {invocation->arena, "", .may_block = true};
    VECTOR_EACH (source, &usage.sources) {
        ExitStatus status = add_source(invocation, *source, !is_init, &sources);
        if (status != EXIT_GOOD)
            return status;
    }
    Findings notes = {invocation->arena};
    sources_note_skipped(&sources, &notes);
    print_findings(&notes);
    Inputs inputs = sources.inputs;
    if (!inputs.count)
        VECTOR_PUSH(invocation->arena, &inputs, {INPUT_NODEADM_INIT, "nodeadm", bytes_of("")});

    if (is_init)
        return internal_hand_over(invocation, &inputs);
    return text_equal(usage.command, "config check")
               ? check(invocation->arena, &inputs)
               : dump(invocation->arena, &inputs, usage.output);
}

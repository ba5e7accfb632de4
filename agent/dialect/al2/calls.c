/* A script's calls of the programs that nodeboot stands in for. */

#include <inttypes.h>

#include "../primary.h"
#include "al2.h"
#include "nodeboot/dialect/max_pods.h"

static Doc *environment_of(const Shell *shell, bool (*is_used)(const char *name)) {
    Doc *environment = doc_new_map(shell->arena);
    TABLE_EACH(variable, shell->state.tables[TABLE_EXPORTED]) {
        const Value *value =
            is_used(variable.name) ? variable_exported(shell, variable.name) : NULL;
        if (value)
            doc_set(environment, variable.name, value_to_doc(shell->arena, value));
    }
    return environment;
}

bool calls_begin(Shell *shell, Origin origin, const char *what, const Value *doubt) {
    Scripts *scripts = scripts_of(shell);
    scripts_add_step(shell, (Step){STEP_CALL}, (Arguments){0});
    shell_print(shell, shell_unknown(shell, "the output of %s", what));
    shell_set_status(shell, 0);
    doubt = doubt ? doubt : shell_doubt(shell);
    /* A loop reaches the same call again and again. */
    if (doubt && !(scripts->tried_call && scripts->reading->partial))
        scripts_refuse(scripts, origin,
                       arena_printf(shell->arena, "whether this call of %s is made", what), doubt);
    scripts->tried_call = true;
    return !doubt;
}

static void forget_files_of_call(Shell *shell) {
    const Value *unknown = shell_unknown(shell, "what bootstrap.sh writes", NULL);
    // NOLINTNEXTLINE(bugprone-suspicious-missing-comma): one path is joined from two macros.
    for (const char *const *path = CALL_WRITTEN_PATHS; *path; path++)
        file_set(shell, shell_text(shell, *path), unknown, false);
    const char *drop_in = edits_extra_drop_in(scripts_of(shell)->edits);
    if (drop_in && !shell->race)
        file_set(shell, shell_text(shell, CALL_EXTRA_DROP_IN), shell_text(shell, drop_in), false);
}

/* The earlier cluster's name still counts, so that two clusters are noticed. */
static void drop_earlier_call(Scripts *scripts, Origin origin) {
    Reading *reading = scripts->reading;
    Layer *earlier = scripts->called;
    findings_warn(reading->findings, CODE_REPEATED_CALL, origin,
                  "bootstrap.sh was already called at %s; this call replaces that one, whose "
                  "options are lost",
                  origin_describe(reading->arena, earlier->origin));
    layer_set(reading_add_layer(reading, NULL, earlier->origin), SETTING_CLUSTER_NAME,
              earlier->settings[SETTING_CLUSTER_NAME]);
    *earlier = *layer_new(reading->findings, NULL, earlier->origin);
}

static void call_bootstrap(Shell *shell, Origin origin, Arguments arguments) {
    Scripts *scripts = scripts_of(shell);
    Arena *arena = shell->arena;
    scripts->just_called = "bootstrap.sh";
    if (!calls_begin(shell, origin, "bootstrap.sh", scripts->trust))
        return;

    Doc *words = doc_new(arena, DOC_LIST, origin);
    for (size_t i = 0; i < arguments.count; i++)
        doc_append(words, value_to_doc(arena, arguments.items[i]));
    if (scripts->called)
        drop_earlier_call(scripts, origin);
    else
        scripts->files_at_call = scripts_changed_files(shell);
    const Value *directory = shell_get(shell, TABLE_SETTINGS, "directory");
    BootstrapCall call = {words, environment_of(shell, call_uses_variable), scripts->files_at_call,
                          value_text(arena, directory), scripts->passed_arguments};
    scripts->called = scripts->current->layer;
    scripts->called->origin = origin;
    scripts->called->dialect = &al2_dialect;
    scripts->trust = shell->trust;
    bootstrap_call(scripts->edits, &call, scripts->called);
    forget_files_of_call(shell);
}

/* Once it is edited, bootstrap.sh is followed as any script is, up to its last line. */
static bool run_bootstrap(Shell *shell, Arguments arguments, bool is_sourced) {
    Scripts *scripts = scripts_of(shell);
    Origin origin = arguments.items[0]->origin.source == shell->at.source
                        ? arguments.items[0]->origin
                        : shell->at;
    const Value *content = file_content(shell, shell_text(shell, BOOTSTRAP_PATH));
    if (file_is_as_shipped(shell, BOOTSTRAP_PATH) && !is_sourced) {
        call_bootstrap(shell, origin, arguments_from(arguments, 1));
    } else if (is_unknown(content)) {
        if (calls_begin(shell, origin, "bootstrap.sh", NULL))
            scripts_refuse(scripts, origin, "what bootstrap.sh does", content);
    } else {
        trace_mark_setting(scripts->reading->trace, BOOTSTRAP_PATH);
        scripts->wrapper_start = origin;
        for (size_t i = 2; i < arguments.count; i++) {
            if (text_equal(argument_text(arguments, i - 1), "--kubelet-extra-args"))
                scripts->passed_arguments = value_to_doc(shell->arena, arguments.items[i]);
        }
        return false;
    }
    return true;
}

static bool run_calculator(Shell *shell, Arguments arguments) {
    Arena *arena = shell->arena;
    Strings words = {0};
    for (size_t i = 1; i < arguments.count; i++)
        VECTOR_PUSH(arena, &words, arguments.items[i]->text);
    Doc *environment = environment_of(shell, max_pods_uses_variable);
    bool is_known = !arguments_unknown(arguments, arguments.count, 0) && !shell->state.lost;
    DOC_EACH (variable, environment)
        is_known &= doc_is(variable->value, DOC_STRING);

    MaxPodsQuestion question;
    int64_t pods;
    const Value *unknown = shell_unknown(shell, "the answer of max-pods-calculator.sh", NULL);
    scripts_add_step(shell, (Step){STEP_LOOK_UP}, arguments);
    if (is_known && !max_pods_parse(&words, environment, &question)) {
        findings_warn(shell->machine->findings, CODE_SCRIPT_MISTAKE, shell->at,
                      "with these arguments, max-pods-calculator.sh fails and prints no number");
        findings_help(shell->machine->findings,
                      "it needs --cni-version, and --instance-type or --instance-type-from-imds");
        shell->state.status = (Status){STATUS_FAILED, .why = unknown};
    } else if (is_known && max_pods_answer(&question, scripts_of(shell)->reading->facts, &pods)) {
        shell_print(shell, shell_text(shell, arena_printf(arena, "%" PRId64 "\n", pods)));
        shell_set_status(shell, 0);
    } else {
        shell_print(shell, unknown);
        shell_expect(shell, EXPECT_SUCCESS, unknown);
    }
    return true;
}

static void take_init_config(Shell *shell, const Value *word) {
    Scripts *scripts = scripts_of(shell);
    const Value *path = file_path(shell, word);
    /* The drop-ins are read in any case. */
    if (is_text(path) &&
        text_after(arena_printf(shell->arena, "%s/", path->text), NODEADM_DROP_INS))
        return;
    const Value *content = file_read(shell, path);
    if (is_unknown(content)) {
        scripts_refuse(scripts, shell->at, "what 'nodeadm init' is given", content);
        return;
    }
    trace_mark_setting(scripts->reading->trace, path->text);
    VECTOR_PUSH(
        shell->arena, &scripts->init_configs,
        source_embed(shell->arena, content->origin, path->text, value_text(shell->arena, content)));
}

/* Without a file, `nodeadm init` only repeats what the user data has said. */
static bool run_nodeadm(Shell *shell, Arguments arguments) {
    Values files = {0};
    bool is_init = false;
    for (size_t i = 1; i < arguments.count; i++) {
        const Value *word = arguments.items[i];
        const char *path = strstr(word->text, "file://");
        is_init |= text_equal(word->text, "init");
        if (path && is_text(word))
            word = value_of(shell->arena, path + strlen("file://"), word->origin);
        else if (path)
            word = value_because(shell->arena, word, path + strlen("file://"),
                                 word->traits & HAS_NAME);
        if (path || is_unknown(word))
            VECTOR_PUSH(shell->arena, &files, word);
    }
    if (!is_init || !files.count)
        return false;
    if (!calls_begin(shell, shell->at, "nodeadm", NULL))
        return true;
    /* Each call takes the place of the one before. */
    scripts_of(shell)->init_configs.count = 0;
    VECTOR_EACH (file, &files)
        take_init_config(shell, *file);
    return true;
}

bool calls_run(Shell *shell, const char *program, Arguments arguments, bool is_sourced) {
    Scripts *scripts = scripts_of(shell);
    if (text_equal(program, BOOTSTRAP_PATH))
        return run_bootstrap(shell, arguments, is_sourced);
    if (text_equal(program, "nodeboot") && scripts->wrapper_start.source &&
        text_equal(argument_text(arguments, 1), "internal") &&
        text_equal(argument_text(arguments, 2), "bootstrap")) {
        call_bootstrap(shell, scripts->wrapper_start, arguments_from(arguments, 3));
        return true;
    }
    if (text_equal(program, "/etc/eks/max-pods-calculator.sh") && !is_sourced &&
        !shell_get(shell, TABLE_FILES, program))
        return run_calculator(shell, arguments);
    return text_equal(program, "nodeadm") && run_nodeadm(shell, arguments);
}

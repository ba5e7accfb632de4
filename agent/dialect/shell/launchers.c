/* Programs whose job is to start another. */

#include "shell.h"

/* Skips the program's name and options. Those in `with_value` take the next argument too. */
static Arguments after_options(Arguments arguments, const char *const *with_value) {
    size_t i = 1;
    for (const char *text; (text = argument_text(arguments, i)) && *text == '-';)
        i += text_in(text, with_value) ? 2 : 1;
    return arguments_from(arguments, i);
}

static bool has_argument(Arguments arguments, Arguments rest, const char *const *wanted) {
    for (size_t i = 1; i < arguments.count - rest.count; i++) {
        if (text_in(argument_text(arguments, i), wanted))
            return true;
    }
    return false;
}

static Status run_with_variables(Shell *shell, Arguments rest, bool starts_empty) {
    Shell child = shell_fork(shell, true);
    if (starts_empty)
        child.exported = doc_new_map(shell->arena);
    for (const char *text; (text = argument_text(rest, 0)) && strchr(text, '=');
         rest = arguments_from(rest, 1)) {
        const char *name, *value = text_cut(shell->arena, text, '=', &name);
        shell_set(&child, name, doc_new_string(shell->arena, value, rest.items[0]->origin));
        shell_export(&child, name);
    }
    return shell_run(&child, rest);
}

static Status sudo(Shell *shell, Arguments arguments) {
    Arguments rest = after_options(arguments, STRINGS("-u", "-g"));
    return run_with_variables(shell, rest,
                              !has_argument(arguments, rest, STRINGS("-E", "--preserve-env")));
}

static Status env(Shell *shell, Arguments arguments) {
    Arguments rest = after_options(arguments, STRINGS("-u"));
    if (!rest.count)
        return shell_skip(shell, arguments);
    return run_with_variables(shell, rest, has_argument(arguments, rest, STRINGS("-i", "-")));
}

static Status wrap(Shell *shell, Arguments arguments) {
    return shell_run(shell, after_options(arguments, STRINGS("-n")));
}

static Status command(Shell *shell, Arguments arguments) {
    bool only_looks = text_in(argument_text(arguments, 1), STRINGS("-v", "-V"));
    Shell child = *shell;
    child.functions.count = child.functions.capacity = 0;
    return only_looks ? shell_skip(shell, arguments) : wrap(&child, arguments);
}

static Status timeout(Shell *shell, Arguments arguments) {
    return shell_run(shell, arguments_from(after_options(arguments, STRINGS("-k", "-s")), 1));
}

static Status exec(Shell *shell, Arguments arguments) {
    Arguments rest = after_options(arguments, STRINGS("-a"));
    Status status = shell_run(shell, rest);
    if (rest.count && shell_doubt(shell))
        shell->may_have_left[FLOW_EXIT] = shell_doubt(shell);
    else if (rest.count)
        shell->flow = FLOW_EXIT;
    return status;
}

static Status bash(Shell *shell, Arguments arguments) {
    Arguments rest = after_options(arguments, STRINGS("-o"));
    bool has_text = false;
    for (size_t i = 1; i < arguments.count - rest.count; i++) {
        const char *option = arguments.items[i]->text;
        has_text |= option[0] == '-' && option[1] != '-' && strchr(option, 'c');
    }

    Shell child = shell_fork(shell, true);
    if (rest.count && !has_text) {
        if (argument_text(rest, 0))
            rest.items[0] = doc_new_string(shell->arena, shell_path(shell, rest.items[0]->text),
                                           rest.items[0]->origin);
        return shell_run(&child, rest);
    }
    const Doc *text = rest.count ? rest.items[0] : shell->input;
    if (!text || is_unknown(text))
        return shell_skip(shell, arguments);
    child.positional = arguments_from(rest, 2);
    child.input = rest.count ? shell->input : NULL;
    return shell_follow_text(&child, text, "bash");
}

static const ProgramRow launchers[] = {
    {"bash", bash},  {"command", command}, {"env", env},   {"exec", exec},       {"nice", wrap},
    {"nohup", wrap}, {"sh", bash},         {"sudo", sudo}, {"timeout", timeout},
};

Program *shell_find_launcher(const char *name) {
    return program_find(launchers, COUNT_OF(launchers), name);
}

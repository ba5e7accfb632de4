/* The builtins that change the shell itself. */

#include "shell.h"

static bool has_option(Arguments arguments, char letter) {
    for (size_t i = 1; i < arguments.count; i++) {
        const char *text = argument_text(arguments, i);
        if (text && text[0] == '-' && text[1] != '-' && strchr(text, letter))
            return true;
    }
    return false;
}

static void declare_one(Shell *shell, Arguments arguments, const char *name) {
    const char *builtin = arguments.items[0]->text;
    if (text_equal(builtin, "export") || has_option(arguments, 'x')) {
        shell_export(shell, name);
    } else if (shell->shadowed && !text_equal(builtin, "readonly") && !has_option(arguments, 'g') &&
               !doc_get(shell->shadowed, name)) {
        Doc *old = doc_get(shell->variables, name);
        doc_set(shell->shadowed, name, old ? old : doc_new_bool(shell->arena, false, (Origin){0}));
    }
}

static Status declare(Shell *shell, Arguments arguments) {
    const Command *command = shell->command;
    VECTOR_EACH (assignment, &command->assignments) {
        declare_one(shell, arguments, assignment->name);
        shell_assign(shell, assignment);
    }
    for (size_t i = 1; i < arguments.count; i++) {
        const Doc *argument = arguments.items[i];
        const char *name, *value = text_cut(shell->arena, argument->text, '=', &name);
        if (is_unknown(argument)) {
            shell->foreign = argument;
        } else if (*name != '-') {
            declare_one(shell, arguments, name);
            if (value)
                shell_set(shell, name, doc_new_string(shell->arena, value, argument->origin));
        }
    }
    return STATUS_YES;
}

static Status unset(Shell *shell, Arguments arguments) {
    for (size_t i = 1; i < arguments.count; i++) {
        const char *name = argument_text(arguments, i);
        if (name && shell_doubt(shell)) {
            shell_set(shell, name, shell_doubt(shell));
        } else if (name) {
            doc_take(shell->variables, name);
            doc_take(shell->exported, name);
        }
    }
    return STATUS_YES;
}

static Status read_variables(Shell *shell, Arguments arguments) {
    for (size_t i = 1; i < arguments.count; i++) {
        const char *name = argument_text(arguments, i);
        if (name && *name != '-')
            shell_set(shell, name,
                      shell_unknown(shell, arguments.items[0]->origin, "what '%s' reads",
                                    arguments.items[0]->text));
    }
    return STATUS_UNKNOWN;
}

static Status set(Shell *shell, Arguments arguments) {
    for (size_t i = 1; i < arguments.count; i++) {
        const char *text = argument_text(arguments, i);
        if (text_equal(text, "--")) {
            shell->positional = arguments_from(arguments, i + 1);
            break;
        }
        if (text && strchr("-+", *text) &&
            (strchr(text, 'a') || text_equal(argument_text(arguments, i + 1), "allexport")))
            shell->exports_all = *text == '-';
    }
    return STATUS_YES;
}

static Status shift(Shell *shell, Arguments arguments) {
    int64_t count = 1;
    if (argument_text(arguments, 1))
        text_to_int(arguments.items[1]->text, &count);
    shell->positional = arguments_from(shell->positional, (size_t)count);
    return STATUS_YES;
}

static Status change_directory(Shell *shell, Arguments arguments) {
    const char *path = argument_text(arguments, 1);
    shell->directory = path && !shell_doubt(shell) ? shell_path(shell, path) : "/(unknown)";
    shell_spend(shell, arguments.items[0]->origin, 0, strlen(shell->directory));
    return STATUS_YES;
}

static Status leave(Shell *shell, Arguments arguments) {
    static const char *const names[] = {[FLOW_CONTINUE] = "continue",
                                        [FLOW_BREAK] = "break",
                                        [FLOW_RETURN] = "return",
                                        [FLOW_EXIT] = "exit"};
    Flow flow = FLOW_CONTINUE;
    while (flow < FLOW_EXIT && !text_equal(names[flow], text_base_name(arguments.items[0]->text)))
        flow++;

    bool reports_failure =
        flow >= FLOW_RETURN && (arguments.count > 1 ? !text_equal(argument_text(arguments, 1), "0")
                                                    : shell->command->joined == JOINED_BY_OR);
    const Doc *doubt = shell_doubt(shell);
    /* A script that exits on a failure is guarding its call. The reader follows the path on which
     * it goes on. */
    if (!doubt)
        shell->flow = flow;
    else if (!reports_failure || flow == FLOW_RETURN)
        shell->may_have_left[flow] = doubt;
    return reports_failure ? STATUS_NO : STATUS_YES;
}

static Status succeed(UNUSED Shell *shell, UNUSED Arguments arguments) {
    return STATUS_YES;
}

static Status fail(UNUSED Shell *shell, UNUSED Arguments arguments) {
    return STATUS_NO;
}

static Status source(Shell *shell, Arguments arguments) {
    if (arguments.count < 2)
        return STATUS_NO;
    const Doc *content = shell_read_file(shell, arguments.items[1]),
              *outer = shell->may_have_left[FLOW_RETURN];
    if (is_unknown(content))
        shell->machine->skipped(shell, arguments);
    Status status = shell_follow_text(shell, content, arguments.items[1]->text);
    shell->may_have_left[FLOW_RETURN] = outer;
    shell->flow = shell->flow == FLOW_RETURN ? FLOW_ON : shell->flow;
    return status;
}

static Status evaluate(Shell *shell, Arguments arguments) {
    Output joined = {{shell->arena}}, *outer = shell->output;
    shell->output = &joined;
    for (size_t i = 1; i < arguments.count; i++) {
        shell_print(shell, arguments.items[i]);
        shell_print_text(shell, " ");
    }
    shell->output = outer;
    if (joined.unknown)
        shell->machine->skipped(shell, arguments);
    return shell_follow_text(shell, output_value(&joined), "eval");
}

static const ProgramRow builtins[] = {
    {".", source},
    {":", succeed},
    {"[", shell_test},
    {"break", leave},
    {"cd", change_directory},
    {"continue", leave},
    {"declare", declare},
    {"eval", evaluate},
    {"exit", leave},
    {"export", declare},
    {"false", fail},
    {"local", declare},
    {"mapfile", read_variables},
    {"read", read_variables},
    {"readarray", read_variables},
    {"readonly", declare},
    {"return", leave},
    {"set", set},
    {"shift", shift},
    {"shopt", succeed},
    {"source", source},
    {"test", shell_test},
    {"trap", succeed},
    {"true", succeed},
    {"typeset", declare},
    {"ulimit", succeed},
    {"umask", succeed},
    {"unset", unset},
    {"wait", succeed},
};

Program *shell_find_builtin(const char *name) {
    return program_find(builtins, COUNT_OF(builtins), name);
}

/* Simple commands: assignments, and finding out what a name runs. */

#include "shell.h"

/* Steps that a boot script expects to work. `step && join` is still straight-line code. */
static const char *const routine_programs[] = {
    "amazon-linux-extras",
    "apt",
    "apt-get",
    "chmod",
    "chown",
    "cp",
    "date",
    "dnf",
    "install",
    "ln",
    "logger",
    "mkdir",
    "modprobe",
    "mount",
    "mv",
    "rm",
    "sed",
    "sleep",
    "swapoff",
    "sync",
    "sysctl",
    "touch",
    "yum",
    NULL,
};

static bool is_routine(Arguments arguments) {
    const char *name = text_base_name(arguments.items[0]->text);
    if (text_equal(name, "systemctl"))
        return text_in(argument_text(arguments, 1),
                       STRINGS("daemon-reload", "enable", "disable", "start", "stop", "restart"));
    return text_in(name, routine_programs);
}

Status shell_skip(Shell *shell, Arguments arguments) {
    const Doc *name = arguments.items[0];
    shell->machine->skipped(shell, arguments);
    shell_print(shell, is_unknown(name)
                           ? name
                           : shell_unknown(shell, name->origin, "the output of '%s'", name->text));

    /* It may change any file that it names, unless it only sets permissions. */
    for (size_t i = 1; i < arguments.count && !text_in(name->text, STRINGS("chmod", "chown"));
         i++) {
        const char *path =
            argument_text(arguments, i) ? shell_path(shell, arguments.items[i]->text) : NULL;
        if (path && doc_get(shell->machine->files, path))
            doc_set(shell->machine->files, path,
                    shell_unknown(shell, name->origin, "what '%s' does to %s", name->text, path));
    }
    return is_routine(arguments) ? STATUS_YES : STATUS_UNKNOWN;
}

static Doc *appended(Shell *shell, const Doc *old, Doc *value) {
    if (is_unknown(old) || is_unknown(value))
        return is_unknown(old) ? doc_copy(shell->arena, old) : value;
    if (!shell_spend(shell, value->origin, old->count / 8, old->text_size))
        return value;
    if (value->kind == DOC_STRING && old->kind == DOC_STRING)
        return doc_new_string(shell->arena,
                              arena_printf(shell->arena, "%s%s", old->text, value->text),
                              value->origin);
    if (value->kind != old->kind)
        return shell_unknown(shell, value->origin, "a mix of an array and a string");
    Doc *list = doc_copy(shell->arena, old);
    DOC_EACH (item, value)
        doc_append(list, item->value);
    return list;
}

void shell_assign(Shell *shell, const Assignment *assignment) {
    Doc *value;
    if (assignment->is_array) {
        Arguments items = shell_expand_words(shell, &assignment->values);
        value = doc_new(shell->arena, DOC_LIST, assignment->origin);
        for (size_t i = 0; i < items.count; i++)
            doc_append(value, items.items[i]);
    } else if (assignment->values.count) {
        value = shell_expand_word(shell, assignment->values.items[0], false);
    } else {
        value = doc_new_string(shell->arena, "", assignment->origin);
    }
    const Doc *old = assignment->appends ? doc_get(shell->variables, assignment->name) : NULL;
    shell_set(shell, assignment->name, old ? appended(shell, old, value) : value);
}

static Status call_function(Shell *shell, const Command *function, Arguments arguments) {
    Shell outer = *shell;
    shell->positional = arguments_from(arguments, 1);
    shell->shadowed = doc_new_map(shell->arena);
    Status status = shell_follow(shell, function->children.items[0]);

    DOC_EACH (variable, shell->shadowed) {
        doc_take(shell->variables, variable->key);
        if (variable->value->kind != DOC_BOOL)
            doc_set(shell->variables, variable->key, variable->value);
    }
    if (shell->may_have_left[FLOW_RETURN] != outer.may_have_left[FLOW_RETURN])
        status = STATUS_UNKNOWN;
    shell->may_have_left[FLOW_RETURN] = outer.may_have_left[FLOW_RETURN];
    shell->flow = shell->flow == FLOW_RETURN ? FLOW_ON : shell->flow;
    shell->positional = outer.positional;
    shell->shadowed = outer.shadowed;
    return status;
}

static Program *find_program(const char *path) {
    static const char *const system_directories[] = {"/bin/", "/usr/bin/", "/usr/local/bin/",
                                                     "/opt/aws/bin/"};
    const char *name = path;
    ARRAY_EACH (directory, system_directories)
        name = text_after(path, *directory) ? text_after(path, *directory) : name;

    Program *program = shell_find_builtin(name);
    program = program ? program : shell_find_launcher(name);
    return program ? program : shell_find_filter(name);
}

static Status run_written_file(Shell *shell, Arguments arguments) {
    const Doc *script = shell_read_file(shell, arguments.items[0]);
    const char *interpreter;
    text_cut(shell->arena, script->text, '\n', &interpreter);
    if (is_unknown(script) || (text_after(interpreter, "#!") && !strstr(interpreter, "sh")))
        return shell_skip(shell, arguments);
    Shell child = shell_fork(shell, true);
    child.positional = arguments_from(arguments, 1);
    return shell_follow_text(&child, script, arguments.items[0]->text);
}

static Status dispatch(Shell *shell, Arguments arguments) {
    const char *name = argument_text(arguments, 0);
    Status status;
    if (!name)
        return shell_skip(shell, arguments);
    for (size_t i = shell->functions.count; i-- > 0;) {
        if (text_equal(shell->functions.items[i]->name, name))
            return call_function(shell, shell->functions.items[i], arguments);
    }
    if (shell->machine->run(shell, arguments, &status))
        return status;
    Program *program = find_program(name);
    if (program)
        return program(shell, arguments);
    return strchr(name, '/') ? run_written_file(shell, arguments) : shell_skip(shell, arguments);
}

Status shell_run(Shell *shell, Arguments arguments) {
    if (!arguments.count)
        return STATUS_YES;
    shell->machine->depth++;
    bool affordable =
        shell_spend(shell, arguments.items[0]->origin, 1 + shell->functions.count / 64, 0);
    Status status = affordable ? dispatch(shell, arguments) : STATUS_UNKNOWN;
    shell->machine->depth--;
    return status;
}

Status shell_follow_simple(Shell *shell, const Command *command) {
    Arguments arguments = shell_expand_words(shell, &command->words);
    shell->command = command;

    /* A builtin that declares variables takes the assignments as its own. */
    if (!command->assignments.count ||
        text_in(argument_text(arguments, 0),
                STRINGS("export", "local", "declare", "readonly", "typeset")))
        return shell_run(shell, arguments);

    Shell child = arguments.count ? shell_fork(shell, false) : (Shell){0};
    Shell *target = arguments.count ? &child : shell;
    Status status = STATUS_YES;
    VECTOR_EACH (assignment, &command->assignments) {
        shell_assign(target, assignment);
        if (arguments.count)
            shell_export(target, assignment->name);
        else if (is_unknown(doc_get(shell->variables, assignment->name)))
            status = STATUS_UNKNOWN;
    }
    if (!arguments.count)
        return status;

    status = shell_run(&child, arguments);
    /* `IFS=, read a b` sets variables of this shell. */
    if (text_equal(argument_text(arguments, 0), "read"))
        shell_run(shell, arguments);
    return status;
}

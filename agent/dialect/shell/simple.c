/* Simple commands: assignments, and finding out what a name runs. */

#include <limits.h>
#include <stdio.h>

#include "shell.h"

static Program *find_row(const ProgramRow *row, const char *name) {
    while (row->name && !text_equal(row->name, name))
        row++;
    return row->run;
}

static void call_function(Shell *shell, const Value *function, Arguments arguments) {
    const Value *doubt = shell_doubt(shell);
    for (const Frame *frame = shell->frame; frame; frame = frame->outer, cost_steps(1)) {
        if (frame->function == function->code && (frame->doubt != doubt || shell->state.lost)) {
            shell_lose_at(shell, "how often a function calls itself", NULL);
            return;
        }
    }
    Frame frame = {function->code, .doubt = doubt, .outer = shell->frame};
    const Table *locals = shell->state.tables[TABLE_LOCAL];
    const Value *positional = shell_get(shell, TABLE_SETTINGS, "arguments");
    unsigned loop_depth = shell->loop_depth;
    bool could_return = shell->can_return;
    shell->frame = &frame;
    shell->state.tables[TABLE_LOCAL] = NULL;
    shell_set_arguments(shell, arguments_from(arguments, 1));
    shell->loop_depth = 0;
    shell->can_return = true;

    Catch catch = catch_begin(shell, FLOW_RETURN);
    shell_follow(shell, function->code);
    catch_end(shell, &catch);

    frame_end(shell, locals);
    shell_put(shell, TABLE_SETTINGS, "arguments", positional);
    shell->loop_depth = loop_depth;
    shell->can_return = could_return;
}

/* A download is taken to be the usual program of its name. */
static bool is_scripts_own(const Shell *shell, const char *path) {
    const Value *content = shell_get(shell, TABLE_FILES, path);
    return content && !text_equal(content->text, "*");
}

static const char *search_path(Shell *shell, const char *directories, const char *name) {

    directories = strchr(directories, '*')
                      ? arena_printf(shell->arena, "%s:" SYSTEM_PATH, directories)
                      : directories;
    for (size_t size; *directories;
         directories += size + (directories[size] != 0), cost_steps(20)) {
        char path[PATH_MAX];
        size = strcspn(directories, ":");
        snprintf(path, sizeof(path), "%.*s/%s", (int)size, directories, name);
        const char *found = *path == '/' && size
                                ? path
                                : file_path(shell, shell_text(shell, size ? path : name))->text;
        if (is_scripts_own(shell, found))
            return arena_strdup(shell->arena, found);
    }
    return name;
}

/* An absolute path, or a bare name for one of the system's programs. NULL if it is not known. */
static const char *locate(Shell *shell, const Value *word) {
    const Value *variable = variable_item(shell, variable_get(shell, "PATH"), 0);
    const char *directories = variable ? value_text(shell->arena, variable) : "";
    if (!strchr(directories, '*') && !strstr(directories, "/usr/bin"))
        shell_lose_at(shell, "a PATH without /usr/bin", NULL);
    if (!strchr(word->text, '/'))
        return is_text(word) ? search_path(shell, directories, word->text) : NULL;
    const Value *path = file_path(shell, word);
    if (is_unknown(path))
        return NULL;
    const char *name = text_base_name(path->text);
    const char *directory =
        arena_printf(shell->arena, ":%.*s:", (int)(name - path->text) - 1, path->text);
    return strstr(":" SYSTEM_PATH ":/opt/aws/bin:", directory) && !is_scripts_own(shell, path->text)
               ? name
               : path->text;
}

static bool run_file(Shell *shell, const char *path, Arguments arguments) {
    const Value *word = value_of(shell->arena, path, arguments.items[0]->origin);
    const Value *content = file_content(shell, word);
    if (has_trait(content, MAY_BE_UNSET))
        return false;
    content = file_read(shell, word);
    const char *text = value_text(shell->arena, content);

    /* Unless a script has set its mode, the file may not be executable. */
    bool is_executable = shell_get(shell, TABLE_EXECUTABLE, path) == &value_yes;
    Fork fork = fork_begin(
        shell, is_executable ? NULL : shell_unknown(shell, "whether %s is executable", path));
    fork.other.is_reached &= !is_executable;
    fork.other.status = (Status){126};
    Shell child = shell_fork(shell);
    bool is_followed = is_text(content) &&
                       shell_run_script(&child, shell_source_of(shell, content, path), arguments);
    if (is_followed)
        shell_wait(shell, &child);
    else
        file_disturb_mentioned(shell, text,
                               is_unknown(content) ? content
                                                   : shell_unknown(shell, "what '%s' does", path));
    fork_end(shell, &fork);
    return is_followed;
}

void shell_run_program(Shell *shell, Arguments arguments) {
    const char *program = locate(shell, arguments.items[0]);
    if (program && shell->machine->hooks->run(shell, program, arguments, false))
        return;
    Program *run = find_row(shell_launchers, program);
    run = run ? run : find_row(shell_text_programs, program);
    run = run ? run : find_row(shell_file_programs, program);
    bool is_followed =
        program && (*program == '/' ? run_file(shell, program, arguments)
                                    : (run ? run : shell_run_tool)(shell, arguments));
    if (!is_followed)
        shell_skip(shell, arguments);
}

static void run_builtin(Shell *shell, Arguments arguments, const Command *command) {
    const char *name = argument_text(arguments, 0);
    Program *builtin = find_row(shell_builtins, name);
    if (TEXT_IN(name, "source", "declare", "let", "shopt", "pushd"))
        shell_note_if_posix(shell, name);
    if (!builtin && !is_declaration(name)) {
        shell_run_program(shell, arguments);
    } else if (!(builtin ? builtin(shell, arguments) : shell_declare(shell, arguments, command))) {
        shell->machine->hooks->skipped(shell, arguments);
        shell_lose_at(shell, "this use of '%s'", name);
    }
}

void shell_run_builtin(Shell *shell, Arguments arguments) {
    run_builtin(shell, arguments, &(Command){0});
}

static void run(Shell *shell, Arguments arguments, const Command *command) {
    const Value *word = arguments.items[0];
    const Value *function = is_text(word) ? shell_get(shell, TABLE_FUNCTIONS, word->text) : NULL;
    if (!shell->state.is_reached)
        return;
    /* An unknown name may be any function or builtin. */
    if (is_unknown(function) || (is_unknown(word) && !strchr(word->text, '/')))
        shell_lose(shell, function ? function : word);
    if (function &&
        (is_declaration(word->text) || (shell->is_posix && find_row(shell_builtins, word->text))))
        shell_lose_at(shell, "a function named %s", word->text);
    if (function && !is_unknown(function))
        call_function(shell, function, arguments);
    else
        run_builtin(shell, arguments, command);
}

void shell_run(Shell *shell, Arguments arguments) {
    run(shell, arguments, &(Command){0});
}

static void assign_all(Shell *shell, const Command *command, bool is_temporary) {
    VECTOR_EACH (assignment, &command->assignments) {
        const Value *value = assignment_value(shell, assignment);
        const Value *old = shell_get(shell, TABLE_VARIABLES, assignment->name);
        if (is_temporary && (assignment->is_array || assignment->index || is_list(old) ||
                             has_trait(old, MAY_BE_LIST)))
            shell_lose_at(shell, "an assignment to the array %s before a command",
                          assignment->name);
        if (is_temporary) {
            frame_shadow(shell, assignment->name);
            shell_put(shell, TABLE_EXPORTED, assignment->name, &value_yes);
        }
        variable_assign(shell, assignment, value);
    }
}

/* `variables` are those from before the command's own assignments, which its redirections see. */
static void run_redirected(Shell *shell, const Command *command, Arguments arguments,
                           const Table *variables) {
    const Table *assigned = shell->state.tables[TABLE_VARIABLES];
    shell->state.tables[TABLE_VARIABLES] = variables;
    Redirected redirected = shell_redirect(shell, command);
    shell->state.tables[TABLE_VARIABLES] = assigned;

    Fork fork = shell_fork_on_opening(shell, &redirected);
    if (arguments.count == 1 && text_equal(argument_text(arguments, 0), "exec")) {
        shell_keep_redirection(shell, &redirected);
        shell_set_status(shell, 0);
    } else if (arguments.count) {
        run(shell, arguments, command);
    }
    fork_end(shell, &fork);
    shell->at = command->origin;
    shell_end_redirection(shell, &redirected);
}

/* In some modes and versions of bash, assignments before these outlast the command. */
static bool keeps_assignments(const Shell *shell, const char *name) {
    return TEXT_IN(name, ".", ":", "break", "builtin", "command", "continue", "eval", "exit",
                   "return", "set", "shift", "source", "trap", "unset") ||
           (shell->is_posix && name && shell_get(shell, TABLE_FUNCTIONS, name));
}

void shell_follow_simple(Shell *shell, const Command *command) {
    size_t substitutions = shell->machine->substitution_count;
    bool was_testing = shell->is_testing;
    shell->is_testing |=
        command->words.count && (bytes_equal(command->words.items[0]->written, bytes_of("[")) ||
                                 bytes_equal(command->words.items[0]->written, bytes_of("test")));
    Arguments arguments = shell_expand_words(shell, &command->words);
    shell->is_testing = was_testing;
    const char *name = argument_text(arguments, 0);

    if (!arguments.count) {
        assign_all(shell, command, false);
        if (substitutions == shell->machine->substitution_count)
            shell_set_status(shell, 0);
    }
    const Table *variables = shell->state.tables[TABLE_VARIABLES],
                *locals = shell->state.tables[TABLE_LOCAL];
    if (!arguments.count || !command->assignments.count || is_declaration(name)) {
        run_redirected(shell, command, arguments, variables);
        return;
    }
    if (keeps_assignments(shell, name))
        shell_lose_at(shell, "an assignment before '%s'", name);
    Frame frame = {.outer = shell->frame};
    shell->frame = &frame;
    shell->state.tables[TABLE_LOCAL] = NULL;
    assign_all(shell, command, true);
    run_redirected(shell, command, arguments, variables);
    frame_end(shell, locals);
}

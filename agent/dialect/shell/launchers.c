/* Programs whose job is to start another. */

#include "shell.h"

static const char *name_of(Arguments arguments) {
    return text_base_name(arguments.items[0]->text);
}

static bool launch(Shell *shell, Shell *child, Arguments command) {
    if (!command.count || strchr("-*", *command.items[0]->text) ||
        shell->machine->depth > MAX_SHELL_DEPTH)
        return false;
    shell->machine->depth++;
    shell_run_program(child, command);
    shell->machine->depth--;
    shell_wait(shell, child);
    return true;
}

/* For env and sudo: NAME=VALUE words, and then the command. */
static bool launch_with_variables(Shell *shell, Arguments rest, bool starts_empty) {
    Arena *arena = shell->arena;
    Shell child = shell_fork(shell);
    if (starts_empty)
        shell_reset_environment(&child);
    for (; rest.count && strchr(rest.items[0]->text, '='); rest = arguments_from(rest, 1)) {
        const Value *word = rest.items[0];
        const char *name, *text = text_cut(arena, word->text, '=', &name);
        if (!is_variable_name(name) || has_trait(word, MAY_BE_WORDS))
            return false;
        shell_put(&child, TABLE_VARIABLES, name, NULL);
        variable_set(&child, name,
                     is_text(word) ? value_of(arena, text, word->origin)
                                   : value_because(arena, word, text, 0));
        shell_put(&child, TABLE_EXPORTED, name, &value_yes);
    }
    return launch(shell, &child, rest);
}

static bool sudo(Shell *shell, Arguments arguments) {
    Arguments rest = arguments_from(arguments, 1);
    bool keeps_variables = false;
    for (const char *word;
         TEXT_IN(word = argument_text(rest, 0), "-E", "--preserve-env", "-H", "-n", "-u");) {
        if (text_equal(word, "-u") && !text_equal(argument_text(rest, 1), "root"))
            return false;
        keeps_variables |= TEXT_IN(word, "-E", "--preserve-env");
        rest = arguments_from(rest, text_equal(word, "-u") ? 2 : 1);
    }
    return launch_with_variables(shell, rest, !keeps_variables);
}

static bool env(Shell *shell, Arguments arguments) {
    bool starts_empty = text_equal(argument_text(arguments, 1), "-i");
    return launch_with_variables(shell, arguments_from(arguments, starts_empty ? 2 : 1),
                                 starts_empty);
}

/* nohup, nice and timeout, with no options. The time is taken to be enough. */
static bool wrap(Shell *shell, Arguments arguments) {
    bool has_limit = text_equal(name_of(arguments), "timeout");
    Shell child = shell_fork(shell);
    if (arguments.count < 2 || *arguments.items[1]->text == '-' ||
        has_trait(arguments.items[1], MAY_BE_WORDS) ||
        !launch(shell, &child, arguments_from(arguments, has_limit ? 2 : 1)))
        return false;
    if (has_limit)
        shell_expect(shell, status_expectation(shell->state.status),
                     shell_unknown(shell, "whether a command ends in time", NULL));
    return true;
}

/* Returns the arguments after bash's options. The process is lost if they are outside the list. */
static Arguments start_shell(Shell *child, Arguments words, bool *ret_has_command) {
    shell_exec(child, text_equal(name_of(words), "sh"));
    size_t count = shell_take_options(child, words, ret_has_command);
    if (!count)
        shell_lose_at(child, "an option of the shell", NULL);
    return arguments_from(words, count ? count : words.count - 1);
}

static bool bash(Shell *shell, Arguments arguments) {
    Shell child = shell_fork(shell);
    bool has_command = false;
    Arguments rest = start_shell(&child, arguments, &has_command);
    if (child.state.lost || (has_command && !rest.count))
        return false;
    const Value *path = rest.count && !has_command ? file_path(shell, rest.items[0]) : NULL;
    if (is_text(path) && shell->machine->hooks->run(shell, path->text, rest, false))
        return true;

    const Value *text = has_command ? rest.items[0]
                        : path      ? file_read(&child, path)
                                    : shell_take_input(&child);
    if (is_unknown(text)) {
        file_disturb_mentioned(shell, value_text(shell->arena, text), text);
        return false;
    }
    shell_set_arguments(&child, arguments_from(rest, has_command ? 2 : 1));
    /* A program that reads its input would take the rest of the script. */
    if (!rest.count && strstr(value_text(shell->arena, text), "read"))
        shell_lose_at(&child, "a script that reads its own text", NULL);
    shell_follow_text(&child, text, path ? path->text : "bash");
    shell_wait(shell, &child);
    return true;
}

bool shell_run_script(Shell *child, const Source *source, Arguments arguments) {
    Arena *arena = child->arena;
    const char *text = source->text.data + strspn(source->text.data, TEXT_SPACE), *line;
    if (text_after(text, "#cloud-boothook\n"))
        text = strchr(text, '\n') + 1;
    text_cut(arena, text, '\n', &line);
    Strings names = text_split(arena, text_after(line, "#!") ? line + 2 : "bash", " \t");
    Values words = {0};
    VECTOR_EACH (name, &names) {
        if (name != names.items || !text_equal(text_base_name(*name), "env"))
            VECTOR_PUSH(arena, &words, value_of(arena, *name, (Origin){source, 1}));
    }
    Arguments command = {words.items, words.count};
    if (!words.count || !TEXT_IN(name_of(command), "bash", "sh"))
        return false;

    bool has_command = false;
    child->at = (Origin){source, 1};
    Arguments rest = start_shell(child, command, &has_command);
    /* The kernel passes all that follows the program as one argument. */
    if (rest.count || has_command || names.count > 2)
        shell_lose_at(child, "the options in the first line", NULL);
    shell_set_arguments(child, arguments_from(arguments, 1));
    shell_follow_source(child, source);
    return true;
}

const ProgramRow shell_launchers[] = {
    {"bash", bash}, {"env", env},   {"nice", wrap},    {"nohup", wrap},
    {"sh", bash},   {"sudo", sudo}, {"timeout", wrap}, {NULL},
};

/* The builtins that change the shell itself. */

#include "shell.h"

static const struct {
    const char *name;
    char letter;
    bool has_effect;
} options[] = {
    {"allexport", 'a', true}, {"errexit", 'e', true}, {"noglob", 'f', true},
    {"nounset", 'u', true},   {"pipefail", 0, true},  {"errtrace", 'E'},
    {"functrace", 'T'},       {"verbose", 'v'},       {"xtrace", 'x'},
};

static bool set_option(Shell *shell, char letter, const char *name, bool is_on) {
    ARRAY_EACH (option, options) {
        if (letter == 'o' ? !text_equal(option->name, name) : option->letter != letter)
            continue;
        if (option->has_effect)
            shell_put(shell, TABLE_SETTINGS, option->name, is_on ? &value_yes : NULL);
        return true;
    }
    return false;
}

size_t shell_take_options(Shell *shell, Arguments arguments, bool *ret_has_command) {
    size_t count = 1;
    for (const char *word;
         (word = argument_text(arguments, count)) && *word && strchr("-+", *word);) {
        count++;
        if (text_equal(word, "--"))
            return count;
        if (!word[1])
            return ret_has_command ? count : 0;
        for (const char *letter = word + 1; *letter; letter++) {
            const char *name = *letter == 'o' ? argument_text(arguments, count++) : NULL;
            if (*letter == 'c' && ret_has_command)
                *ret_has_command = true;
            else if (!set_option(shell, *letter, name, *word == '-'))
                return 0;
        }
    }
    /* An unknown word may be one more option. */
    return count < arguments.count && *arguments.items[count]->text == '*' &&
                   is_unknown(arguments.items[count])
               ? 0
               : count;
}

static bool set(Shell *shell, Arguments arguments) {
    size_t count = shell_take_options(shell, arguments, NULL);
    if (arguments.count == 1)
        shell_print(shell, shell_unknown(shell, "the output of 'set'", NULL));
    if (count && (count < arguments.count || text_equal(argument_text(arguments, count - 1), "--")))
        shell_set_arguments(shell, arguments_from(arguments, count));
    shell_set_status(shell, 0);
    return count;
}

static bool shopt(Shell *shell, Arguments arguments) {
    const char *how = argument_text(arguments, 1);
    for (size_t i = 2; i < arguments.count; i++) {
        const char *name = argument_text(arguments, i);
        /* The others only change file name patterns, whose results are unknown anyway. */
        if (text_equal(name, "inherit_errexit"))
            shell_put(shell, TABLE_SETTINGS, name, text_equal(how, "-s") ? &value_yes : NULL);
        else if (!TEXT_IN(name, "dotglob", "extglob", "globstar", "nocaseglob", "nullglob"))
            return false;
    }
    shell_set_status(shell, 0);
    return arguments.count > 2 && TEXT_IN(how, "-s", "-u");
}

static bool shift(Shell *shell, Arguments arguments) {
    const Value *list = shell_get(shell, TABLE_SETTINGS, "arguments");
    int64_t count = 1;
    if (arguments.count > 2 ||
        (arguments.count == 2 &&
         !(argument_text(arguments, 1) && text_to_int(arguments.items[1]->text, &count))) ||
        count < 0)
        return false;
    const Value *unknown =
        is_unknown(list) ? list : arguments_unknown(list_items(list), (size_t)count, MAY_BE_WORDS);
    if (unknown) {
        shell_put(shell, TABLE_SETTINGS, "arguments",
                  value_because(shell->arena, unknown, "*", MAY_BE_LIST));
        shell_expect(shell, EXPECT_SUCCESS, unknown);
        return true;
    }
    bool has_enough = (size_t)count <= list->count;
    if (has_enough)
        shell_set_arguments(shell, arguments_from(list_items(list), (size_t)count));
    shell_set_status(shell, !has_enough);
    return has_enough || !shell->is_posix;
}

static bool change_directory(Shell *shell, Arguments arguments) {
    const char *name = arguments.items[0]->text;
    const Value *path = shell_unknown(shell, "the directory after '%s'", name);
    if (arguments.count == 2 && text_equal(name, "cd") && !strchr("-", *arguments.items[1]->text))
        path = file_path(shell, arguments.items[1]);
    else
        shell_print(shell, path);
    /* If nothing looks at its status, the script may go on in the old directory. */
    if (!is_directory(shell, path) && shell->condition == CONDITION_NONE &&
        !shell_option(shell, "errexit"))
        path =
            value_because(shell->arena, shell_unknown(shell, "whether '%s' works", name), "/*", 0);
    shell_put(shell, TABLE_SETTINGS, "directory", path);
    if (is_directory(shell, path))
        shell_set_status(shell, 0);
    else
        shell_expect(shell, EXPECT_SUCCESS, shell_unknown(shell, "whether '%s' works", name));
    return true;
}

static bool leave_loop(Shell *shell, Arguments arguments) {
    if (!shell->loop_depth || arguments.count > 1)
        return false;
    shell_set_status(shell, 0);
    shell_leave(shell, text_equal(arguments.items[0]->text, "break") ? FLOW_BREAK : FLOW_CONTINUE);
    return true;
}

static bool leave(Shell *shell, Arguments arguments) {
    bool is_return = text_equal(arguments.items[0]->text, "return");
    const Value *given = arguments.count > 1 ? arguments.items[1] : NULL;
    int64_t code = 0;
    if (arguments.count > 2 || (is_return && !shell->can_return) ||
        (is_text(given) && !text_to_int(given->text, &code)))
        return false;
    if (is_unknown(given))
        shell_expect(shell, has_trait(given, USUALLY_ZERO) ? EXPECT_SUCCESS : EXPECT_NOTHING,
                     given);
    else if (given)
        shell_set_status(shell, (int)(code & 0xff));
    if (is_return)
        shell_leave(shell, FLOW_RETURN);
    else
        shell_exit(shell, "it exits", NULL);
    return true;
}

/* The names that os-release(5) defines all get unknown values. */
static void source_os_release(Shell *shell) {
    const Value *unknown = shell_unknown(shell, "the content of /etc/os-release", NULL);
    for (const char *const *name =
             STRINGS("NAME", "ID", "ID_LIKE", "PRETTY_NAME", "CPE_NAME", "VARIANT", "VARIANT_ID",
                     "VERSION", "VERSION_ID", "VERSION_CODENAME", "UBUNTU_CODENAME", "BUILD_ID",
                     "IMAGE_ID", "IMAGE_VERSION", "PLATFORM_ID", "HOME_URL", "DOCUMENTATION_URL",
                     "SUPPORT_URL", "BUG_REPORT_URL", "PRIVACY_POLICY_URL", "SUPPORT_END", "LOGO",
                     "ANSI_COLOR", "VENDOR_NAME", "VENDOR_URL", "ARCHITECTURE", "DEFAULT_HOSTNAME");
         *name; name++)
        variable_set(shell, *name, unknown);
    shell_set_status(shell, 0);
}

static bool source(Shell *shell, Arguments arguments) {
    /* A name with no slash is looked for in PATH first. */
    if (arguments.count != 2 || (shell->is_posix && !strchr(arguments.items[1]->text, '/')))
        return false;
    const Value *path = file_path(shell, arguments.items[1]);
    if (is_text(path) &&
        shell->machine->hooks->run(shell, path->text, arguments_from(arguments, 1), true))
        return true;
    if (text_equal(path->text, "/etc/os-release") && !shell_get(shell, TABLE_FILES, path->text)) {
        source_os_release(shell);
        return true;
    }
    const Value *content = file_read(shell, path);
    if (is_unknown(content))
        shell->machine->hooks->skipped(shell, arguments);
    bool could_return = shell->can_return;
    shell->can_return = true;
    Catch catch = catch_begin(shell, FLOW_RETURN);
    shell_follow_text(shell, content, path->text);
    catch_end(shell, &catch);
    shell->can_return = could_return;
    return true;
}

static bool source_with_arguments(Shell *shell, Arguments arguments) {
    if (arguments.count <= 2)
        return source(shell, arguments);
    const Value *outer = shell_get(shell, TABLE_SETTINGS, "arguments");
    shell_set_arguments(shell, arguments_from(arguments, 2));
    const Value *given = shell_get(shell, TABLE_SETTINGS, "arguments");
    bool is_followed = source(shell, (Arguments){arguments.items, 2});
    /* Whether bash keeps those that the file has set depends on how it set them. */
    if (shell_get(shell, TABLE_SETTINGS, "arguments") != given)
        outer =
            value_because(shell->arena, shell_unknown(shell, "the arguments after 'source'", NULL),
                          "*", MAY_BE_LIST);
    shell_put(shell, TABLE_SETTINGS, "arguments", outer);
    return is_followed;
}

static bool evaluate(Shell *shell, Arguments arguments) {
    const Value *text = shell_join_words(shell, arguments_from(arguments, 1));
    if (is_unknown(text))
        shell->machine->hooks->skipped(shell, arguments);
    shell_follow_text(shell, text, "eval");
    return *value_text(shell->arena, text) != '-';
}

static bool let(Shell *shell, Arguments arguments) {
    const Value *number = NULL;
    for (size_t i = 1; i < arguments.count && argument_text(arguments, i); i++)
        number = shell_calculate_text(shell, arguments.items[i]->text);
    shell_test_number(shell, number ? number : shell_text(shell, "0"));
    return !arguments_unknown(arguments, arguments.count, 0);
}

static bool trap(Shell *shell, Arguments arguments) {
    const Value *action = arguments.count > 2 ? arguments.items[1] : NULL;
    bool resets = action && (text_equal(argument_text(arguments, 1), "-") || !action->size);
    if (!action || (!resets && strchr("-" TEXT_DIGITS, *action->text)))
        return false;
    for (size_t i = 2; i < arguments.count; i++) {
        const char *name = argument_text(arguments, i);
        name = name && text_after(name, "SIG") ? name + strlen("SIG")
               : text_equal(name, "0")         ? "EXIT"
                                               : name;
        /* No signal is taken to come. */
        if (TEXT_IN(name, "EXIT", "ERR"))
            shell_put(shell, TABLE_SETTINGS, name, resets ? NULL : action);
        else if (!TEXT_IN(name, "HUP", "INT", "QUIT", "ABRT", "TERM", "USR1", "USR2", "1", "2", "3",
                          "15"))
            return false;
    }
    shell->machine->hooks->skipped(shell, arguments);
    shell_set_status(shell, 0);
    return true;
}

static bool command(Shell *shell, Arguments arguments) {
    const char *first = argument_text(arguments, 1);
    if (TEXT_IN(first, "-v", "-V"))
        shell_skip(shell, arguments);
    else if (first && *first != '-' && !TEXT_IN(first, "command", "exec", "eval", "source", "."))
        shell_run_builtin(shell, arguments_from(arguments, 1));
    else
        return false;
    return true;
}

static bool execute(Shell *shell, Arguments arguments) {
    if (arguments.count < 2 || *arguments.items[1]->text == '-')
        return false;
    shell_run_program(shell, arguments_from(arguments, 1));
    shell_put(shell, TABLE_SETTINGS, "EXIT", NULL);
    shell_exit(shell, "'exec' replaces it by another program", NULL);
    return true;
}

static bool wait_for_jobs(Shell *shell, Arguments arguments) {
    if (arguments.count == 1)
        shell_set_status(shell, 0);
    else
        shell_expect(shell, EXPECT_SUCCESS,
                     shell_unknown(shell, "the exit status of a background job", NULL));
    return arguments.count == 1 || *arguments.items[1]->text != '-';
}

/* Only sh expands aliases in a script, since shopt's expand_aliases is outside the list. */
static bool alias(Shell *shell, Arguments arguments) {
    shell_skip(shell, arguments);
    return !shell->is_posix;
}

/* With -p it makes a name stand for another program. */
static bool hash(Shell *shell, Arguments arguments) {
    shell_skip(shell, arguments);
    return !text_equal(argument_text(arguments, 1), "-p");
}

static bool print_formatted(Shell *shell, Arguments arguments) {
    const char *first = arguments.count > 1 ? arguments.items[1]->text : "";
    if (text_equal(first, "-v") && arguments.count > 2)
        return shell_set_named(shell, (Arguments){arguments.items, 3});
    return !text_after(first, "-v") && !strstr(first, "%n") && shell_echo(shell, arguments);
}

static bool refuse(UNUSED Shell *shell, UNUSED Arguments arguments) {
    return false;
}

const ProgramRow shell_builtins[] = {
    {".", source_with_arguments},
    {":", shell_true_or_false},
    {"[", shell_test},
    {"alias", alias},
    {"break", leave_loop},
    {"builtin", refuse},
    {"cd", change_directory},
    {"command", command},
    {"continue", leave_loop},
    {"echo", shell_echo},
    {"enable", refuse},
    {"eval", evaluate},
    {"exec", execute},
    {"exit", leave},
    {"false", shell_true_or_false},
    {"fc", refuse},
    {"getopts", shell_set_named},
    {"hash", hash},
    {"kill", refuse},
    {"let", let},
    {"mapfile", shell_set_named},
    {"popd", change_directory},
    {"printf", print_formatted},
    {"pushd", change_directory},
    {"read", shell_read},
    {"readarray", shell_set_named},
    {"return", leave},
    {"set", set},
    {"shift", shift},
    {"shopt", shopt},
    {"source", source_with_arguments},
    {"test", shell_test},
    {"trap", trap},
    {"true", shell_true_or_false},
    {"unset", shell_unset},
    {"wait", wait_for_jobs},
    {NULL},
};

/* The builtins that put input into variables. */

#include "shell.h"

bool shell_set_named(Shell *shell, Arguments arguments) {
    const char *builtin = arguments.items[0]->text;
    const Value *unknown = shell_unknown(shell, "what '%s' gives", builtin);
    bool is_read = text_equal(builtin, "read"), has_arrays = !is_read;
    if (arguments_unknown(arguments, arguments.count, 0))
        return false;
    for (size_t i = 1; i < arguments.count; i++) {
        const char *word = arguments.items[i]->text;
        /* A name may be joined to its option, or have an index. */
        if (strchr(word, '[') ||
            (*word == '-' && strpbrk(word, "aC") && !text_ends_with(word, "a")))
            return false;
        has_arrays |= *word == '-' && strchr(word, 'a');
        if (is_variable_name(word))
            variable_set(shell, word,
                         value_because(shell->arena, unknown, "*", has_arrays ? MAY_BE_LIST : 0));
    }
    for (const char *const *name = STRINGS("REPLY", "MAPFILE", "OPTARG", "OPTIND"); *name; name++)
        shell_put(shell, TABLE_VARIABLES, *name, unknown);
    shell_take_input(shell);
    /* These two fail at the end of their input, which is nothing unusual. */
    shell_expect(shell, is_read || text_equal(builtin, "getopts") ? EXPECT_NOTHING : EXPECT_SUCCESS,
                 unknown);
    return true;
}

static const char *skip_blanks(const char *text, const char *separators) {
    while (*text && strchr(" \t\n", *text) && strchr(separators, *text))
        text++;
    return text;
}

/* Moves past one field, and the separator after it. */
static const char *take_field(Arena *arena, const char **line, const char *separators) {
    size_t size = strcspn(*line, separators);
    const char *field = arena_copy(arena, *line, size),
               *rest = skip_blanks(*line + size, separators);
    *line = *rest && strchr(separators, *rest) ? skip_blanks(rest + 1, separators) : rest;
    return field;
}

/* The last variable gets the rest of the line, unless that is a single field. */
static const char *take_rest(Arena *arena, const char *line, const char *separators) {
    const char *after = line, *field = take_field(arena, &after, separators);
    size_t size = strlen(line);
    while (size && strchr(" \t\n", line[size - 1]) && strchr(separators, line[size - 1]))
        size--;
    return *after ? arena_copy(arena, line, size) : field;
}

static void assign_fields(Shell *shell, Arguments names, bool is_array, const Value *whole) {
    Arena *arena = shell->arena;
    const char *separators = shell_separators(shell), *line = skip_blanks(whole->text, separators);
    if (is_array) {
        const Value *list = list_of(arena, (Arguments){0}, whole->origin);
        while (*line)
            list = list_append(
                arena, list, value_of(arena, take_field(arena, &line, separators), whole->origin));
        variable_set(shell, names.items[0]->text, list);
        return;
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *field = i + 1 < names.count ? take_field(arena, &line, separators)
                                                : take_rest(arena, line, separators);
        variable_set(shell, names.items[i]->text, value_of(arena, field, whole->origin));
    }
}

bool shell_read(Shell *shell, Arguments arguments) {
    Arena *arena = shell->arena;
    Arguments names = arguments_from(arguments, 1);
    bool is_raw = false, is_array = false;
    for (; TEXT_IN(argument_text(names, 0), "-r", "-a", "-ra"); names = arguments_from(names, 1)) {
        is_raw |= strchr(names.items[0]->text, 'r') != NULL;
        is_array |= strchr(names.items[0]->text, 'a') != NULL;
    }
    /* With -d '' it takes all of its input, and then fails. */
    bool takes_all =
        text_equal(argument_text(names, 0), "-d") && text_equal(argument_text(names, 1), "");
    names = arguments_from(names, takes_all ? 2 : 0);
    bool is_followed = names.count && (!is_array || names.count == 1) && shell_separators(shell);
    for (size_t i = 0; i < names.count; i++)
        is_followed &=
            is_variable_name(argument_text(names, i)) && !text_equal(names.items[i]->text, "IFS");

    const Value *input = shell_take_input(shell);
    const char *text = is_text(input) ? value_text(arena, input) : "";
    size_t size = strcspn(text, takes_all ? "" : "\n");
    if (is_followed && is_unknown(input) && !takes_all && shell_set_named(shell, arguments)) {
        /* A file, or a program's output, is expected to have a line. */
        shell_expect(shell,
                     has_trait(input, MAY_BE_UNSET) ||
                             text_ends_with(value_text(arena, input), "\n")
                         ? EXPECT_SUCCESS
                         : EXPECT_NOTHING,
                     input);
        return true;
    }
    if (!is_followed || !is_text(input) || (!is_raw && memchr(text, '\\', size)))
        return shell_set_named(shell, arguments);

    assign_fields(shell, names, is_array,
                  value_of(arena, arena_copy(arena, text, size), input->origin));
    Value *rest = value_copy(arena, input);
    rest->text += size + (text[size] != 0);
    rest->size -= size + (text[size] != 0);
    shell_return_input(shell, rest);
    shell_set_status(shell, !text[size]);
    return true;
}

/* export, local, declare, readonly and unset. */

#include "shell.h"

typedef struct {
    Buffer options;
    bool is_local;
    VECTOR(Assignment) names;
    Values values; /* NULL where there is only the name */
} Declaration;

static bool has_option(const Declaration *declaration, const char *letters) {
    return strpbrk(buffer_text(&declaration->options), letters);
}

/* An argument that is only found to be NAME=VALUE after its expansion. */
static bool add_argument(Shell *shell, Declaration *declaration, const Value *argument) {
    Arena *arena = shell->arena;
    const char *name, *text = text_cut(arena, argument->text, '=', &name);
    if (is_text(argument) && *name == '-' && !declaration->names.count) {
        buffer_add(&declaration->options, argument->text + 1);
        return name[1];
    }
    const Value *value = !text                  ? NULL
                         : is_unknown(argument) ? value_because(arena, argument, text, 0)
                                                : value_of(arena, text, argument->origin);
    VECTOR_PUSH(arena, &declaration->names, {.name = name});
    VECTOR_PUSH(arena, &declaration->values, value);
    return is_variable_name(name) && !has_trait(argument, MAY_BE_WORDS);
}

/* What becomes of the assignments before a command, if it declares them, varies with bash. */
static bool is_temporary(const Shell *shell, const char *name) {
    for (const Frame *frame = shell->frame; frame; frame = frame->outer) {
        if (!frame->function && frame_has(frame, name))
            return true;
    }
    return false;
}

static bool make_local(Shell *shell, const char *name, bool has_value) {
    if (shell_get(shell, TABLE_ATTRIBUTES, name) && shell_get(shell, TABLE_LOCAL, name) == NULL)
        return false;
    const Value *was_local = shell_get(shell, TABLE_LOCAL, name);
    if (!frame_shadow(shell, name))
        return true;
    /* Declaring it again keeps its value. */
    const Value *old = shell_get(shell, TABLE_VARIABLES, name);
    shell_put(shell, TABLE_VARIABLES, name,
              was_local ? value_merge(shell->arena, old, NULL, was_local) : NULL);
    /* Until it has a value, programs get the outer one. */
    if (!has_value && shell_get(shell, TABLE_EXPORTED, name))
        shell_put(shell, TABLE_EXPORTED, name, shell_unknown(shell, "the local variable %s", name));
    return true;
}

static bool declare_one(Shell *shell, const Declaration *declaration, const Assignment *assignment,
                        const Value *value) {
    const char *name = assignment->name;
    if (TEXT_IN(name, "SHELLOPTS", "BASHOPTS") || is_temporary(shell, name) || assignment->index ||
        (declaration->is_local && !make_local(shell, name, value)))
        return false;

    const Value *old = shell_get(shell, TABLE_VARIABLES, name);
    bool is_array = has_option(declaration, "aA") || is_list(old) || has_trait(old, MAY_BE_LIST);
    /* bash may read such a text as a list of items. */
    if (is_array && value && !assignment->is_array)
        return false;
    if (has_option(declaration, "a") && !is_list(old) && (old || !value))
        shell_put(shell, TABLE_VARIABLES, name,
                  old ? value_because(shell->arena, shell_unknown(shell, "the array %s", name), "*",
                                      MAY_BE_LIST)
                      : list_of(shell->arena, (Arguments){0}, shell->at));
    if (value)
        variable_assign(shell, assignment, value);
    else if (!old && shell_option(shell, "allexport"))
        shell_put(shell, TABLE_EXPORTED, name,
                  shell_unknown(shell, "whether %s is exported", name));

    if (has_option(declaration, "xn"))
        shell_put(shell, TABLE_EXPORTED, name, has_option(declaration, "n") ? NULL : &value_yes);
    if (has_option(declaration, "Alu"))
        shell_put(shell, TABLE_ATTRIBUTES, name,
                  shell_unknown(shell, "the attributes of %s", name));
    else if (has_option(declaration, "r") && !shell_get(shell, TABLE_ATTRIBUTES, name))
        shell_put(shell, TABLE_ATTRIBUTES, name, &value_yes);
    return true;
}

static bool is_in_function(const Shell *shell) {
    for (const Frame *frame = shell->frame; frame; frame = frame->outer) {
        if (frame->function)
            return true;
    }
    return false;
}

bool shell_declare(Shell *shell, Arguments arguments, const Command *command) {
    static const struct {
        const char *name, *implied, *allowed;
        bool may_be_local;
    } builtins[] = {
        {"export", "x", "xn"},           {"readonly", "r", "raA"},
        {"local", "", "xraAlu", true},   {"declare", "", "xraAlu", true},
        {"typeset", "", "xraAlu", true},
    };
    size_t row = 0;
    while (!text_equal(builtins[row].name, arguments.items[0]->text))
        row++;
    Arena *arena = shell->arena;
    Declaration declaration = {{arena}, builtins[row].may_be_local && is_in_function(shell)};
    buffer_add(&declaration.options, builtins[row].implied);

    bool is_followed = declaration.is_local || !text_equal(builtins[row].name, "local");
    for (size_t i = 1; i < arguments.count; i++)
        is_followed &= add_argument(shell, &declaration, arguments.items[i]);
    /* All the values are expanded before the first is assigned. */
    VECTOR_EACH (assignment, &command->assignments) {
        is_followed &= assignment->is_argument;
        VECTOR_PUSH(arena, &declaration.names, *assignment);
        VECTOR_PUSH(arena, &declaration.values, assignment_value(shell, assignment));
    }
    const char *options = buffer_text(&declaration.options);
    is_followed &= declaration.names.count && !options[strspn(options, builtins[row].allowed)] &&
                   !(has_option(&declaration, "n") && shell_option(shell, "allexport"));
    for (size_t i = 0; is_followed && i < declaration.names.count; i++)
        is_followed = declare_one(shell, &declaration, &declaration.names.items[i],
                                  declaration.values.items[i]);
    shell_set_status(shell, 0);
    return is_followed;
}

bool shell_unset(Shell *shell, Arguments arguments) {
    bool of_functions = text_equal(argument_text(arguments, 1), "-f");
    bool of_variables = text_equal(argument_text(arguments, 1), "-v");
    for (size_t i = of_functions || of_variables ? 2 : 1; i < arguments.count; i++) {
        const char *name = argument_text(arguments, i);
        if (!is_variable_name(name))
            return false;
        if (of_functions) {
            shell_put(shell, TABLE_FUNCTIONS, name, NULL);
            continue;
        }
        /* Removing a local variable may uncover an outer one. */
        for (const Frame *frame = shell->frame; frame; frame = frame->outer) {
            if (frame_has(frame, name))
                return false;
        }
        if (shell_get(shell, TABLE_ATTRIBUTES, name) || text_equal(name, "PATH") ||
            (!of_variables && shell_get(shell, TABLE_FUNCTIONS, name)))
            return false;
        shell_put(shell, TABLE_VARIABLES, name, NULL);
        shell_put(shell, TABLE_EXPORTED, name, NULL);
    }
    shell_set_status(shell, 0);
    return true;
}

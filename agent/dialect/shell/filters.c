/* The text tools that boot scripts put together values and files with. Each follows its commonest
 * form, and leaves any other unknown. */

#include <stdlib.h>

#include "nodeboot/doc/json.h"
#include "shell.h"

static const char *unescape(Arena *arena, const char *text) {
    return text_replace(arena, text_replace(arena, text, "\\n", "\n"), "\\t", "\t");
}

static Status echo(Shell *shell, Arguments arguments) {
    const char *first = argument_text(arguments, 1);
    const char *options = first && *first == '-' && text_made_of(first + 1, "ne") ? first : "";
    for (size_t i = *options ? 2 : 1; i < arguments.count; i++) {
        if (strchr(options, 'e') && argument_text(arguments, i))
            shell_print_text(shell, unescape(shell->arena, arguments.items[i]->text));
        else
            shell_print(shell, arguments.items[i]);
        shell_print_text(shell, i + 1 < arguments.count ? " " : "");
    }
    shell_print_text(shell, strchr(options, 'n') ? "" : "\n");
    return STATUS_YES;
}

static Status print_formatted(Shell *shell, Arguments arguments) {
    const char *format = argument_text(arguments, 1);
    if (text_equal(format, "-v") && argument_text(arguments, 2))
        shell_set(shell, arguments.items[2]->text,
                  shell_unknown(shell, arguments.items[0]->origin, "the output of 'printf -v'"));
    if (!format || *format == '-')
        return shell_skip(shell, arguments);

    format = unescape(shell->arena, format);
    size_t next = 2, before;
    do {
        before = next;
        for (const char *at = format, *text;
             at && shell_spend(shell, arguments.items[0]->origin, 1, 0); at += at ? 1 : 0) {
            at = text_cut(shell->arena, at, '%', &text);
            shell_print_text(shell, text);
            if (at && (!*at || !strchr("sd%", *at)))
                return shell_skip(shell, arguments);
            if (at && *at == '%')
                shell_print_text(shell, "%");
            else if (at && next < arguments.count)
                shell_print(shell, arguments.items[next++]);
        }
    } while (next > before && next < arguments.count);
    return STATUS_YES;
}

static Status cat(Shell *shell, Arguments arguments) {
    if (arguments.count == 1 && !shell->input)
        return shell_skip(shell, arguments);
    if (arguments.count == 1)
        shell_print(shell, shell->input);
    Status status = STATUS_YES;
    for (size_t i = 1; i < arguments.count; i++) {
        const Doc *content = shell_read_file(shell, arguments.items[i]);
        shell_print(shell, content);
        status = is_unknown(content) ? STATUS_UNKNOWN : status;
    }
    return status;
}

static Status tee(Shell *shell, Arguments arguments) {
    if (!shell->input)
        return shell_skip(shell, arguments);
    bool appends = text_in(argument_text(arguments, 1), STRINGS("-a", "--append"));
    for (size_t i = appends ? 2 : 1; i < arguments.count; i++)
        shell_write_file(shell, arguments.items[i], shell->input, appends);
    shell_print(shell, shell->input);
    return STATUS_YES;
}

/* Keeps the reason why the input is unknown, which says more than "the output of cut". */
static Status pass_unknown(Shell *shell, Arguments arguments) {
    if (!is_unknown(shell->input))
        return shell_skip(shell, arguments);
    shell_print(shell, shell->input);
    return STATUS_UNKNOWN;
}

/* The input, if it is known and one line. */
static const char *input_line(const Shell *shell) {
    const char *line, *rest = doc_string(shell->input)
                                  ? text_cut(shell->arena, shell->input->text, '\n', &line)
                                  : "?";
    return rest && *rest ? NULL : line;
}

static Status print_line(Shell *shell, const char *text) {
    shell_print_text(shell, arena_printf(shell->arena, "%s\n", text));
    return STATUS_YES;
}

/* The value of `-xVALUE` or `-x VALUE`. Counts the arguments that it takes. */
static const char *option_value(Arguments arguments, const char *option, size_t *used) {
    for (size_t i = 1; i < arguments.count; i++) {
        const char *rest =
            argument_text(arguments, i) ? text_after(arguments.items[i]->text, option) : NULL;
        if (rest) {
            *used += *rest ? 1 : 2;
            return *rest ? rest : argument_text(arguments, i + 1);
        }
    }
    return NULL;
}

static Status print_field(Shell *shell, const char *line, char separator, int64_t number) {
    const char *field = "";
    for (; number > 0 && line; number--)
        line = text_cut(shell->arena, line, separator, &field);
    return print_line(shell, number ? "" : field);
}

static Status cut(Shell *shell, Arguments arguments) {
    size_t used = 1;
    const char *separator = option_value(arguments, "-d", &used),
               *field = option_value(arguments, "-f", &used);
    const char *line = input_line(shell);
    int64_t number;
    if (!line || !separator || strlen(separator) != 1 || !field || used != arguments.count ||
        !text_made_of(field, TEXT_DIGITS) || !text_to_int(field, &number))
        return pass_unknown(shell, arguments);
    return strchr(line, *separator) ? print_field(shell, line, *separator, number)
                                    : print_line(shell, line);
}

static Status awk(Shell *shell, Arguments arguments) {
    size_t used = 1;
    const char *separator = option_value(arguments, "-F", &used), *line = input_line(shell);
    const char *program = used + 1 == arguments.count ? argument_text(arguments, used) : NULL;
    const char *digits =
        program ? text_after(text_replace(shell->arena, program, " ", ""), "{print$") : NULL;
    if (!line || !digits || !strchr("123456789", *digits) || !*digits ||
        !text_equal(digits + 1, "}") || (separator && strlen(separator) != 1))
        return pass_unknown(shell, arguments);
    if (separator && *separator != ' ')
        return print_field(shell, line, *separator, *digits - '0');
    Strings fields = text_split(shell->arena, line, " \t");
    return print_field(shell, strings_join(shell->arena, &fields, " "), ' ', *digits - '0');
}

static Status jq(Shell *shell, Arguments arguments) {
    bool option_first = text_in(argument_text(arguments, 1), STRINGS("-r", "--raw-output"));
    const char *path = argument_text(arguments, option_first ? 2 : 1);
    bool is_raw =
        option_first || text_in(argument_text(arguments, 2), STRINGS("-r", "--raw-output"));
    if (arguments.count != 3 || !is_raw || !path || *path != '.' || !doc_string(shell->input) ||
        !shell_spend(shell, shell->input->origin, shell->input->text_size / 16, 0))
        return arguments.count > 3 || !is_raw ? shell_skip(shell, arguments)
                                              : pass_unknown(shell, arguments);
    const char *value =
        doc_string(doc_at(json_parse(shell->arena, bytes_of(shell->input->text)), path + 1));
    return value ? print_line(shell, value) : shell_skip(shell, arguments);
}

static const ProgramRow filters[] = {
    {"awk", awk},   {"cat", cat}, {"cut", cut},
    {"echo", echo}, {"jq", jq},   {"printf", print_formatted},
    {"tee", tee},
};

Program *shell_find_filter(const char *name) {
    return program_find(filters, COUNT_OF(filters), name);
}

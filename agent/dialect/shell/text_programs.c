/* The programs that print text, and the way to those in ../tools. */

#include "../tools/tools.h"
#include "shell.h"

typedef struct {
    Shell *shell;
    Arguments arguments;
    Origin origin; /* of the output */
    const Value *unknown;
    const Value *partly_known; /* an input that the tool was given in spite of its gaps */
} ToolInput;

/* The KEY of `jq .KEY`, `grep KEY` or `awk '/KEY/ {...}'`. NULL for any other command. */
static const char *picked_key(Arena *arena, const char *program, Arguments arguments) {
    size_t at = 1;
    while (at < arguments.count && *arguments.items[at]->text == '-')
        at += text_equal(program, "awk") && text_equal(arguments.items[at]->text, "-F") ? 2 : 1;
    const char *word = argument_text(arguments, at);
    if (!word || !TEXT_IN(program, "awk", "grep", "jq"))
        return NULL;
    word += strspn(word, *program == 'j' ? "." : *program == 'a' ? "/\"" : "\"");
    size_t size = strspn(word, TEXT_ALNUM);
    const char *rest = word + size + (word[size] == '"');
    return *rest == (*program == 'a' ? '/' : '\0') ? arena_copy(arena, word, size) : NULL;
}

/* Whether the command looks at one entry of `json`, which is known, and so cannot see the gaps. */
static bool picks_known_entry(Arena *arena, Arguments arguments, const char *json) {
    const char *program = text_base_name(arguments.items[0]->text);
    const char *key = picked_key(arena, program, arguments);
    const char *entry = key ? strstr(json, arena_printf(arena, "\"%s\" :", key)) : NULL;
    /* jq takes the entry, and the others take its line. */
    return entry && (*program == 'j' || text_after(json, "{\n")) &&
           !memchr(entry, '*', strcspn(entry, ",}"));
}

static const char *read_for_tool(void *owner, const char *path) {
    ToolInput *input = owner;
    Shell *shell = input->shell;
    const Value *text = path ? file_read(shell, shell_text(shell, path)) : shell_take_input(shell);
    input->origin.secret |= text->origin.secret;
    if (has_trait(text, HAS_KNOWN_ENTRIES) &&
        picks_known_entry(shell->arena, input->arguments, value_text(shell->arena, text))) {
        input->partly_known = text;
        return text->text;
    }
    if (is_unknown(text))
        input->unknown = text;
    return is_text(text) ? value_text(shell->arena, text) : NULL;
}

/* `ret_unknown` gets the argument or input that was in the way, if that is the reason for false. */
static bool run_tool(Shell *shell, Arguments arguments, const Value **ret_unknown) {
    Arena *arena = shell->arena;
    ToolInput input = {shell, arguments, arguments.items[arguments.count - 1]->origin,
                       arguments_unknown(arguments, arguments.count, 0)};
    ToolRun run = {arena, .read = read_for_tool, .owner = &input};
    for (size_t i = 0; i < arguments.count; i++) {
        const Value *word = arguments.items[i];
        input.origin.secret |= word->origin.secret;
        VECTOR_PUSH(arena, &run.words, i ? word->text : text_base_name(word->text));
    }
    bool is_followed = !input.unknown && tool_run(&run);
    /* As with `grep -v KEY`. */
    bool shows_gap = is_followed && input.partly_known && strchr(run.output, '*');
    *ret_unknown = input.unknown ? input.unknown : input.partly_known;
    if (!is_followed || shows_gap)
        return false;

    const Value *output = value_of(arena, run.output, input.origin);
    const Value *edited = run.edited_path ? shell_text(shell, run.edited_path) : NULL;
    if (edited && run.backup_path)
        file_write(shell, shell_text(shell, run.backup_path), file_read(shell, edited), false);
    if (edited)
        file_write(shell, edited, output, false);
    else
        shell_print(shell, output);
    shell_set_status(shell, run.status);
    return true;
}

bool shell_run_tool(Shell *shell, Arguments arguments) {
    const Value *unknown;
    if (!run_tool(shell, arguments, &unknown))
        shell_skip_because(shell, arguments, unknown);
    return true;
}

const Value *shell_join_words(Shell *shell, Arguments words) {
    const Value *joined = words.count ? words.items[0] : shell_text(shell, ""),
                *space = shell_text(shell, " ");
    for (size_t i = 1; i < words.count; i++)
        joined = value_join(shell->arena, value_join(shell->arena, joined, space), words.items[i]);
    return joined;
}

/* For echo and printf. The known parts of an unknown line still show which paths it names. */
bool shell_echo(Shell *shell, Arguments arguments) {
    const Value *unknown;
    const char *last = arguments.items[arguments.count - 1]->text;
    if (text_equal(arguments.items[0]->text, "echo") &&
        (strchr(last, '\\') || text_equal(argument_text(arguments, 1), "-e")))
        shell_note_if_posix(shell, "echo with -e or a backslash");
    if (run_tool(shell, arguments, &unknown))
        return true;
    const char *name = text_base_name(arguments.items[0]->text);
    const Value *why = unknown ? unknown : shell_unknown(shell, "the output of '%s'", name);
    if (unknown && text_equal(name, "echo") && *arguments.items[1]->text != '-')
        shell_print(shell,
                    value_join(shell->arena, shell_join_words(shell, arguments_from(arguments, 1)),
                               shell_text(shell, "\n")));
    else
        shell_print(shell, value_because(shell->arena, why, "*", 0));
    if (text_equal(name, "echo"))
        shell_set_status(shell, 0);
    else
        shell_expect(shell, EXPECT_ROUTINE, why);
    return true;
}

bool shell_true_or_false(Shell *shell, Arguments arguments) {
    shell_set_status(shell, text_ends_with(arguments.items[0]->text, "false"));
    return true;
}

void shell_print_file(Shell *shell, const Value *word) {
    const Value *content = file_read(shell, word);
    shell_print(shell, content);
    if (has_trait(content, MAY_BE_UNSET))
        shell_expect(shell, EXPECT_SUCCESS, content);
    else
        shell_set_status(shell, 0);
}

static bool has_options(Arguments words) {
    for (size_t i = 0; i < words.count; i++) {
        if (*words.items[i]->text == '-' && words.items[i]->text[1])
            return true;
    }
    return false;
}

static bool cat(Shell *shell, Arguments arguments) {
    Arguments files = arguments_from(arguments, 1);
    Status status = {0};
    if (has_options(files))
        return false;
    for (size_t i = 0; i < files.count || !i; i++) {
        if (!files.count || text_equal(argument_text(files, i), "-")) {
            shell_print(shell, shell_take_input(shell));
            shell_set_status(shell, 0);
        } else {
            shell_print_file(shell, files.items[i]);
        }
        status = shell->state.status.code ? shell->state.status : status;
    }
    shell->state.status = status;
    return true;
}

static bool tee(Shell *shell, Arguments arguments) {
    bool appends = TEXT_IN(argument_text(arguments, 1), "-a", "--append");
    Arguments files = arguments_from(arguments, appends ? 2 : 1);
    if (has_options(files))
        return false;
    /* It empties its files before it reads anything. */
    bool is_sure = true;
    for (size_t i = 0; i < files.count; i++) {
        const Value *path = file_path(shell, files.items[i]);
        is_sure &= is_device(path) || has_directory(shell, path);
        file_set(shell, path, shell_text(shell, ""), appends);
    }
    const Value *text = shell_take_input(shell);
    for (size_t i = 0; i < files.count; i++)
        file_write(shell, files.items[i], text, appends);
    shell_print(shell, text);
    shell_set_status(shell, 0);
    if (!is_sure)
        shell_expect(shell, EXPECT_ROUTINE,
                     shell_unknown(shell, "whether a file can be written", NULL));
    return true;
}

/* The value that envsubst gives for the text at a dollar sign, which it moves past. */
static const Value *substitute_one(Shell *shell, const char **at) {
    bool has_braces = (*at)[1] == '{';
    const char *start = *at + 1 + has_braces;
    size_t size = strspn(start, TEXT_ALNUM "_");
    const char *name = arena_copy(shell->arena, start, size);
    if (!is_variable_name(name) || (has_braces && start[size] != '}')) {
        ++*at;
        return shell_text(shell, "$");
    }
    *at = start + size + has_braces;
    const Value *value = variable_exported(shell, name);
    if (!value)
        findings_warn(shell->machine->findings, CODE_UNSET_VARIABLE, shell->at,
                      "no script exports the variable '%s', so envsubst leaves nothing of it",
                      name);
    return value ? value : shell_text(shell, "");
}

static bool substitute_variables(Shell *shell, Arguments arguments) {
    if (arguments.count > 1)
        return false;
    const Value *input = shell_take_input(shell), *output = input;
    if (is_text(input)) {
        output = value_of(shell->arena, "", input->origin);
        for (const char *at = value_text(shell->arena, input); *at;) {
            size_t size = strcspn(at, "$");
            const Value *piece =
                size ? value_of(shell->arena, arena_copy(shell->arena, at, size), input->origin)
                     : substitute_one(shell, &at);
            output = value_join(shell->arena, output, piece);
            at += size;
        }
    }
    shell_print(shell, output);
    shell_set_status(shell, 0);
    return true;
}

/* cloud-init runs scripts as root. */
static bool identify(Shell *shell, Arguments arguments) {
    bool is_name = text_ends_with(arguments.items[0]->text, "whoami");
    if (arguments.count != (is_name ? 1 : 2) ||
        (!is_name && !text_equal(argument_text(arguments, 1), "-u")))
        return false;
    shell_print(shell, shell_text(shell, is_name ? "root\n" : "0\n"));
    shell_set_status(shell, 0);
    return true;
}

const ProgramRow shell_text_programs[] = {
    {"[", shell_test},
    {"cat", cat},
    {"echo", shell_echo},
    {"envsubst", substitute_variables},
    {"false", shell_true_or_false},
    {"id", identify},
    {"printf", shell_echo},
    {"tee", tee},
    {"test", shell_test},
    {"true", shell_true_or_false},
    {"whoami", identify},
    {NULL},
};

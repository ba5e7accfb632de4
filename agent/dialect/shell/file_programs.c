/* The programs that copy, move, make and remove files. */

#include "shell.h"

/* The arguments after the options, if those are all single letters of `allowed`. Else none. */
static Arguments operands(Arguments arguments, const char *allowed, Buffer *letters) {
    Arguments rest = arguments_from(arguments, 1);
    for (const char *word; (word = argument_text(rest, 0)) && *word == '-';
         rest = arguments_from(rest, 1)) {
        if (!text_made_of(word + 1, allowed))
            return (Arguments){0};
        buffer_add(letters, word + 1);
    }
    for (size_t i = 0; i < rest.count; i++) {
        if (*rest.items[i]->text == '-' || !rest.items[i]->size)
            return (Arguments){0};
    }
    return rest;
}

static const Value *why_of(Shell *shell, Arguments arguments) {
    return shell_unknown(shell, "what '%s' does", text_base_name(arguments.items[0]->text));
}

/* What these do to the machine is more than the reader keeps, so they count as skipped too. */
static bool finish(Shell *shell, Arguments arguments, bool is_sure, Expectation otherwise) {
    shell->machine->hooks->skipped(shell, arguments);
    if (is_sure)
        shell_set_status(shell, 0);
    else
        shell_expect(shell, otherwise, why_of(shell, arguments));
    return true;
}

static bool is_file(const Shell *shell, const Value *path) {
    const Value *content = file_content(shell, path);
    return content && !has_trait(content, MAY_BE_UNSET) && !is_device(path);
}

static void remove_file(Shell *shell, const Value *path) {
    file_share_if_open(shell, path);
    file_set(shell, path, NULL, false);
    shell->machine->hooks->changed(shell, path->text);
}

static void disturb_tree(Shell *shell, const Value *path, const Value *why) {
    file_disturb(shell, path, why, true);
    const char *shape = arena_printf(shell->arena, "%s%s", path->text, is_text(path) ? "/*" : "*");
    if (is_text(path) && !shell_get(shell, TABLE_DIRECTORIES, path->text))
        return;
    TABLE_EACH(directory, shell->state.tables[TABLE_DIRECTORIES]) {
        if (text_equal(directory.name, path->text) ||
            shape_may_be(shell->arena, shape, directory.name))
            shell_put(shell, TABLE_DIRECTORIES, directory.name, why);
    }
}

/* Where cp, mv and ln put `source`. A name that no script has used is taken to be a file's. */
static const Value *destination(Shell *shell, Arguments words, const Value *source) {
    Arena *arena = shell->arena;
    const Value *word = words.items[words.count - 1], *path = file_path(shell, word);
    if (words.count == 2 && !shell_get(shell, TABLE_DIRECTORIES, path->text) &&
        !text_ends_with(word->text, "/") && !text_ends_with(word->text, ".d"))
        return path;
    const char *name = text_base_name(text_without_suffix(arena, source->text, "/"));
    const Value *base = is_text(source)
                            ? shell_text(shell, name)
                            : value_because(arena, source, name, source->traits & HAS_NAME);
    return file_path(shell,
                     value_join(arena, value_join(arena, path, shell_text(shell, "/")), base));
}

static bool copy_or_move(Shell *shell, Arguments arguments) {
    bool moves = text_ends_with(arguments.items[0]->text, "mv"), is_sure = true, is_followed = true;
    Buffer letters = {shell->arena};
    Arguments words = operands(arguments, moves ? "f" : "afprR", &letters);
    if (words.count < 2)
        return false;
    for (size_t i = 0; i + 1 < words.count; i++) {
        const Value *from = file_path(shell, words.items[i]),
                    *to = destination(shell, words, words.items[i]);
        const Value *mode = shell_get(shell, TABLE_EXECUTABLE, from->text);
        if (!file_content(shell, from) || (is_text(from) && text_equal(from->text, to->text)))
            shell_lose_at(shell, "a copy of a file that is gone, or onto itself", NULL);
        if (!is_file(shell, from) || is_unknown(to)) {
            disturb_tree(shell, to, why_of(shell, arguments));
            if (moves)
                disturb_tree(shell, from, why_of(shell, arguments));
            is_followed = false;
            continue;
        }
        is_sure &= has_directory(shell, to);
        /* cp keeps the mode of a file that is there, unless an option says otherwise. */
        if (moves || !is_file(shell, to))
            shell_put(shell, TABLE_EXECUTABLE, to->text, mode);
        else if (letters.size && !mode)
            shell_put(shell, TABLE_EXECUTABLE, to->text, NULL);
        file_write(shell, to, file_read(shell, from), false);
        if (moves)
            remove_file(shell, from);
    }
    if (!is_followed)
        return finish(shell, arguments, false, EXPECT_SUCCESS);
    shell_set_status(shell, 0);
    if (!is_sure)
        shell_expect(shell, EXPECT_ROUTINE, why_of(shell, arguments));
    return true;
}

/* A change under one name would show under the other. */
static bool link_files(Shell *shell, Arguments arguments) {
    const Value *why = why_of(shell, arguments);
    Values names = {0};
    for (size_t i = 1; i < arguments.count; i++) {
        if (*arguments.items[i]->text != '-')
            VECTOR_PUSH(shell->arena, &names, arguments.items[i]);
    }
    Arguments words = {names.items, names.count};
    for (size_t i = 0; i + 1 < words.count; i++) {
        const Value *link = destination(shell, words, words.items[i]), *target = words.items[i];
        if (*target->text != '/')
            file_share(shell,
                       file_path(shell, value_join(shell->arena,
                                                   value_join(shell->arena, link,
                                                              shell_text(shell, "/../")),
                                                   target)),
                       why);
        file_share(shell, file_path(shell, target), why);
        file_disturb(shell, link, why, true);
        file_share(shell, link, why);
    }
    return words.count >= 2 && finish(shell, arguments, false, EXPECT_ROUTINE);
}

static bool remove_files(Shell *shell, Arguments arguments) {
    Buffer letters = {shell->arena};
    Arguments words = operands(arguments, "frR", &letters);
    bool is_sure = true;
    for (size_t i = 0; i < words.count; i++) {
        const Value *path = file_path(shell, words.items[i]);
        bool is_plain = is_text(path) && !shell_get(shell, TABLE_DIRECTORIES, path->text);
        is_sure &= is_file(shell, path) || (is_plain && strchr(buffer_text(&letters), 'f'));
        if (is_plain)
            remove_file(shell, path);
        else
            disturb_tree(shell, path, why_of(shell, arguments));
    }
    return words.count && finish(shell, arguments, is_sure, EXPECT_SUCCESS);
}

static bool remove_directories(Shell *shell, Arguments arguments) {
    for (size_t i = 1; i < arguments.count; i++) {
        const Value *path = file_path(shell, arguments.items[i]);
        if (is_directory(shell, path))
            shell_put(shell, TABLE_DIRECTORIES, path->text, why_of(shell, arguments));
    }
    return finish(shell, arguments, false, EXPECT_SUCCESS);
}

static bool make_directories(Shell *shell, Arguments arguments) {
    Buffer letters = {shell->arena};
    Arguments words = operands(arguments, "p", &letters);
    bool is_sure = letters.size;
    for (size_t i = 0; i < words.count; i++) {
        const Value *path = file_path(shell, words.items[i]);
        if (is_file(shell, path) || (!letters.size && is_directory(shell, path))) {
            shell_lose_at(shell, "making a directory that is there already", NULL);
        } else if (is_text(path)) {
            if (!file_content(shell, path))
                shell_put(shell, TABLE_FILES, path->text, NULL);
            directory_add(shell, path->text);
        }
        is_sure &= is_text(path) && !text_after(path->text, "/proc/") &&
                   !text_after(path->text, "/sys/") && !is_device(path);
    }
    return words.count &&
           finish(shell, arguments, is_sure, letters.size ? EXPECT_ROUTINE : EXPECT_SUCCESS);
}

static bool touch(Shell *shell, Arguments arguments) {
    Arguments words = operands(arguments, "", &(Buffer){shell->arena});
    bool is_sure = true;
    for (size_t i = 0; i < words.count; i++) {
        const Value *path = file_path(shell, words.items[i]);
        is_sure &= has_directory(shell, path);
        if (is_text(path) && !is_file(shell, path) &&
            !shell_get(shell, TABLE_DIRECTORIES, path->text))
            file_set(shell, path, shell_text(shell, ""), true);
    }
    return words.count && finish(shell, arguments, is_sure, EXPECT_ROUTINE);
}

/* root may run a file that anyone may run. */
static bool change_mode(Shell *shell, Arguments arguments) {
    size_t first = text_equal(argument_text(arguments, 1), "-R") ? 2 : 1;
    const char *mode = argument_text(arguments, first);
    mode = mode ? mode : "-x";
    bool is_number = text_made_of(mode, "01234567") && strlen(mode) <= 4;
    const char *added = mode + strspn(mode, "augo");
    bool only_adds = *added == '+' && text_made_of(added + 1, "rwx");
    bool is_executable = is_number ? strpbrk(mode + (strlen(mode) == 4), "1357") != NULL
                                   : only_adds && strchr(added, 'x');
    bool is_sure = (is_number || only_adds) && first + 1 < arguments.count;
    for (size_t i = first + 1; i < arguments.count; i++) {
        const Value *path = file_path(shell, arguments.items[i]);
        is_sure &= is_file(shell, path) || is_directory(shell, path);
        if (is_text(path) && (is_executable || !only_adds))
            shell_put(shell, TABLE_EXECUTABLE, path->text,
                      is_executable && is_file(shell, path) ? &value_yes : NULL);
    }
    return finish(shell, arguments, is_sure, EXPECT_SUCCESS);
}

static bool make_temporary(Shell *shell, Arguments arguments) {
    bool is_directory = text_equal(argument_text(arguments, 1), "-d");
    Arguments rest = arguments_from(arguments, is_directory ? 2 : 1);
    if (rest.count > 1 || (rest.count && !(text_after(rest.items[0]->text, "/tmp/") &&
                                           strstr(rest.items[0]->text, "XXX"))))
        return false;
    const Value *name = shell_make_up_name(shell, "/tmp/tmp", "the name that mktemp gives");
    if (is_directory)
        directory_add(shell, name->text);
    else
        file_set(shell, file_path(shell, name), shell_text(shell, ""), false);
    shell_print(shell, value_join(shell->arena, name, shell_text(shell, "\n")));
    shell_set_status(shell, 0);
    return true;
}

const ProgramRow shell_file_programs[] = {
    {"chmod", change_mode},     {"cp", copy_or_move},
    {"ln", link_files},         {"mkdir", make_directories},
    {"mktemp", make_temporary}, {"mv", copy_or_move},
    {"rm", remove_files},       {"rmdir", remove_directories},
    {"touch", touch},           {NULL},
};

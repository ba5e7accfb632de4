/* A program that the reader does not follow. Its output and status are unknown, and so is each file
 * that it names. It is taken to change no other file. */

#include "shell.h"

typedef enum {
    ONLY_READS = 1 << 0,
    CHANGES_TREES = 1 << 1,    /* also what is deep within a directory that it names */
    CHANGES_ANY_WORD = 1 << 2, /* so a wholly unknown argument may be any file */
    IS_ROUTINE = 1 << 3,
    ANSWERS = 1 << 4, /* its status is an answer, and not a success or a failure */
    ENDS_SCRIPT = 1 << 5,
} Habit;

/* The first row counts whose program, and whose option if it has one, is there. */
static const struct {
    const char *programs, *options;
    unsigned habits;
} known_programs[] = {
    {"sed perl", "-i --in-place", CHANGES_ANY_WORD},
    {"grep egrep", "-q --quiet", ONLY_READS | ANSWERS},
    {"systemctl", "reboot poweroff halt", ENDS_SCRIPT},
    {"systemctl", "is-active is-enabled is-failed", ONLY_READS | ANSWERS},
    {"systemctl", "daemon-reload enable disable start stop restart", ONLY_READS | IS_ROUTINE},
    {"find", "-delete -exec", CHANGES_TREES},
    {"mount", "remount --make-", IS_ROUTINE},
    {"mount", NULL, CHANGES_TREES | IS_ROUTINE},
    {"cmp diff", NULL, ONLY_READS | ANSWERS},
    {"chown date logger modprobe sleep swapoff sync sysctl", NULL, ONLY_READS | IS_ROUTINE},
    {"amazon-linux-extras apt apt-get dnf yum", NULL, IS_ROUTINE},
    {"base64 basename cat command cut df dirname du egrep file find findmnt grep head jq ls md5sum "
     "mkdir mountpoint readlink realpath sed sha256sum stat systemctl tail tr type wc which",
     NULL, ONLY_READS},
    {"cp mv rm", NULL, CHANGES_TREES | CHANGES_ANY_WORD},
    {"install tee truncate", NULL, CHANGES_ANY_WORD},
    {"git rsync tar umount unzip", NULL, CHANGES_TREES},
    {"halt poweroff reboot shutdown", NULL, ENDS_SCRIPT},
};

static bool has_word(const char *words, const char *word) {
    size_t size = strlen(word);
    for (const char *at = words; size && (at = strstr(at, word)); at++) {
        if ((at == words || at[-1] == ' ') && strchr(" ", at[size]))
            return true;
    }
    return false;
}

static bool has_option(Arena *arena, Arguments arguments, const char *options) {
    Strings wanted = text_split(arena, options, " ");
    VECTOR_EACH (option, &wanted) {
        bool is_letter = strlen(*option) == 2;
        for (size_t i = 1; i < arguments.count; i++, cost_steps(1)) {
            const char *word = arguments.items[i]->text;
            if (is_letter ? *word == '-' && word[1] != '-' && strchr(word, (*option)[1])
                          : text_after(word, *option) != NULL)
                return true;
        }
    }
    return false;
}

static unsigned habits_of(Arena *arena, const char *name, Arguments arguments) {
    ARRAY_EACH (row, known_programs) {
        if (has_word(row->programs, name) &&
            (!row->options || has_option(arena, arguments, row->options)))
            return row->habits;
    }
    return 0;
}

static void disturb_word(Shell *shell, const Value *word, const Value *why, unsigned habits) {
    const char *text = word->text;
    bool is_at_root = text_equal(shell_get(shell, TABLE_SETTINGS, "directory")->text, "/");
    bool looks_like_path = (strchr(text, '/') || (!is_at_root && strchr(text, '.'))) &&
                           !strstr(text, "://") && strpbrk(text, TEXT_ALNUM);
    if (*text == '-' || !*text || strchr(text, '\n') ||
        (is_unknown(word) && !looks_like_path && !(habits & CHANGES_ANY_WORD)))
        return;
    /* Most words are no paths. A relative one counts if a script has used it or has gone there. */
    const Value *path = file_path(shell, word);
    if (strchr("/.*", *text) || is_unknown(path) || shell_get(shell, TABLE_FILES, path->text) ||
        !is_at_root)
        file_disturb(shell, path, why, habits & CHANGES_TREES);
}

/* A program such as `python -c` may name a file of the working directory anywhere in a text. */
static void disturb_mentioned(Shell *shell, const char *text, const Value *why) {
    const char *directory = shell_get(shell, TABLE_SETTINGS, "directory")->text;
    file_disturb_mentioned(shell, text, why);
    TABLE_EACH(file, directory[1] && strchr(text, '.') ? shell->state.tables[TABLE_FILES] : NULL) {
        const char *name = text_after(file.name, directory);
        cost_bytes(strlen(text));
        if (name && *name == '/' && !has_trait(file.value, MAY_BE_UNSET) && strstr(text, name + 1))
            file_disturb(shell, shell_text(shell, file.name), why, false);
    }
}

/* xargs gives its program words that the reader does not see. */
static void disturb_for_xargs(Shell *shell, Arguments arguments, const Value *why) {
    for (size_t i = 1; i < arguments.count; i++) {
        const char *word = arguments.items[i]->text;
        if (*word == '-' || text_made_of(word, TEXT_DIGITS "{}%"))
            continue;
        if (habits_of(shell->arena, text_base_name(word), arguments_from(arguments, i)) &
            CHANGES_ANY_WORD)
            file_disturb(shell, why, why, true);
        return;
    }
}

static void disturb_files(Shell *shell, Arguments arguments, const Value *why, unsigned habits) {
    Arena *arena = shell->arena;
    /* sed's script is not a file, whatever it looks like. */
    bool has_script = text_ends_with(arguments.items[0]->text, "sed");
    for (size_t i = 1; i < arguments.count; i++) {
        const Value *word = arguments.items[i];
        if (has_script && *word->text != '-') {
            has_script = false;
            continue;
        }
        has_script |=
            text_ends_with(arguments.items[0]->text, "sed") && text_equal(word->text, "-e");
        const char *value = strchr(word->text, '=');
        disturb_word(shell, word, why, habits);
        if (value && is_text(word))
            disturb_word(shell, value_of(arena, value + 1, word->origin), why, habits);
        if (*word->text != '/' || strchr(word->text, ' '))
            disturb_mentioned(shell, word->text, why);
    }
}

void shell_skip_because(Shell *shell, Arguments arguments, const Value *cause) {
    Arena *arena = shell->arena;
    const Value *program = arguments.items[0];
    const char *name = text_base_name(program->text);
    unsigned habits = is_text(program) ? habits_of(arena, name, arguments) : 0;
    cost_steps(100);
    shell->machine->hooks->skipped(shell, arguments);

    const Value *input = shell_take_input(shell);
    const Value *why = shell_unknown(shell, "what '%s' does", name);
    if (!(habits & ONLY_READS)) {
        disturb_files(shell, arguments, why, habits);
        disturb_mentioned(shell, value_text(arena, input), why);
    }
    if (text_equal(name, "xargs"))
        disturb_for_xargs(shell, arguments, why);
    /* It may be any script whose name fits. */
    if (is_unknown(program) && !has_trait(program, HAS_NAME) && strchr(program->text, '/'))
        file_disturb(shell, file_path(shell, program), program, false);

    shell_print(shell, cause ? value_because(arena, cause, "*", 0)
                             : shell_unknown(shell, "the output of '%s'", name));
    shell_expect(shell,
                 habits & ANSWERS      ? EXPECT_NOTHING
                 : habits & IS_ROUTINE ? EXPECT_ROUTINE
                                       : EXPECT_SUCCESS,
                 cause ? cause : shell_unknown(shell, "the exit status of '%s'", name));
    if (habits & ENDS_SCRIPT)
        shell_lose(shell, why);
}

void shell_skip(Shell *shell, Arguments arguments) {
    shell_skip_because(shell, arguments, NULL);
}

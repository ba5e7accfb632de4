/* `test`, [ ] and [[ ]]. */

#include "../tools/tools.h"
#include "shell.h"

static void answer(Shell *shell, bool holds) {
    shell_set_status(shell, !holds);
}

static void negate(Shell *shell, bool negates) {
    if (negates)
        shell_negate_status(shell);
}

static void test_file(Shell *shell, char letter, const Value *word) {
    const Value *path = file_path(shell, word), *content = file_content(shell, path);
    bool is_file = content && !has_trait(content, MAY_BE_UNSET) && !is_device(path);
    if (strchr("defrswx", letter) && (!content || !word->size))
        answer(shell, false);
    else if (strchr("defrwx", letter) && is_directory(shell, path))
        answer(shell, letter != 'f');
    else if (is_file && strchr("defrw", letter))
        answer(shell, letter != 'd');
    else if (is_file && letter == 's' && is_text(content))
        answer(shell, content->size);
    else if (is_file && letter == 'x' &&
             shell_get(shell, TABLE_EXECUTABLE, path->text) == &value_yes)
        answer(shell, true);
    else
        shell_expect(shell, EXPECT_NOTHING,
                     is_unknown(path) ? path
                                      : shell_unknown(shell, "a test of the file %s", path->text));
}

static void test_one(Shell *shell, char letter, const Value *operand) {
    if (letter != 'n' && letter != 'z') {
        test_file(shell, letter, operand);
        return;
    }
    if (is_unknown(operand))
        shell_expect(shell,
                     has_trait(operand, USUALLY_TEXT | HAS_NAME | HAS_KNOWN_ENTRIES)
                         ? EXPECT_SUCCESS
                         : EXPECT_NOTHING,
                     operand);
    else
        answer(shell, operand->size);
    negate(shell, letter == 'z');
}

static bool is_unary(const char *text) {
    return text && *text == '-' && text[1] && !text[2] &&
           strchr("bcdefghknprstuvwxzGLNORS", text[1]);
}

static const struct {
    const char *name;
    bool holds[3]; /* if the left side is less, equal and greater */
} comparisons[] = {
    {"=", {0, 1, 0}},   {"==", {0, 1, 0}},  {"!=", {1, 0, 1}},
    {"-eq", {0, 1, 0}}, {"-ne", {1, 0, 1}}, {"-lt", {1, 0, 0}},
    {"-le", {1, 1, 0}}, {"-gt", {0, 0, 1}}, {"-ge", {0, 1, 1}},
};

static const bool *find_comparison(const char *name) {
    ARRAY_EACH (comparison, comparisons) {
        if (text_equal(comparison->name, name))
            return comparison->holds;
    }
    return NULL;
}

static void test_two(Shell *shell, const Value *left, const char *operation, const Value *right) {
    const bool *holds = find_comparison(operation);
    const char *a = value_text(shell->arena, left), *b = value_text(shell->arena, right);
    int64_t x, y;
    if (has_trait(left, USUALLY_ZERO) && is_text(right) && text_equal(b, "0"))
        shell_expect(shell, holds[1] ? EXPECT_SUCCESS : EXPECT_FAILURE, left);
    else if (is_unknown(left) || is_unknown(right))
        shell_expect(shell, EXPECT_NOTHING, is_unknown(left) ? left : right);
    else if (*operation != '-')
        answer(shell, holds[text_equal(a, b)]);
    else if (text_to_int(a, &x) && text_to_int(b, &y))
        answer(shell, holds[(x >= y) + (x > y)]);
    else
        shell_expect(shell, EXPECT_NOTHING,
                     shell_unknown(shell, "a comparison of texts that are not numbers", NULL));
}

/* POSIX gives up to four arguments their meaning by their number. */
static bool test_arguments(Shell *shell, Arguments words) {
    const char *first = argument_text(words, 0), *second = argument_text(words, 1);
    if (!words.count) {
        answer(shell, false);
    } else if (words.count == 1) {
        test_one(shell, 'n', words.items[0]);
    } else if (words.count == 3 && find_comparison(second)) {
        test_two(shell, words.items[0], second, words.items[2]);
    } else if (words.count == 2 && is_unary(first)) {
        test_one(shell, first[1], words.items[1]);
    } else if (words.count <= 4 && text_equal(first, "!") &&
               !(words.count == 3 &&
                 (!second || TEXT_IN(second, "-a", "-o", "<", ">", "-nt", "-ot", "-ef")))) {
        if (!test_arguments(shell, arguments_from(words, 1)) || shell->state.status.code == 2)
            return false;
        shell_negate_status(shell);
    } else if (words.count == 2 && first && *first != '-') {
        /* `[ $EMPTY = x ]` is an error, which counts as false. */
        shell_set_status(shell, 2);
    } else {
        return false;
    }
    return true;
}

bool shell_test(Shell *shell, Arguments arguments) {
    Arguments words = arguments_from(arguments, 1);
    if (text_ends_with(arguments.items[0]->text, "[")) {
        if (!words.count || !text_equal(argument_text(words, words.count - 1), "]"))
            return false;
        words.count--;
    }
    const Value *unknown = arguments_unknown(words, words.count, MAY_BE_WORDS);
    if (!test_arguments(shell, words) || (unknown && shell->state.status.code != STATUS_UNKNOWN))
        shell_expect(shell, EXPECT_NOTHING,
                     unknown ? unknown : shell_unknown(shell, "the outcome of this test", NULL));
    return true;
}

static const char *give_subject(void *subject, UNUSED const char *path) {
    return subject;
}

/* grep -E has the same regular expressions. In brackets, a backslash would not quote. */
static void test_regular_expression(Shell *shell, const Value *subject, const Word *word) {
    Arena *arena = shell->arena;
    const Value *pattern = shell_expand_pattern(shell, word, "\\^$.|?*+()[{");
    const char *text = value_text(arena, subject), *expression = value_text(arena, pattern);
    ToolRun run = {arena, strings_of(arena, STRINGS("grep", "-qE", "-e", expression)), give_subject,
                   arena_printf(arena, "%s\n", text)};
    if (is_unknown(subject) || is_unknown(pattern))
        shell_expect(shell, EXPECT_NOTHING, is_unknown(subject) ? subject : pattern);
    else if (*expression && !strchr(text, '\n') && !strchr(expression, '\n') &&
             !(strchr(expression, '[') && strchr(expression, '\\') &&
               strpbrk(bytes_text(arena, word->written), "'\"\\")) &&
             tool_run(&run))
        shell_set_status(shell, run.status);
    else
        shell_expect(shell, EXPECT_NOTHING,
                     shell_unknown(shell, "whether a regular expression matches", NULL));
}

static const Value *as_number(Shell *shell, const Value *value) {
    return is_unknown(value) ? value : shell_calculate_text(shell, value_text(shell->arena, value));
}

void shell_compare(Shell *shell, const Command *command) {
    Word *const *words = command->words.items;
    size_t count = command->words.count;
    const char *operation = count > 1 ? bytes_text(shell->arena, words[count - 2]->written) : "-n";
    shell->state.status = shell->before_test;
    const Value *left = shell_expand_word(shell, words[count == 2]);
    if (count < 3) {
        test_one(shell, operation[1], left);
    } else if (text_equal(operation, "=~")) {
        test_regular_expression(shell, left, words[2]);
    } else if (!find_comparison(operation)) {
        shell_expand_word(shell, words[2]);
        shell_expect(shell, EXPECT_NOTHING, shell_unknown(shell, "the outcome of this test", NULL));
    } else if (*operation == '-') {
        const Value *right = shell_expand_word(shell, words[2]);
        left = as_number(shell, left);
        test_two(shell, left, operation, as_number(shell, right));
    } else if (has_trait(left, USUALLY_ZERO)) {
        test_two(shell, left, operation, shell_expand_word(shell, words[2]));
    } else {
        shell_match(shell, left, shell_expand_pattern(shell, words[2], GLOB_SPECIAL));
        negate(shell, *operation == '!');
    }
}

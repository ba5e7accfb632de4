/* test, [ and [[, for one comparison of known values. Anything about files is unknown. */

#include <fnmatch.h>

#include "shell.h"

static Status status_of(bool holds) {
    return holds ? STATUS_YES : STATUS_NO;
}

static Status compare(const char *left, const char *operation, const char *right,
                      bool right_is_pattern) {
    static const struct {
        const char *name;
        bool when_less, when_equal, when_greater;
    } comparisons[] = {
        {"-eq", false, true, false}, {"-ne", true, false, true},  {"-lt", true, false, false},
        {"-le", true, true, false},  {"-gt", false, false, true}, {"-ge", false, true, true},
    };
    if (text_in(operation, STRINGS("=", "==", "!="))) {
        bool same = right_is_pattern ? fnmatch(right, left, 0) == 0 : text_equal(left, right);
        return status_of(same == (*operation != '!'));
    }
    int64_t a, b;
    ARRAY_EACH (comparison, comparisons) {
        if (text_equal(operation, comparison->name) && text_to_int(left, &a) &&
            text_to_int(right, &b))
            return status_of(a < b    ? comparison->when_less
                             : a == b ? comparison->when_equal
                                      : comparison->when_greater);
    }
    return STATUS_UNKNOWN;
}

static Status evaluate(Arguments words, bool has_patterns) {
    for (size_t i = 0; i < words.count; i++) {
        if (!argument_text(words, i))
            return STATUS_UNKNOWN;
    }
    const char *first = argument_text(words, 0);
    if (words.count <= 1)
        return status_of(first && *first);
    if (text_equal(first, "!") && words.count <= 4) {
        Status inner = evaluate(arguments_from(words, 1), has_patterns);
        return inner == STATUS_UNKNOWN ? inner : status_of(inner == STATUS_NO);
    }
    if (words.count == 2 && text_in(first, STRINGS("-n", "-z")))
        return status_of(!*words.items[1]->text == (first[1] == 'z'));
    if (words.count == 3)
        return compare(first, words.items[1]->text, words.items[2]->text, has_patterns);
    return STATUS_UNKNOWN;
}

Status shell_test(UNUSED Shell *shell, Arguments arguments) {
    arguments.count -= text_equal(argument_text(arguments, 0), "[");
    return evaluate(arguments_from(arguments, 1), false);
}

Status shell_follow_test(Shell *shell, const Command *command) {
    VECTOR(Doc *) words = {0};
    VECTOR_EACH (word, &command->words) {
        bool is_pattern =
            words.count && text_in(words.items[words.count - 1]->text, STRINGS("=", "==", "!="));
        VECTOR_PUSH(shell->arena, &words, shell_expand_word(shell, *word, is_pattern));
    }
    return evaluate((Arguments){words.items, words.count}, true);
}

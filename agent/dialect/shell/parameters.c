/* $name and ${name...}. */

#include <ctype.h>

#include "shell.h"

static const Value *exit_status(const Shell *shell) {
    Status status = shell->state.status;
    if (status.code >= 0)
        return value_number(shell->arena, status.code, shell->at);
    return value_because(shell->arena, status.why, "*",
                         status_expectation(status) >= EXPECT_SUCCESS ? USUALLY_ZERO : 0);
}

static const Value *count_items(const Shell *shell, const Value *value) {
    const Value *unknown =
        is_list(value) ? arguments_unknown(list_items(value), value->count, MAY_BE_WORDS) : value;
    if (is_unknown(unknown))
        return value_because(shell->arena, unknown, "*", 0);
    return value_number(shell->arena, is_list(value) ? (int64_t)value->count : value != NULL,
                        shell->at);
}

static const Value *look_up(Shell *shell, const char *name) {
    const Value *lost = shell->state.lost;
    const Value *positional = lost ? lost : shell_get(shell, TABLE_SETTINGS, "arguments");
    int64_t number;
    if (is_variable_name(name))
        return variable_get(shell, name);
    if (text_to_int(name, &number) && number > 0)
        return variable_item(shell, positional, (size_t)number - 1);
    if (*name == '?')
        return exit_status(shell);
    if (*name == '#')
        return count_items(shell, positional);
    return strchr("@*", *name) ? positional : shell_unknown(shell, "the value of $%s", name);
}

/* Outside a test, a variable that the script never sets is most likely a template's. */
static void warn_if_never_set(Shell *shell, const char *name) {
    Machine *machine = shell->machine;
    if (shell->is_testing || !is_variable_name(name) || doc_get(machine->quiet_names, name) ||
        doc_get(machine->names, name))
        return;
    doc_set_bool(machine->quiet_names, name, true);
    const Value *variable = shell_unknown(shell, "%s", name);
    findings_warn(machine->findings, CODE_UNSET_VARIABLE, origin_narrow(shell->at, name),
                  "the variable '%s' is never set, so it is empty here",
                  value_reason(shell->arena, variable));
    findings_help(machine->findings,
                  "if a template was to fill it in, render the template; if a file is to hold the "
                  "'$', write '\\$'; if it may be empty, write ':-' after the name, within '${ }'");
}

/* bash ends with an error, unless it has started a process for the redirections already. */
static void fail(Shell *shell, const char *reason, const char *name) {
    shell->state.status = (Status){STATUS_FAILED, .why = shell_unknown(shell, reason, name)};
    if (shell->is_redirecting)
        shell_lose_at(shell, "a redirection that needs the variable %s", name);
    else
        shell_exit(shell, reason, name);
}

static void check_is_set(Shell *shell, const char *name, const Value *value) {
    if (value && !has_trait(value, MAY_BE_UNSET))
        return;
    if (shell_option(shell, "nounset")) {
        Fork fork = fork_begin(shell, value);
        fork.other.is_reached &= value != NULL;
        fail(shell, "the variable %s is not set, and 'set -u' is on", name);
        fork_end(shell, &fork);
    } else if (!value && shell->state.is_reached) {
        warn_if_never_set(shell, name);
    }
}

static void add_scalar(Shell *shell, const Piece *piece, const Value *value) {
    if (has_trait(value, MAY_BE_UNSET | MAY_BE_LIST))
        value = value_because(shell->arena, value, value_text(shell->arena, value), 0);
    expand_add(shell, piece->quoted ? PART_QUOTED : PART_SPLIT,
               value ? value : shell_text(shell, ""));
}

static void add_words(Shell *shell, const Value *why) {
    expand_add(shell, PART_QUOTED, value_because(shell->arena, why, "*", MAY_BE_WORDS));
}

static void add_items(Shell *shell, const Piece *piece, char how, const Value *value) {
    const char *separators = shell_separators(shell);
    bool are_apart = piece->quoted && how == '@';
    if (!is_list(value)) {
        if (is_unknown(value) && (are_apart || !piece->quoted))
            add_words(shell, value);
        else if (value || !are_apart)
            add_scalar(shell, piece,
                       is_unknown(value) ? value_because(shell->arena, value, "*", 0) : value);
        else
            expand_add(shell, PART_NO_ITEMS, shell_text(shell, ""));
        return;
    }
    /* With another IFS, bash's versions only agree on "$@" and "$*". */
    if (!are_apart && (!separators || (!piece->quoted && *separators != ' '))) {
        add_words(shell, shell_unknown(shell, "a list that is joined by IFS", NULL));
        return;
    }
    const Value *between =
        shell_text(shell, are_apart ? " " : arena_copy(shell->arena, separators, *separators != 0));
    for (size_t i = 0; i < value->count; i++) {
        if (i)
            expand_add(shell,
                       are_apart       ? PART_BREAK
                       : piece->quoted ? PART_QUOTED
                                       : PART_SPLIT,
                       between);
        add_scalar(shell, piece, value->items[i]);
    }
    if (!value->count && piece->quoted)
        expand_add(shell, are_apart ? PART_NO_ITEMS : PART_QUOTED, shell_text(shell, ""));
}

static void add_value(Shell *shell, const Piece *piece, char items, const Value *value) {
    if (items)
        add_items(shell, piece, items, value);
    else
        add_scalar(shell, piece, value);
}

/* What ${name:-operand} and its like do with a variable that is missing, or for `+`, is there. */
static void take_operand(Shell *shell, const Piece *piece, char operation) {
    if (operation == '?') {
        shell_expand_word(shell, piece->operand);
        fail(shell, "the variable %s has no value", piece->text);
    } else if (operation != '=') {
        if (piece->quoted)
            add_scalar(shell, piece, NULL);
        expand_pieces(shell, piece->operand, true);
    } else if (is_variable_name(piece->text) && !piece->items && !piece->index &&
               !piece->is_indirect) {
        const Value *value = shell_expand_word(shell, piece->operand);
        variable_set(shell, piece->text, value);
        add_scalar(shell, piece, value);
    } else {
        shell_lose_at(shell, "this assignment to %s", piece->text);
    }
}

static void choose(Shell *shell, const Piece *piece, char items, const Value *value) {
    bool wants_text = *piece->operation == ':';
    char operation = piece->operation[wants_text];
    const Value *first = variable_item(shell, value, 0);
    if (is_list(value) && wants_text && value->count > 1 && is_text(first) && !first->size)
        first = shell_unknown(shell, "whether a list counts as empty", NULL);
    if (!is_unknown(first)) {
        bool is_missing = !first || (wants_text && !first->size);
        if (is_missing != (operation == '+'))
            take_operand(shell, piece, operation);
        else
            add_value(shell, piece, items, is_missing && !is_list(value) ? NULL : value);
        return;
    }

    /* A program's output is expected to be there, so ${name:?} is a guard. */
    Status status = shell->state.status;
    size_t part_count = shell->machine->parts.count,
           substitutions = shell->machine->substitution_count;
    shell_expect(shell, has_trait(first, USUALLY_TEXT) ? EXPECT_SUCCESS : EXPECT_NOTHING, first);
    Fork fork = fork_on_status(shell, false);
    shell->state.status = status;
    take_operand(shell, piece, operation);
    fork_end(shell, &fork);
    shell->machine->parts.count = part_count;
    if (substitutions == shell->machine->substitution_count && !shell->state.lost)
        shell->state.status = status;
    else
        shell_expect(shell, EXPECT_SUCCESS, first);
    if (items || !piece->quoted ||
        memchr(piece->operand->written.data, '@', piece->operand->written.size))
        add_words(shell, first);
    else
        add_scalar(shell, piece, value_because(shell->arena, first, "*", 0));
}

/* ${name:offset:length}. False if that is unknown, or an error. */
static bool take_range(Shell *shell, const Piece *piece, int64_t size, int64_t range[2]) {
    const Value *offset = shell_calculate(shell, piece->operand);
    const Value *length = piece->second ? shell_calculate(shell, piece->second) : NULL;
    int64_t start, count = size;
    if (is_unknown(offset) || is_unknown(length) || !text_to_int(offset->text, &start) ||
        (length && !text_to_int(length->text, &count)))
        return false;
    start = start < 0 ? size + start : start;
    range[0] = range[1] = start < 0 || start > size ? size : start;
    if (range[0] == start)
        range[1] = count < 0 ? size + count : count > size - start ? size : start + count;
    if (range[1] < range[0] || (!piece->operand->written.size && !piece->second))
        shell_lose_at(shell, "this part of %s", piece->text);
    return !shell->state.lost;
}

static const char *change_case(Arena *arena, const char *text, const char *operation) {
    char *changed = arena_strdup(arena, text);
    for (char *at = changed; *at && (at == changed || operation[1]); at++)
        *at = (char)(*operation == '^' ? toupper(*at) : tolower(*at));
    return changed;
}

/* NULL if the result is unknown. */
static const char *edit(Shell *shell, const Piece *piece, const Value *value) {
    Arena *arena = shell->arena;
    const char *text = value ? value_text(arena, value) : "", *operation = piece->operation;
    bool is_plain = !is_unknown(value) && is_ascii(text);
    int64_t range[2];
    if (piece->is_length)
        return is_plain ? arena_printf(arena, "%zu", strlen(text)) : NULL;
    if (*operation == ':')
        return take_range(shell, piece, is_plain ? (int64_t)strlen(text) : INT32_MAX, range) &&
                       is_plain
                   ? arena_copy(arena, text + range[0], (size_t)(range[1] - range[0]))
                   : NULL;

    const Value *pattern = shell_expand_pattern(shell, piece->operand, GLOB_SPECIAL "#%");
    const Value *replacement = shell_expand_word(shell, piece->second);
    if (is_unknown(value) || is_unknown(pattern) || is_unknown(replacement))
        return NULL;
    if (strchr("^,", *operation))
        return is_plain && !pattern->size ? change_case(arena, text, operation) : NULL;
    return pattern_edit(arena, text, operation, value_text(arena, pattern),
                        value_text(arena, replacement));
}

static void add_edited(Shell *shell, const Piece *piece, char items, const Value *value) {
    const State before = shell->state;
    const char *text = edit(shell, piece, items ? shell_unknown(shell, "", NULL) : value);
    /* bash does not expand the operands for a variable that is empty. */
    if (!(is_text(value) && value->size) && !state_is_unchanged(&before, &shell->state))
        shell_lose_at(shell, "this expansion of %s", piece->text);
    const Value *why =
        is_unknown(value) ? value : shell_unknown(shell, "this expansion of %s", piece->text);
    if (items)
        add_words(shell, why);
    else
        add_scalar(shell, piece,
                   text ? value_of(shell->arena, text, value ? value->origin : shell->at)
                        : value_because(shell->arena, why, "*", 0));
}

static const Value *pick_item(Shell *shell, const Piece *piece, const Value *value) {
    if (!piece->index)
        return variable_item(shell, value, 0);
    bool has_keys = is_unknown(shell_get(shell, TABLE_ATTRIBUTES, piece->text));
    const Value *index =
        has_keys ? shell_expand_word(shell, piece->index) : shell_calculate(shell, piece->index);
    int64_t at;
    if (!has_keys && is_text(index) && text_to_int(index->text, &at) && at >= 0)
        return variable_item(shell, value, (size_t)at);
    return shell_unknown(shell, "an item of the array %s", piece->text);
}

void expand_parameter(Shell *shell, const Piece *piece) {
    const char *name = piece->text, *operation = piece->operation;
    char items = *(strchr("@*", *name) ? name : &piece->items);
    const Value *value = look_up(shell, name);
    if (piece->is_indirect && items) {
        add_words(shell, shell_unknown(shell, "the keys of the array %s", name));
        return;
    }
    value = items ? value : pick_item(shell, piece, value);
    if (piece->is_indirect) {
        name = is_text(value) ? value_text(shell->arena, value) : NULL;
        if (!is_variable_name(name))
            shell_lose_at(shell, "the variable that %s names", piece->text);
        value = variable_item(shell, variable_get(shell, name ? name : ""), 0);
    }

    if (operation && strchr("-=+?", operation[strlen(operation) - 1])) {
        choose(shell, piece, items, value);
        return;
    }
    if (!items)
        check_is_set(shell, name, value);
    if (items && piece->is_length) {
        if (!is_list(value) && !is_unknown(value) && shell_option(shell, "nounset"))
            shell_lose_at(shell, "the length of %s, which is no array", name);
        add_scalar(shell, piece, count_items(shell, value));
    } else if (operation || piece->is_length) {
        add_edited(shell, piece, items, value);
    } else {
        add_value(shell, piece, items, value);
    }
}

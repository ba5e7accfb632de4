/* $(( )), for whole numbers and the usual operators. */

#include <errno.h>
#include <stdlib.h>

#include "nodeboot/base/limits.h"
#include "shell.h"

typedef struct {
    Shell *shell;
    const char *at;
    const Value *unknown; /* the first operand that is */
    bool failed, has_choice, assigns;
    unsigned depth;
} Calculation;

/* A longer operator comes before a shorter one with the same start. */
static const struct {
    const char *text;
    int precedence;
} operators[] = {
    {"||", 1}, {"&&", 2}, {"==", 3}, {"!=", 3}, {"<=", 4}, {">=", 4}, {"<", 4},
    {">", 4},  {"+", 5},  {"-", 5},  {"*", 6},  {"/", 6},  {"%", 6},
};

static bool accept(Calculation *calculation, const char *token) {
    calculation->at += strspn(calculation->at, " \t\n");
    const char *rest = text_after(calculation->at, token);
    calculation->at = rest ? rest : calculation->at;
    return rest;
}

static int64_t apply(Calculation *calculation, const char *operation, int64_t a, int64_t b) {
    bool or_equal = operation[1] == '=' && a == b, overflows = false;
    int64_t result = 0;
    switch (*operation) {
    case '|':
    case '&':
        calculation->has_choice = true;
        return *operation == '|' ? a || b : a && b;
    case '=':
    case '!':
        return (a == b) == (*operation == '=');
    case '<':
        return a < b || or_equal;
    case '>':
        return a > b || or_equal;
    case '+':
        overflows = __builtin_add_overflow(a, b, &result);
        break;
    case '-':
        overflows = __builtin_sub_overflow(a, b, &result);
        break;
    case '*':
        overflows = __builtin_mul_overflow(a, b, &result);
        break;
    default:
        overflows = !b || a == INT64_MIN;
        result = overflows ? 0 : *operation == '/' ? a / b : a % b;
    }
    calculation->failed |= overflows && !calculation->unknown;
    return result;
}

/* As in C, a first 0 means octal. */
static int64_t number_of(Calculation *calculation, const char *text) {
    char *end;
    errno = 0;
    int64_t number = strtoll(text, &end, 0);
    calculation->failed |= errno == ERANGE || *end || strpbrk(text, "bB");
    return number;
}

static int64_t read_variable(Calculation *calculation, const char *name) {
    Shell *shell = calculation->shell;
    const Value *value = variable_item(shell, variable_get(shell, name), 0);
    calculation->failed |=
        (!value || has_trait(value, MAY_BE_UNSET)) && shell_option(shell, "nounset");
    if (is_unknown(value) && !calculation->unknown)
        calculation->unknown = value;
    return is_text(value) ? number_of(calculation, value_text(shell->arena, value)) : 0;
}

static int64_t assign(Calculation *calculation, const char *name, int64_t number) {
    Shell *shell = calculation->shell;
    calculation->assigns = true;
    variable_set(shell, name,
                 calculation->unknown ? value_because(shell->arena, calculation->unknown, "*", 0)
                                      : value_number(shell->arena, number, shell->at));
    return number;
}

static const char *take_word(Calculation *calculation) {
    accept(calculation, "");
    size_t size = strspn(calculation->at, TEXT_ALNUM "_");
    calculation->at += size;
    calculation->failed |= !size;
    return arena_copy(calculation->shell->arena, calculation->at - size, size);
}

static int64_t take_expression(Calculation *calculation, int precedence);

static int64_t take_variable(Calculation *calculation, const char *name, bool may_assign) {
    int step = accept(calculation, "++") ? 1 : accept(calculation, "--") ? -1 : 0;
    const char *operation = calculation->at;
    if (!step && may_assign && !text_after(operation, "==") && accept(calculation, "="))
        return assign(calculation, name, take_expression(calculation, 0));

    int64_t number = read_variable(calculation, name);
    if (step) {
        assign(calculation, name, apply(calculation, "+", number, step));
    } else if (may_assign && *operation && strchr("+-*/%", *operation) && operation[1] == '=') {
        calculation->at += 2;
        number = assign(calculation, name,
                        apply(calculation, operation, number, take_expression(calculation, 0)));
    }
    return number;
}

static int64_t take_operand(Calculation *calculation, bool may_assign) {
    if (accept(calculation, "(")) {
        int64_t number = take_expression(calculation, 0);
        calculation->failed |= !accept(calculation, ")");
        return number;
    }
    int step = accept(calculation, "++") ? 1 : accept(calculation, "--") ? -1 : 0;
    if (!step && accept(calculation, "!"))
        return !take_expression(calculation, 7);
    if (!step && accept(calculation, "-"))
        return apply(calculation, "-", 0, take_expression(calculation, 7));

    const char *word = take_word(calculation);
    if (!is_variable_name(word)) {
        calculation->failed |= step != 0;
        return number_of(calculation, word);
    }
    return step ? assign(calculation, word,
                         apply(calculation, "+", read_variable(calculation, word), step))
                : take_variable(calculation, word, may_assign);
}

/* Takes the operators that bind more tightly than `precedence`. */
static int64_t take_expression(Calculation *calculation, int precedence) {
    calculation->failed |= ++calculation->depth > LIMIT_NESTING;
    int64_t number = calculation->failed ? 0 : take_operand(calculation, !precedence);
    for (size_t i = 0; i < COUNT_OF(operators) && !calculation->failed; i++, cost_steps(1)) {
        if (operators[i].precedence <= precedence || !accept(calculation, operators[i].text))
            continue;
        number = apply(calculation, operators[i].text, number,
                       take_expression(calculation, operators[i].precedence));
        i = SIZE_MAX;
    }
    calculation->depth--;
    return number;
}

static const Value *calculate(Shell *shell, const char *expression, const Value *unknown) {
    Calculation calculation = {shell, expression, unknown};
    accept(&calculation, "");
    int64_t number = *calculation.at ? take_expression(&calculation, 0) : 0;
    accept(&calculation, "");
    /* Both sides of && and || have been evaluated here, which bash would not do. */
    if (calculation.failed || *calculation.at || (calculation.has_choice && calculation.assigns))
        shell_lose_at(shell, "this arithmetic", NULL);
    unknown = shell->state.lost ? shell->state.lost : calculation.unknown;
    return unknown ? value_because(shell->arena, unknown, "*", 0)
                   : value_number(shell->arena, number, shell->at);
}

const Value *shell_calculate_text(Shell *shell, const char *expression) {
    return calculate(shell, expression, NULL);
}

/* An unknown part is taken to be a number. */
const Value *shell_calculate(Shell *shell, const Word *expression) {
    __auto_type parts = &shell->machine->parts;
    size_t first = parts->count;
    expand_pieces(shell, expression, false);
    Buffer text = {shell->arena};
    const Value *unknown = NULL;
    for (size_t i = first; i < parts->count; i++) {
        const Value *value = parts->items[i].value;
        unknown = is_unknown(value) && !unknown ? value : unknown;
        buffer_add(&text, is_unknown(value) ? "1" : value_text(shell->arena, value));
    }
    parts->count = first;
    return calculate(shell, buffer_text(&text), unknown);
}

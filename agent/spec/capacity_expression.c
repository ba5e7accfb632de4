/* maxPodsExpression: CEL's integers and booleans, evaluated while they are parsed. */

#include <errno.h>
#include <stdlib.h>

#include "nodeboot/base/limits.h"
#include "nodeboot/spec/capacity.h"

typedef struct {
    bool is_bool;
    int64_t number;
    const char *fault; /* travels with the value, since the branch that is not taken may have one */
} Value;

typedef struct {
    const Capacity *capacity;
    const char *at;
    unsigned depth;
    const char *error; /* of syntax or type; these count in any branch */
} Parser;

/* By rising precedence. Within a level, a longer operator comes before its prefix. */
static const char *const *const levels[] = {
    STRINGS("||"),     STRINGS("&&"),          STRINGS("==", "!=", "<=", ">=", "<", ">"),
    STRINGS("+", "-"), STRINGS("*", "/", "%"),
};
enum { LAST_LOGICAL_LEVEL = 1, COMPARISON_LEVEL = 2 };

static Value fail(Parser *parser, const char *error) {
    parser->error = parser->error ? parser->error : error;
    parser->at = "";
    return (Value){0};
}

static bool accept(Parser *parser, const char *token) {
    while (text_after(parser->at += strspn(parser->at, TEXT_SPACE), "//"))
        parser->at += strcspn(parser->at, "\n");
    const char *rest = text_after(parser->at, token);
    parser->at = rest ? rest : parser->at;
    return rest;
}

static Value arithmetic(char operation, int64_t a, int64_t b) {
    Value result = {0};
    bool overflow;
    if (operation == '+') {
        overflow = __builtin_add_overflow(a, b, &result.number);
    } else if (operation == '-') {
        overflow = __builtin_sub_overflow(a, b, &result.number);
    } else if (operation == '*') {
        overflow = __builtin_mul_overflow(a, b, &result.number);
    } else if (b == 0) {
        return (Value){.fault = "it divides by zero"};
    } else if (!(overflow = a == INT64_MIN && b == -1)) {
        result.number = operation == '/' ? a / b : a % b;
    }
    result.fault = overflow ? "it overflows" : NULL;
    return result;
}

static bool compare(const char *operation, int64_t a, int64_t b) {
    if (*operation == '!')
        return a != b;
    return a == b ? operation[1] == '=' : *operation == (a < b ? '<' : '>');
}

static Value apply(Parser *parser, size_t level, const char *operation, Value a, Value b) {
    if (a.is_bool != b.is_bool ||
        (level != COMPARISON_LEVEL && a.is_bool != (level <= LAST_LOGICAL_LEVEL)))
        return fail(parser, "it mixes numbers and booleans");
    if (level <= LAST_LOGICAL_LEVEL) {
        bool deciding = *operation == '|';
        if (!a.fault && a.number == deciding)
            return a;
        return a.fault && (b.fault || b.number != deciding) ? a : b;
    }
    Value result = level == COMPARISON_LEVEL ? (Value){true, compare(operation, a.number, b.number)}
                                             : arithmetic(*operation, a.number, b.number);
    result.fault = a.fault ? a.fault : b.fault ? b.fault : result.fault;
    return result;
}

static Value parse_conditional(Parser *parser);

static Value parse_word(Parser *parser) {
    const struct {
        const char *name;
        Value value;
    } names[] = {
        {"default_enis", {false, parser->capacity->interfaces}},
        {"ips_per_eni", {false, parser->capacity->addresses_each}},
        {"max_pods", {false, parser->capacity->max_pods}},
        {"true", {true, 1}},
        {"false", {true, 0}},
    };
    Bytes word = {parser->at, strspn(parser->at, TEXT_ALNUM "_.")};
    parser->at += word.size;
    ARRAY_EACH (name, names) {
        if (bytes_equal(word, bytes_of(name->name)))
            return name->value;
    }
    char *end;
    errno = 0;
    Value value = {.number = strtoll(word.data, &end, bytes_start_with(word, "0x") ? 16 : 10)};
    if (word.size && end == parser->at && !errno)
        return value;
    return fail(parser, "it has something other than whole numbers, operators, default_enis, "
                        "ips_per_eni and max_pods");
}

static Value parse_operand(Parser *parser) {
    if (++parser->depth > LIMIT_NESTING)
        return fail(parser, "it is nested too deeply");
    Value value;
    if (accept(parser, "-")) {
        value = apply(parser, COMPARISON_LEVEL + 1, "-", (Value){0}, parse_operand(parser));
    } else if (accept(parser, "!")) {
        value =
            apply(parser, COMPARISON_LEVEL, "==", (Value){.is_bool = true}, parse_operand(parser));
    } else if (accept(parser, "(") || accept(parser, "int(")) {
        value = parse_conditional(parser);
        if (!accept(parser, ")"))
            fail(parser, "a ')' is missing");
    } else {
        value = parse_word(parser);
    }
    parser->depth--;
    return value;
}

static Value parse_level(Parser *parser, size_t level) {
    if (level == COUNT_OF(levels))
        return parse_operand(parser);
    Value value = parse_level(parser, level + 1);
    for (;;) {
        const char *const *operation = levels[level];
        while (*operation && !accept(parser, *operation))
            operation++;
        if (!*operation)
            return value;
        value = apply(parser, level, *operation, value, parse_level(parser, level + 1));
    }
}

static Value parse_conditional(Parser *parser) {
    Value condition = parse_level(parser, 0);
    if (!accept(parser, "?"))
        return condition;
    Value when_true = parse_level(parser, 0);
    if (!accept(parser, ":"))
        return fail(parser, "a '?' has no ':'");

    parser->depth++;
    Value when_false = parse_conditional(parser);
    parser->depth--;
    if (!condition.is_bool || when_true.is_bool != when_false.is_bool)
        return fail(parser, "it mixes numbers and booleans");
    Value result = condition.number ? when_true : when_false;
    result.fault = condition.fault ? condition.fault : result.fault;
    return result;
}

const char *capacity_evaluate(const Capacity *capacity, const char *expression,
                              int64_t *ret_max_pods) {
    Parser parser = {capacity, expression};
    Value value = parse_conditional(&parser);
    if (parser.error || value.fault)
        return parser.error ? parser.error : value.fault;
    if (*parser.at)
        return "it goes on after a complete expression";
    if (value.is_bool || value.number < 1 || value.number > INT32_MAX)
        return "its result is not a number from 1 to 2147483647";
    *ret_max_pods = value.number;
    return NULL;
}

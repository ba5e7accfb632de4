/* maxPodsExpression: the scalar part of CEL, evaluated while it is parsed. */

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "cel_value.h"
#include "nodeboot/base/cost.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/spec/capacity.h"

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

/* With these the node may get another number than nodeadm would give it, so the reason says so. */
static const char beyond_us[] = "nodeboot evaluates no lists, maps, macros or functions but int(), "
                                "uint(), double(), string() and bool(), though nodeadm may";

/* `error` may be NULL. */
static CelValue fail(Parser *parser, const char *error) {
    parser->error = parser->error ? parser->error : error;
    parser->at = error ? "" : parser->at;
    return (CelValue){0};
}

static bool accept(Parser *parser, const char *token) {
    while (text_after(parser->at += strspn(parser->at, TEXT_SPACE), "//"))
        parser->at += strcspn(parser->at, "\n");
    const char *rest = text_after(parser->at, token);
    parser->at = rest ? rest : parser->at;
    return rest;
}

static CelValue parse_conditional(Parser *parser);

static CelValue parse_to_bracket(Parser *parser) {
    CelValue value = parse_conditional(parser);
    return accept(parser, ")") ? value : fail(parser, "a ')' is missing");
}

static CelValue parse_name(Parser *parser) {
    const struct {
        const char *name;
        int64_t whole;
        CelType type;
        bool converts;
    } names[] = {
        {"default_enis", parser->capacity->interfaces, CEL_INT},
        {"ips_per_eni", parser->capacity->addresses_each, CEL_INT},
        {"max_pods", parser->capacity->max_pods, CEL_INT},
        {"true", 1, CEL_BOOL},
        {"false", 0, CEL_BOOL},
        {"int", .type = CEL_INT, .converts = true},
        {"uint", .type = CEL_UINT, .converts = true},
        {"double", .type = CEL_DOUBLE, .converts = true},
        {"string", .type = CEL_STRING, .converts = true},
        {"bool", .type = CEL_BOOL, .converts = true},
    };
    Bytes word = {parser->at, strspn(parser->at, TEXT_ALNUM "_.")};
    parser->at += word.size;
    bool is_call = accept(parser, "(");
    ARRAY_EACH (name, names) {
        if (name->converts != is_call || !bytes_equal(word, bytes_of(name->name)))
            continue;
        if (!is_call)
            return (CelValue){name->type, name->whole};
        CelValue value = parse_to_bracket(parser);
        fail(parser, cel_convert(name->type, &value));
        return value;
    }
    if (bytes_equal(word, bytes_of("min")) || bytes_equal(word, bytes_of("max")) ||
        bytes_start_with(word, "math."))
        return fail(parser, "nodeadm's CEL has no min(), max() or math functions");
    return fail(parser, is_call || (*parser->at && strchr("[{", *parser->at))
                            ? beyond_us
                            : "it has something other than numbers, operators, default_enis, "
                              "ips_per_eni and max_pods");
}

static CelValue parse_number(Parser *parser) {
    const char *start = parser->at, *after_digits = start + strspn(start, TEXT_DIGITS);
    CelValue value = {CEL_INT};
    char *end;
    errno = 0;
    if (*after_digits == '.' ? strspn(after_digits + 1, TEXT_DIGITS) > 0
                             : *after_digits == 'e' || *after_digits == 'E') {
        value = (CelValue){CEL_DOUBLE, .real = strtod(start, &end)};
        errno = isinf(value.real) ? ERANGE : 0;
    } else {
        value.whole = strtoull(start, &end, text_after(start, "0x") ? 16 : 10);
        value.type = *end == 'u' || *end == 'U' ? CEL_UINT : CEL_INT;
        end += value.type == CEL_UINT;
    }
    parser->at = end;
    if (errno || (value.type == CEL_INT && value.whole > INT64_MAX))
        return fail(parser, "a number in it is too large");
    return value;
}

static CelValue parse_string(Parser *parser) {
    CelValue value = {CEL_STRING};
    const char *start = parser->at + 1;
    size_t size = strcspn(start, (char[]){*parser->at, '\\', '\n', '\0'});
    if (start[size] != *parser->at)
        return fail(parser,
                    "a string in it is not closed, or has a '\\', which nodeboot does not read");
    if (size >= sizeof(value.text))
        return fail(parser, "nodeboot reads no string of 32 bytes or more, though nodeadm does");
    memcpy(value.text, start, size);
    parser->at = start + size + 1;
    return value;
}

static CelValue parse_primary(Parser *parser) {
    if (accept(parser, "("))
        return parse_to_bracket(parser);
    if (strspn(parser->at + (*parser->at == '.'), TEXT_DIGITS))
        return parse_number(parser);
    return *parser->at == '"' || *parser->at == '\'' ? parse_string(parser) : parse_name(parser);
}

static CelValue parse_operand(Parser *parser) {
    cost_steps(20);
    if (++parser->depth > LIMIT_NESTING)
        return fail(parser, "it is nested too deeply");
    char operation = (char)(accept(parser, "-") ? '-' : accept(parser, "!") ? '!' : '\0');
    CelValue value = operation ? parse_operand(parser) : parse_primary(parser);
    if (operation)
        fail(parser, cel_apply_unary(operation, &value));
    else if (accept(parser, "[") || accept(parser, ".") || accept(parser, "in"))
        fail(parser, beyond_us);
    parser->depth--;
    return value;
}

static CelValue parse_level(Parser *parser, size_t level) {
    if (level == COUNT_OF(levels))
        return parse_operand(parser);
    CelValue value = parse_level(parser, level + 1);
    for (;;) {
        const char *const *operation = levels[level];
        while (*operation && !accept(parser, *operation))
            operation++;
        if (!*operation)
            return value;
        CelValue right = parse_level(parser, level + 1);
        fail(parser, cel_apply(*operation, value, right, &value));
    }
}

static CelValue parse_conditional(Parser *parser) {
    CelValue condition = parse_level(parser, 0);
    if (!accept(parser, "?"))
        return condition;
    CelValue when_true = parse_level(parser, 0);
    if (!accept(parser, ":"))
        return fail(parser, "a '?' has no ':'");

    parser->depth++;
    CelValue when_false = parse_conditional(parser);
    parser->depth--;
    if (condition.type != CEL_BOOL)
        return fail(parser, "what comes before a '?' is not true or false");
    if (when_true.type != when_false.type)
        return fail(parser, "the two sides of a ':' differ in type");
    CelValue result = condition.whole ? when_true : when_false;
    result.fault = condition.fault ? condition.fault : result.fault;
    return result;
}

const char *capacity_evaluate(const Capacity *capacity, const char *expression,
                              int64_t *ret_max_pods) {
    Parser parser = {capacity, expression};
    CelValue value = parse_conditional(&parser);
    if (*parser.at)
        fail(&parser, "it goes on after a complete expression");
    if (parser.error)
        return parser.error;
    /* nodeadm converts whatever the result is. */
    bool is_number = !cel_convert(CEL_INT, &value);
    if (value.fault)
        return value.fault;
    if (!is_number || value.whole < 1 || value.whole > INT32_MAX)
        return "its result is not a number from 1 to 2147483647";
    *ret_max_pods = (int64_t)value.whole;
    return NULL;
}

#include "cel_value.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "kubelet_notation.h"

static const char wrong_type[] = "an operator is given a type that it does not take";

static CelValue whole_value(CelType type, CelWhole whole) {
    bool fits = type == CEL_UINT ? whole >= 0 && whole <= UINT64_MAX
                                 : whole >= INT64_MIN && whole <= INT64_MAX;
    return fits ? (CelValue){type, whole} : (CelValue){type, .fault = "it overflows"};
}

static CelValue calculate_whole(char operation, CelType type, CelWhole a, CelWhole b) {
    CelWhole product;
    if (operation == '+' || operation == '-')
        return whole_value(type, operation == '+' ? a + b : a - b);
    if (operation == '*') /* Only two uints can overflow here, and -1 is no uint. */
        return whole_value(type, __builtin_mul_overflow(a, b, &product) ? -1 : product);
    if (b == 0)
        return (CelValue){type, .fault = "it divides by zero"};
    CelValue quotient = whole_value(type, a / b);
    return operation == '/' || quotient.fault ? quotient : whole_value(type, a % b);
}

static double calculate_real(char operation, double a, double b) {
    return operation == '+' ? a + b : operation == '-' ? a - b : operation == '*' ? a * b : a / b;
}

static CelValue compare(const char *operation, CelValue a, CelValue b) {
    bool is_real = a.type == CEL_DOUBLE;
    bool is_less = is_real ? a.real < b.real : a.whole < b.whole,
         is_same = is_real ? a.real == b.real : a.whole == b.whole,
         is_more = is_real ? a.real > b.real : a.whole > b.whole;
    if (*operation == '=' || *operation == '!')
        return (CelValue){CEL_BOOL, is_same == (*operation == '=')};
    if (!is_less && !is_same && !is_more)
        return (CelValue){CEL_BOOL, .fault = "it compares what is not a number"};
    return (CelValue){CEL_BOOL, is_same ? operation[1] == '=' : is_less == (*operation == '<')};
}

/* The side that decides the result hides a fault of the other. */
static CelValue decide(bool deciding, CelValue a, CelValue b) {
    if (!a.fault && a.whole == deciding)
        return a;
    return a.fault && (b.fault || b.whole != deciding) ? a : b;
}

const char *cel_apply(const char *operation, CelValue a, CelValue b, CelValue *ret_value) {
    bool is_logical = strchr("|&", *operation), is_comparison = strchr("=!<>", *operation);
    if (a.type != b.type)
        return "it mixes types, which needs a conversion such as double(max_pods)";
    if (a.type == CEL_STRING)
        return "nodeboot has no operators for strings, though nodeadm has";
    if (!is_comparison &&
        (is_logical != (a.type == CEL_BOOL) || (a.type == CEL_DOUBLE && *operation == '%')))
        return wrong_type;

    if (is_logical) {
        *ret_value = decide(*operation == '|', a, b);
        return NULL;
    }
    if (is_comparison)
        *ret_value = compare(operation, a, b);
    else if (a.type == CEL_DOUBLE)
        *ret_value = (CelValue){CEL_DOUBLE, .real = calculate_real(*operation, a.real, b.real)};
    else
        *ret_value = calculate_whole(*operation, a.type, a.whole, b.whole);
    ret_value->fault = a.fault ? a.fault : b.fault ? b.fault : ret_value->fault;
    return NULL;
}

const char *cel_apply_unary(char operation, CelValue *value) {
    if (operation == '!' ? value->type != CEL_BOOL
                         : value->type != CEL_INT && value->type != CEL_DOUBLE)
        return wrong_type;
    if (value->type == CEL_INT)
        return cel_apply("-", (CelValue){CEL_INT}, *value, value);
    value->whole = !value->whole;
    value->real = -value->real;
    return NULL;
}

/* As Go's strconv reads it, less hexadecimal fractions and the names of infinity. */
static CelValue from_text(CelType type, char *text) {
    char *end = text;
    CelValue value = {type};
    bool is_on;
    errno = 0;
    if (type == CEL_BOOL && switch_parse(text, &is_on))
        return (CelValue){type, is_on};
    if (type == CEL_INT && text_made_of(text, TEXT_DIGITS "+-"))
        value.whole = strtoll(text, &end, 10);
    else if (type == CEL_UINT && text_made_of(text, TEXT_DIGITS))
        value.whole = strtoull(text, &end, 10);
    else if (type == CEL_DOUBLE && text_made_of(text, TEXT_DIGITS "+-.eE"))
        value.real = strtod(text, &end);
    value.fault = end == text || *end || errno ? "a string in it cannot be converted" : NULL;
    return value;
}

/* Towards zero. */
static CelValue from_real(CelType type, double real) {
    bool fits = type == CEL_UINT ? real >= 0 && real < 0x1p64 : real > -0x1p63 && real < 0x1p63;
    if (!fits)
        return (CelValue){type, .fault = "it overflows"};
    return (CelValue){type, type == CEL_UINT ? (CelWhole)(uint64_t)real : (int64_t)real};
}

static CelValue to_text(CelValue from) {
    CelValue value = {CEL_STRING};
    if (from.type == CEL_BOOL)
        snprintf(value.text, sizeof(value.text), "%s", from.whole ? "true" : "false");
    else
        snprintf(value.text, sizeof(value.text), "%s%llu", from.whole < 0 ? "-" : "",
                 (unsigned long long)(from.whole < 0 ? -from.whole : from.whole));
    return value;
}

const char *cel_convert(CelType type, CelValue *value) {
    const char *fault = value->fault;
    if (value->type == type)
        return NULL;
    if (value->type == CEL_STRING)
        *value = from_text(type, value->text);
    else if (type == CEL_STRING && value->type == CEL_DOUBLE)
        return "nodeboot converts no double to a string, though nodeadm does";
    else if (type == CEL_STRING)
        *value = to_text(*value);
    else if (value->type == CEL_BOOL || type == CEL_BOOL)
        return "booleans and numbers cannot be converted to each other";
    else if (value->type == CEL_DOUBLE)
        *value = from_real(type, value->real);
    else if (type == CEL_DOUBLE)
        *value = (CelValue){type, .real = (double)value->whole};
    else
        *value = whole_value(type, value->whole);
    value->fault = fault ? fault : value->fault;
    return NULL;
}

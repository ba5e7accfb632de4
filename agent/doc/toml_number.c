/* TOML's unquoted values: integers, floats and dates. */

#include <errno.h>
#include <stdlib.h>

#include "toml_scan.h"

/* Digits with single underscores between them. NULL if there are none. */
static const char *skip_digits(const char *text, const char *digits) {
    for (;;) {
        size_t count = strspn(text, digits);
        if (!count)
            return NULL;
        if (text[count] != '_')
            return text + count;
        text += count + 1;
    }
}

static const char *skip_sign(const char *text) {
    return text + (*text == '+' || *text == '-');
}

static bool set_integer(Doc *value, const char *digits, int base) {
    errno = 0;
    value->integer = strtoll(text_replace(value->arena, digits, "_", ""), NULL, base);
    value->kind = DOC_INT;
    return errno == 0;
}

static bool set_float(Doc *value) {
    value->real = strtod(text_replace(value->arena, value->text, "_", ""), NULL);
    value->kind = DOC_FLOAT;
    return true;
}

static bool type_number(Doc *value) {
    static const struct {
        const char *prefix, *digits;
        int base;
    } notations[] = {
        {"0x", TEXT_DIGITS "abcdefABCDEF", 16}, {"0o", "01234567", 8}, {"0b", "01", 2}};

    ARRAY_EACH (notation, notations) {
        const char *digits = text_after(value->text, notation->prefix);
        const char *end = digits ? skip_digits(digits, notation->digits) : NULL;
        if (end)
            return !*end && set_integer(value, digits, notation->base);
    }

    const char *whole = skip_sign(value->text);
    if (TEXT_IN(whole, "inf", "nan"))
        return set_float(value);
    const char *rest = skip_digits(whole, TEXT_DIGITS);
    if (!rest || (*whole == '0' && rest - whole > 1))
        return false;
    if (!*rest)
        return set_integer(value, value->text, 10);
    if (*rest == '.')
        rest = skip_digits(rest + 1, TEXT_DIGITS);
    if (rest && (*rest == 'e' || *rest == 'E'))
        rest = skip_digits(skip_sign(rest + 1), TEXT_DIGITS);
    return rest && !*rest && set_float(value);
}

/* Matches a shape such as "99:99", and reads the numbers in it. NULL if it does not match. */
static const char *read_shape(const char *text, const char *shape, int ret_numbers[3]) {
    int *number = memset(ret_numbers, 0, 3 * sizeof(int));
    for (; *shape; shape++, text++) {
        if (*shape == '9' && *text >= '0' && *text <= '9')
            *number = *number * 10 + (*text - '0');
        else if (*shape != '9' && *text == *shape)
            number++;
        else
            return NULL;
    }
    return text;
}

static const char *skip_date(const char *text) {
    static const int month_days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    int date[3];
    text = read_shape(text, "9999-99-99", date);
    if (!text || date[1] < 1 || date[1] > 12)
        return NULL;
    bool leap_day = date[1] == 2 && date[0] % 4 == 0 && (date[0] % 100 != 0 || date[0] % 400 == 0);
    return date[2] >= 1 && date[2] <= month_days[date[1] - 1] + leap_day ? text : NULL;
}

static const char *skip_clock(const char *text, const char *shape) {
    int clock[3];
    text = read_shape(text, shape, clock);
    return text && clock[0] < 24 && clock[1] < 60 && clock[2] <= 60 ? text : NULL;
}

static bool is_datetime(const char *text) {
    const char *after_date = skip_date(text);
    if (after_date && !*after_date)
        return true;
    if (after_date && !strchr("Tt ", *after_date))
        return false;

    const char *rest = skip_clock(after_date ? after_date + 1 : text, "99:99:99");
    if (!rest)
        return false;
    if (*rest == '.' && strspn(rest + 1, TEXT_DIGITS))
        rest += 1 + strspn(rest + 1, TEXT_DIGITS);
    if (after_date && (*rest == 'Z' || *rest == 'z'))
        rest++;
    else if (after_date && (*rest == '+' || *rest == '-'))
        rest = skip_clock(rest + 1, "99:99");
    return rest && !*rest;
}

bool toml_type_bare_value(Doc *value) {
    if (!is_datetime(value->text))
        return type_number(value);
    value->kind = DOC_DATETIME;
    return true;
}

#include "kubelet_notation.h"

#include <stdio.h>
#include <stdlib.h>

bool quantity_parse(const char *text, double *ret_amount) {
    static const struct {
        const char *suffix;
        double factor;
    } suffixes[] = {
        {"", 1},        {"n", 1e-9},    {"u", 1e-6},    {"m", 1e-3},
        {"k", 1e3},     {"M", 1e6},     {"G", 1e9},     {"T", 1e12},
        {"P", 1e15},    {"E", 1e18},    {"Ki", 0x1p10}, {"Mi", 0x1p20},
        {"Gi", 0x1p30}, {"Ti", 0x1p40}, {"Pi", 0x1p50}, {"Ei", 0x1p60},
    };
    char *end;
    double number = strtod(text, &end);
    if (end == text || end > text + strspn(text, TEXT_DIGITS "+-.eE"))
        return false;
    /* An exponent takes the place of a suffix. */
    if (*end && end > text + strspn(text, TEXT_DIGITS "+-."))
        return false;
    ARRAY_EACH (suffix, suffixes) {
        if (text_equal(end, suffix->suffix)) {
            *ret_amount = number * suffix->factor;
            return true;
        }
    }
    return false;
}

bool quantity_is_integer(const char *text) {
    double amount, unit;
    if (!quantity_parse(text, &amount))
        return false;
    const char *point = text + strspn(text, TEXT_DIGITS "+-");
    size_t places = *point == '.' ? strspn(point + 1, TEXT_DIGITS) : 0;
    const char *suffix = point + (*point == '.') + places;
    char one[32];
    snprintf(one, sizeof(one), "1%s", suffix);
    if (!quantity_parse(one, &unit) || (places && text_ends_with(suffix, "i")))
        return false;
    for (; places && unit >= 1; places--)
        unit /= 10;
    return unit >= 1;
}

const char *quantity_format(Arena *arena, double bytes) {
    if (bytes > 0x1p53)
        return arena_printf(arena, "%.0f", bytes);
    long long whole = (long long)bytes;
    int shift = whole % (long long)MIB == 0 ? 20 : whole % 1024 == 0 ? 10 : 0;
    return arena_printf(arena, "%lld%s", whole >> shift, shift == 20 ? "Mi" : shift ? "Ki" : "");
}

bool switch_parse(const char *text, bool *ret_is_on) {
    *ret_is_on = TEXT_IN(text, "1", "t", "T", "true", "True", "TRUE");
    return *ret_is_on || TEXT_IN(text, "0", "f", "F", "false", "False", "FALSE");
}

static bool take_cpu(const char **at, int64_t *ret_cpu) {
    size_t digits = strspn(*at, TEXT_DIGITS);
    *ret_cpu = strtoll(*at, NULL, 10);
    *at += digits;
    return digits && *ret_cpu <= INT32_MAX;
}

bool cpu_set_parse(const char *text, int64_t *ret_highest) {
    int64_t first, last, highest = 0;
    do {
        if (!take_cpu(&text, &first))
            return false;
        last = first;
        if (*text == '-') {
            text++;
            if (!take_cpu(&text, &last) || last < first)
                return false;
        }
        highest = last > highest ? last : highest;
    } while (*text++ == ',');
    if (text[-1])
        return false;
    *ret_highest = highest;
    return true;
}

bool sysctl_pattern_is_valid(const char *text) {
    enum { MAX_BYTES = 253 };
    if (strlen(text) > MAX_BYTES)
        return false;
    for (;;) {
        size_t size = strspn(text, TEXT_LOWER TEXT_DIGITS "-_");
        if (size && strchr("-_", *text))
            return false;
        if (text_equal(text + size, "*"))
            return true;
        if (!size || strchr("-_", text[size - 1]) || !strchr("./", text[size]))
            return false;
        if (!text[size])
            return true;
        text += size + 1;
    }
}

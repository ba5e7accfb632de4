#include "yaml_scalar.h"

#include <errno.h>
#include <stdlib.h>

static bool read_integer(Doc *scalar, const char *text) {
    static const struct {
        const char *prefix, *digits;
        int base;
    } notations[] = {
        {"0x", TEXT_DIGITS "abcdefABCDEF", 16},
        {"0o", "01234567", 8},
        {"0b", "01", 2},
        {"0", "01234567", 8},
        {"", TEXT_DIGITS, 10},
    };
    bool negative = *text == '-';
    text += negative || *text == '+';

    ARRAY_EACH (notation, notations) {
        const char *digits = text_after(text, notation->prefix);
        if (!digits || !text_made_of(digits, notation->digits))
            continue;
        errno = 0;
        uint64_t magnitude = strtoull(digits, NULL, notation->base);
        if (errno || (negative && magnitude > (uint64_t)INT64_MAX + 1))
            return false;
        scalar->integer = (int64_t)(negative ? -magnitude : magnitude);
        scalar->is_unsigned = !negative && magnitude > INT64_MAX;
        return true;
    }
    return false;
}

static bool read_float(Doc *scalar, const char *text) {
    char *end;
    scalar->real = strtod(text, &end);
    return text_made_of(text, TEXT_DIGITS "+-.eE") && !*end;
}

void yaml_type_plain_scalar(Doc *scalar) {
    const char *text = scalar->text;
    if (TEXT_IN(text, "", "~", "null", "Null", "NULL")) {
        scalar->kind = DOC_NULL;
    } else if (TEXT_IN(text, "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True",
                       "TRUE")) {
        scalar->kind = DOC_BOOL;
        scalar->boolean = true;
    } else if (TEXT_IN(text, "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False",
                       "FALSE")) {
        scalar->kind = DOC_BOOL;
    } else if (strchr(TEXT_DIGITS "+-.", *text)) {
        text = text_replace(scalar->arena, text, "_", "");
        if (read_integer(scalar, text))
            scalar->kind = DOC_INT;
        else if (read_float(scalar, text))
            scalar->kind = DOC_FLOAT;
    }
}

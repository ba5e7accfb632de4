#include "nodeboot/base/clock.h"

#include <stdlib.h>
#include <time.h>

#include "nodeboot/base/text.h"

static const struct {
    const char *name;
    double seconds;
} units[] = {{"ns", 1e-9}, {"us", 1e-6}, {"µs", 1e-6}, {"ms", 1e-3},
             {"s", 1},     {"m", 60},    {"h", 3600}};

static const char *take_term(const char *text, double *seconds) {
    char *end;
    double number = strtod(text, &end);
    if (end == text || end != text + strspn(text, TEXT_DIGITS "."))
        return NULL;
    ARRAY_EACH (unit, units) {
        const char *rest = text_after(end, unit->name);
        if (rest) {
            *seconds += number * unit->seconds;
            return rest;
        }
    }
    return NULL;
}

bool duration_parse(const char *text, double *ret_seconds) {
    const char *rest = text + (*text == '-' || *text == '+');
    double seconds = 0;
    if (!text_equal(rest, "0")) {
        do {
            rest = take_term(rest, &seconds);
        } while (rest && *rest);
    }
    if (!rest || seconds > (double)INT64_MAX / 1e9)
        return false;
    *ret_seconds = *text == '-' ? -seconds : seconds;
    return true;
}

const char *duration_format(Arena *arena, uint64_t usec) {
    unsigned long long seconds = usec / USEC_PER_SEC;
    if (seconds < 1)
        return arena_printf(arena, "%llums", usec / USEC_PER_MSEC);
    if (seconds < 10)
        return arena_printf(arena, "%.1fs", (double)usec / USEC_PER_SEC);
    if (seconds < 60)
        return arena_printf(arena, "%llus", seconds);
    if (seconds < 3600)
        return arena_printf(arena, "%llumin %llus", seconds / 60, seconds % 60);
    if (seconds < 86400)
        return arena_printf(arena, "%lluh %llumin", seconds / 3600, seconds / 60 % 60);
    return arena_printf(arena, "%llud %lluh", seconds / 86400, seconds / 3600 % 24);
}

bool timestamp_parse(const char *text, uint64_t *ret_usec) {
    struct tm fields = {0};
    const char *rest = strptime(text, "%Y-%m-%dT%H:%M:%S", &fields);
    if (!rest || fields.tm_year < 70)
        return false;
    uint64_t usec = (uint64_t)timegm(&fields) * USEC_PER_SEC;
    if (*rest == '.') {
        uint64_t weight = USEC_PER_SEC;
        for (rest++; *rest >= '0' && *rest <= '9'; rest++) {
            weight /= 10;
            usec += (uint64_t)(*rest - '0') * weight;
        }
    }
    if (!text_equal(rest, "Z"))
        return false;
    *ret_usec = usec;
    return true;
}

const char *timestamp_format(Arena *arena, uint64_t usec) {
    time_t seconds = (time_t)(usec / USEC_PER_SEC);
    struct tm fields;
    char text[32];
    size_t size = strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&seconds, &fields));
    return arena_copy(arena, text, size);
}

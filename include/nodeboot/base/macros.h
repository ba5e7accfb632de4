#pragma once

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define ARRAY_EACH(item, array)                                                                    \
    for (__typeof__ (&(array)[0])(item) = (array); (item) < (array) + COUNT_OF(array); (item)++)

#define CLEANUP(function) __attribute__((cleanup(function)))
#define PRINTF_LIKE(format_index)                                                                  \
    __attribute__((format(printf, (format_index), (format_index) + 1)))
#define VPRINTF_LIKE(format_index) __attribute__((format(printf, (format_index), 0)))
#define MUST_CHECK __attribute__((warn_unused_result))
#define UNUSED __attribute__((unused))

/* A NULL-terminated array of strings, for use within the enclosing block. */
#define STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

#define USEC_PER_MSEC 1000ULL
#define USEC_PER_SEC 1000000ULL
#define MIB ((size_t)1 << 20)

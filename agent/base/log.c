#include "nodeboot/base/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "nodeboot/base/redact.h"

static bool shows_debug;

void log_enable_debug(void) {
    shows_debug = true;
}

bool log_shows_debug(void) {
    return shows_debug;
}

/* The variable alone is not enough: a shell started by a service inherits it. */
bool log_is_journal(void) {
    SCOPED_ARENA Arena *arena = arena_new();
    struct stat info;
    return fstat(STDERR_FILENO, &info) == 0 &&
           text_equal(
               getenv("JOURNAL_STREAM"),
               arena_printf(arena, "%ju:%ju", (uintmax_t)info.st_dev, (uintmax_t)info.st_ino));
}

void log_line(int priority, const char *format, ...) {
    if (priority == LOG_DEBUG && !shows_debug)
        return;
    SCOPED_ARENA Arena *arena = arena_new();
    va_list args;
    va_start(args, format);
    const char *message = redact_vformat(arena, false, format, args);
    va_end(args);

    if (log_is_journal())
        fprintf(stderr, "<%d>%s\n", priority, message);
    else
        fprintf(stderr, "nodeboot: %s\n", message);
}

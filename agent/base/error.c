#include "nodeboot/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int error_set(Error *error, int code, const char *format, ...) {
    char action[sizeof(error->message) - 100];
    va_list args;
    va_start(args, format);
    vsnprintf(action, sizeof(action), format, args);
    va_end(args);

    code = code ? abs(code) : EIO;
    snprintf(error->message, sizeof(error->message), "%s: %.90s", action, strerror(code));
    return -code;
}

/* A failure of the system: a negative errno, and a message that names the action and its object.
 * Whoever decides what happens next reports it, once. Mistakes in input are findings instead. */
#pragma once

#include "nodeboot/base/macros.h"

typedef struct {
    char message[512];
} Error;

/* Sets the message to the formatted action, a colon and strerror(code). Returns -abs(code). */
int error_set(Error *error, int code, const char *format, ...) PRINTF_LIKE(3);

/* Writing the status to the serial console. */
#pragma once

#include "nodeboot/doc/doc.h"

typedef struct {
    const char *root; /* NULL leaves the console alone */
    char shown[512];  /* names what the console last showed */
    unsigned blocks;
    uint64_t last_usec;
} Console;

/* Takes the status document. It writes when the problems or readiness change, and once more at the
 * end if the node is not Ready or has a problem. */
void console_update(Console *console, const Doc *status, bool is_ending);

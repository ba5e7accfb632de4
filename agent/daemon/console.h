/* Writing the status to the serial console. */
#pragma once

#include "nodeboot/doc/doc.h"
#include "nodeboot/net/loop.h"

typedef struct Console Console;

/* A NULL `root` leaves the console alone. */
Console *console_new(Loop *loop, Arena *arena, const char *root);
/* Takes the status document. It writes when the problems or readiness change, and once more at the
 * end if the node is not Ready or has a problem. */
void console_update(Console *console, const Doc *status, bool is_ending);

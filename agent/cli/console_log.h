/* Reading back what daemon/console.c has written, from a log that other programs share. */
#pragma once

#include "nodeboot/doc/doc.h"

/* The last block, as {node, ready, phase, time, atShutdown, problems}; or NULL if there is none.
 * What the log has lost is null. */
Doc *console_log_verdict(Arena *arena, Bytes log);

typedef struct {
    const char *instance_id; /* or NULL */
    Bytes text;
} ConsoleLog;

typedef VECTOR(ConsoleLog) ConsoleLogs;

/* A file is one raw log, or a cloud's JSON replies, one after another or as a list. False if it has
 * a reply that is cut off or malformed; those before it are added even then. */
bool console_logs_open(Arena *arena, Bytes file, ConsoleLogs *logs);

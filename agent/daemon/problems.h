/* The problems that stand, and telling the journal and the console of each change. */
#pragma once

#include "nodeboot/base/problem.h"
#include "nodeboot/doc/doc.h"

/* Who found a problem, in the order of the chain. Each has at most one. */
typedef enum {
    CONCERN_INPUT,
    CONCERN_SCRIPTS,
    CONCERN_KERNEL,
    CONCERN_HOST,
    CONCERN_SYSTEMD,
    CONCERN_DRIFT,
    CONCERN_DIAGNOSIS,
    CONCERN_NOTICES,
    CONCERN_SIGNAL,
    CONCERN_COUNT,
} Concern;

typedef struct {
    bool is_present;
    ProblemCode code;
    char evidence[768];
    uint64_t since_usec;
} Standing;

typedef struct {
    Standing of[CONCERN_COUNT];
} Problems;

/* NULL clears it. */
void problems_set(Problems *problems, Concern concern, const Problem *problem);
/* NULL if there is none. */
const Standing *problems_first(const Problems *problems);
Doc *problems_describe(Arena *arena, const Problems *problems);

typedef struct {
    const char *root; /* NULL leaves the console alone */
    char shown[512];  /* names what the console last showed */
    unsigned blocks;
    uint64_t last_usec;
} Console;

/* Takes the status document. It writes when the problems or readiness change, and once more at the
 * end if all is not well. */
void console_update(Console *console, const Doc *status, bool is_ending);

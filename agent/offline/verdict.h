/* One resource, checked on each of its machines. */
#pragma once

#include "files.h"

typedef struct {
    MachineOptions machines;
    bool is_ignored[CODE_COUNT];
    bool is_strict;
} CheckOptions;

typedef struct {
    const Resource *resource; /* NULL if it is about a file, or the run, as a whole */
    Findings findings;        /* each once, and none that is ignored */
    Doc *finding_docs;        /* the same, as --json has them */
    size_t ignored_count;
    bool ok;
    const char *dialect, *cluster; /* may be NULL */
    Machines machines;
} ResourceVerdict;

ResourceVerdict verdict_of_resource(Arena *arena, const CheckOptions *options,
                                    const Resource *resource);
ResourceVerdict verdict_of_findings(Arena *arena, const CheckOptions *options,
                                    const Findings *findings);

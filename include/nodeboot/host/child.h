/* Running a program for what it prints, without blocking the loop. */
#pragma once

#include "nodeboot/base/text.h"

struct sd_event;

typedef struct {
    Strings words;       /* the first is its path */
    Strings environment; /* as NAME=VALUE; it gets no other variable */
    const char *input;   /* may be NULL */
    bool hides_errors;   /* they may hold secrets, and would go to our log */
    uint64_t timeout_usec;
} ChildCommand;

/* `output` ends in a NUL, and lives in the arena. */
typedef void ChildDone(void *owner, Bytes output, bool has_timed_out);

/* `done` is called when the output ends, unless `arena` is freed first. The program is then killed,
 * if it still runs. On failure, which is a negative errno, `done` is not called. */
int child_start(struct sd_event *event, Arena *arena, const ChildCommand *command, ChildDone *done,
                void *owner);

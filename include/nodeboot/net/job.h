/* A piece of work on the event loop that ends in success or in a problem. A job retries what may
 * pass within seconds. Longer waits are its owner's. */
#pragma once

#include "nodeboot/base/problem.h"
#include "nodeboot/net/loop.h"

/* `problem` is NULL on success, and lives in the job's arena. */
typedef void JobDone(void *owner, const Problem *problem);

typedef struct {
    Loop *loop;
    Arena *arena; /* Freeing it cancels the job. */
    JobDone *done;
    void *owner;
} Job;

/* Both call `done`, which may free the job, so nothing may use it afterwards. */
void job_succeed(const Job *job);
void job_fail(const Job *job, ProblemCode code, const char *format, ...) PRINTF_LIKE(3);

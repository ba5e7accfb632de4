#include "nodeboot/net/job.h"

void job_succeed(const Job *job) {
    job->done(job->owner, NULL);
}

void job_fail(const Job *job, ProblemCode code, const char *format, ...) {
    va_list args;
    va_start(args, format);
    Problem problem = {code, arena_vprintf(job->arena, format, args)};
    va_end(args);
    job->done(job->owner, &problem);
}

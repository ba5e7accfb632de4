#include "nodeboot/net/job.h"

bool job_waits_for_network(const Job *job, bool is_missing) {
    NetworkWait *network = job->network;
    if (!network)
        return false;
    uint64_t now = now_monotonic_usec();
    bool was_waiting = network->is_waiting;
    network->is_waiting = is_missing && now < network->deadline_usec;
    if (network->is_waiting)
        network->missed_usec = now;
    if (network->is_waiting != was_waiting && network->changed)
        network->changed(network->owner);
    return network->is_waiting;
}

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

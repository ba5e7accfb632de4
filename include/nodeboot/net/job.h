/* A piece of work on the event loop that ends in success or in a problem. A job retries what may
 * pass within seconds. Longer waits are its owner's. */
#pragma once

#include "nodeboot/base/problem.h"
#include "nodeboot/net/loop.h"

/* `problem` is NULL on success, and lives in the job's arena. */
typedef void JobDone(void *owner, const Problem *problem);

/* nodeboot starts before the network does. cloud-init then takes a lease with no DNS and gives it
 * back, and the lasting one comes later. So a job's patience only counts while there is a network,
 * and this one deadline bounds the rest. */
#define NETWORK_WAIT_USEC (90 * USEC_PER_SEC)

typedef struct {
    uint64_t deadline_usec; /* by the monotonic clock, as is the next */
    uint64_t missed_usec;   /* when a job last waited for the network; or 0 */
    bool is_waiting;
    Callback *changed; /* `is_waiting` has. May be NULL, and must not free the job. */
    void *owner;
} NetworkWait;

typedef struct {
    Loop *loop;
    Arena *arena; /* Freeing it cancels the job. */
    JobDone *done;
    void *owner;
    NetworkWait *network; /* NULL if the job is not to wait for the network */
} Job;

/* Takes note of whether the last try found a network. True if the job is to try again, with its
 * patience renewed. */
bool job_waits_for_network(const Job *job, bool is_missing);

/* For a job that calls a shared API: how often it is to try, and how that went. */
typedef struct {
    enum {
        TRIES_FEW,
        TRIES_ONE,
        TRIES_UNTIL_CANCELLED, /* while the API is down or out of reach; otherwise a few */
    } count;
    uint64_t since_usec; /* by the monotonic clock, over earlier jobs too; 0 for now */

    const char *last_failure; /* in the job's arena; or NULL */
    bool was_refused;         /* in a way that asking again will not change */
} Tries;

/* Both call `done`, which may free the job, so nothing may use it afterwards. */
void job_succeed(const Job *job);
void job_fail(const Job *job, ProblemCode code, const char *format, ...) PRINTF_LIKE(3);

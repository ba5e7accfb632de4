/* What the status socket answers. */
#pragma once

#include "dry_run.h"
#include "status.h"

/* What the socket can read, and ask for. */
typedef struct {
    const Published *status;
    /* Returns the reload's number. `call` is a script's call or NULL; 0 says that it is no such
     * call. */
    int64_t (*reload)(void *owner, const Doc *call);
    const DryRunReport *dry_run;
    int64_t (*start_dry_run)(void *owner);
    void *owner;
    bool is_on_network; /* then nobody is root, and only the routes for monitoring exist */
} Backend;

typedef struct {
    const char *method, *path;
    const char *after; /* the query's, or NULL */
    Audience audience;
    Bytes body;
} Request;

/* An answer that is the status document can wait for a later one. */
typedef struct {
    int64_t revision, reloads_finished; /* the least that it may show */
    int64_t dry_run;                    /* or it is that dry run's answer instead */
    bool is_long_poll;                  /* it may also end without that */
} Wait;

typedef struct {
    unsigned status;
    const char *body; /* NULL for the status document, once `wait` is over */
    Wait wait;
    const char *content_type; /* if it is not JSON */
    const char *allow;        /* for 405 */
} Response;

Response routes_answer(const Backend *backend, Arena *arena, const Request *request);

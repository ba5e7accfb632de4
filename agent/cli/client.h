/* Asking the daemon, and showing its status. */
#pragma once

#include <stdio.h>

#include "nodeboot/base/error.h"
#include "nodeboot/doc/doc.h"
#include "nodeboot/offline/command.h"

/* Each returns the daemon's answer, or NULL and an error. */
Doc *client_get(const Invocation *invocation, const char *path, Error *error);
Doc *client_post(const Invocation *invocation, const char *path, const char *body,
                 uint64_t timeout_usec, Error *error);
/* Waits for a status other than that of `revision`, but may also return the same. No
 * status has the revision -1. */
Doc *client_next_status(const Invocation *invocation, Arena *arena, int64_t revision,
                        uint64_t timeout_usec, Error *error);

#define CLIENT_TIMEOUT_USEC (30 * USEC_PER_SEC)
/* The daemon may be starting or restarting, and there is nothing to be told by until it listens. */
enum { CLIENT_RECONNECT_USEC = 100000 };

void status_print(Arena *arena, const Doc *status);
void status_print_timeline(Arena *arena, const Doc *status);
void status_print_problem(Arena *arena, FILE *stream, const Doc *problem);
void status_print_problems(Arena *arena, FILE *stream, const Doc *status);
void status_print_findings(Arena *arena, FILE *stream, const Doc *status);

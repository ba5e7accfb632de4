/* Publishing the status to the socket, systemd, the log and the console. */
#pragma once

#include "policy.h"

/* The status as it was last published. It shares nothing with the state, so the socket can serve it
 * at any time. */
typedef struct {
    int64_t revision, reloads_finished;
    bool is_ready;
    const char *phase;
    const char *summary[AUDIENCE_COUNT], *json[AUDIENCE_COUNT], *metrics;
    const Config *config; /* or NULL */
} Published;

typedef struct Status Status;

/* `console_root` is NULL to leave the console alone. */
Status *status_new(Loop *loop, Arena *arena, const char *console_root);
/* It makes a new revision if the document has changed. */
void status_publish(Status *status, const NodeState *state, Phase phase, const Timeline *timeline);
/* The pointer stays valid, and its contents change at each status_publish. */
const Published *status_published(const Status *status);

/* When each step of this boot was first reached. */
#pragma once

#include "nodeboot/doc/doc.h"

typedef struct {
    Doc *steps;      /* step -> milliseconds since the kernel's boot, in the order reached */
    bool is_restart; /* an earlier daemon of this boot has left them */
    size_t saved_count;
} Timeline;

/* Only a daemon on the machine itself has earlier steps to restore. */
Timeline timeline_new(Arena *arena, bool restores);
/* Notes the time. False if the step has been reached before. `step` is borrowed. */
bool timeline_reach(Timeline *timeline, const char *step);
void timeline_save(Timeline *timeline);

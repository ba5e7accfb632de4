/* When each step of this boot was first reached, and how long each part of the boot took. */
#pragma once

#include "nodeboot/doc/doc.h"

/* All times are milliseconds since the kernel's boot. */
typedef struct {
    Doc *steps;      /* step -> time, in the order reached */
    Doc *spans;      /* name -> {startMs, endMs}, for what is not between two steps */
    bool is_restart; /* an earlier daemon of this boot has left them */
    size_t saved_steps, saved_spans;
} Timeline;

/* A time by the wall clock, such as a file's. It is negative if that is before the boot. */
int64_t timeline_msec_of(uint64_t realtime_usec);

/* Only a daemon on the machine itself has earlier steps to restore. */
Timeline timeline_new(Arena *arena, bool restores);
/* Notes the time. False if the step has been reached before. `step` is borrowed. */
bool timeline_reach(Timeline *timeline, const char *step);
/* The first times that are noted under a name stay. */
void timeline_add_span(Timeline *timeline, const char *name, int64_t start_msec, int64_t end_msec);
bool timeline_has_ended(const Timeline *timeline, const char *span);
void timeline_save(Timeline *timeline);

/* The status's `timeline`. */
Doc *timeline_describe_steps(Arena *arena, const Timeline *timeline);
/* Its `bootSteps`: the spans, and the waits between the steps, by their starts. */
Doc *timeline_describe_spans(Arena *arena, const Timeline *timeline);

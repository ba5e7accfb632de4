/* When one channel may make its next attempt. A whole fleet fails at once, and a receiver's limit
 * is for all of it. Times are by the monotonic clock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Start one as all zeros. */
typedef struct {
    uint64_t due_usec; /* 0 while nothing is to be sent */
    bool is_recovery;
    unsigned failures;
    uint64_t back_off_usec; /* when the pause after a failure ends */
    uint64_t paid_usec;     /* when the attempts so far are within the cap's steady rate */
} Pace;

/* There is something to send. Gives the time to wait; asking again does not put it off. */
uint64_t pace_next_usec(Pace *pace, bool is_recovery, uint64_t now_usec);
void pace_cancel(Pace *pace);
void pace_begin_attempt(Pace *pace, uint64_t now_usec);
void pace_end_attempt(Pace *pace, bool has_worked, uint64_t retry_after_usec, uint64_t now_usec);
/* The cap still holds. */
void pace_forget_failures(Pace *pace);

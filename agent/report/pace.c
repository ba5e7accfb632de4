#include "nodeboot/report/pace.h"

#include <sys/param.h>

#include "nodeboot/net/loop.h"

#define JITTER_USEC (5 * USEC_PER_SEC)
/* A problem that comes back at once, or that a new daemon has yet to find, has not ended. */
#define RECOVERY_USEC (8 * USEC_PER_SEC)
#define LONGEST_RETRY_AFTER_USEC (900 * USEC_PER_SEC)
/* The cap: this many attempts, and then one more in each such time. */
enum { BURST = 10 };
#define STEADY_USEC (300 * USEC_PER_SEC)

uint64_t pace_next_usec(Pace *pace, bool is_recovery, uint64_t now_usec) {
    if (!pace->due_usec || is_recovery != pace->is_recovery)
        pace->due_usec = now_usec + (is_recovery ? RECOVERY_USEC : 0) + jitter_usec(JITTER_USEC);
    pace->is_recovery = is_recovery;
    uint64_t credit_usec = (BURST - 1) * STEADY_USEC,
             allowed_usec = pace->paid_usec > credit_usec ? pace->paid_usec - credit_usec : 0,
             usec = MAX(pace->due_usec, MAX(pace->back_off_usec, allowed_usec));
    return usec > now_usec ? usec - now_usec : 0;
}

void pace_cancel(Pace *pace) {
    pace->due_usec = 0;
}

void pace_begin_attempt(Pace *pace, uint64_t now_usec) {
    pace->paid_usec = MAX(pace->paid_usec, now_usec) + STEADY_USEC;
}

void pace_end_attempt(Pace *pace, bool has_worked, uint64_t retry_after_usec, uint64_t now_usec) {
    if (has_worked) {
        pace_cancel(pace);
        pace_forget_failures(pace);
        return;
    }
    pace->back_off_usec = now_usec + MIN(retry_after_usec, LONGEST_RETRY_AFTER_USEC) +
                          backoff_usec(++pace->failures, 4 * USEC_PER_SEC, STEADY_USEC);
}

void pace_forget_failures(Pace *pace) {
    pace->failures = 0;
    pace->back_off_usec = 0;
}

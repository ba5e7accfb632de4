/* Preloaded, this puts one process's wall clock an hour ahead. libfaketime also changes timerfd,
 * which ends systemd's event loop. */

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock_id, struct timespec *tp) {
    int result = (int)syscall(SYS_clock_gettime, clock_id, tp);
    if (result == 0 && clock_id == CLOCK_REALTIME)
        tp->tv_sec += 3600;
    return result;
}

#include "nodeboot/base/cost.h"

#include <sys/param.h>

#include "nodeboot/base/limits.h"

enum { BYTES_PER_STEP = 16 };

static Cost *counted;

void cost_count_in(Cost *cost) {
    counted = cost;
}

void cost_steps(size_t steps) {
    if (!counted)
        return;
    counted->steps += MIN(steps, (size_t)LIMIT_STEPS + 1);
    if (counted->steps > LIMIT_STEPS)
        counted->on_excess();
}

void cost_bytes(size_t size) {
    cost_steps(1 + size / BYTES_PER_STEP);
}

void cost_take_memory(size_t size) {
    if (!counted)
        return;
    counted->bytes += MIN(size, LIMIT_MEMORY_BYTES + 1);
    counted->peak_bytes = MAX(counted->peak_bytes, counted->bytes);
    if (counted->bytes > LIMIT_MEMORY_BYTES)
        counted->on_excess();
}

/* The memory may have been taken before the counting began. */
void cost_return_memory(size_t size) {
    if (counted)
        counted->bytes -= MIN(size, counted->bytes);
}

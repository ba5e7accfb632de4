/* Counts the work and the memory of our code, for base/budget.h. The counts depend on the input
 * alone, so every machine and every build accepts the same inputs.
 *
 * Arenas, VECTOR_EACH, DOC_EACH and the functions of text.h count for themselves. Any other loop
 * that input drives, and any library call whose time grows with the input, has to be counted by
 * its caller. Under a budget these functions may not return. */
#pragma once

#include <stddef.h>

/* A step is about 10 ns: one round of a small loop. */
void cost_steps(size_t steps);
/* One pass over so many bytes. */
void cost_bytes(size_t size);

/* Memory that is about to be taken, and memory that was freed. */
void cost_take_memory(size_t size);
void cost_return_memory(size_t size);

typedef struct {
    size_t steps, bytes, peak_bytes;
    void (*on_excess)(void); /* called past LIMIT_STEPS or LIMIT_MEMORY_BYTES; does not return */
} Cost;

/* Counts in `cost` from now on. NULL ends the counting. */
void cost_count_in(Cost *cost);

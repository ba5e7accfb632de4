/* The whole pure middle: each dialect's fields, kubelet's arguments, the checks and the files. */

#include "support.h"

void fuzz(Arena *arena, Bytes input) {
    fuzz_plan(arena, input);
}

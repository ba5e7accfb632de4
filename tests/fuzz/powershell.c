#include "support.h"

void fuzz(Arena *arena, Bytes input) {
    fuzz_plan(arena, bytes_of(arena_printf(arena, "<powershell>\n%s", input.data)));
}

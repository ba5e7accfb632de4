/* Memory that dies together. No allocation fails: running out of memory ends the process, so
 * whatever input drives runs under a budget, to which every arena is charged (base/budget.h).
 *
 * An arena also owns whatever is deferred to it, so freeing the arena of a job cancels the job's
 * requests and timers. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "nodeboot/base/cost.h"
#include "nodeboot/base/macros.h"

typedef struct Arena Arena;

Arena *arena_new(void);
/* Is freed with `parent`, unless it was freed before. */
Arena *arena_new_child(Arena *parent);
/* From now on arena_new makes children of `parent`. NULL ends that. */
void arena_adopt_new(Arena *parent);
/* Runs the deferred calls, last first, then frees the memory. Accepts NULL and returns NULL. */
Arena *arena_free(Arena *arena);
void arena_freep(Arena **arena);
#define SCOPED_ARENA CLEANUP(arena_freep)

/* Zeroed, and aligned for any type. */
void *arena_alloc(Arena *arena, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(arena, Type) ((Type *)arena_alloc((arena), sizeof(Type)))

/* Counts memory that a library is about to take, until the arena is freed. */
void arena_charge(Arena *arena, size_t size);
/* What it holds, without its children. */
size_t arena_size(const Arena *arena);
void arena_defer(Arena *arena, void (*release)(void *object), void *object);

/* Copies `size` bytes, NULs included, and adds a NUL. */
char *arena_copy(Arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));
/* NULL stays NULL. */
char *arena_strdup(Arena *arena, const char *text);
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
char *arena_vprintf(Arena *arena, const char *format, va_list args) VPRINTF_LIKE(2);

/* For what a library allocates: ends the process if `pointer` is NULL. */
void *must_allocate(void *pointer) __attribute__((returns_nonnull));

/* A growing array. Pushing may move the items. */
#define VECTOR(Type)                                                                               \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }
#define VECTOR_PUSH(arena, vector, ...)                                                            \
    do {                                                                                           \
        __typeof__(*(vector)->items) pushed = __VA_ARGS__;                                         \
        _Static_assert(offsetof(__typeof__(*(vector)), capacity) == offsetof(AnyVector, capacity), \
                       "not a VECTOR");                                                            \
        *(__typeof__(pushed) *)vector_add((arena), (vector), sizeof(__typeof__(pushed))) = pushed; \
    } while (0)
#define VECTOR_EACH(item, vector)                                                                  \
    for (__typeof__ (&*(vector)->items)(item) = (vector)->items;                                   \
         (item) && (item) < (vector)->items + (vector)->count; (item)++, cost_steps(1))

/* For VECTOR_PUSH. Counts one more item, and returns its place. */
typedef VECTOR(char) AnyVector;
void *vector_add(Arena *arena, void *vector, size_t item_size) __attribute__((returns_nonnull));

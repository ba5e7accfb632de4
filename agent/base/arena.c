#include "nodeboot/base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { BLOCK_BYTES = 8000, ARENA_STEPS = 20, FORMAT_STEPS = 10 };

/* AddressSanitizer only sees an overrun if each object has a block of its own. */
#ifdef NODEBOOT_SANITIZE
static const size_t block_bytes = 0;
#else
static const size_t block_bytes = BLOCK_BYTES;
#endif

typedef struct Block {
    struct Block *next;
    alignas(max_align_t) char data[];
} Block;

typedef struct Deferred {
    struct Deferred *next;
    void (*release)(void *object);
    void *object;
} Deferred;

struct Arena {
    Block *blocks;
    char *spare;
    size_t spare_bytes;
    Deferred *deferred;
    size_t charged_bytes;
    Arena *first_child, *next_sibling;
    Arena **link; /* the pointer to this arena in its parent's list */
};

static Arena *adopter;

void *must_allocate(void *pointer) {
    if (!pointer) {
        fputs("nodeboot: out of memory\n", stderr);
        abort();
    }
    return pointer;
}

Arena *arena_new_child(Arena *parent) {
    /* Even a small arena takes a block. */
    cost_steps(ARENA_STEPS);
    cost_take_memory(BLOCK_BYTES);
    Arena *arena = must_allocate(calloc(1, sizeof(Arena)));
    arena->charged_bytes = BLOCK_BYTES;
    if (parent) {
        arena->link = &parent->first_child;
        arena->next_sibling = parent->first_child;
        if (arena->next_sibling)
            arena->next_sibling->link = &arena->next_sibling;
        parent->first_child = arena;
    }
    return arena;
}

Arena *arena_new(void) {
    return arena_new_child(adopter);
}

void arena_adopt_new(Arena *parent) {
    adopter = parent;
}

Arena *arena_free(Arena *arena) {
    if (!arena)
        return NULL;
    if (arena->link)
        *arena->link = arena->next_sibling;
    if (arena->next_sibling)
        arena->next_sibling->link = arena->link;
    for (Arena *child; (child = arena->first_child);) {
        arena->first_child = child->next_sibling;
        arena_free(child);
    }
    for (Deferred *deferred = arena->deferred; deferred; deferred = deferred->next)
        deferred->release(deferred->object);
    while (arena->blocks) {
        Block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
    size_t size = arena->charged_bytes;
    cost_return_memory(size);
    free(arena);
#ifdef __GLIBC__
    /* A large arena leaves holes in the heap, which glibc would never give back by itself. Work
     * under a budget is about to use them again. */
    if (size >= MIB && !adopter)
        malloc_trim(0);
#endif
    return NULL;
}

void arena_freep(Arena **arena) {
    arena_free(*arena);
}

static char *add_block(Arena *arena, size_t size) {
    Block *block = must_allocate(calloc(1, sizeof(Block) + size));
    block->next = arena->blocks;
    arena->blocks = block;
    return block->data;
}

void arena_charge(Arena *arena, size_t size) {
    cost_take_memory(size);
    arena->charged_bytes += size;
}

size_t arena_size(const Arena *arena) {
    return arena->charged_bytes;
}

void *arena_alloc(Arena *arena, size_t size) {
    size_t padded = (size / alignof(max_align_t) + 1) * alignof(max_align_t);
    arena_charge(arena, padded);
    cost_bytes(size);
    if (size >= block_bytes / 4)
        return add_block(arena, size);

    if (padded > arena->spare_bytes) {
        arena->spare = add_block(arena, block_bytes);
        arena->spare_bytes = block_bytes;
    }
    arena->spare_bytes -= padded;
    return arena->spare + arena->spare_bytes;
}

void arena_defer(Arena *arena, void (*release)(void *object), void *object) {
    /* Not from the arena: a budget could stop the work there, and the object would be lost. */
    Deferred *deferred = (Deferred *)add_block(arena, sizeof(Deferred));
    *deferred = (Deferred){arena->deferred, release, object};
    arena->deferred = deferred;
}

char *arena_copy(Arena *arena, const void *data, size_t size) {
    char *copy = arena_alloc(arena, size + 1);
    if (size)
        memcpy(copy, data, size);
    return copy;
}

char *arena_strdup(Arena *arena, const char *text) {
    return text ? arena_copy(arena, text, strlen(text)) : NULL;
}

char *arena_vprintf(Arena *arena, const char *format, va_list args) {
    char small[256];
    va_list again;
    cost_steps(FORMAT_STEPS);
    va_copy(again, args);
    int size = vsnprintf(small, sizeof(small), format, again);
    va_end(again);
    must_allocate(size < 0 ? NULL : small);
    if ((size_t)size < sizeof(small))
        return arena_copy(arena, small, (size_t)size);

    char *text = arena_alloc(arena, (size_t)size + 1);
    vsnprintf(text, (size_t)size + 1, format, args);
    return text;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

void *vector_add(Arena *arena, void *vector, size_t item_size) {
    /* A copy, since the vector has another type. So it also stays whole if a budget stops us. */
    AnyVector any;
    memcpy(&any, vector, sizeof(any));
    if (any.count >= any.capacity) {
        any.capacity = any.count ? 2 * any.count : 2;
        char *grown = arena_alloc(arena, any.capacity * item_size);
        any.items = any.count ? memcpy(grown, any.items, any.count * item_size) : grown;
    }
    any.count++;
    memcpy(vector, &any, sizeof(any));
    return any.items + (any.count - 1) * item_size;
}

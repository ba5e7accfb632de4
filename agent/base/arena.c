#include "nodeboot/base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* AddressSanitizer only sees an overrun if each object has a block of its own. */
#ifdef NODEBOOT_SANITIZE
static const size_t block_bytes = 0;
#else
static const size_t block_bytes = 8000;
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
};

void *must_allocate(void *pointer) {
    if (!pointer) {
        fputs("nodeboot: out of memory\n", stderr);
        abort();
    }
    return pointer;
}

Arena *arena_new(void) {
    return must_allocate(calloc(1, sizeof(Arena)));
}

Arena *arena_free(Arena *arena) {
    if (!arena)
        return NULL;
    for (Deferred *deferred = arena->deferred; deferred; deferred = deferred->next)
        deferred->release(deferred->object);
    while (arena->blocks) {
        Block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
    free(arena);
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

void *arena_alloc(Arena *arena, size_t size) {
    if (size >= block_bytes / 4)
        return add_block(arena, size);

    size = (size / alignof(max_align_t) + 1) * alignof(max_align_t);
    if (size > arena->spare_bytes) {
        arena->spare = add_block(arena, block_bytes);
        arena->spare_bytes = block_bytes;
    }
    arena->spare_bytes -= size;
    return arena->spare + arena->spare_bytes;
}

void arena_defer(Arena *arena, void (*release)(void *object), void *object) {
    Deferred *deferred = ARENA_NEW(arena, Deferred);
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
    char *formatted;
    if (vasprintf(&formatted, format, args) < 0)
        formatted = NULL;
    char *text = arena_strdup(arena, must_allocate(formatted));
    free(formatted);
    return text;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

void *vector_make_room(Arena *arena, void *items, size_t count, size_t *capacity,
                       size_t item_size) {
    if (count < *capacity)
        return items;
    *capacity = count ? 2 * count : 2;
    void *grown = arena_alloc(arena, *capacity * item_size);
    if (count)
        memcpy(grown, items, count * item_size);
    return grown;
}

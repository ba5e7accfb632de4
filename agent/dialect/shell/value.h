/* What a word, a variable or a file holds, as far as reading the script can tell. Values never
 * change, so they can be shared. NULL stands for "not set". */
#pragma once

#include "syntax.h"

typedef enum { VALUE_TEXT, VALUE_LIST, VALUE_CODE, VALUE_MARK } ValueKind;

/* What is still known of an unknown value. */
typedef enum {
    MAY_BE_UNSET = 1 << 0,
    MAY_BE_LIST = 1 << 1,
    MAY_BE_WORDS = 1 << 2, /* as an argument, it stands for any number of them */
    /* One word, such as mktemp's output. Its text is a made-up name, which serves as a path. */
    HAS_NAME = 1 << 3,
    /* The exit status, or the output, of a program that is expected to work. */
    USUALLY_ZERO = 1 << 4,
    USUALLY_TEXT = 1 << 5,
    /* A JSON object in which each * is one plain value, so that a tool can pick out another. */
    HAS_KNOWN_ENTRIES = 1 << 6,
} Trait;

typedef struct Value Value;
struct Value {
    ValueKind kind;
    unsigned traits;
    Origin origin;
    /* NULL if the value is known. Else what it depends on, with a %s that stands for `subject`. */
    const char *reason, *subject;
    /* An unknown value has a text too, with a * for each unknown part. Two texts are only copied
     * into one when value_text asks for it, so that appending stays cheap. */
    const char *text;
    size_t size;
    union {
        struct {
            const Value *left, *right;
        };
        struct {
            const Value **items;
            size_t count, capacity;
        };
        const Command *code;
    };
};

/* For a table that only says yes or no. */
extern const Value value_yes;

/* These borrow their strings. */
const Value *value_of(Arena *arena, const char *text, Origin origin);
const Value *value_unknown(Arena *arena, Origin origin, const char *reason, const char *subject);
const Value *value_number(Arena *arena, int64_t number, Origin origin);
const Value *value_code(Arena *arena, const Command *code);
Value *value_copy(Arena *arena, const Value *value);
/* Unknown for the same reason as `why`. */
const Value *value_because(Arena *arena, const Value *why, const char *text, unsigned traits);

static inline bool is_unknown(const Value *value) {
    return value && value->reason;
}
static inline bool is_text(const Value *value) {
    return value && value->kind == VALUE_TEXT && !value->reason;
}
static inline bool is_list(const Value *value) {
    return value && value->kind == VALUE_LIST;
}
static inline bool has_trait(const Value *value, Trait trait) {
    return value && (value->traits & trait);
}

const char *value_text(Arena *arena, const Value *value);
/* `first` may be NULL. */
const Value *value_join(Arena *arena, const Value *first, const Value *second);
/* What covers both: either one if they are equal, and else an unknown value. It is `first` itself
 * if that covers `second` already, which is how a loop learns that nothing changes any more. */
const Value *value_merge(Arena *arena, const Value *first, const Value *second, const Value *why);
/* The reason in words, without any secret. */
const char *value_reason(Arena *arena, const Value *value);

/* A list as a vector that is never written to. value_text has been called for each item. */
typedef struct {
    const Value **items;
    size_t count;
} Arguments;

typedef VECTOR(const Value *) Values;

const Value *list_of(Arena *arena, Arguments items, Origin origin);
const Value *list_append(Arena *arena, const Value *list, const Value *item);
Arguments list_items(const Value *list);

Arguments arguments_from(Arguments arguments, size_t first);
/* NULL if there is no such argument, or it is unknown. */
const char *argument_text(Arguments arguments, size_t index);
/* The first of the first `count` that is unknown, and has all of `traits`. NULL if none is. */
const Value *arguments_unknown(Arguments arguments, size_t count, unsigned traits);

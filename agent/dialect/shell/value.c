#include "value.h"

#include <inttypes.h>

#include "nodeboot/base/limits.h"
#include "nodeboot/base/redact.h"

/* A merge keeps the common start of two texts if they are short enough to be paths. */
enum { MAX_PATH_BYTES = 256 };

const Value value_yes = {.kind = VALUE_MARK, .text = ""};

Value *value_copy(Arena *arena, const Value *value) {
    Value *copy = ARENA_NEW(arena, Value);
    *copy = *value;
    return copy;
}

const Value *value_of(Arena *arena, const char *text, Origin origin) {
    return value_copy(arena, &(Value){.origin = origin, .text = text, .size = bytes_of(text).size});
}

const Value *value_unknown(Arena *arena, Origin origin, const char *reason, const char *subject) {
    return value_copy(
        arena,
        &(Value){.origin = origin, .reason = reason, .subject = subject, .text = "*", .size = 1});
}

const Value *value_number(Arena *arena, int64_t number, Origin origin) {
    return value_of(arena, arena_printf(arena, "%" PRId64, number), origin);
}

const Value *value_code(Arena *arena, const Command *code) {
    return value_copy(
        arena, &(Value){.kind = VALUE_CODE, .origin = code->origin, .text = "", .code = code});
}

const Value *value_because(Arena *arena, const Value *why, const char *text, unsigned traits) {
    return value_copy(arena, &(Value){.traits = traits,
                                      .origin = why->origin,
                                      .reason = why->reason,
                                      .subject = why->subject,
                                      .text = text,
                                      .size = bytes_of(text).size});
}

/* Only the shorter half is copied by recursion, which keeps the recursion shallow. */
static void copy_text(char *to, const Value *value) {
    for (; !value->text; cost_steps(1)) {
        if (value->left->size < value->right->size) {
            copy_text(to, value->left);
            to += value->left->size;
            value = value->right;
        } else {
            copy_text(to + value->left->size, value->right);
            value = value->left;
        }
    }
    memcpy(to, value->text, value->size);
}

const char *value_text(Arena *arena, const Value *value) {
    if (!value->text) {
        char *text = arena_alloc(arena, value->size + 1);
        copy_text(text, value);
        ((Value *)value)->text = text;
    }
    return value->text;
}

static bool has_exact_text(const Value *value) {
    return !is_unknown(value) || has_trait(value, HAS_NAME);
}

const Value *value_join(Arena *arena, const Value *first, const Value *second) {
    if (!first || !first->size || !second->size)
        return first && first->size ? first : second;
    if (first->size + second->size > LIMIT_EXPANDED_BYTES)
        return value_unknown(arena, second->origin, "a text that is too long to follow", NULL);

    const Value *blamed = is_unknown(first) || !is_unknown(second) ? first : second;
    Value joined = {.traits = (first->traits | second->traits) & MAY_BE_WORDS,
                    .origin = blamed->origin,
                    .reason = blamed->reason,
                    .subject = blamed->subject,
                    .size = first->size + second->size,
                    .left = first,
                    .right = second};
    joined.origin.secret = first->origin.secret || second->origin.secret;
    if (joined.reason && has_exact_text(first) && has_exact_text(second))
        joined.traits |= HAS_NAME;
    if (has_trait(first, HAS_KNOWN_ENTRIES) && is_text(second) && text_equal(second->text, "\n"))
        joined.traits |= HAS_KNOWN_ENTRIES;
    return value_copy(arena, &joined);
}

static bool are_equal(Arena *arena, const Value *a, const Value *b) {
    if (a == b)
        return true;
    if (!a || !b || a->kind != b->kind || a->size != b->size || is_unknown(a) || is_unknown(b))
        return false;
    if (a->kind == VALUE_TEXT) {
        cost_bytes(a->size);
        return strcmp(value_text(arena, a), value_text(arena, b)) == 0;
    }
    if (a->kind != VALUE_LIST)
        return a->kind == VALUE_CODE && a->code == b->code;
    bool equal = a->count == b->count;
    for (size_t i = 0; equal && i < a->count; i++, cost_steps(1))
        equal = are_equal(arena, a->items[i], b->items[i]);
    return equal;
}

static const char *short_text(Arena *arena, const Value *value) {
    return value && value->size <= MAX_PATH_BYTES ? value_text(arena, value) : "";
}

static unsigned possible_traits(const Value *value) {
    if (!value || value->kind == VALUE_MARK)
        return MAY_BE_UNSET;
    return is_list(value) ? MAY_BE_LIST : value->traits & (MAY_BE_UNSET | MAY_BE_LIST);
}

const Value *value_merge(Arena *arena, const Value *first, const Value *second, const Value *why) {
    if (are_equal(arena, first, second))
        return first;
    const char *a = short_text(arena, first), *b = short_text(arena, second);
    int common = 0;
    for (; a[common] && a[common] != '*' && a[common] == b[common]; cost_steps(1))
        common++;
    unsigned traits = possible_traits(first) | possible_traits(second);
    if (is_unknown(first) && first->traits == traits && text_equal(a + common, "*"))
        return first;
    why = is_unknown(first) ? first : is_unknown(second) ? second : why;
    return value_because(arena, why, common ? arena_printf(arena, "%.*s*", common, a) : "*",
                         traits);
}

const char *value_reason(Arena *arena, const Value *value) {
    return value->subject ? text_replace(arena, value->reason, "%s",
                                         redact_fragment(arena, value->origin, value->subject))
                          : value->reason;
}

const Value *list_of(Arena *arena, Arguments items, Origin origin) {
    return value_copy(arena, &(Value){.kind = VALUE_LIST,
                                      .origin = origin,
                                      .text = "",
                                      .items = items.items,
                                      .count = items.count});
}

/* Lists share their items. The first one to need the free place behind them takes it. */
const Value *list_append(Arena *arena, const Value *list, const Value *item) {
    Value *longer = value_copy(arena, list);
    if (list->count >= list->capacity || list->items[list->count]) {
        longer->capacity = 2 * list->count + 1;
        longer->items = arena_alloc(arena, longer->capacity * sizeof(void *));
        for (size_t i = 0; i < list->count; i++)
            longer->items[i] = list->items[i];
    }
    value_text(arena, item);
    longer->items[longer->count++] = item;
    return longer;
}

Arguments list_items(const Value *list) {
    return list ? (Arguments){list->items, list->count} : (Arguments){0};
}

Arguments arguments_from(Arguments arguments, size_t first) {
    return first < arguments.count ? (Arguments){arguments.items + first, arguments.count - first}
                                   : (Arguments){0};
}

const char *argument_text(Arguments arguments, size_t index) {
    return index < arguments.count && is_text(arguments.items[index]) ? arguments.items[index]->text
                                                                      : NULL;
}

const Value *arguments_unknown(Arguments arguments, size_t count, unsigned traits) {
    for (size_t i = 0; i < count && i < arguments.count; i++, cost_steps(1)) {
        if (is_unknown(arguments.items[i]) && (arguments.items[i]->traits & traits) == traits)
            return arguments.items[i];
    }
    return NULL;
}

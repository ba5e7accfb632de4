#include "state.h"

/* A binary tree. The bits of a name's number, from the lowest up, lead to its node. */
struct Table {
    const char *name;
    const Value *value;
    const Table *children[2];
};

const Value *table_get(const Doc *names, const Table *table, const char *name) {
    const Doc *number = table ? doc_get(names, name) : NULL;
    for (int64_t bits = doc_int(number, 0); table && bits > 1; bits >>= 1)
        table = table->children[bits & 1];
    return number && table ? table->value : NULL;
}

const Table *table_set(Doc *names, const Table *table, const char *name, const Value *value) {
    if (table_get(names, table, name) == value)
        return table;
    if (!doc_get(names, name))
        doc_set_int(names, arena_strdup(names->arena, name), (int64_t)names->count + 1);
    const DocEntry *entry = doc_find(names, bytes_of(name));

    const Table **place = &table;
    for (int64_t bits = entry->value->integer;; bits >>= 1) {
        Table *node = ARENA_NEW(names->arena, Table);
        *node = *place ? **place : (Table){0};
        *place = node;
        if (bits == 1) {
            node->name = entry->key;
            node->value = value;
            return table;
        }
        place = &node->children[bits & 1];
    }
}

bool table_next(TableWalk *walk) {
    for (walk->value = NULL; !walk->value && walk->count; cost_steps(1)) {
        const Table *node = walk->pending[--walk->count];
        if (!node)
            continue;
        walk->pending[walk->count++] = node->children[0];
        walk->pending[walk->count++] = node->children[1];
        walk->name = node->name;
        walk->value = node->value;
    }
    return walk->value;
}

static const Table *merge_tables(Arena *arena, const Table *first, const Table *second,
                                 const Value *why) {
    if (first == second)
        return first;
    cost_steps(4);
    Table a = first ? *first : (Table){0}, b = second ? *second : (Table){0};
    Table merged = {a.name ? a.name : b.name,
                    value_merge(arena, a.value, b.value, why),
                    {merge_tables(arena, a.children[0], b.children[0], why),
                     merge_tables(arena, a.children[1], b.children[1], why)}};
    if (merged.value == a.value && merged.children[0] == a.children[0] &&
        merged.children[1] == a.children[1])
        return first;
    Table *node = ARENA_NEW(arena, Table);
    *node = merged;
    return node;
}

Expectation status_expectation(Status status) {
    if (status.code == STATUS_UNKNOWN)
        return status.expected;
    return status.code ? EXPECT_FAILURE : EXPECT_SUCCESS;
}

static Status merge_statuses(const State *first, const State *second, const Value *why) {
    Status a = first->status, b = second->status;
    if (a.code == b.code && a.code != STATUS_UNKNOWN)
        return a;
    why = a.code < 0 ? a.why : b.code < 0 ? b.why : why;
    if (a.code && b.code && a.code != STATUS_UNKNOWN && b.code != STATUS_UNKNOWN)
        return (Status){STATUS_FAILED, .why = why};

    Expectation x = status_expectation(a), y = status_expectation(b);
    if (first->follows_failure != second->follows_failure)
        return (Status){STATUS_UNKNOWN, first->follows_failure ? y : x, why};
    bool both_succeed = x >= EXPECT_SUCCESS && y >= EXPECT_SUCCESS;
    return (Status){STATUS_UNKNOWN,
                    x == y         ? x
                    : both_succeed ? EXPECT_SUCCESS
                                   : EXPECT_NOTHING,
                    why};
}

State state_merge(Arena *arena, const State *first, const State *second, const Value *why) {
    if (!first->is_reached || !second->is_reached)
        return first->is_reached ? *first : *second;
    why = why ? why : value_unknown(arena, (Origin){0}, "the outcome of a condition", NULL);
    State merged = {.is_reached = true,
                    .follows_failure = first->follows_failure && second->follows_failure,
                    .lost = first->lost ? first->lost : second->lost,
                    .status = merge_statuses(first, second, why)};
    for (TableKind kind = 0; kind < TABLE_COUNT; kind++)
        merged.tables[kind] = merge_tables(arena, first->tables[kind], second->tables[kind], why);
    return merged;
}

bool state_is_unchanged(const State *first, const State *merged) {
    return first->follows_failure == merged->follows_failure && first->lost == merged->lost &&
           first->status.code == merged->status.code &&
           status_expectation(first->status) == status_expectation(merged->status) &&
           memcmp(first->tables, merged->tables, sizeof(first->tables)) == 0;
}

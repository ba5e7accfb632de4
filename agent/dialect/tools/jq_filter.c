/* A filter is evaluated as it is parsed. Both sides of `//` therefore run, and an error in either
 * puts the filter outside the list. */

#include "jq_filter.h"

#include <ctype.h>
#include <stdlib.h>

#include "jq_json.h"
#include "nodeboot/base/cost.h"
#include "nodeboot/base/limits.h"

/* This also bounds how deeply a filter can nest its result, and so the recursion below. */
enum { FILTER_MAX_BYTES = 8192 };

typedef struct {
    Arena *arena;
    const char *at;
    const Doc *variables;
    unsigned depth;
} Filter;

static Doc *read_pipe(Filter *filter, Doc *input);

static Doc *new_value(Filter *filter, DocKind kind) {
    return doc_new(filter->arena, kind, (Origin){0});
}

static Doc *add_entries(Doc *container, const Doc *from) {
    DOC_EACH (entry, from) {
        if (entry->key)
            doc_set(container, entry->key, entry->value);
        else
            doc_append(container, entry->value);
    }
    return container;
}

static DocEntry *find_entry(const Doc *container, const Doc *key) {
    if (key->kind == DOC_STRING)
        return doc_find(container, bytes_of(key->text));
    int64_t index = 0;
    DOC_EACH (entry, container) {
        if (index++ == key->integer)
            return entry;
    }
    return NULL;
}

static Doc *get(Filter *filter, const Doc *container, const Doc *key) {
    bool is_index = doc_int(key, -1) >= 0 && key->integer <= INT32_MAX;
    if ((!is_index && !doc_string(key)) ||
        (container->kind != DOC_NULL && container->kind != (is_index ? DOC_LIST : DOC_MAP)))
        return NULL;
    const DocEntry *entry = find_entry(container, key);
    return entry ? entry->value : new_value(filter, DOC_NULL);
}

/* A copy of `root` with `value` at a path that `get` has followed. No value deletes the key. */
static Doc *put(Filter *filter, Doc *root, const DocEntry *step, Doc *value) {
    if (!step)
        return value;
    const Doc *key = step->value;
    if (!value && !find_entry(root, key))
        return root;
    Doc *copy = add_entries(new_value(filter, doc_string(key) ? DOC_MAP : DOC_LIST), root);
    DocEntry *entry = find_entry(copy, key);
    if (!value && !step->next) {
        doc_remove(copy, entry);
        return copy;
    }
    Doc *child = put(filter, get(filter, root, key), step->next, value);
    if (!child)
        return NULL;
    if (entry)
        entry->value = child;
    else if (doc_string(key))
        doc_set(copy, key->text, child);
    else if ((size_t)key->integer == copy->count)
        doc_append(copy, child);
    else
        return NULL;
    return copy;
}

static Doc *add(Filter *filter, Doc *left, Doc *right) {
    if (!left || !right)
        return NULL;
    if (left->kind == DOC_NULL || right->kind == DOC_NULL)
        return left->kind == DOC_NULL ? right : left;
    if (left->kind != right->kind)
        return NULL;
    if (left->kind == DOC_MAP || left->kind == DOC_LIST)
        return add_entries(add_entries(new_value(filter, left->kind), left), right);
    if (left->kind == DOC_STRING)
        return doc_new_string(filter->arena,
                              arena_printf(filter->arena, "%s%s", left->text, right->text),
                              (Origin){0});
    if (left->kind != DOC_INT || llabs(left->integer + right->integer) >= 1000000000000000)
        return NULL;
    return doc_new_int(filter->arena, left->integer + right->integer, (Origin){0});
}

/* `*`, which merges maps at every depth. */
static Doc *merge(Filter *filter, const Doc *left, const Doc *right) {
    if (!doc_is(left, DOC_MAP) || !doc_is(right, DOC_MAP))
        return NULL;
    Doc *result = add_entries(new_value(filter, DOC_MAP), left);
    DOC_EACH (entry, right) {
        Doc *merged = merge(filter, doc_get(left, entry->key), entry->value);
        doc_set(result, entry->key, merged ? merged : entry->value);
    }
    return result;
}

/* NULL if no name comes next. */
static const char *read_name(Filter *filter) {
    size_t size = isdigit((unsigned char)*filter->at) ? 0 : strspn(filter->at, TEXT_ALNUM "_");
    filter->at += size;
    return size ? arena_copy(filter->arena, filter->at - size, size) : NULL;
}

/* The name of a key or a variable. Versions disagree on whether it may be a keyword. */
static const char *read_free_name(Filter *filter) {
    const char *name = read_name(filter);
    return TEXT_IN(name, "and", "as", "break", "catch", "def", "elif", "else", "end", "foreach",
                   "if", "import", "include", "label", "module", "or", "reduce", "then", "try",
                   "__loc__", "ENV", "ARGS")
               ? NULL
               : name;
}

static Doc *read_enclosed(Filter *filter, Doc *input, const char *end) {
    Doc *value = read_pipe(filter, input);
    return value && jq_take(&filter->at, end) ? value : NULL;
}

/* One of .name, ."name" and [key]. */
static Doc *read_key(Filter *filter, Doc *input) {
    if (*filter->at++ == '[')
        return read_enclosed(filter, input, "]");
    if (*filter->at == '"')
        return jq_read_scalar(filter->arena, &filter->at);
    /* jq 1.6 takes .e1 and .e+1 for numbers. */
    const char *at = filter->at;
    if ((*at == 'e' || *at == 'E') && isdigit((unsigned char)at[at[1] == '+' ? 2 : 1]))
        return NULL;
    const char *name = read_name(filter);
    return name ? doc_new_string(filter->arena, name, (Origin){0}) : NULL;
}

/* Follows the keys that come next, from `value`, and adds them to `path`. */
static Doc *read_keys(Filter *filter, Doc *input, Doc *value, Doc *path) {
    while (value && (*filter->at == '.' || *filter->at == '[')) {
        Doc *key = read_key(filter, input);
        value = key ? get(filter, value, key) : NULL;
        if (value)
            doc_append(path, key);
    }
    return value;
}

/* `at` is at a dot. */
static Doc *read_path(Filter *filter, Doc *input, Doc *path) {
    char next = filter->at[1];
    if (!next || !strchr(TEXT_ALNUM "_\".", next))
        filter->at++;
    return read_keys(filter, input, input, path);
}

static Doc *read_term(Filter *filter, Doc *input);

static Doc *read_object(Filter *filter, Doc *input) {
    Doc *map = new_value(filter, DOC_MAP);
    if (jq_take(&filter->at, "}"))
        return map;
    do {
        const char *key = jq_take(&filter->at, "(") ? doc_string(read_enclosed(filter, input, ")"))
                          : *filter->at == '"'
                              ? doc_string(jq_read_scalar(filter->arena, &filter->at))
                              : read_free_name(filter);
        Doc *value = key && jq_take(&filter->at, ":") ? read_term(filter, input) : NULL;
        if (!value)
            return NULL;
        doc_set(map, key, value);
    } while (jq_take(&filter->at, ","));
    return jq_take(&filter->at, "}") ? map : NULL;
}

/* A comma binds more tightly than a pipe, so an item has no pipe outside parentheses. */
static Doc *read_alternatives(Filter *filter, Doc *input);

static Doc *read_array(Filter *filter, Doc *input) {
    Doc *list = new_value(filter, DOC_LIST);
    if (jq_take(&filter->at, "]"))
        return list;
    do {
        Doc *value = read_alternatives(filter, input);
        if (!value)
            return NULL;
        doc_append(list, value);
    } while (jq_take(&filter->at, ","));
    return jq_take(&filter->at, "]") ? list : NULL;
}

/* jq deletes all the paths at once. One after the other is the same, unless items move up. */
static Doc *read_deletion(Filter *filter, Doc *input) {
    Doc *result = input;
    size_t count = 0;
    bool moves_items = false;
    do {
        Doc *path = new_value(filter, DOC_LIST);
        jq_take(&filter->at, "");
        if (*filter->at != '.' || !read_path(filter, input, path) || !path->count)
            return NULL;
        moves_items |= !doc_string(path->last->value);
        if (++count > 1 && moves_items)
            return NULL;
        result = put(filter, result, path->first, NULL);
    } while (jq_take(&filter->at, ","));
    return jq_take(&filter->at, ")") ? result : NULL;
}

static Doc *to_number(Filter *filter, Doc *input) {
    const char *text = input->text;
    Doc *number = jq_read_scalar(filter->arena, &text);
    return (doc_is(number, DOC_INT) || doc_is(number, DOC_FLOAT)) && !*text ? number : NULL;
}

static Doc *read_primary(Filter *filter, Doc *input) {
    if (jq_take(&filter->at, "{"))
        return read_object(filter, input);
    if (jq_take(&filter->at, "["))
        return read_array(filter, input);
    if (jq_take(&filter->at, "del("))
        return read_deletion(filter, input);
    if (jq_take(&filter->at, "tonumber"))
        return to_number(filter, input);

    Doc *path = new_value(filter, DOC_LIST);
    if (jq_take(&filter->at, "("))
        return read_keys(filter, input, read_enclosed(filter, input, ")"), path);
    if (jq_take(&filter->at, "$")) {
        const char *name = read_free_name(filter);
        return name ? read_keys(filter, input, doc_get(filter->variables, name), path) : NULL;
    }
    if (*filter->at == '.')
        return read_path(filter, input, path);
    return jq_read_scalar(filter->arena, &filter->at);
}

static Doc *read_term(Filter *filter, Doc *input) {
    Doc *value = ++filter->depth > LIMIT_NESTING ? NULL : read_primary(filter, input);
    filter->depth--;
    return value;
}

/* Takes an operator, unless it is the start of an assignment such as `+=`. */
static bool take_operator(Filter *filter, const char *sign) {
    const char *at = filter->at;
    if (!jq_take(&at, sign) || *at == '=')
        return false;
    filter->at = at;
    return true;
}

static Doc *read_product(Filter *filter, Doc *input, Doc *left) {
    while (left && take_operator(filter, "*"))
        left = merge(filter, left, read_term(filter, input));
    return left;
}

/* `first` is the first term, which has been read. */
static Doc *read_sum(Filter *filter, Doc *input, Doc *first) {
    Doc *left = read_product(filter, input, first);
    while (left && take_operator(filter, "+"))
        left = add(filter, left, read_product(filter, input, read_term(filter, input)));
    return left;
}

static Doc *read_assignment(Filter *filter, Doc *input) {
    jq_take(&filter->at, "");
    if (*filter->at != '.')
        return read_sum(filter, input, read_term(filter, input));
    Doc *path = new_value(filter, DOC_LIST), *old = read_path(filter, input, path);
    if (!old)
        return NULL;

    jq_take(&filter->at, "");
    char sign = *filter->at;
    if (!sign || !strchr("=|+", sign) || (sign != '=' && filter->at[1] != '='))
        return read_sum(filter, input, old);
    filter->at += sign == '=' ? 1 : 2;
    Doc *source = sign == '|' ? old : input;
    Doc *value = read_sum(filter, source, read_term(filter, source));
    value = sign == '+' ? add(filter, old, value) : value;
    return value ? put(filter, input, path->first, value) : NULL;
}

static Doc *read_alternatives(Filter *filter, Doc *input) {
    Doc *left = read_assignment(filter, input);
    while (left && take_operator(filter, "//")) {
        Doc *right = read_assignment(filter, input);
        left = right && doc_is_set(left) && doc_bool(left, true) ? left : right;
    }
    return left;
}

static Doc *read_pipe(Filter *filter, Doc *input) {
    if (filter->depth >= LIMIT_NESTING)
        return NULL;
    filter->depth++;
    do
        input = read_alternatives(filter, input);
    while (input && take_operator(filter, "|"));
    filter->depth--;
    return input;
}

Doc *jq_filter(Arena *arena, const char *text, Doc *input, const Doc *variables) {
    if (strlen(text) > FILTER_MAX_BYTES)
        return NULL;
    cost_steps(20 * strlen(text));
    Filter filter = {.arena = arena, .at = text, .variables = variables};
    Doc *result = read_enclosed(&filter, input, "");
    return result && !*filter.at ? result : NULL;
}

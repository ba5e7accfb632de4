/* `diff A B`. */

#include "nodeboot/convert/diff.h"

#include "differences.h"
#include "files.h"
#include "nodeboot/base/log.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/doc/json.h"

typedef struct {
    Arena *arena;
    Doc *differences;
    bool is_refused;
} Comparison;

/* `value` is NULL if that side has none. */
static Doc *side_of(Arena *arena, const Node *node, const char *value) {
    Doc *side = doc_new(arena, value ? DOC_MAP : DOC_NULL, (Origin){0});
    if (!value)
        return side;
    doc_set_string(side, "value", redact_message(arena, value));
    doc_set_string(side, "origin",
                   redact_message(arena, origin_describe(arena, node->resource->origin)));
    doc_set_bool(side, "default", false);
    return side;
}

/* For a difference that is not in the user data. */
static void add(Comparison *comparison, const char *resource, const char *key, Doc *a, Doc *b) {
    Doc *item = doc_new_map(comparison->arena);
    doc_set_string(item, "key", key);
    doc_set(item, "a", a);
    doc_set(item, "b", b);
    doc_set_bool(item, "default", false);
    doc_set_string(item, "resource", resource);
    if (!text_equal(doc_text_at(a, "value"), doc_text_at(b, "value")))
        doc_append(comparison->differences, item);
}

static void add_lone(Comparison *comparison, const Node *a, const Node *b) {
    Arena *arena = comparison->arena;
    add(comparison, (a ? a : b)->resource->name, "resource",
        side_of(arena, a, a ? "is there" : NULL), side_of(arena, b, b ? "is there" : NULL));
}

static void compare_machines(Comparison *comparison, const Node *a, const Node *b,
                             const char *name) {
    Arena *arena = comparison->arena;
    const Facts *first = &a->machine->facts, *second = &b->machine->facts;
    add(comparison, name, "machine.instanceType", side_of(arena, a, first->instance_type),
        side_of(arena, b, second->instance_type));
    add(comparison, name, "machine.kubeletVersion", side_of(arena, a, first->kubelet_version),
        side_of(arena, b, second->kubelet_version));
}

static void compare_pair(Comparison *comparison, const Node *a, const Node *b, const char *name) {
    Arena *arena = comparison->arena;
    /* A file that names no type is taken to be for the other's. */
    Node first = {a->resource, a->resource->instance_types.count || a->resource->kubelet_version
                                   ? a->machine
                                   : b->machine},
         second = {b->resource, b->resource->instance_types.count || b->resource->kubelet_version
                                    ? b->machine
                                    : a->machine};
    const Plan *plan_a = files_plan_node(arena, &first, SCRIPTS_ARE_TRACED),
               *plan_b = files_plan_node(arena, &second, SCRIPTS_ARE_TRACED);
    bool has_errors = findings_errors(&plan_a->findings) || findings_errors(&plan_b->findings);
    Doc *found = has_errors ? NULL
                            : diff_nodes(arena, (DiffSide){&a->resource->input, plan_a},
                                         (DiffSide){&b->resource->input, plan_b});
    if (!found && !has_errors)
        log_error(DIFFERENCES_TOO_LARGE);
    comparison->is_refused |= !found;
    compare_machines(comparison, &first, &second, name);
    DOC_EACH (item, found) {
        doc_set_string(item->value, "resource", name);
        doc_append(comparison->differences, item->value);
    }
    plan_free(plan_a);
    plan_free(plan_b);
}

/* Resources are paired by name, unless each file has only one. */
static void compare_all(Comparison *comparison, const Nodes *a, const Nodes *b) {
    if (a->count == 1 && b->count == 1) {
        compare_pair(comparison, a->items, b->items, NULL);
        return;
    }
    bool *is_paired = arena_alloc(comparison->arena, b->count * sizeof(bool));
    VECTOR_EACH (node, a) {
        size_t i = 0;
        while (i < b->count &&
               (is_paired[i] || !text_equal(b->items[i].resource->name, node->resource->name)))
            i++;
        if (i == b->count) {
            add_lone(comparison, node, NULL);
            continue;
        }
        is_paired[i] = true;
        compare_pair(comparison, node, &b->items[i], node->resource->name);
    }
    for (size_t i = 0; i < b->count; i++) {
        if (!is_paired[i])
            add_lone(comparison, NULL, &b->items[i]);
    }
}

static ExitStatus run(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    const char *const *paths = invocation->files.items;
    if (invocation->files.count != 2 || (text_equal(paths[0], "-") && text_equal(paths[1], "-")))
        return fail_usage(invocation->command, "diff needs two FILEs, of which one may be -");
    MachineOptions options;
    Nodes a = {0}, b = {0};
    ExitStatus status = machines_read_options(invocation, NULL, false, &options);
    status = status == EXIT_GOOD ? files_read_nodes(&options, paths[0], &a) : status;
    status = status == EXIT_GOOD ? files_read_nodes(&options, paths[1], &b) : status;
    if (status > EXIT_REFUSED)
        return status;

    Comparison comparison = {arena, doc_new(arena, DOC_LIST, (Origin){0}), status == EXIT_REFUSED};
    if (!comparison.is_refused)
        compare_all(&comparison, &a, &b);
    const Doc *differences = comparison.differences;
    bool is_same = !comparison.is_refused && !differences->count;
    if (invocation->options[OPTION_JSON]) {
        Doc *result = doc_new_map(arena);
        doc_set_bool(result, "ok", is_same);
        doc_set_bool(result, "refused", comparison.is_refused);
        doc_set_bool(result, "onlyDefaults",
                     !comparison.is_refused &&
                         differences_of_defaults(differences) == differences->count);
        doc_set(result, "differences", comparison.differences);
        fputs(json_write(arena, result, JSON_INDENTED), stdout);
    } else if (comparison.is_refused) {
        log_error("the files are not compared, since one of them is refused");
    } else {
        if (a.count == 1 && !invocation->options[OPTION_FACTS])
            log_info("note: compared for %s",
                     machine_describe(arena, a.items->resource->instance_types.count
                                                 ? a.items->machine
                                                 : b.items->machine));
        print_differences(stdout, differences, files_name(paths[0]), files_name(paths[1]));
    }
    return is_same ? EXIT_GOOD : EXIT_REFUSED;
}

const Command command_diff_files = {
    "diff",
    "A B",
    "compare the nodes that two files of user data make",
    DIFF_FILES_DETAILS,
    TAKES_DOCUMENTS | TAKES(OPTION_JSON),
    .max_files = 2,
    .run = run,
};

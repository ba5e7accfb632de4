#include "nodeboot/convert/convert.h"

#include "differences.h"
#include "files.h"
#include "nodeboot/base/log.h"
#include "nodeboot/convert/diff.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/offline/offline.h"
#include "nodeboot/offline/terminal.h"

static ExitStatus choose_node(const Invocation *invocation, Node *ret_node) {
    MachineOptions options;
    Nodes nodes = {0};
    ExitStatus status = machines_read_options(invocation, NULL, false, &options);
    if (status != EXIT_GOOD ||
        (status = files_read_nodes(&options, invocation->files.items[0], &nodes)) != EXIT_GOOD)
        return status;
    Strings names = {0};
    VECTOR_EACH (node, &nodes) {
        *ret_node = *node;
        VECTOR_PUSH(invocation->arena, &names, node->resource->name);
    }
    return nodes.count == 1 ? EXIT_GOOD
                            : fail_usage(invocation->command, "choose one with --resource: %s",
                                         strings_join(invocation->arena, &names, ", "));
}

/* NULL if the result does not boot, which a loss has said. */
static Doc *differences_of(Arena *arena, const Node *node, const Conversion *conversion) {
    Input result = conversion->result;
    const Plan *plan = plan_make(arena, &(Inputs){&result, 1, 1}, conversion->plan->spec.facts,
                                 PURPOSE_EXPLAIN, SCRIPTS_ARE_TRACED);
    if (findings_errors(&plan->findings))
        return NULL;
    Doc *differences = diff_nodes(arena, (DiffSide){&node->resource->input, conversion->plan},
                                  (DiffSide){&result, plan});
    if (!differences)
        log_info("note: " DIFFERENCES_TOO_LARGE);
    return differences;
}

static ExitStatus run(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    const Target *target = target_find(invocation->options[OPTION_TO]);
    if (!target)
        return fail_usage(invocation->command, "--to takes " TARGET_NAMES ", not '%s'",
                          invocation->options[OPTION_TO]);
    Node node = {0};
    ExitStatus status = choose_node(invocation, &node);
    if (status != EXIT_GOOD || !node.resource)
        return status;

    const Input input = node.resource->input;
    const Conversion *conversion = convert_user_data(arena, &input, &node.machine->facts, target);
    files_suggest_partial(node.resource, &conversion->plan->findings);
    /* What the input's own warnings call ignored is not in the result either. */
    size_t lost = conversion->losses.counts[SEVERITY_WARNING] +
                  conversion->plan->findings.counts[SEVERITY_WARNING] +
                  node.resource->findings.counts[SEVERITY_WARNING];
    bool ok = conversion->text && !(lost && invocation->options[OPTION_STRICT]);
    Doc *differences = ok ? differences_of(arena, &node, conversion) : NULL;
    if (invocation->options[OPTION_JSON]) {
        Doc *report = offline_report(arena, &input, conversion->plan, ok);
        doc_set(report, "losses", findings_to_doc(arena, &conversion->losses));
        doc_set_string(report, "userData", ok ? conversion->text : NULL);
        doc_set(report, "differences",
                differences ? differences : doc_new(arena, DOC_NULL, report->origin));
        fputs(json_write(arena, report, JSON_INDENTED), stdout);
        return ok ? EXIT_GOOD : EXIT_REFUSED;
    }
    print_findings_to(stderr, &conversion->plan->findings, node.resource->name);
    print_findings_to(stderr, &conversion->losses, node.resource->name);
    if (ok)
        fputs(conversion->text, stdout);
    else
        fprintf(stderr, "%s: refused: %s\n", input.name,
                conversion->text ? "--strict takes no warning"
                                 : findings_tally(arena, &conversion->plan->findings));
    fflush(stdout);
    if (differences)
        print_differences(stderr, differences, input.name, conversion->result.name);
    return ok ? EXIT_GOOD : EXIT_REFUSED;
}

const Command command_convert = {
    "convert",
    "FILE --to DIALECT",
    "print the same node in another dialect",
    "Prints what FILE sets in another dialect, with its other commands where that can run them.\n"
    "Whatever the target's own tool would do differently, on any instance, is a warning; with\n"
    "--strict, any warning fails. Secrets are printed as they are. A fragment gives a fragment.\n"
    "It ends by showing, on standard error, how the two nodes differ.",
    TAKES(OPTION_TO) | TAKES_DOCUMENTS | TAKES(OPTION_STRICT) | TAKES(OPTION_JSON),
    TAKES(OPTION_TO),
    1,
    1,
    run,
};

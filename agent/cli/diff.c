#include <unistd.h>

#include "client.h"
#include "load_question.h"
#include "nodeboot/daemon/daemon.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/offline/machines.h"
#include "nodeboot/offline/offline.h"
#include "nodeboot/offline/terminal.h"
#include "systemd_question.h"

enum { SHOWN_MAX_BYTES = 200 };

static void print_value(Arena *arena, const char *label, const char *value, const char *source) {
    printf("  %10s %s%s\n", label,
           value ? text_shorten(arena, *value ? value : "\"\"", SHOWN_MAX_BYTES) : "not set",
           source ? styled(arena, stdout, STYLE_BLUE, arena_printf(arena, "  (%s)", source)) : "");
}

static void print_differences(Arena *arena, const Doc *differences, bool are_on_purpose) {
    DOC_EACH (entry, differences) {
        const Doc *item = entry->value;
        const char *reason = doc_string(doc_get(item, "onPurpose"));
        if (are_on_purpose != (reason != NULL))
            continue;
        puts(styled(arena, stdout, reason ? STYLE_BOLD : STYLE_RED, doc_text_at(item, "key")));
        print_value(arena, "this node:", doc_string(doc_get(item, "node")),
                    doc_string(doc_get(item, "source")));
        print_value(arena, "nodeboot:", doc_string(doc_get(item, "nodeboot")), NULL);
        if (reason)
            printf("  %10s %s\n", "on purpose:", reason);
    }
}

static ExitStatus report(const Invocation *invocation, Doc *differences, const LoadOutcome *ours) {
    Arena *arena = invocation->arena;
    size_t unexplained = differences_unexplained(differences);
    Doc *result = doc_new_map(arena);
    doc_set_bool(result, "ok", !unexplained && !ours->problem);
    doc_set(result, "differences", differences);
    doc_set(result, "problem",
            ours->problem ? problem_describe(arena, ours->problem)
                          : doc_new(arena, DOC_NULL, result->origin));
    if (invocation->options[OPTION_JSON]) {
        fputs(json_write(arena, result, JSON_INDENTED), stdout);
    } else if (ours->problem) {
        puts("nodeboot would not boot this node.");
        status_print_problem(arena, stdout, doc_get(result, "problem"));
    } else {
        print_differences(arena, differences, true);
        print_differences(arena, differences, false);
        printf("%s, and %zu on purpose.\n", counted(arena, unexplained, "unexplained difference"),
               differences->count - unexplained);
    }
    return unexplained || ours->problem ? EXIT_REFUSED : EXIT_GOOD;
}

static ExitStatus compare(const Invocation *invocation, Loop *loop, const LoadOutcome *ours) {
    Arena *arena = invocation->arena;
    const Plan *plan = ours->config->plan;
    KubeletLook look;
    Error error;
    if (plan && plan->spec.merged.dialect && plan->spec.merged.dialect->is_kubeadms)
        return fail_cannot(
            "a kubeadm join has its settings from the cluster, so there is nothing to compare");
    if (plan && !invocation->options[OPTION_JSON])
        print_findings(&plan->findings);
    if (ours->problem)
        return report(invocation, doc_new(arena, DOC_LIST, (Origin){0}), ours);
    if (ask_for_look(loop, arena, ours->config, 0, &look, &error) < 0)
        return fail_cannot(error.message);
    Doc *differences = plan_differences(arena, look.snapshot, plan);
    return differences
               ? report(invocation, differences, ours)
               : fail_cannot(
                     "there is nothing to compare yet: no program has written kubelet's files");
}

static ExitStatus run(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    unsigned others = invocation->files.count ? ~command_diff_files.takes
                                              : TAKES_DOCUMENTS & ~TAKES(OPTION_FACTS);
    for (Option option = 0; option < OPTION_COUNT; option++) {
        if (invocation->options[option] && others & TAKES(option))
            return fail_usage(invocation->command, "--%s is only for a diff %s",
                              option_name(option),
                              invocation->files.count ? "of this node" : "of two files");
    }
    if (invocation->files.count)
        return command_diff_files.run(invocation);

    LoadOptions options =
        load_options_new(arena, offline_root(arena, invocation->options[OPTION_ROOT]));
    options.config_path = invocation->options[OPTION_CONFIG];
    options.user_data_path = invocation->options[OPTION_USER_DATA];
    options.may_block = true;
    ExitStatus status = machines_read_facts(invocation, &options.facts);
    if (status != EXIT_GOOD)
        return status;
    if (!*options.root && geteuid() != 0)
        return fail_cannot("diff reads the user data and kubelet's files, so run it as root");

    LoadRequest request = {&options, ARENA_NEW(arena, LoadCache), .is_hypothetical = true};
    LoadOutcome ours;
    Loop *loop;
    Error error;
    if (loop_new(arena, &loop, &error) < 0 ||
        (options.manages_units && take_daemons_environment(loop, &error) < 0) ||
        ask_for_config(loop, arena, &request, &ours, &error) < 0)
        return fail_cannot(error.message);
    return compare(invocation, loop, &ours);
}

const Command command_diff = {
    "diff",
    "[A B]",
    "compare the nodes of two files, or this node with what nodeboot would write",
    DIFF_FILES_DETAILS "\n\n"
                       "With no files, on a node that nodeadm or bootstrap.sh has booted, compares "
                       "kubelet's settings, its\n"
                       "kubeconfig and containerd's config with those that nodeboot would make of "
                       "the same user data. It\n"
                       "changes nothing, and exits 1 if a difference is not on purpose.",
    TAKES(OPTION_ROOT) | TAKES(OPTION_CONFIG) | TAKES(OPTION_USER_DATA) | TAKES_DOCUMENTS |
        TAKES(OPTION_JSON),
    .max_files = 2,
    .run = run,
};

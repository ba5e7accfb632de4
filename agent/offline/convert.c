#include "nodeboot/convert/convert.h"

#include "nodeboot/doc/json.h"
#include "nodeboot/offline/offline.h"
#include "nodeboot/offline/terminal.h"

static ExitStatus run(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    const Target *target = target_find(invocation->options[OPTION_TO]);
    if (!target)
        return fail_usage(invocation->command, "--to takes " TARGET_NAMES ", not '%s'",
                          invocation->options[OPTION_TO]);
    const char *machine;
    Facts facts;
    Input input;
    ExitStatus status = offline_facts(invocation, NULL, &facts, &machine);
    if (status != EXIT_GOOD ||
        (status = offline_read(arena, invocation->files.items[0], &input)) != EXIT_GOOD)
        return status;

    const Conversion *conversion = convert_user_data(arena, &input, &facts, target);
    /* What the input's own warnings call ignored is not in the result either. */
    size_t lost = conversion->losses.counts[SEVERITY_WARNING] +
                  conversion->plan->findings.counts[SEVERITY_WARNING];
    bool ok = conversion->text && !(lost && invocation->options[OPTION_STRICT]);
    if (invocation->options[OPTION_JSON]) {
        Doc *report = offline_report(arena, &input, conversion->plan, ok);
        doc_set(report, "losses", findings_to_doc(arena, &conversion->losses));
        doc_set_string(report, "userData", ok ? conversion->text : NULL);
        fputs(json_write(arena, report, JSON_INDENTED), stdout);
        return ok ? EXIT_GOOD : EXIT_REFUSED;
    }
    print_findings(arena, &conversion->plan->findings);
    print_findings(arena, &conversion->losses);
    if (ok)
        fputs(conversion->text, stdout);
    else
        fprintf(stderr, "%s: refused: %s\n", input.name,
                conversion->text ? "--strict takes no warning"
                                 : findings_tally(arena, &conversion->plan->findings));
    return ok ? EXIT_GOOD : EXIT_REFUSED;
}

const Command command_convert = {
    "convert",
    "FILE --to DIALECT",
    "print the same node in another dialect",
    "Prints what FILE sets in another dialect, with its other commands where that can run them.\n"
    "Whatever the target's own tool would do differently, on any instance, is a warning; with\n"
    "--strict, any warning fails. Secrets are printed as they are.",
    TAKES(OPTION_TO) | TAKES_FACTS | TAKES(OPTION_STRICT) | TAKES(OPTION_JSON),
    TAKES(OPTION_TO),
    1,
    1,
    run,
};

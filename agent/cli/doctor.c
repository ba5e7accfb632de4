#include <unistd.h>

#include "client.h"
#include "doctor_node.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/host/inspect.h"
#include "nodeboot/offline/offline.h"
#include "nodeboot/offline/terminal.h"

static void add_check(Doc *report, const char *name, const char *result, const char *finding,
                      const char *remedy) {
    Doc *item = doc_new_map(report->arena);
    doc_set_string(item, "name", name);
    doc_set_string(item, "result", result);
    doc_set_string(item, "finding", finding);
    doc_set_string(item, "remedy", remedy);
    doc_append(doc_ensure(report, "checks", DOC_LIST), item);
}

static void check_image(Doc *report, const char *root) {
    ImageChecks checks = image_inspect(report->arena, root);
    VECTOR_EACH (check, &checks) {
        add_check(report, check->name,
                  check->is_skipped     ? "skipped"
                  : !check->finding     ? "ok"
                  : check->is_essential ? "error"
                                        : "warning",
                  check->finding, check->advice);
        if (check->finding && check->is_essential)
            doc_set_bool(report, "ok", false);
    }
}

static ExitStatus check_node(const Invocation *invocation, Doc *report, const char *root) {
    if (!*root && geteuid() != 0)
        return fail_cannot("doctor uses the node's credentials, so run it as root; anyone can run "
                           "'nodeboot status'");
    LoadOptions options = load_options_new(invocation->arena, root);
    DoctorReport found;
    Error error;
    options.config_path = invocation->options[OPTION_CONFIG];
    options.may_block = true;
    if (doctor_check_node(invocation->arena, &options, &found, &error) < 0)
        return fail_cannot(error.message);

    for (Link link = 0; link < LINK_COUNT; link++) {
        bool needs_units = link >= LINK_SCRIPTS && link <= LINK_KUBELET;
        if (link == found.end && found.problem)
            add_check(report, link_name(link), found.is_early ? "warning" : "error", NULL,
                      doc_text_at(found.problem, "remedy"));
        else
            add_check(report, link_name(link),
                      link >= found.end || (needs_units && !options.manages_units) ? "skipped"
                                                                                   : "ok",
                      NULL, NULL);
    }
    doc_set_bool(report, "ok", !found.problem);
    doc_set(report, "problem",
            found.problem ? found.problem : doc_new(invocation->arena, DOC_NULL, report->origin));
    return EXIT_GOOD;
}

static void print_report(Arena *arena, const Doc *report) {
    const Doc *problem = doc_get(report, "problem");
    DOC_EACH (check, doc_get(report, "checks")) {
        const char *result = doc_text_at(check->value, "result"),
                   *finding = doc_text_at(check->value, "finding"),
                   *remedy = problem ? "" : doc_text_at(check->value, "remedy");
        printf("%s %s%s%s\n",
               styled(arena, stdout,
                      text_equal(result, "ok") ? STYLE_GREEN : severity_style(result),
                      arena_printf(arena, "%7s", result)),
               *finding ? finding : doc_text_at(check->value, "name"), *remedy ? ": " : "", remedy);
    }
    if (doc_is_set(problem))
        status_print_problem(arena, stdout, problem);
}

static ExitStatus run(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    const char *root = offline_root(arena, invocation->options[OPTION_ROOT]);
    Doc *report = doc_new_map(arena);
    doc_set_bool(report, "ok", true);
    if (invocation->options[OPTION_IMAGE])
        check_image(report, root);
    else if (check_node(invocation, report, root) != EXIT_GOOD)
        return EXIT_CANNOT;

    if (invocation->options[OPTION_JSON])
        fputs(json_write(arena, report, JSON_INDENTED), stdout);
    else
        print_report(arena, report);
    return doc_bool(doc_get(report, "ok"), false) ? EXIT_GOOD : EXIT_REFUSED;
}

const Command command_doctor = {
    "doctor",
    "",
    "probe each link from here to the API server, or an image being baked",
    "Runs the daemon's probes now, whether or not the daemon runs, and stops at the first broken "
    "link.\n"
    "It changes nothing. With --image it lists what an image lacks instead. Exits 1 if a check "
    "fails.",
    TAKES(OPTION_IMAGE) | TAKES(OPTION_ROOT) | TAKES(OPTION_CONFIG) | TAKES(OPTION_JSON),
    .run = run,
};

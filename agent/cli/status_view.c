/* The daemon's status, laid out as systemctl lays out a unit's. */

#include <inttypes.h>

#include "client.h"
#include "nodeboot/base/clock.h"
#include "nodeboot/daemon/daemon.h"
#include "nodeboot/net/loop.h"
#include "nodeboot/offline/terminal.h"

static void print_row(FILE *stream, const char *label, const char *text) {
    if (*text)
        fprintf(stream, "%12s: %s\n", label, text);
}

static const char *since(Arena *arena, const Doc *item) {
    uint64_t then_usec, now_usec = now_realtime_usec();
    if (!timestamp_parse(doc_text_at(item, "since"), &then_usec) || then_usec > now_usec)
        return "";
    uint64_t seconds = (now_usec - then_usec) / USEC_PER_SEC;
    return arena_printf(arena, " since %s; %s ago", doc_text_at(item, "since"),
                        seconds < 10 ? arena_printf(arena, "%" PRIu64 "s", seconds)
                                     : duration_format(arena, seconds * USEC_PER_SEC));
}

void status_print_problem(Arena *arena, FILE *stream, const Doc *problem) {
    fputc('\n', stream);
    print_row(stream, "Problem",
              arena_printf(arena, "%s%s",
                           styled(arena, stream, STYLE_RED, problem_label_of(arena, problem)),
                           since(arena, problem)));
    print_row(stream, "Evidence", doc_text_at(problem, "evidence"));
    print_row(stream, "Remedy", doc_text_at(problem, "remedy"));
}

void status_print_problems(Arena *arena, FILE *stream, const Doc *status) {
    DOC_EACH (entry, doc_get(status, "problems"))
        status_print_problem(arena, stream, entry->value);
}

void status_print_findings(Arena *arena, FILE *stream, const Doc *status) {
    DOC_EACH (entry, doc_get(status, "findings")) {
        const Doc *finding = entry->value;
        const char *severity = doc_text_at(finding, "severity"),
                   *source = doc_text_at(finding, "source");
        int64_t line = doc_int(doc_get(finding, "line"), 0);
        const char *place = line ? arena_printf(arena, "%s:%" PRId64, source, line) : source;

        fprintf(stream, "%s%s%s: %s\n", place, *place ? ": " : "",
                styled(arena, stream, severity_style(severity), severity),
                doc_text_at(finding, "message"));
        if (*doc_text_at(finding, "help"))
            fprintf(stream, "    %s %s\n", styled(arena, stream, STYLE_BLUE, "help:"),
                    doc_text_at(finding, "help"));
    }
}

static void print_node(Arena *arena, const Doc *node) {
    const char *cluster = doc_text_at(node, "cluster"), *endpoint = doc_text_at(node, "endpoint");
    Strings dns = doc_strings(arena, doc_get(node, "clusterDNS"));
    print_row(stdout, "Instance", doc_text_at(node, "instanceId"));
    print_row(stdout, "Cluster",
              *cluster ? arena_printf(arena, "%s (%s)", cluster, endpoint) : endpoint);
    print_row(stdout, "Cluster DNS", strings_join(arena, &dns, ", "));
    print_row(stdout, "Dialect", doc_text_at(node, "dialect"));
}

static void print_mode(Arena *arena, const Doc *status) {
    const Doc *counts = doc_get(status, "differences");
    if (*doc_text_at(status, "mode"))
        print_row(stdout, "Mode",
                  arena_printf(arena, "%s (%s)", doc_text_at(status, "mode"),
                               doc_text_at(status, "modeReason")));
    if (doc_is_set(counts))
        print_row(stdout, "Differences",
                  arena_printf(
                      arena, "%" PRId64 " unexplained, %" PRId64 " on purpose; see 'nodeboot diff'",
                      doc_int(doc_get(counts, "unexplained"), 0),
                      doc_int(doc_get(counts, "onPurpose"), 0)));
}

static void print_unit(Arena *arena, const char *name, const Doc *unit) {
    int64_t pid = doc_int(doc_get(unit, "pid"), 0);
    print_row(stdout, name,
              arena_printf(arena, "%s (%s), version %s%s", doc_text_at(unit, "activeState"),
                           doc_text_at(unit, "subState"), doc_text_at(unit, "version"),
                           pid ? arena_printf(arena, ", PID %" PRId64, pid) : ""));
}

/* The first step counts from the kernel's boot, and each later one from the step before. */
static void print_timeline(Arena *arena, const Doc *timeline) {
    Strings steps = {0};
    int64_t before_msec = 0;
    DOC_EACH (step, timeline) {
        int64_t msec = doc_int(doc_get(step->value, "sinceBootMs"), 0);
        VECTOR_PUSH(
            arena, &steps,
            arena_printf(arena, "%s %s%s", doc_text_at(step->value, "step"),
                         step->previous ? "+" : "at ",
                         duration_format(arena, (uint64_t)(msec - before_msec) * USEC_PER_MSEC)));
        before_msec = msec;
    }
    print_row(stdout, "Timeline", strings_join(arena, &steps, ", "));
}

static void print_images(Arena *arena, const Doc *images) {
    DOC_EACH (image, images) {
        const char *state = doc_text_at(image->value, "state"),
                   *reason = doc_text_at(image->value, "reason");
        bool is_failing = TEXT_IN(state, "retrying", "failed");
        print_row(stdout, "Image",
                  arena_printf(arena, "%s: %s%s%s", doc_text_at(image->value, "image"),
                               is_failing ? styled(arena, stdout, STYLE_YELLOW, state) : state,
                               *reason ? ": " : "", reason));
    }
}

static void print_drift(Arena *arena, const Doc *drift) {
    bool has_undone = false;
    DOC_EACH (file, drift) {
        const char *copy = doc_text_at(file->value, "keptAs");
        print_row(stdout, "Drift",
                  arena_printf(arena, "%s: %s (%s)%s%s", file->key,
                               doc_text_at(file->value, "state"), doc_text_at(file->value, "mode"),
                               *copy ? "; that version is " : "", copy));
        has_undone |= *copy != '\0';
    }
    if (has_undone)
        print_row(stdout, "Hint", HOW_TO_MAKE_AN_EDIT_LAST);
}

static void print_notices(Arena *arena, const Doc *notices) {
    DOC_EACH (notice, notices) {
        const char *deadline = doc_text_at(notice->value, "deadline");
        print_row(
            stdout, "Notice",
            arena_printf(arena, "%s (%s)%s%s",
                         styled(arena, stdout, STYLE_YELLOW, doc_text_at(notice->value, "kind")),
                         doc_text_at(notice->value, "reason"), *deadline ? " at " : "", deadline));
    }
}

static void print_reports(Arena *arena, const Doc *reports) {
    DOC_EACH (channel, reports) {
        if (*doc_text_at(channel->value, "reason"))
            print_row(stdout, "Report",
                      arena_printf(
                          arena, "%s is %s: %s", channel->key,
                          styled(arena, stdout, STYLE_YELLOW, doc_text_at(channel->value, "state")),
                          doc_text_at(channel->value, "reason")));
    }
}

void status_print(Arena *arena, const Doc *status) {
    bool is_ready = doc_bool(doc_get(status, "ready"), false),
         has_problems = doc_count(doc_get(status, "problems"));
    Style style = is_ready ? (has_problems ? STYLE_YELLOW : STYLE_GREEN)
                           : (has_problems ? STYLE_RED : STYLE_YELLOW);
    const char *name = doc_text_at(status, "node.name");

    printf("%s %s - %s\n",
           styled(arena, stdout, style,
                  is_ready       ? "●"
                  : has_problems ? "×"
                                 : "○"),
           *name ? name : "This node", is_ready ? "Ready" : "not Ready");
    print_row(stdout, "Phase",
              arena_printf(arena, "%s%s",
                           styled(arena, stdout, style, doc_text_at(status, "phase")),
                           since(arena, status)));
    if (!has_problems)
        print_row(stdout, "Status", doc_text_at(status, "summary"));
    print_mode(arena, status);
    print_node(arena, doc_get(status, "node"));
    DOC_EACH (unit, doc_get(status, "units"))
        print_unit(arena, unit->key, unit->value);
    print_timeline(arena, doc_get(status, "timeline"));
    print_images(arena, doc_get(status, "images"));
    print_drift(arena, doc_get(status, "drift"));
    print_notices(arena, doc_get(status, "notices"));
    print_reports(arena, doc_get(status, "reports"));
    status_print_problems(arena, stdout, status);
    if (doc_count(doc_get(status, "findings")))
        putchar('\n');
    status_print_findings(arena, stdout, status);
}

/* The daemon's status, laid out as systemctl lays out a unit's. */

#include <inttypes.h>

#include "client.h"
#include "nodeboot/base/clock.h"
#include "nodeboot/net/loop.h"
#include "terminal.h"

const char *status_text(const Doc *status, const char *path) {
    const char *text = doc_string(doc_at(status, path));
    return text ? text : "";
}

static void print_row(FILE *stream, const char *label, const char *text) {
    if (*text)
        fprintf(stream, "%12s: %s\n", label, text);
}

static const char *since(Arena *arena, const Doc *item) {
    uint64_t then_usec, now_usec = now_realtime_usec();
    if (!timestamp_parse(status_text(item, "since"), &then_usec) || then_usec > now_usec)
        return "";
    uint64_t seconds = (now_usec - then_usec) / USEC_PER_SEC;
    return arena_printf(arena, " since %s; %s ago", status_text(item, "since"),
                        seconds < 10 ? arena_printf(arena, "%" PRIu64 "s", seconds)
                                     : duration_format(arena, seconds * USEC_PER_SEC));
}

void status_print_problems(Arena *arena, FILE *stream, const Doc *status) {
    DOC_EACH (entry, doc_get(status, "problems")) {
        fputc('\n', stream);
        print_row(stream, "Problem",
                  arena_printf(arena, "%s%s",
                               styled(arena, stream, STYLE_RED, status_text(entry->value, "code")),
                               since(arena, entry->value)));
        print_row(stream, "Evidence", status_text(entry->value, "evidence"));
        print_row(stream, "Remedy", status_text(entry->value, "remedy"));
    }
}

void status_print_findings(Arena *arena, FILE *stream, const Doc *status) {
    DOC_EACH (entry, doc_get(status, "findings")) {
        const Doc *finding = entry->value;
        const char *severity = status_text(finding, "severity"),
                   *source = status_text(finding, "source");
        int64_t line = doc_int(doc_get(finding, "line"), 0);
        const char *place = line ? arena_printf(arena, "%s:%" PRId64, source, line) : source;

        fprintf(stream, "%s%s%s: %s\n", place, *place ? ": " : "",
                styled(arena, stream, severity_style(severity), severity),
                status_text(finding, "message"));
        if (*status_text(finding, "help"))
            fprintf(stream, "    %s %s\n", styled(arena, stream, STYLE_BLUE, "help:"),
                    status_text(finding, "help"));
    }
}

static void print_node(Arena *arena, const Doc *node) {
    const char *cluster = status_text(node, "cluster"), *endpoint = status_text(node, "endpoint");
    Strings dns = doc_strings(arena, doc_get(node, "clusterDNS"));
    print_row(stdout, "Instance", status_text(node, "instanceId"));
    print_row(stdout, "Cluster",
              *cluster ? arena_printf(arena, "%s (%s)", cluster, endpoint) : endpoint);
    print_row(stdout, "Cluster DNS", strings_join(arena, &dns, ", "));
    print_row(stdout, "Dialect", status_text(node, "dialect"));
}

static void print_unit(Arena *arena, const char *name, const Doc *unit) {
    int64_t pid = doc_int(doc_get(unit, "pid"), 0);
    print_row(stdout, name,
              arena_printf(arena, "%s (%s), version %s%s", status_text(unit, "activeState"),
                           status_text(unit, "subState"), status_text(unit, "version"),
                           pid ? arena_printf(arena, ", PID %" PRId64, pid) : ""));
}

void status_print(Arena *arena, const Doc *status) {
    bool is_ready = doc_bool(doc_get(status, "ready"), false),
         has_problems = doc_count(doc_get(status, "problems"));
    Style style = is_ready ? (has_problems ? STYLE_YELLOW : STYLE_GREEN)
                           : (has_problems ? STYLE_RED : STYLE_YELLOW);
    const char *name = status_text(status, "node.name");

    printf("%s %s - %s\n",
           styled(arena, stdout, style,
                  is_ready       ? "●"
                  : has_problems ? "×"
                                 : "○"),
           *name ? name : "This node", is_ready ? "Ready" : "not Ready");
    print_row(stdout, "Phase",
              arena_printf(arena, "%s%s",
                           styled(arena, stdout, style, status_text(status, "phase")),
                           since(arena, status)));
    if (!has_problems)
        print_row(stdout, "Status", status_text(status, "summary"));
    print_node(arena, doc_get(status, "node"));
    DOC_EACH (unit, doc_get(status, "units"))
        print_unit(arena, unit->key, unit->value);
    status_print_problems(arena, stdout, status);
    if (doc_count(doc_get(status, "findings")))
        putchar('\n');
    status_print_findings(arena, stdout, status);
}

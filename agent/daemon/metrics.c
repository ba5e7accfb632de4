/* The status document in Prometheus's text format. The metrics are made from that document and
 * nothing else, so the two cannot disagree. docs/socket.md has each metric. */

#include "metrics.h"

#include "nodeboot/base/clock.h"
#include "nodeboot/daemon/daemon.h"
#include "policy.h"

typedef struct {
    Buffer out;
    const char *name;
} Writer;

/* `labels` holds names and values in turn. */
static void sample(Writer *writer, const char *const *labels, double value) {
    Arena *arena = writer->out.arena;
    buffer_printf(&writer->out, "nodeboot_%s", writer->name);
    for (const char *const *label = labels; label && *label; label += 2) {
        const char *text =
            text_replace(arena, text_replace(arena, label[1], "\\", "\\\\"), "\"", "\\\"");
        buffer_printf(&writer->out, "%s%s=\"%s\"%s", label == labels ? "{" : ",", *label,
                      text_replace(arena, text, "\n", "\\n"), label[2] ? "" : "}");
    }
    buffer_printf(&writer->out, " %.15g\n", value);
}

static void write_info(Writer *writer, const Doc *status) {
    sample(writer,
           STRINGS("version", doc_text_at(status, "version"), "dialect",
                   doc_text_at(status, "node.dialect")),
           1);
}

static void write_phase(Writer *writer, const Doc *status) {
    ARRAY_EACH (phase, phase_names)
        sample(writer, STRINGS("phase", *phase), text_equal(*phase, doc_text_at(status, "phase")));
}

static void write_mode(Writer *writer, const Doc *status) {
    for (const char *const *mode = STRINGS("manage", "observe"); *mode; mode++)
        sample(writer, STRINGS("mode", *mode), text_equal(*mode, doc_text_at(status, "mode")));
}

static void write_differences(Writer *writer, const Doc *status) {
    const Doc *count = doc_at(status, "differences.unexplained");
    if (count)
        sample(writer, NULL, (double)count->integer);
}

static void write_problem_count(Writer *writer, const Doc *status) {
    sample(writer, NULL, (double)doc_count(doc_get(status, "problems")));
}

/* Two problems can have the same labels, and Prometheus refuses a series that comes twice. */
static void write_problems(Writer *writer, const Doc *status) {
    Arena *arena = writer->out.arena;
    Strings written = {0};
    DOC_EACH (problem, doc_get(status, "problems")) {
        const char *label = problem_label_of(arena, problem->value);
        if (strings_contain(&written, label))
            continue;
        VECTOR_PUSH(arena, &written, label);
        sample(writer,
               STRINGS("code", doc_text_at(problem->value, "code"), "cause",
                       doc_text_at(problem->value, "cause"), "link",
                       doc_text_at(problem->value, "link")),
               1);
    }
}

static void write_findings(Writer *writer, const Doc *status) {
    for (Severity severity = 0; severity < SEVERITY_COUNT; severity++) {
        unsigned count = 0;
        DOC_EACH (finding, doc_get(status, "findings"))
            count += text_equal(doc_text_at(finding->value, "severity"), severity_name(severity));
        sample(writer, STRINGS("severity", severity_name(severity)), count);
    }
}

static void write_restarts(Writer *writer, const Doc *status) {
    DOC_EACH (unit, doc_get(status, "units")) {
        DOC_EACH (count, doc_get(unit->value, "restarts"))
            sample(writer, STRINGS("unit", unit->key, "by", count->key),
                   (double)count->value->integer);
    }
}

static void write_timeline(Writer *writer, const Doc *status) {
    DOC_EACH (step, doc_get(status, "timeline"))
        sample(writer, STRINGS("step", doc_text_at(step->value, "step")),
               (double)doc_int(doc_get(step->value, "sinceBootMs"), 0) / 1000);
}

static void write_step_starts(Writer *writer, const Doc *status) {
    DOC_EACH (step, doc_get(status, "bootSteps"))
        sample(writer, STRINGS("step", doc_text_at(step->value, "step")),
               (double)doc_int(doc_get(step->value, "startMs"), 0) / 1000);
}

static void write_step_durations(Writer *writer, const Doc *status) {
    DOC_EACH (step, doc_get(status, "bootSteps"))
        sample(writer, STRINGS("step", doc_text_at(step->value, "step")),
               (double)(doc_int(doc_get(step->value, "endMs"), 0) -
                        doc_int(doc_get(step->value, "startMs"), 0)) /
                   1000);
}

static void write_images(Writer *writer, const Doc *status) {
    DOC_EACH (image, doc_get(status, "images"))
        sample(writer,
               STRINGS("image", doc_text_at(image->value, "image"), "state",
                       doc_text_at(image->value, "state")),
               1);
}

static void write_drift(Writer *writer, const Doc *status) {
    DOC_EACH (file, doc_get(status, "drift"))
        sample(writer, STRINGS("path", file->key, "mode", doc_text_at(file->value, "mode")),
               TEXT_IN(doc_text_at(file->value, "state"), "kept", "contested"));
}

static void write_undone(Writer *writer, const Doc *status) {
    DOC_EACH (file, doc_get(status, "drift"))
        sample(writer, STRINGS("path", file->key),
               (double)doc_int(doc_get(file->value, "undone"), 0));
}

static void write_notices(Writer *writer, const Doc *status) {
    ARRAY_EACH (kind, notice_kind_names) {
        unsigned count = 0;
        DOC_EACH (notice, doc_get(status, "notices"))
            count += text_equal(doc_text_at(notice->value, "kind"), *kind);
        sample(writer, STRINGS("kind", *kind), count);
    }
}

static void write_deadline(Writer *writer, const Doc *status) {
    uint64_t first_usec = UINT64_MAX, usec;
    DOC_EACH (notice, doc_get(status, "notices")) {
        if (timestamp_parse(doc_text_at(notice->value, "deadline"), &usec) && usec < first_usec)
            first_usec = usec;
    }
    if (first_usec != UINT64_MAX)
        sample(writer, NULL, (double)first_usec / USEC_PER_SEC);
}

static void write_ready(Writer *writer, const Doc *status) {
    sample(writer, NULL, doc_bool(doc_get(status, "ready"), false));
}

static void write_failing_reports(Writer *writer, const Doc *status) {
    DOC_EACH (channel, doc_get(status, "reports"))
        sample(writer, STRINGS("channel", channel->key),
               text_equal(doc_text_at(channel->value, "state"), "failing"));
}

static void write_sent_reports(Writer *writer, const Doc *status) {
    DOC_EACH (channel, doc_get(status, "reports"))
        sample(writer, STRINGS("channel", channel->key),
               (double)doc_int(doc_get(channel->value, "sent"), 0));
}

static const struct {
    const char *name, *type, *help;
    void (*write)(Writer *writer, const Doc *status);
} metrics[] = {
    {"info", "gauge", "nodeboot's version, and the node's dialect.", write_info},
    {"ready", "gauge", "1 if the node is Ready.", write_ready},
    {"phase", "gauge", "1 for the current phase.", write_phase},
    {"mode", "gauge", "1 for the current mode.", write_mode},
    {"differences", "gauge", "Unexplained differences from what nodeboot would write.",
     write_differences},
    {"problems", "gauge", "How many problems are active.", write_problem_count},
    {"problem", "gauge", "1 for each problem that is active.", write_problems},
    {"findings", "gauge", "Findings about the input.", write_findings},
    {"unit_restarts_total", "counter", "Restarts of a unit, by systemd or by nodeboot.",
     write_restarts},
    {"timeline_seconds", "gauge", "From the kernel's boot to each step.", write_timeline},
    {"boot_step_start_seconds", "gauge",
     "From the kernel's boot to the start of a part of the boot.", write_step_starts},
    {"boot_step_duration_seconds", "gauge", "How long a part of the boot took.",
     write_step_durations},
    {"image_preload", "gauge", "1 for the state of each image that is to be preloaded.",
     write_images},
    {"file_drift", "gauge", "1 if a file differs from what is declared.", write_drift},
    {"file_changes_undone_total", "counter", "Changes to a file that were undone.", write_undone},
    {"interruption_notices", "gauge", "Notices from the cloud that are active.", write_notices},
    {"interruption_timestamp_seconds", "gauge", "The earliest deadline of a notice.",
     write_deadline},
    {"report_failing", "gauge", "1 if a channel's last attempt to report has failed.",
     write_failing_reports},
    {"reports_sent_total", "counter", "Reports that a channel has taken.", write_sent_reports},
};

const char *metrics_write(Arena *arena, const Doc *status) {
    Writer writer = {{arena}};
    ARRAY_EACH (metric, metrics) {
        writer.name = metric->name;
        buffer_printf(&writer.out, "# HELP nodeboot_%s %s\n# TYPE nodeboot_%s %s\n", metric->name,
                      metric->help, metric->name, metric->type);
        metric->write(&writer, status);
    }
    return buffer_text(&writer.out);
}

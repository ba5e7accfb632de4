#include "nodeboot/offline/terminal.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "nodeboot/base/budget.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/base/redact.h"

/* A call of bootstrap.sh runs to thousands of columns, so only a window of a line is shown. */
enum { WINDOW_BYTES = 100, LEAD_BYTES = 30 };

const char *styled(Arena *arena, FILE *stream, Style style, const char *text) {
    static const char *const codes[] = {
        [STYLE_BOLD] = "1",     [STYLE_RED] = "1;31",  [STYLE_YELLOW] = "1;33",
        [STYLE_GREEN] = "1;32", [STYLE_BLUE] = "1;34",
    };
    const char *no_color = getenv("NO_COLOR");
    if (!stream || !isatty(fileno(stream)) || (no_color && *no_color) ||
        text_equal(getenv("TERM"), "dumb"))
        return text;
    return arena_printf(arena, "\033[%sm%s\033[0m", codes[style], text);
}

Style severity_style(const char *severity) {
    return text_equal(severity, "error")     ? STYLE_RED
           : text_equal(severity, "warning") ? STYLE_YELLOW
                                             : STYLE_BLUE;
}

const char *counted(Arena *arena, size_t count, const char *noun) {
    return arena_printf(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static int characters_in(const char *text, size_t size) {
    int count = 0;
    for (size_t i = 0; i < size; i++)
        count += !continues_character(text[i]);
    return count;
}

/* The finding's line with marks below it, or NULL. */
static const char *make_excerpt(Arena *arena, FILE *stream, const Finding *finding) {
    Origin origin = origin_as_written(finding->origin);
    const char *line = origin_column(origin) ? redact_excerpt(arena, origin) : NULL;
    if (!line)
        return NULL;
    size_t size = strlen(line);
    size_t at = MIN(origin.column - 1, size);
    size_t start = size > WINDOW_BYTES && at > 2 * (size_t)LEAD_BYTES ? at - LEAD_BYTES : 0,
           end = MIN(size, start + WINDOW_BYTES);
    while (start && continues_character(line[start]))
        start--;
    while (continues_character(line[end]))
        end++;

    Buffer marks = {arena};
    buffer_add_char(&marks, '^');
    for (int i = characters_in(line + at, MIN(origin.width, end - at)); i > 1; i--)
        buffer_add_char(&marks, '~');
    const char *lead = start ? "..." : "";
    Buffer out = {arena};
    buffer_printf(
        &out, "%s %s%.*s%s\n",
        styled(arena, stream, STYLE_BLUE, arena_printf(arena, "%5u |", origin_line(origin))), lead,
        (int)(end - start), line + start, end < size ? "..." : "");
    buffer_printf(&out, "%s %*s%s\n", styled(arena, stream, STYLE_BLUE, "      |"),
                  (int)strlen(lead) + characters_in(line + start, at - start), "",
                  styled(arena, stream, severity_style(severity_name(finding->severity)),
                         buffer_text(&marks)));
    return buffer_text(&out);
}

typedef struct {
    Arena *arena;
    FILE *stream;
    const Findings *findings;
    const char **texts; /* one for each finding */
    size_t count;       /* of the findings that have been seen to */
} Excerpts;

/* Each excerpt reads the source up to its line. Findings can do without one, so excerpts get only a
 * part of the budget, and leave the time to the rest of the command. */
static void make_excerpts(void *context) {
    Excerpts *excerpts = context;
    VECTOR_EACH (finding, &excerpts->findings->list) {
        if (budget_used().steps > LIMIT_STEPS / 5)
            return;
        SCOPED_ARENA Arena *scratch = arena_new();
        const char *text =
            arena_strdup(excerpts->arena, make_excerpt(scratch, excerpts->stream, finding));
        excerpts->texts[excerpts->count++] = text;
    }
}

void print_findings_to(FILE *stream, const Findings *findings, const char *resource) {
    SCOPED_ARENA Arena *arena = arena_new();
    Excerpts excerpts = {arena, stream, findings,
                         arena_alloc(arena, findings->list.count * sizeof(*excerpts.texts))};
    budget_try(make_excerpts, &excerpts);
    VECTOR_EACH (finding, &findings->list) {
        SCOPED_ARENA Arena *scratch = arena_new();
        const char *severity = severity_name(finding->severity);
        fprintf(stream, "%s: %s: %s%s%s [%s]\n",
                styled(scratch, stream, STYLE_BOLD,
                       redact_message(scratch, origin_describe(scratch, finding->origin))),
                styled(scratch, stream, severity_style(severity), severity),
                resource ? redact_message(scratch, resource) : "", resource ? ": " : "",
                finding->message, finding_code_name(finding->code));
        const char *excerpt = excerpts.texts[finding - findings->list.items];
        fputs(excerpt ? excerpt : "", stream);
        if (finding->help)
            fprintf(stream, "%s %s\n", styled(scratch, stream, STYLE_BLUE, "      = help:"),
                    finding->help);
        if (finding->applies_to)
            fprintf(stream, "%s %s\n", styled(scratch, stream, STYLE_BLUE, "      = applies to:"),
                    finding->applies_to);
    }
    if (excerpts.count < findings->list.count)
        fputs("nodeboot: the input is too large to show the line of each finding\n", stream);
    for (Severity severity = 0; severity < SEVERITY_COUNT; severity++) {
        if (findings->counts[severity] > LIMIT_FINDINGS)
            fprintf(stream, "nodeboot: %s not shown\n",
                    counted(arena, findings->counts[severity] - LIMIT_FINDINGS,
                            arena_printf(arena, "more %s", severity_name(severity))));
    }
}

void print_findings(const Findings *findings) {
    print_findings_to(stderr, findings, NULL);
}

const char *findings_tally(Arena *arena, const Findings *findings) {
    Strings parts = {0};
    for (Severity severity = SEVERITY_ERROR; severity > SEVERITY_NOTE; severity--) {
        if (findings->counts[severity])
            VECTOR_PUSH(arena, &parts,
                        counted(arena, findings->counts[severity], severity_name(severity)));
    }
    return parts.count ? strings_join(arena, &parts, ", ") : "no warnings";
}

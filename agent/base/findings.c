#include "nodeboot/base/findings.h"

#include "nodeboot/base/limits.h"
#include "nodeboot/base/redact.h"

enum { MESSAGE_MAX_BYTES = 600 };

static const char *format_message(Arena *arena, const char *format, va_list args) VPRINTF_LIKE(2);

static const char *format_message(Arena *arena, const char *format, va_list args) {
    const char *text = redact_message(arena, arena_vprintf(arena, format, args));
    size_t size = strlen(text), half = MESSAGE_MAX_BYTES / 2;
    if (size <= MESSAGE_MAX_BYTES)
        return text;
    return redact_message(arena,
                          arena_printf(arena, "%.*s...%s", (int)half, text, text + size - half));
}

void findings_addv(Findings *findings, Severity severity, Origin origin, const char *format,
                   va_list args) {
    /* Each severity has its own allowance, so that warnings cannot crowd an error out. */
    findings->last_was_kept = ++findings->counts[severity] <= LIMIT_FINDINGS;
    if (findings->last_was_kept)
        VECTOR_PUSH(findings->arena, &findings->list,
                    {severity, origin, format_message(findings->arena, format, args)});
}

void findings_add(Findings *findings, Severity severity, Origin origin, const char *format, ...) {
    va_list args;
    va_start(args, format);
    findings_addv(findings, severity, origin, format, args);
    va_end(args);
}

void findings_help(Findings *findings, const char *format, ...) {
    if (!findings->last_was_kept)
        return;
    va_list args;
    va_start(args, format);
    findings->list.items[findings->list.count - 1].help =
        format_message(findings->arena, format, args);
    va_end(args);
}

void findings_suggest(Findings *findings, const char *name) {
    if (name)
        findings_help(findings, "did you mean '%s'?", name);
}

size_t findings_errors(const Findings *findings) {
    return findings->counts[SEVERITY_ERROR];
}

const Finding *findings_first_error(const Findings *findings) {
    VECTOR_EACH (finding, &findings->list) {
        if (finding->severity == SEVERITY_ERROR)
            return finding;
    }
    return NULL;
}

const char *severity_name(Severity severity) {
    static const char *const names[] = {"note", "warning", "error"};
    return names[severity];
}

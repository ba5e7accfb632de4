#include "nodeboot/base/findings.h"

#include "nodeboot/base/limits.h"
#include "nodeboot/base/redact.h"

/* Finding a line reads the source from its start, so large inputs rely on the mark alone. */
enum { MESSAGE_MAX_BYTES = 600, LINE_CHECK_MAX_BYTES = 32768 };

/* Text that did not parse as it was meant has no mark. So what the excerpt of its line would mask
 * is not quoted either. */
static bool is_secret(Origin origin, const char *format) {
    return origin_is_secret(origin) ||
           (strpbrk(format, "'\"") && origin.source &&
            origin.source->text.size <= LINE_CHECK_MAX_BYTES && redact_masks_place(origin));
}

static const char *format_message(Arena *arena, bool hides_quoted, const char *format, va_list args)
    VPRINTF_LIKE(3);

static const char *format_message(Arena *arena, bool hides_quoted, const char *format,
                                  va_list args) {
    SCOPED_ARENA Arena *scratch = arena_new();
    const char *text = redact_vformat(scratch, hides_quoted, format, args);
    size_t size = strlen(text), half = MESSAGE_MAX_BYTES / 2;
    if (size > MESSAGE_MAX_BYTES)
        text = arena_printf(scratch, "%.*s...%s", (int)half, text, text + size - half);
    return redact_message(arena, text);
}

/* Each severity has its own allowance, so that warnings cannot crowd an error out. */
static bool has_room(Findings *findings, Severity severity) {
    return findings->last_was_kept = ++findings->counts[severity] <= LIMIT_FINDINGS;
}

void findings_addv(Findings *findings, Severity severity, FindingCode code, Origin origin,
                   const char *format, va_list args) {
    Arena *arena = findings->arena;
    if (has_room(findings, severity))
        VECTOR_PUSH(arena, &findings->list,
                    {severity, code, origin,
                     format_message(arena, is_secret(origin, format), format, args),
                     .public_message = format_message(arena, true, format, args)});
}

void findings_add(Findings *findings, Severity severity, FindingCode code, Origin origin,
                  const char *format, ...) {
    va_list args;
    va_start(args, format);
    findings_addv(findings, severity, code, origin, format, args);
    va_end(args);
}

void findings_repeat(Findings *findings, Severity severity, const Finding *other) {
    Arena *arena = findings->arena;
    if (has_room(findings, severity))
        VECTOR_PUSH(arena, &findings->list,
                    {severity, other->code, other->origin, arena_strdup(arena, other->message),
                     arena_strdup(arena, other->help), arena_strdup(arena, other->public_message),
                     arena_strdup(arena, other->public_help)});
}

void findings_help(Findings *findings, const char *format, ...) {
    if (!findings->last_was_kept)
        return;
    va_list args;
    va_start(args, format);
    Finding *last = &findings->list.items[findings->list.count - 1];
    last->help = format_message(findings->arena, is_secret(last->origin, format), format, args);
    last->public_help = format_message(findings->arena, true, format, args);
    va_end(args);
}

void findings_suggest(Findings *findings, const char *name) {
    /* The name is one of ours, so it is put in its quotes before anything could hide it. */
    if (name)
        findings_help(findings, "did you mean %s?", arena_printf(findings->arena, "'%s'", name));
}

Findings findings_public(Arena *arena, const Findings *findings) {
    Findings result = {arena};
    VECTOR_EACH (finding, &findings->list)
        VECTOR_PUSH(arena, &result.list,
                    {finding->severity, finding->code, finding->origin, finding->public_message,
                     finding->public_help});
    return result;
}

bool findings_have(const Findings *findings, FindingCode code) {
    VECTOR_EACH (finding, &findings->list) {
        if (finding->code == code)
            return true;
    }
    return false;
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

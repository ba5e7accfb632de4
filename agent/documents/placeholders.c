#include "placeholders.h"

/* A shorter value may be in a command by chance. */
enum { EDITED_MIN_BYTES = 5 };

typedef struct {
    size_t size;       /* 0 if there is no placeholder here */
    const char *value; /* NULL if it is not known */
} Placeholder;

static Placeholder read_variable(Arena *arena, const char *at) {
    const char *name_end = at + 2 + strspn(at + 2, TEXT_ALNUM "_"), *end = at + 2;
    for (int depth = 1; *end && *end != '\n' && depth; end++)
        depth += (*end == '{') - (*end == '}');
    const char *sign = name_end + (*name_end == ':');
    cost_steps((size_t)(end - at));
    if (end[-1] != '}')
        return (Placeholder){0};
    const char *value =
        *sign == '=' || *sign == '-' ? arena_copy(arena, sign + 1, (size_t)(end - sign - 2)) : NULL;
    return (Placeholder){(size_t)(end - at), value && !strchr(value, '$') ? value : NULL};
}

static Placeholder read_at(const Placeholders *placeholders, const char *at, bool has_shell) {
    const Launch *launch = placeholders->launch;
    if (placeholders->is_template && has_shell && text_after(at, "$$"))
        return (Placeholder){2, "$"};
    if ((placeholders->is_template || !has_shell) && text_after(at, "${"))
        return read_variable(launch->arena, at);
    if (!placeholders->has_jinja || !text_after(at, "{{"))
        return (Placeholder){0};
    size_t size = strcspn(at, "}\n");
    cost_steps(size);
    if (!text_after(at + size, "}}"))
        return (Placeholder){0};
    const char *construct = arena_copy(launch->arena, at, size + 2);
    return (Placeholder){size + 2, dialect_jinja_value(launch->arena, launch->facts, construct)};
}

static void report(Placeholders *placeholders, Origin origin) {
    if (placeholders->has_reported)
        return;
    findings_note(
        placeholders->launch->findings, CODE_NOT_CHECKED, origin,
        "the value of this placeholder is not known here, so it and any others are not checked");
    findings_help(placeholders->launch->findings,
                  "check the output of 'clusterctl generate', and off EC2, give the machine's "
                  "'cloud' and 'metadata' in --facts");
    placeholders->has_reported = true;
}

/* `ret_unknown` is the first placeholder whose value is not known, or NULL. */
static const char *fill(const Placeholders *placeholders, const char *text, bool has_shell,
                        const char **ret_unknown) {
    Buffer out = {placeholders->launch->arena};
    *ret_unknown = NULL;
    while (*text) {
        Placeholder found = *text == '$' || *text == '{' ? read_at(placeholders, text, has_shell)
                                                         : (Placeholder){0};
        cost_steps(1);
        if (!found.size) {
            buffer_add_char(&out, *text++);
            continue;
        }
        buffer_add(&out, found.value ? found.value : "example");
        *ret_unknown = *ret_unknown || found.value ? *ret_unknown : text;
        text += found.size;
    }
    return buffer_text(&out);
}

const Source *placeholders_fill(Placeholders *placeholders, const Doc *scalar) {
    Arena *arena = placeholders->launch->arena;
    const Source *written = scalar_source(arena, scalar);
    const char *unknown;
    Source *filled = ARENA_NEW(arena, Source);
    *filled = *written;
    filled->text = bytes_of(fill(placeholders, written->text.data, true, &unknown));
    if (unknown)
        report(placeholders, source_locate(written, unknown, 2));
    return filled;
}

void placeholders_drop(Placeholders *placeholders, Doc *container) {
    DOC_EACH (entry, container) {
        Doc *value = entry->value;
        const char *unknown = NULL;
        bool had_value = doc_get(value, "value");
        placeholders_drop(placeholders, value);
        if (doc_string(value))
            entry->value = doc_new_string(
                value->arena, fill(placeholders, value->text, false, &unknown), value->origin);
        if (placeholders->edits && value->text_size >= EDITED_MIN_BYTES &&
            strstr(placeholders->edits, value->text))
            unknown = value->text;
        if (unknown)
            report(placeholders, value->origin);
        /* An argument or a taint goes with its value. */
        if (unknown || (had_value && !doc_get(value, "value")))
            doc_remove(container, entry);
    }
}

#include "differences.h"

#include "nodeboot/base/redact.h"
#include "nodeboot/offline/terminal.h"

size_t differences_of_defaults(const Doc *differences) {
    size_t count = 0;
    DOC_EACH (difference, differences)
        count += doc_bool(doc_get(difference->value, "default"), false);
    return count;
}

static void print_side(FILE *stream, char sign, const Doc *side) {
    SCOPED_ARENA Arena *arena = arena_new();
    const char *value = doc_text_at(side, "value");
    if (doc_is_set(side))
        fprintf(stream, "  %c %s  %s\n", sign, *value ? value : "\"\"",
                styled(arena, stream, STYLE_BLUE,
                       arena_printf(arena, "(%s)", doc_text_at(side, "origin"))));
    else
        fprintf(stream, "  %c not set\n", sign);
}

static void print_group(FILE *stream, const Doc *differences, bool are_defaults) {
    SCOPED_ARENA Arena *arena = arena_new();
    const char *last_resource = "";
    DOC_EACH (entry, differences) {
        const Doc *item = entry->value;
        const char *resource = doc_text_at(item, "resource");
        if (doc_bool(doc_get(item, "default"), false) != are_defaults)
            continue;
        if (!text_equal(resource, last_resource))
            fprintf(stream, "# %s\n", redact_message(arena, resource));
        last_resource = resource;
        fprintf(stream, "%s%s\n", styled(arena, stream, STYLE_BOLD, doc_text_at(item, "key")),
                are_defaults ? "  (a default)" : "");
        print_side(stream, '-', doc_get(item, "a"));
        print_side(stream, '+', doc_get(item, "b"));
    }
}

void print_differences(FILE *stream, const Doc *differences, const char *a, const char *b) {
    SCOPED_ARENA Arena *arena = arena_new();
    size_t count = doc_count(differences), defaults = differences_of_defaults(differences);
    if (!count) {
        fputs("The nodes are the same.\n", stream);
        return;
    }
    fprintf(stream, "--- %s\n+++ %s\n", redact_message(arena, a), redact_message(arena, b));
    /* What the user set matters more, so it is last, and stays on the screen. */
    print_group(stream, differences, true);
    print_group(stream, differences, false);
    if (defaults == count)
        fprintf(stream, "%s, only of defaults.\n", counted(arena, count, "difference"));
    else
        fprintf(stream, "%s in what is set, and %zu of defaults.\n",
                counted(arena, count - defaults, "difference"), defaults);
}

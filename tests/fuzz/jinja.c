/* The input is a jinja template, less its first line. */

#include "dialect/al2/jinja.h"
#include "support.h"

void fuzz(Arena *arena, Bytes input) {
    const char *text = arena_printf(arena, "## template: jinja\n%s", bytes_text(arena, input));
    Findings findings = {arena};
    Facts facts = facts_example(arena);
    Part part = {source_new(arena, "user-data", bytes_of(text))};
    const Source *rendered = jinja_render(&findings, SEVERITY_ERROR, &part, &facts, &(Needs){0});
    require(!rendered == (findings_errors(&findings) > 0), "a template that is refused says why");
    require(!rendered || !strstr(rendered->text.data, "{{"), "no variable is left");
}

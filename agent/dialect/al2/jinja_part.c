#include "jinja_part.h"

#include "../dialects.h"
#include "jinja.h"

Part jinja_part_open(Reading *reading, const Part *part, bool is_only_part) {
    /* Where scripts run, cloud-init renders the template, so it must not block the node. Nor must a
     * template beside the settings that has nothing to do with the join. */
    const char *text = part->source->text.data;
    bool is_needed = !reading->runs_scripts &&
                     (is_only_part || strstr(text, "/etc/eks/") || strstr(text, "kubeadm"));
    const Source *rendered =
        jinja_render(reading->findings, is_needed ? SEVERITY_ERROR : SEVERITY_WARNING, part,
                     reading->facts, reading->needs);
    reading->has_scripts = true;
    reading_notice_programs(reading, part->source->text);
    reading->partial |= is_needed && !rendered;

    if (rendered && reading->trace) {
        findings_warn(reading->findings, CODE_CONVERSION_LOSS, (Origin){part->source, 1},
                      "the commands of a jinja template are not converted, and its settings are "
                      "those of one instance");
        findings_help(reading->findings,
                      "check the template by hand, and take any call of bootstrap.sh out of it");
    }
    return (Part){rendered};
}

const char *dialect_jinja_value(Arena *arena, const Facts *facts, const char *construct) {
    const char *text = arena_printf(arena, "## template: jinja\n#!%s", construct);
    const Source *rendered =
        jinja_render(&(Findings){arena}, SEVERITY_ERROR,
                     &(Part){source_new(arena, "", bytes_of(text))}, facts, &(Needs){0});
    return rendered ? text_after(rendered->text.data, "#!") : NULL;
}

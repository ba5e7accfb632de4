#include "nodeboot/userdata/template.h"

/* What follows "%{" or "%{~" at `at`, or NULL. */
static const char *directive_at(const char *at) {
    const char *rest = text_after(at, "%{");
    return rest ? rest + strspn(rest, "~ ") : NULL;
}

/* PowerShell has `%{ if` and `%{ for` too, so only the end of a directive gives it away. */
static const char *find_directive(const char *text) {
    const char *first = NULL;
    for (const char *at = text; (at = strchr(at, '%')); at++) {
        const char *word = directive_at(at);
        if (!word)
            continue;
        if (!first && (text_after(word, "if ") || text_after(word, "for ")))
            first = at;
        if (text_after(word, "endif") || text_after(word, "endfor"))
            return first ? first : at;
    }
    return NULL;
}

bool template_report_directive(Findings *findings, const Source *source) {
    const char *at = find_directive(source->text.data);
    if (at)
        template_report(findings, source, at);
    return at;
}

const char *template_next_placeholder(const char *text) {
    for (const char *at = text; *at; at++) {
        if (*at == '#' && (at == text || strchr(TEXT_SPACE, at[-1])))
            at += strcspn(at, "\n") - 1;
        else if (*at == '$' && at[1] == '{' && strspn(at + 2, TEXT_ALNUM "_ "))
            return at;
    }
    return NULL;
}

void template_report(Findings *findings, const Source *source, const char *at) {
    Origin origin = source_locate(source, at, 2);
    /* Nothing has read the line yet, so it may hold a password. */
    origin.secret = true;
    findings_warn(findings, CODE_UNRENDERED_TEMPLATE, origin,
                  "this %s looks like part of a Terraform template that was never rendered; "
                  "nothing on the node fills it in",
                  *at == '$' ? "'${'" : "'%{'");
    findings_help(findings, "pass the file through templatefile(), or whichever tool it is for");
}

void template_check(Findings *findings, const Source *source) {
    const char *at = template_next_placeholder(source->text.data);
    if (!template_report_directive(findings, source) && at)
        template_report(findings, source, at);
}

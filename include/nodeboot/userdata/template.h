/* Signs of a template that was never rendered: Terraform's `${name}` and `%{ if }`. Each finding is
 * a warning, since text may hold them on purpose. Where they do harm, an error comes with it. */
#pragma once

#include "nodeboot/base/findings.h"

/* For text in which neither has a meaning. Reports the first. */
void template_check(Findings *findings, const Source *source);

/* For a language that has `${name}` of its own. Returns whether there is a directive. */
bool template_report_directive(Findings *findings, const Source *source);
/* The first `${name` outside a `#` comment, or NULL. */
const char *template_next_placeholder(const char *text);
/* `at` points into the source's text. */
void template_report(Findings *findings, const Source *source, const char *at);

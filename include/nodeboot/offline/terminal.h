/* Output for people: colour, and findings as a compiler shows them. */
#pragma once

#include <stdio.h>

#include "nodeboot/base/findings.h"

typedef enum { STYLE_BOLD, STYLE_RED, STYLE_YELLOW, STYLE_GREEN, STYLE_BLUE } Style;

/* `text`, in colour if the stream is a terminal that wants it. NULL stands for a file. */
const char *styled(Arena *arena, FILE *stream, Style style, const char *text);
Style severity_style(const char *severity);
/* "1 error", "2 errors". */
const char *counted(Arena *arena, size_t count, const char *noun);

/* To standard error. */
void print_findings(const Findings *findings);
/* `resource` is the name of the one that they are about, or NULL. */
void print_findings_to(FILE *stream, const Findings *findings, const char *resource);
/* "2 errors, 1 warning", or "no warnings". */
const char *findings_tally(Arena *arena, const Findings *findings);

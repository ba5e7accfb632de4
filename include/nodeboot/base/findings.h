/* What is wrong with the input, or worth knowing about it. Reading goes on after a finding, so
 * that one run shows them all.
 *
 * A message may reach a log or the socket. So the user's text goes into it as '%s', in quotes, with
 * the origin of that text: then it is hidden if the origin is marked secret, and always from other
 * users than root. Any other %s is for our own words, or for what redact_value gives. */
#pragma once

#include "nodeboot/base/finding_code.h"
#include "nodeboot/base/origin.h"

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR, SEVERITY_COUNT } Severity;

typedef struct {
    Severity severity;
    FindingCode code;
    Origin origin;
    const char *message;
    const char *help;                         /* what to do about it, or NULL */
    const char *public_message, *public_help; /* the same, without the user's text */
    const char *applies_to;                   /* which of several machines, or NULL */
} Finding;

/* Start one as `Findings findings = {arena}`. Code that reports findings allocates there too. */
typedef struct {
    Arena *arena;
    VECTOR(Finding) list;
    size_t counts[SEVERITY_COUNT]; /* includes those beyond LIMIT_FINDINGS, which are not kept */
    bool last_was_kept;
} Findings;

void findings_add(Findings *findings, Severity severity, FindingCode code, Origin origin,
                  const char *format, ...) PRINTF_LIKE(5);
void findings_addv(Findings *findings, Severity severity, FindingCode code, Origin origin,
                   const char *format, va_list args) VPRINTF_LIKE(5);
#define findings_error(findings, ...) findings_add((findings), SEVERITY_ERROR, __VA_ARGS__)
#define findings_warn(findings, ...) findings_add((findings), SEVERITY_WARNING, __VA_ARGS__)
#define findings_note(findings, ...) findings_add((findings), SEVERITY_NOTE, __VA_ARGS__)
/* Copies a finding from another list. */
void findings_repeat(Findings *findings, Severity severity, const Finding *other);

/* These add to the last finding. findings_suggest does nothing if `name` is NULL. */
void findings_help(Findings *findings, const char *format, ...) PRINTF_LIKE(2);
void findings_suggest(Findings *findings, const char *name);

/* The list as any user of the machine may see it. It borrows from `findings`, and has no counts. */
Findings findings_public(Arena *arena, const Findings *findings);
bool findings_have(const Findings *findings, FindingCode code);
size_t findings_errors(const Findings *findings);
const Finding *findings_first_error(const Findings *findings);
const char *severity_name(Severity severity);

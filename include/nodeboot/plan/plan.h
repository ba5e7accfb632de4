/* The pure middle in one call: inputs and facts in; findings, a spec and files out. It reads no
 * clock, file or socket, so check, render and run cannot disagree. */
#pragma once

#include "nodeboot/dialect/agent.h"
#include "nodeboot/render/render.h"

typedef enum {
    INPUT_AGENT_SETTINGS,
    INPUT_IMAGE,
    INPUT_USER_DATA,
    INPUT_DROP_IN,
    INPUT_KIND_COUNT
} InputKind;

typedef struct {
    InputKind kind; /* later kinds are laid over earlier ones */
    const char *name;
    Bytes data;
} Input;

typedef VECTOR(Input) Inputs;

typedef struct {
    Findings findings; /* by source and line */
    Needs needs;       /* fetch these, and plan again */
    Spec spec;
    bool is_complete; /* there are no errors, and no essential fact is missing */
    FileSet files;    /* if it is complete */
} Plan;

/* The plan borrows the facts. */
Plan *plan_make(Arena *arena, const Inputs *inputs, const Facts *facts, Purpose purpose);

/* The settings that are needed before there is user data. plan_make reports their mistakes. */
AgentSettings plan_agent_settings(Arena *arena, const Inputs *inputs);

/* A list of {severity, source, part, line, column, message, help}, with no source lines. */
Doc *findings_to_doc(Arena *arena, const Findings *findings);

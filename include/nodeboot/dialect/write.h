/* From settings back to a dialect. */
#pragma once

#include "nodeboot/dialect/dialect.h"
#include "nodeboot/spec/spec.h"

typedef enum {
    SYSTEM_AL2 = 1 << 0,
    SYSTEM_AL2023 = 1 << 1,
    SYSTEM_BOTTLEROCKET = 1 << 2,
} System;

typedef struct {
    const char *name;
    System system;
    const char *system_name;
    const char *media_type; /* NULL if it cannot share user data with scripts */
    /* Takes out of `given` whatever it writes, and warns of what the target's own tool would refuse
     * or ignore. `spec` is what the input came to. */
    const char *(*write)(Layer *given, const Spec *spec);
} Target;

/* NULL if there is none. */
const Target *target_find(const char *name);
bool target_runs_scripts(const Target *target);
#define TARGET_NAMES "nodeadm, bottlerocket or al2"

typedef enum { ROLE_SETTINGS, ROLE_SCRIPT, ROLE_CLOUD_CONFIG, ROLE_OTHER } PartRole;
PartRole dialect_role(const Part *part);

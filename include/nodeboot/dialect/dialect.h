/* From parts to layers, in whichever dialect each part is written. */
#pragma once

#include "nodeboot/spec/facts.h"
#include "nodeboot/spec/layer.h"
#include "nodeboot/userdata/userdata.h"

/* Set the first five members, and read each source in turn. */
typedef struct {
    Arena *arena;
    Findings *findings;
    const Facts *facts;
    Needs *needs;
    bool runs_scripts; /* scripts are not read, since they will be run */

    Layers layers;
    Strings scripts;  /* if they are run: each as a program's text, in order */
    bool has_scripts; /* also for those that only cloud-init understands */
    bool partial;     /* something could not be read, and may have held settings */
} Reading;

void dialect_read(Reading *reading, const Parts *parts);

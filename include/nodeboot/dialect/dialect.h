/* From parts to layers, in whichever dialect each part is written. */
#pragma once

#include "nodeboot/spec/facts.h"
#include "nodeboot/spec/layer.h"
#include "nodeboot/userdata/userdata.h"

/* Set the first four members, and read each source in turn. */
typedef struct {
    Arena *arena;
    Findings *findings;
    const Facts *facts;
    Needs *needs;

    Layers layers;
    bool partial; /* something could not be read, and may have held settings */
} Reading;

void dialect_read(Reading *reading, const Parts *parts);

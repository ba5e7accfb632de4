/* Bounds on everything that input can grow. Each is checked before the memory is taken. */
#pragma once

#include "nodeboot/base/macros.h"

#define LIMIT_INPUT_BYTES (1 * MIB)
#define LIMIT_EXPANDED_BYTES (8 * MIB)
/* Files that hold user data among other things. Only the parts that matter are kept in memory. */
#define LIMIT_YAML_BYTES (16 * MIB)
#define LIMIT_JSON_BYTES (128 * MIB)
#define LIMIT_KEPT_BYTES (192 * MIB)
/* All of a node's inputs together, and all of its files. The state record holds both. */
#define LIMIT_NODE_BYTES (4 * MIB)

/* The budget of one input; see base/budget.h. */
#define LIMIT_MEMORY_BYTES (64 * MIB)
enum { LIMIT_STEPS = 50000000 };

enum {
    LIMIT_ENVELOPES = 4,
    LIMIT_PARTS = 256,
    LIMIT_NESTING = 64,
    LIMIT_NODES = 100000,
    LIMIT_FINDINGS = 500,
    LIMIT_FILES = 1000,
};

#pragma once

#include "nodeboot/spec/spec.h"

/* What `nodeboot explain` prints for the spec, with no colour. NULL past the budget. */
const char *explain_spec(Arena *arena, const Spec *spec);

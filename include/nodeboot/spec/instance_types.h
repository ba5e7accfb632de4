/* The built-in table of EC2's instance types. */
#pragma once

#include "nodeboot/spec/capacity.h"

/* The name and the capacity in row `index`, or NULL past the end. */
const char *instance_type_at(Arena *arena, size_t index, Capacity *ret_capacity);
/* False if the table lacks the type. */
bool instance_type_capacity(const char *name, Capacity *ret_capacity);
/* Sets the architecture, CPUs, memory, GPUs and local disks. False if the table lacks them. */
bool instance_type_hardware(const char *name, Facts *facts);
/* From the two limits that EC2 gives for a type. */
Capacity instance_limits_capacity(int64_t interfaces, int64_t addresses_each);

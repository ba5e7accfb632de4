/* How many pods an instance holds, and what it keeps back for Kubernetes. */
#pragma once

#include "nodeboot/spec/spec.h"

/* kubelet's own. */
enum { DEFAULT_MAX_PODS = 110 };

typedef struct {
    int64_t interfaces, addresses_each;
    int64_t max_pods; /* one per IPv4 address that is not an interface's own, and two on the host */
} Capacity;

/* From the facts, or else the built-in table. On EC2 an unknown type is asked for, and a warning.
 */
bool capacity_find(Spec *spec, Capacity *ret_capacity);

/* Row `index` of the built-in table: the instance type's name, or NULL past the end. */
const char *capacity_table_row(size_t index, Capacity *ret_capacity);

/* Sets kubeReserved in `config`. With `max_pods` 0, no memory is reserved. */
void capacity_reserve(Doc *config, int64_t cpus, int64_t max_pods);

/* Evaluates CEL's numbers, booleans and conversions, over default_enis, ips_per_eni and max_pods.
 * Returns NULL, or why the expression has no result from 1 to 2^31-1. */
const char *capacity_evaluate(const Capacity *capacity, const char *expression,
                              int64_t *ret_max_pods);

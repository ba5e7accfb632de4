#include "nodeboot/spec/capacity.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "steps.h"

/* Names are stored in place: pointers would cost a relocation each at every start. */
typedef struct {
    char name[24];
    uint8_t interfaces, addresses_each;
} InstanceType;

static const InstanceType instance_types[] = {
#include "tables/ec2_instances.inc"
};

static int compare_name(const void *name, const void *type) {
    return strncmp(name, ((const InstanceType *)type)->name, sizeof(instance_types->name));
}

bool capacity_find(Spec *spec, Capacity *ret_capacity) {
    const Facts *facts = spec->facts;
    Capacity capacity = {facts->max_enis, facts->ipv4_per_eni};
    if (!eks_limits_pods(spec))
        return false;

    if (!capacity.interfaces || !capacity.addresses_each) {
        const char *name = facts->instance_type ? facts->instance_type : "";
        const InstanceType *type =
            bsearch(name, instance_types, COUNT_OF(instance_types), sizeof(*type), compare_name);
        if (!type) {
            spec->needs->facts |= NEED_INSTANCE_LIMITS;
            findings_warn(
                spec->findings, (Origin){0},
                "the instance type '%s' is not in nodeboot's table%s max pods is 110 by default",
                name,
                spec->purpose == PURPOSE_BOOT ? ", and EC2 did not describe it, so"
                                              : "; unless EC2 describes it to the node,");
            return false;
        }
        capacity = (Capacity){type->interfaces, type->addresses_each};
    }
    capacity.max_pods = MIN(capacity.interfaces * (capacity.addresses_each - 1) + 2, INT32_MAX);
    *ret_capacity = capacity;
    return true;
}

static int64_t reserved_millicores(int64_t cpus) {
    static const struct {
        int64_t cpus, per_ten_thousand;
    } bands[] = {{1, 600}, {1, 100}, {2, 50}, {INT32_MAX, 25}};

    int64_t millicores = 0;
    ARRAY_EACH (band, bands) {
        int64_t within = MIN(cpus, band->cpus);
        millicores += within * 1000 * band->per_ten_thousand / 10000;
        cpus -= within;
    }
    return millicores;
}

void capacity_reserve(Doc *config, int64_t cpus, int64_t max_pods) {
    Arena *arena = config->arena;
    Doc *reserved = doc_ensure(config, "kubeReserved", DOC_MAP);
    doc_set_string(reserved, "cpu", arena_printf(arena, "%" PRId64 "m", reserved_millicores(cpus)));
    if (max_pods)
        doc_set_string(reserved, "memory",
                       arena_printf(arena, "%" PRId64 "Mi", 11 * max_pods + 255));
    doc_set_string(reserved, "ephemeral-storage", "1Gi");
}

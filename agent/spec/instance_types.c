#include "nodeboot/spec/instance_types.h"

#include <stdlib.h>
#include <sys/param.h>

/* Names are stored in place: pointers would cost a relocation each at every start. */
typedef struct {
    char name[24];
    uint8_t interfaces, addresses_each;
    bool is_arm64;
    uint8_t nvidia_gpus;
    uint32_t cpus; /* 0 if only the limits above are known */
    uint32_t memory_mib, local_disks_gb;
} InstanceType;

static const InstanceType instance_types[] = {
#include "tables/ec2_instances.inc"
};

static int compare_name(const void *name, const void *type) {
    return strncmp(name, ((const InstanceType *)type)->name, sizeof(instance_types->name));
}

const char *instance_type_name(size_t index) {
    return index < COUNT_OF(instance_types) ? instance_types[index].name : NULL;
}

Capacity instance_limits_capacity(int64_t interfaces, int64_t addresses_each) {
    return (Capacity){interfaces, addresses_each,
                      MIN(interfaces * (addresses_each - 1) + 2, INT32_MAX)};
}

static const InstanceType *find(const char *name) {
    return bsearch(name, instance_types, COUNT_OF(instance_types), sizeof(*instance_types),
                   compare_name);
}

bool instance_type_capacity(const char *name, Capacity *ret_capacity) {
    const InstanceType *type = find(name);
    if (type)
        *ret_capacity = instance_limits_capacity(type->interfaces, type->addresses_each);
    return type;
}

bool instance_type_hardware(const char *name, Facts *facts) {
    const InstanceType *type = find(name);
    if (!type || !type->cpus)
        return false;
    facts->architecture = type->is_arm64 ? "aarch64" : "x86_64";
    facts->cpus = type->cpus;
    facts->memory_mib = type->memory_mib;
    facts->nvidia_gpus = type->nvidia_gpus;
    facts->local_disks_gb = type->local_disks_gb;
    return true;
}

/* The table is part of the daemon, so a row takes four bytes: it has no pointer, and no name of its
 * own. The hardware is an array apart, which the linker leaves out where nothing reads it. */

#include "nodeboot/spec/instance_types.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tables/ec2_instances.inc"

enum { PART_SIZE = 16, NAME_SIZE = 2 * PART_SIZE + 2 };

#define FAMILY_NUMBER(identifier, name) EC2_FAMILY_##identifier,
#define SIZE_NUMBER(identifier, name) EC2_SIZE_##identifier,
#define PART_NAME(identifier, name) name,
enum { EC2_FAMILIES(FAMILY_NUMBER) };
enum { EC2_SIZES(SIZE_NUMBER) };
static const char families[][PART_SIZE] = {EC2_FAMILIES(PART_NAME)};
static const char sizes[][PART_SIZE] = {EC2_SIZES(PART_NAME)};

/* The compiler warns of a number that outgrows its bits. */
typedef struct {
    unsigned family : 9, size : 7, interfaces : 8, addresses_each : 8;
} InstanceType;

typedef struct {
    bool is_arm64;
    uint8_t nvidia_gpus;
    uint16_t cpus; /* 0 if the hardware is not known */
    uint32_t memory_mib, local_disks_gb;
} Hardware;

#define TYPE_ROW(family, size, interfaces, addresses_each, ...)                                    \
    {EC2_FAMILY_##family, EC2_SIZE_##size, interfaces, addresses_each},
#define HARDWARE_ROW(family, size, interfaces, addresses_each, ...) {__VA_ARGS__},
static const InstanceType types[] = {EC2_TYPES(TYPE_ROW)};
static const Hardware hardware_of_types[] = {EC2_TYPES(HARDWARE_ROW)};

static const char *name_of(const InstanceType *type, char name[NAME_SIZE]) {
    snprintf(name, NAME_SIZE, "%.*s.%.*s", PART_SIZE, families[type->family], PART_SIZE,
             sizes[type->size]);
    return name;
}

static int compare_name(const void *wanted, const void *type) {
    char name[NAME_SIZE];
    return strcmp(wanted, name_of(type, name));
}

static const InstanceType *find(const char *name) {
    return bsearch(name, types, COUNT_OF(types), sizeof(*types), compare_name);
}

Capacity instance_limits_capacity(int64_t interfaces, int64_t addresses_each) {
    return (Capacity){interfaces, addresses_each,
                      MIN(interfaces * (addresses_each - 1) + 2, INT32_MAX)};
}

const char *instance_type_at(Arena *arena, size_t index, Capacity *ret_capacity) {
    char name[NAME_SIZE];
    if (index >= COUNT_OF(types))
        return NULL;
    *ret_capacity = instance_limits_capacity(types[index].interfaces, types[index].addresses_each);
    return arena_strdup(arena, name_of(&types[index], name));
}

bool instance_type_capacity(const char *name, Capacity *ret_capacity) {
    const InstanceType *type = find(name);
    if (type)
        *ret_capacity = instance_limits_capacity(type->interfaces, type->addresses_each);
    return type;
}

bool instance_type_hardware(const char *name, Facts *facts) {
    const InstanceType *type = find(name);
    const Hardware *hardware = type ? &hardware_of_types[type - types] : NULL;
    if (!hardware || !hardware->cpus)
        return false;
    facts->architecture = hardware->is_arm64 ? "aarch64" : "x86_64";
    facts->cpus = hardware->cpus;
    facts->memory_mib = hardware->memory_mib;
    facts->nvidia_gpus = hardware->nvidia_gpus;
    facts->local_disks_gb = hardware->local_disks_gb;
    return true;
}

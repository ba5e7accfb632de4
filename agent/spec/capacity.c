#include "nodeboot/spec/capacity.h"

#include <inttypes.h>
#include <sys/param.h>

#include "nodeboot/spec/instance_types.h"
#include "steps.h"

bool capacity_find(Spec *spec, Capacity *ret_capacity) {
    const Facts *facts = spec->facts;
    if (!eks_limits_pods(spec))
        return false;
    if (facts->max_enis && facts->ipv4_per_eni) {
        *ret_capacity = instance_limits_capacity(facts->max_enis, facts->ipv4_per_eni);
        return true;
    }
    const char *name = facts->instance_type ? facts->instance_type : "";
    if (instance_type_capacity(name, ret_capacity))
        return true;

    spec->needs->facts |= NEED_INSTANCE_LIMITS;
    findings_warn(spec->findings, CODE_UNKNOWN_INSTANCE_TYPE, (Origin){0},
                  "the instance type '%s' is not in nodeboot's table%s max pods is 110 by default",
                  name,
                  purpose_is_on_node(spec->purpose) ? ", and EC2 did not describe it, so"
                                                    : "; unless EC2 describes it to the node,");
    return false;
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

/* What kubelet keeps back from pods, held against the machine and against the static CPU and memory
 * managers.
 *
 * What depends on the machine is only a warning. Outside a node, the facts may be the example's. On
 * a node, CPUs may be numbered with gaps, and a script may yet change the amounts. */

#include <inttypes.h>
#include <stdlib.h>

#include "kubelet_notation.h"
#include "kubelet_rules.h"

static double amount_of(const Doc *quantity) {
    double amount;
    return quantity && quantity_parse(quantity->text, &amount) ? amount : 0;
}

typedef struct {
    double amount;
    const Doc *given; /* one of its terms that is no default, or NULL */
} Sum;

static void add_term(Sum *sum, const Doc *term) {
    sum->amount += amount_of(term);
    if (term && !origin_is_built_in(term->origin) && !sum->given)
        sum->given = term;
}

static Sum reserved(const Spec *spec, const char *resource) {
    Sum sum = {0};
    add_term(&sum, doc_get(field(spec, "kubeReserved"), resource));
    add_term(&sum, doc_get(field(spec, "systemReserved"), resource));
    return sum;
}

static void help_with_facts(Spec *spec, const char *fact) {
    if (!purpose_is_on_node(spec->purpose))
        findings_help(spec->findings, "if the real machine has more, give its '%s' in --facts",
                      fact);
}

static void check_cpus(Spec *spec) {
    const Doc *set = field(spec, "reservedSystemCPUs");
    int64_t cpus = spec->facts->cpus, highest;
    Sum sum = reserved(spec, "cpu");

    /* A set of CPUs takes the place of the amounts. */
    if (is_given(set)) {
        if (!cpus || !cpu_set_parse(set->text, &highest) || highest < cpus)
            return;
        findings_warn(spec->findings, CODE_RESERVATION, set->origin,
                      "CPU %" PRId64 " is reserved, but the machine's last CPU is %" PRId64
                      ", so kubelet will exit",
                      highest, cpus - 1);
        help_with_facts(spec, "cpus");
    } else if (cpus && sum.amount > (double)cpus) {
        findings_warn(spec->findings, CODE_RESERVATION, place_of(spec, sum.given),
                      "%.10g CPUs are reserved, but the machine has %" PRId64
                      ", so kubelet will exit",
                      sum.amount, cpus);
        help_with_facts(spec, "cpus");
    } else if (cpus && sum.amount == 0 && field_is(spec, "cpuManagerPolicy", "static")) {
        findings_error(
            spec->findings, CODE_RESERVATION, field(spec, "cpuManagerPolicy")->origin,
            "the static CPU manager needs some CPU to be reserved, or kubelet would exit");
        findings_help(spec->findings,
                      spec_flag(spec, "kube-reserved")
                          ? "add cpu to --kube-reserved, which replaces the defaults"
                          : "set kubeReserved's cpu, or reservedSystemCPUs");
    }
}

/* The hard eviction threshold that counts as reserved memory, or NULL. */
static const Doc *memory_threshold(const Spec *spec) {
    const Doc *all = field(spec, "evictionHard"), *threshold = doc_get(all, "memory.available");
    bool has_defaults = !all || (is_given(field(spec, "mergeDefaultEvictionSettings")) &&
                                 !spec_flag(spec, "eviction-hard"));
    if (text_equal(spec_flag(spec, "experimental-allocatable-ignore-eviction"), "true"))
        return NULL;
    if (!threshold && has_defaults)
        return doc_new_string(spec->arena, "100Mi", origin_built_in(spec->arena, "kubelet"));
    return threshold && !TEXT_IN(threshold->text, "0%", "100%") ? threshold : NULL;
}

/* NODE:RESOURCE=QUANTITY[,...], as an item of reservedMemory. NULL if it is not that. */
static Doc *read_reservation(Arena *arena, const char *text, Origin origin) {
    const char *node, *limits = text_cut(arena, text, ':', &node);
    int64_t number;
    if (!limits || !*limits || !text_to_int(node, &number))
        return NULL;
    Doc *reservation = doc_new(arena, DOC_MAP, origin);
    doc_set_int(reservation, "numaNode", number);
    Strings pairs = text_split(arena, limits, ",");
    VECTOR_EACH (pair, &pairs) {
        const char *resource, *quantity = text_cut(arena, *pair, '=', &resource);
        double amount;
        if (!quantity || !quantity_parse(quantity, &amount))
            return NULL;
        doc_set(doc_ensure(reservation, "limits", DOC_MAP), resource,
                doc_new_string(arena, quantity, origin));
    }
    return reservation;
}

/* reservedMemory, or what the flags put in its place. False after an error. */
static bool read_reservations(Spec *spec, const Doc **ret_list) {
    Doc *list = NULL;
    DOC_EACH (flag, spec_get(spec, SETTING_KUBELET_FLAGS)) {
        const char *rest = text_after(flag->value->text, "--reserved-memory=");
        Origin origin = flag->value->origin;
        for (rest = rest && *rest ? rest : NULL; rest;) {
            size_t size = strcspn(rest, ";");
            const char *text = arena_copy(spec->arena, rest, size);
            Doc *reservation = read_reservation(spec->arena, text, origin);
            if (!reservation) {
                findings_error(spec->findings, CODE_RESERVATION, origin,
                               "--reserved-memory must be written as 0:memory=1Gi;1:memory=1Gi");
                return false;
            }
            list = list ? list : doc_new(spec->arena, DOC_LIST, origin);
            doc_append(list, reservation);
            rest = rest[size] ? rest + size + 1 : NULL;
        }
    }
    *ret_list = list ? list : field(spec, "reservedMemory");
    return true;
}

/* What is wrong with one limit of a reservation, or NULL. */
static const char *limit_fault(const Spec *spec, const DocEntry *limit, bool is_static) {
    if (!text_equal(limit->key, "memory") && !text_after(limit->key, "hugepages-"))
        return "is neither memory nor hugepages-SIZE";
    if (amount_of(limit->value) == 0)
        return "is zero";
    /* With a drop-in directory, kubelet writes its config anew, and so spells the quantity well. */
    bool is_respelt = spec_flag(spec, "config-dir") && !spec_flag(spec, "reserved-memory");
    if (is_static && !is_respelt && !quantity_is_integer(limit->value->text))
        return "has a fraction, such as 1.5Gi for 1536Mi";
    return NULL;
}

static void check_numa_node(Spec *spec, const Doc *reservation) {
    /* The facts have no NUMA nodes, but a real one has at least two CPUs. */
    int64_t node = doc_int(doc_get(reservation, "numaNode"), 0);
    if (node)
        findings_add(spec->findings,
                     node < 0 || node >= spec->facts->cpus / 2 ? SEVERITY_WARNING : SEVERITY_NOTE,
                     CODE_RESERVATION, reservation->origin,
                     "memory is reserved on NUMA node %" PRId64
                     ", so kubelet will exit on a machine without that node",
                     node);
}

/* Returns the bytes of plain memory that the list reserves. */
static double check_reservations(Spec *spec, const Doc *list, bool is_static) {
    Doc *seen = doc_new_map(spec->arena);
    double bytes = 0;
    DOC_EACH (item, list) {
        int64_t node = doc_int(doc_get(item->value, "numaNode"), 0);
        if (is_static)
            check_numa_node(spec, item->value);
        DOC_EACH (limit, doc_get(item->value, "limits")) {
            const char *key = arena_printf(spec->arena, "%" PRId64 ":%s", node, limit->key);
            const char *fault =
                doc_get(seen, key) ? "is given twice" : limit_fault(spec, limit, is_static);
            doc_set(seen, key, limit->value);
            if (fault)
                findings_error(spec->findings, CODE_RESERVATION, limit->origin,
                               "the reserved '%s' of NUMA node %" PRId64
                               " %s, and kubelet would exit",
                               limit->key, node, fault);
            else if (text_equal(limit->key, "memory"))
                bytes += amount_of(limit->value);
            else if (is_static)
                findings_warn(
                    spec->findings, CODE_RESERVATION, limit->origin,
                    "the static memory manager wants no '%s' reserved, since kubeReserved "
                    "can have none, so kubelet will exit",
                    limit->key);
        }
    }
    return bytes;
}

static void check_memory_manager(Spec *spec, double total_bytes, bool is_percentage) {
    bool is_static = field_is(spec, "memoryManagerPolicy", "Static") &&
                     kubelet_gate_is_on(spec, "MemoryManager");
    size_t errors = findings_errors(spec->findings);
    const Doc *list = NULL;
    double bytes = read_reservations(spec, &list) ? check_reservations(spec, list, is_static) : 0;
    if (!is_static || findings_errors(spec->findings) > errors)
        return;

    if (!list || bytes == 0)
        findings_error(spec->findings, CODE_RESERVATION, field(spec, "memoryManagerPolicy")->origin,
                       "the static memory manager needs reservedMemory, or kubelet would exit");
    else if (is_percentage)
        findings_warn(spec->findings, CODE_RESERVATION, list->origin,
                      "the memory reserved for the static memory manager has to match a "
                      "percentage of the machine's memory to the byte, or kubelet will exit");
    else if (bytes != total_bytes)
        findings_warn(spec->findings, CODE_RESERVATION, list->origin,
                      "the memory reserved for the static memory manager is %s, but has to be %s, "
                      "so kubelet will exit",
                      quantity_format(spec->arena, bytes),
                      quantity_format(spec->arena, total_bytes));
    else
        return;
    findings_help(
        spec->findings,
        "it must equal kubeReserved + systemReserved + evictionHard's memory.available; "
        "give each as a quantity, since the default of the first follows the instance type");
}

static void check_memory(Spec *spec) {
    const Doc *threshold = memory_threshold(spec);
    bool is_percentage = threshold && text_ends_with(threshold->text, "%");
    double machine_bytes = (double)spec->facts->memory_mib * MIB;
    Sum sum = reserved(spec, "memory");
    add_term(&sum, threshold);
    if (is_percentage)
        sum.amount += machine_bytes * strtod(threshold->text, NULL) / 100;

    if (machine_bytes > 0 && sum.amount > machine_bytes) {
        findings_warn(spec->findings, CODE_RESERVATION, place_of(spec, sum.given),
                      "%.0f MiB of memory are reserved, but the machine has %" PRId64
                      " MiB, so kubelet will exit",
                      sum.amount / MIB, spec->facts->memory_mib);
        help_with_facts(spec, "memoryMiB");
    }
    check_memory_manager(spec, sum.amount, is_percentage);
}

/* From 1.30 kubelet wants a block of 65,536 user IDs for each pod. IDs have 32 bits, and the first
 * block is the host's. Up to 1.34 at least, idsPerPod makes no difference to this. */
static void check_user_ids(Spec *spec) {
    const Doc *max_pods = field(spec, "maxPods");
    if (spec->kubelet_minor >= 30 && doc_int(max_pods, 0) > UINT16_MAX)
        findings_error(
            spec->findings, CODE_RESERVATION, place_of(spec, max_pods),
            "kubelet has user IDs for at most %d pods, and would exit over a larger maxPods",
            UINT16_MAX);
}

void kubelet_reservations_check(Spec *spec) {
    check_cpus(spec);
    check_memory(spec);
    check_user_ids(spec);
}

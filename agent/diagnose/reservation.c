/* kubelet exits with "invalid Node Allocatable configuration" if it is to reserve more of a
 * resource than the machine has. It says the same when it has failed to measure the resource, and
 * took it for 0.
 *
 * That happens to ephemeral-storage on tmpfs. cAdvisor lists the mounts once, and picks any mount
 * of the right device. If that was a temporary mount of containerd's, it is gone when cAdvisor
 * measures it. The next start works, so a reservation is only blamed if the capacity is above 0. */

#include <stdlib.h>

#include "rules.h"

/* Go prints a quantity as "{{DIGITS EXPONENT} {<nil>} ...". It has a pointer there if the number is
 * huge. */
static bool read_quantity(const char *text, const char *label, double *ret_amount) {
    const char *start = strstr(text, label);
    if (!start || !(start = text_after(start + strlen(label), "{{")))
        return false;
    char *end;
    double amount = (double)strtoll(start, &end, 10);
    long exponent = strtol(end, &end, 10);
    if (!text_after(end, "} {<nil>}") || exponent < -9 || exponent > 18)
        return false;
    for (; exponent; exponent += exponent < 0 ? 1 : -1)
        amount = exponent < 0 ? amount / 10 : amount * 10;
    *ret_amount = amount;
    return true;
}

/* `text` is about one resource, and starts with its name in quotes. */
static const Problem *read_resource(Arena *arena, const char *text) {
    const char *name = text + strspn(text, "\\\"");
    size_t name_size = strspn(name, TEXT_ALNUM "-");
    double reserved, capacity;
    if (!name_size || name_size > 40 || !read_quantity(text, "capacity of ", &capacity))
        return NULL;

    /* kubelet 1.29 prints what would be left in the place of the capacity. */
    if (read_quantity(text, "has an allocatable of ", &reserved))
        capacity += reserved;
    else if (!read_quantity(text, "has a reservation of ", &reserved))
        return capacity > 0 ? problem_new(arena, PROBLEM_KUBELET_RESERVATION,
                                          "kubelet is to reserve more than the machine has of %.*s",
                                          (int)name_size, name)
                            : NULL;
    if (capacity <= 0 || reserved <= capacity)
        return NULL;
    return problem_new(arena, PROBLEM_KUBELET_RESERVATION,
                       "kubelet is to reserve more than the machine has of %.*s: %.15g, of %.15g",
                       (int)name_size, name, reserved, capacity);
}

const Problem *read_reservation(Arena *arena, const char *line) {
    static const char mark[] = "Resource ";
    const Problem *problem = NULL;
    for (const char *at = strstr(line, mark), *next; at && !problem; at = next) {
        at += strlen(mark);
        next = strstr(at, mark);
        problem = read_resource(arena, next ? arena_copy(arena, at, (size_t)(next - at)) : at);
    }
    return problem;
}

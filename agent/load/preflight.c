#include "preflight.h"

#include <netinet/in.h>
#include <unistd.h>

#include "nodeboot/base/address.h"
#include "nodeboot/base/encoding.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/host/health.h"
#include "nodeboot/spec/kubeadm.h"

enum { KUBELET_PORT = 10250 };

/* kubeadm's own name for the check, which --ignore-preflight-errors takes. */
static bool ignores_file(Arena *arena, const Spec *spec, const char *kind, const char *path) {
    return kubeadm_ignores(spec,
                           arena_printf(arena, "%s-%s", kind, text_replace(arena, path, "/", "-")));
}

static bool share_a_key(Arena *arena, const char *one, const char *other) {
    Strings pins = pem_pins(arena, bytes_of(one)), others = pem_pins(arena, bytes_of(other));
    VECTOR_EACH (pin, &pins) {
        if (strings_contain(&others, *pin))
            return true;
    }
    return false;
}

/* kubelet writes its kubeconfig before it has a certificate, so only the two together count. */
const Problem *preflight_check_joined(Arena *arena, const Spec *spec, bool *ret_has_joined) {
    const char *path = kubeadm_setting(spec, "caCertPath"), *own = disk_read_text(arena, "", path),
               *clusters = kube_pem(arena, spec_text(spec, SETTING_CA));
    bool has_hashes = doc_count(doc_get(spec_get(spec, SETTING_KUBEADM_JOIN), "caCertHashes"));
    if (!own || !disk_exists("", PATH_KUBEADM_KUBECONFIG) ||
        !disk_exists("", kube_issued_certificate(arena, spec)))
        return NULL;
    *ret_has_joined = clusters ? share_a_key(arena, own, clusters)
                               : has_hashes && !kubeadm_pin_mismatch(arena, spec, bytes_of(own));
    if (*ret_has_joined || !(clusters || has_hashes) ||
        ignores_file(arena, spec, "FileAvailable", PATH_KUBEADM_KUBECONFIG))
        return NULL;
    return problem_new(
        arena, PROBLEM_JOINED_ELSEWHERE,
        "this machine is a node already, and its %s is not the CA that this join is for", path);
}

/* kubeadm only looks if the endpoint is an address. */
static const Problem *check_forwarding(Arena *arena, const Spec *spec) {
    const char *endpoint = kubeadm_setting(spec, "endpoint"), *host;
    text_cut(arena, endpoint, ':', &host);
    const char *path = *endpoint == '['         ? "/proc/sys/net/ipv6/conf/default/forwarding"
                       : address_is_valid(host) ? "/proc/sys/net/ipv4/ip_forward"
                                                : NULL;
    return path && text_equal(disk_read_text(arena, "", path), "0") &&
                   !ignores_file(arena, spec, "FileContent", path)
               ? problem_new(arena, PROBLEM_FORWARDING_OFF,
                             "%s is 0, and kubeadm refuses to join so", path)
               : NULL;
}

/* A file that this attempt has written itself is not why it has failed. */
static const Problem *check_leftovers(Arena *arena, const Spec *spec, const JoinAttempt *attempt) {
    for (const char *const *path =
             STRINGS(PATH_KUBEADM_KUBECONFIG, PATH_KUBEADM_BOOTSTRAP_KUBECONFIG,
                     kubeadm_setting(spec, "caCertPath"));
         *path; path++) {
        uint64_t changed_usec = disk_changed_usec(*path);
        if (changed_usec && changed_usec < attempt->started_usec &&
            !ignores_file(arena, spec, "FileAvailable", *path))
            return problem_new(arena, PROBLEM_JOIN_LEFTOVERS,
                               "%s is left from an earlier join, and kubeadm refuses to join so",
                               *path);
    }
    return NULL;
}

/* By connecting: binding the port, even for a moment, could make kubelet fail. */
static bool port_is_taken(void) {
    struct sockaddr_in address = {AF_INET, htons(KUBELET_PORT), {htonl(INADDR_LOOPBACK)}};
    struct timeval patience = {.tv_usec = 100 * USEC_PER_MSEC};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return false;
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
    bool is_taken = connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0;
    close(fd);
    return is_taken;
}

const Problem *preflight_check_machine(Arena *arena, const Spec *spec, const JoinAttempt *attempt) {
    const char *swap = host_read_health(arena).swap_device;
    if (swap && doc_bool(doc_get(spec->effective, "failSwapOn"), true) &&
        !kubeadm_ignores(spec, "Swap"))
        return problem_new(arena, PROBLEM_SWAP_ON,
                           "%s is in use as swap, and kubelet exits over that", swap);
    /* The wrapper sets forwarding, writes over leftovers, and restarts a kubelet that has the port.
     */
    if (attempt->is_by_wrapper)
        return NULL;
    const Problem *problem = check_forwarding(arena, spec);
    problem = problem ? problem : check_leftovers(arena, spec, attempt);
    if (!problem && !kubeadm_ignores(spec, "Port-10250") && port_is_taken())
        return problem_new(arena, PROBLEM_KUBELET_PORT,
                           "another program listens on kubelet's port, %d", KUBELET_PORT);
    return problem;
}

const char *preflight_own_uuid(Arena *arena) {
    const char *uuid = disk_read_text(arena, "", DMI "product_uuid");
    return uuid && *uuid ? uuid : NULL;
}

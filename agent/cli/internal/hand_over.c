#include "../client.h"
#include "internal.h"
#include "nodeboot/base/log.h"
#include "nodeboot/base/problem.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/load/sources.h"
#include "nodeboot/net/loop.h"

#define PATIENCE_USEC (600 * USEC_PER_SEC)

/* kubelet is ordered after this stage, so a call from within it cannot wait for kubelet. */
static bool is_in_early_cloud_init(Arena *arena) {
    const char *groups = disk_read_text(arena, "", "/proc/self/cgroup");
    return groups &&
           (strstr(groups, "/cloud-init.service") || strstr(groups, "/cloud-init-network.service"));
}

static bool has_lasting_problem(const Doc *status) {
    static const ProblemCode passing[] = {PROBLEM_METADATA_UNAVAILABLE, PROBLEM_AWS_UNAVAILABLE,
                                          PROBLEM_SCRIPT_FAILED, PROBLEM_HOST_INCOMPLETE};
    DOC_EACH (problem, doc_get(status, "problems")) {
        bool may_pass = false;
        ARRAY_EACH (code, passing)
            may_pass |= text_equal(doc_text_at(problem->value, "code"), problem_kind(*code)->code);
        if (!may_pass)
            return true;
    }
    return false;
}

ExitStatus internal_hand_over(const Invocation *invocation, const Inputs *inputs) {
    Arena *arena = invocation->arena;
    uint64_t deadline_usec = now_monotonic_usec() + PATIENCE_USEC;
    bool is_early = is_in_early_cloud_init(arena);
    Error error;

    /* The answer comes once the daemon has loaded the call. */
    const Doc *status = client_post(invocation, "/v1/call",
                                    json_write(arena, inputs_to_doc(arena, inputs), JSON_ONE_LINE),
                                    PATIENCE_USEC, &error);
    for (; status;
         status = client_next_status(invocation, arena, doc_int(doc_get(status, "revision"), -1),
                                     CLIENT_TIMEOUT_USEC, &error)) {
        bool has_started = doc_bool(doc_get(status, "upToDate"), false) &&
                           (is_early || !text_equal(doc_text_at(status, "phase"), "starting"));
        if (!has_started && !has_lasting_problem(status) && now_monotonic_usec() < deadline_usec)
            continue;

        status_print_findings(arena, stderr, status);
        log_info("%s", doc_text_at(status, "summary"));
        if (!has_started)
            status_print_problems(arena, stderr, status);
        return has_started ? EXIT_GOOD : EXIT_REFUSED;
    }
    return fail_cannot(error.message);
}

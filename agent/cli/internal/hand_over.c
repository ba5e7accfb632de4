/* A script's call of bootstrap.sh or nodeadm, on its way to the daemon. */

#include "../client.h"
#include "../systemd_question.h"
#include "internal.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/sources/sources.h"

#define PATIENCE_USEC (600 * USEC_PER_SEC)

/* kubelet is ordered after cloud-init's network stage, so a boothook's call cannot wait for
 * kubelet. The caller's cgroup does not tell the stage: from 24.3 on, cloud-init runs all stages in
 * cloud-init-main.service, and a stage's unit only has a job for as long as the stage lasts. */
static bool cloud_init_holds_kubelet(void) {
    static const char *const stages[] = {"cloud-init.service", "cloud-init-network.service"};
    SCOPED_ARENA Arena *arena = arena_new();
    UnitState states[COUNT_OF(stages)];
    Loop *loop;
    Error ignored; /* Without systemd there are no stages. */
    return loop_new(arena, &loop, &ignored) >= 0 &&
           ask_for_units(loop, stages, COUNT_OF(stages), states, &ignored) >= 0 &&
           (states[0].has_job || states[1].has_job);
}

static bool has_started(const Doc *status) {
    return status_is_up_to_date(status) && !text_equal(doc_text_at(status, "phase"), "starting");
}

ExitStatus internal_hand_over(const Invocation *invocation, const Inputs *inputs) {
    Arena *arena = invocation->arena;
    uint64_t deadline_usec = now_monotonic_usec() + PATIENCE_USEC;
    Error error;

    /* The answer comes once the daemon has loaded the call. */
    const Doc *status = client_post(invocation, "/v1/call",
                                    json_write(arena, inputs_to_doc(arena, inputs), JSON_ONE_LINE),
                                    PATIENCE_USEC, &error);
    if (!status)
        return fail_cannot(error.message);
    if (text_equal(doc_text_at(status, "mode"), "observe") && status_is_up_to_date(status))
        return fail_cannot(arena_printf(
            arena, "this is nodeboot's compatibility wrapper, and nodeboot only observes: %s",
            doc_text_at(status, "modeReason")));
    return internal_await_status(invocation,
                                 cloud_init_holds_kubelet() ? status_is_up_to_date : has_started,
                                 deadline_usec, true);
}

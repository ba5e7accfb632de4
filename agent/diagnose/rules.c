/* The rules, in the order of the chain. The first that matches is the cause, and any later one its
 * consequence. For each link, probes come before logs. */

#include "rules.h"

typedef struct {
    ProblemCode code;
    Test *test;                /* if NULL, a line of a log has to show it */
    unsigned patience_seconds; /* after kubelet's start, for what a healthy start passes through */
    HttpFault fault;           /* if set, only when the API server could not be reached this way */
} Rule;

static const Rule rules[] = {
    {PROBLEM_DISK_FULL, disk_is_full},
    {PROBLEM_SWAP_ON, swap_is_on},
    {PROBLEM_KERNEL_SETTINGS, sysctl_is_wrong},
    {PROBLEM_CGROUPS, cgroups_are_unfit},
    {PROBLEM_CGROUPS},

    {PROBLEM_CONTAINERD_STOPPED, containerd_is_stopped},
    {PROBLEM_CONTAINERD_CONFIG, containerd_config_is_flawed},
    {PROBLEM_CONTAINERD_CONFIG},
    {PROBLEM_CONTAINERD_UNKNOWN, containerd_has_exited},
    {PROBLEM_CONTAINERD_STUCK, containerd_is_stuck},
    {PROBLEM_CONTAINERD_NO_CRI, containerd_lacks_cri},
    {PROBLEM_CGROUP_DRIVER, drivers_differ},
    {PROBLEM_PAUSE_MISSING, pause_image_is_gone},
    {PROBLEM_PAUSE_PULL},

    {PROBLEM_KUBELET_STOPPED, kubelet_is_stopped},
    {PROBLEM_KUBELET_FLAG},
    {PROBLEM_KUBELET_CONFIG},
    {PROBLEM_KUBELET_RESERVATION},
    {PROBLEM_KUBELET_PORT},
    {PROBLEM_KUBELET_CRASH_LOOP, kubelet_crashes_when_ready},
    {PROBLEM_KUBELET_STUCK, kubelet_is_stuck},
    {PROBLEM_KUBELET_STARVED, kubelet_is_starved},
    {PROBLEM_KUBELET_HUNG, kubelet_is_silent},

    {PROBLEM_DNS_RESOLVER, resolver_is_down, 10, FAULT_NAME},
    {PROBLEM_DNS_NAME, describe_failure, 10, FAULT_NAME},
    {PROBLEM_PROXY_CREDENTIALS, describe_failure, 0, FAULT_PROXY_CREDENTIALS},
    {PROBLEM_PROXY_FAILED, describe_failure, 10, FAULT_PROXY},
    {PROBLEM_API_REFUSED, describe_failure, 10, FAULT_REFUSED},
    {PROBLEM_PROXY_UNUSED, proxy_is_unused, 10, FAULT_BLOCKED},
    {PROBLEM_API_BLOCKED, describe_blockage, 10, FAULT_BLOCKED},
    {PROBLEM_TLS_AUTHORITY, describe_failure, 0, FAULT_CERTIFICATE_AUTHORITY},
    {PROBLEM_TLS_NAME, describe_failure, 0, FAULT_CERTIFICATE_NAME},
    {PROBLEM_CLOCK_CERTIFICATE, describe_time, 0, FAULT_CERTIFICATE_DATES},
    {PROBLEM_API_UNKNOWN, api_fails, 15},
    {PROBLEM_CLOCK_TOKEN, clock_is_off},

    {PROBLEM_TOKEN_REFUSED, token_is_refused, 10},
    {PROBLEM_CERTIFICATE_REFUSED, certificate_is_refused},
    {PROBLEM_ROLE_UNMAPPED, role_is_refused, 10},
    {PROBLEM_CERTIFICATE_PENDING, certificate_is_pending, 15},
    {PROBLEM_NOT_A_NODE, user_is_no_node},
    {PROBLEM_WRONG_NODE_NAME, names_differ, 10}, /* The cloud's API may yet correct it. */
    {PROBLEM_FORBIDDEN_UNKNOWN, api_forbids, 15},
    /* kubelet also exits, after a minute or two, over any of the above. */
    {PROBLEM_KUBELET_UNKNOWN, kubelet_has_exited},
    {PROBLEM_NODE_DELETED, node_was_deleted, 15},
    {PROBLEM_NODE_NOT_REGISTERED, node_is_absent, 15},
    {PROBLEM_NO_HEARTBEAT, heartbeat_is_missing, 15},

    {PROBLEM_IMAGE_PULL, image_pull_fails},
    {PROBLEM_CNI_PERMISSION},
    {PROBLEM_CNI_ADDRESSES},
    {PROBLEM_CNI_MISSING, cni_is_missing, 15},
    {PROBLEM_CNI_FAILING, cni_is_crashing},
    {PROBLEM_CNI_FAILING, cni_is_slow, 120}, /* Its images have to be pulled. */
    {PROBLEM_NOT_READY_UNKNOWN, node_is_not_ready, 15},

    {PROBLEM_UNINITIALIZED, taint_lingers, 20},
    {PROBLEM_SERVING_CERTIFICATE, serving_certificate_is_pending, 20},
};

const char *clue_for(const Observations *seen, ProblemCode code) {
    ARRAY_EACH (clue, seen->clues) {
        if (*clue && (*clue)->code == code)
            return (*clue)->evidence;
    }
    return NULL;
}

/* A running kubelet logs many errors and carries on, so its log only counts once it has exited. */
static bool log_can_tell(const Observations *seen, ProblemCode code) {
    Link link = problem_kind(code)->link;
    return (link != LINK_KUBELET && link != LINK_PAUSE_IMAGE) || unit_is_down(&seen->kubelet.state);
}

static const char *try_rule(const Observations *seen, const Rule *rule) {
    if (rule->fault && rule->fault != seen->last_reply.fault)
        return NULL;
    if (rule->test)
        return rule->test(seen);
    return log_can_tell(seen, rule->code) ? clue_for(seen, rule->code) : NULL;
}

static const Problem *with_last_words(const Observations *seen, const Problem *problem) {
    Log log = problem_kind(problem->code)->link == LINK_CONTAINERD ? LOG_CONTAINERD : LOG_KUBELET;
    return problem_quoting(seen->arena, problem, "it logged", seen->last_words[log]);
}

/* Where the cause is known, our own sentence says it, and cannot let a secret slip. */
static bool needs_last_words(ProblemCode code) {
    return code == PROBLEM_CONTAINERD_UNKNOWN || code == PROBLEM_KUBELET_UNKNOWN ||
           code == PROBLEM_KUBELET_CRASH_LOOP;
}

static uint64_t patience_left_usec(const Observations *seen, const Rule *rule) {
    bool is_a_start = seen->has_units && seen->kubelet.crashes_in_a_row < CRASHES_FOR_A_LOOP &&
                      (!seen->was_healthy || problem_allows_ready(rule->code));
    uint64_t patience_usec = is_a_start ? rule->patience_seconds * USEC_PER_SEC : 0;
    return patience_usec > seen->kubelet.up_usec ? patience_usec - seen->kubelet.up_usec : 0;
}

static Verdict judge(const Observations *seen, bool wants_outage) {
    ARRAY_EACH (rule, rules) {
        Link link = problem_kind(rule->code)->link;
        if (seen->login_failure && link > LINK_KUBELET)
            return (Verdict){seen->login_failure};
        const char *evidence =
            wants_outage && problem_allows_ready(rule->code) ? NULL : try_rule(seen, rule);
        if (!evidence)
            continue;
        const Problem *problem = problem_copy(seen->arena, &(Problem){rule->code, evidence});
        return (Verdict){needs_last_words(rule->code) ? with_last_words(seen, problem) : problem,
                         patience_left_usec(seen, rule),
                         link <= LINK_KUBELET || (link == LINK_CNI && seen->lacks_network)};
    }
    return (Verdict){0};
}

Verdict diagnose_judge(const Observations *seen) {
    return judge(seen, false);
}

Verdict diagnose_outage(const Observations *seen) {
    return judge(seen, true);
}

const Problem *diagnose_programs(const Observations *seen) {
    ARRAY_EACH (rule, rules) {
        ProblemCode code = rule->code;
        bool is_failure = problem_kind(code)->link <= LINK_KUBELET &&
                          (!problem_allows_ready(code) || code == PROBLEM_KUBELET_CRASH_LOOP);
        const char *evidence = is_failure ? try_rule(seen, rule) : NULL;
        if (evidence && (code == PROBLEM_CONTAINERD_STOPPED || code == PROBLEM_KUBELET_STOPPED))
            return NULL;
        if (evidence)
            return with_last_words(seen, &(Problem){code, evidence});
    }
    return NULL;
}

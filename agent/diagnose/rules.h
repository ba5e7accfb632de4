/* The tests that rules.c has in its table. Each gives its evidence, or NULL. A test may assume that
 * the rows before it did not match. */
#pragma once

#include "nodeboot/diagnose/diagnose.h"

/* One crash, which systemd repairs in two seconds, is no problem unless we know its cause. */
enum { CRASHES_FOR_A_LOOP = 3 };

typedef const char *Test(const Observations *seen);

/* signs_machine.c */
Test disk_is_full, swap_is_on, sysctl_is_wrong, cgroups_are_unfit;
Test containerd_is_stopped, containerd_config_is_flawed, containerd_has_exited, containerd_is_stuck,
    containerd_lacks_cri, drivers_differ, pause_image_is_gone;
Test kubelet_is_stopped, kubelet_crashes_when_ready, kubelet_has_exited, kubelet_is_stuck,
    kubelet_is_starved, kubelet_is_silent;

/* signs_cluster.c */
Test describe_failure, resolver_is_down, proxy_is_unused, describe_blockage, describe_time,
    clock_is_off, api_fails;
Test token_is_refused, certificate_is_refused, role_is_refused, certificate_is_pending;
Test user_is_no_node, names_differ, api_forbids;

/* signs_node.c */
Test node_was_deleted, node_is_absent, heartbeat_is_missing, image_pull_fails, cni_is_missing,
    cni_is_crashing, cni_is_slow, node_is_not_ready;
Test taint_lingers, serving_certificate_is_pending;

/* reservation.c: what kubelet's line about its Node Allocatable shows, or NULL. */
const Problem *read_reservation(Arena *arena, const char *line);

/* What a log shows about this problem, or NULL. */
const char *clue_for(const Observations *seen, ProblemCode code);

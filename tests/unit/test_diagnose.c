/* The rules that the node harness cannot stage, or not within a test's time. */

#include "nodeboot/diagnose/diagnose.h"
#include "nodeboot/doc/yaml.h"
#include "support.h"

static Observations healthy(void) {
    UnitHistory running = {{"active", "running", "success"}, .up_usec = 30 * USEC_PER_SEC};
    return (Observations){arena,
                          &plan_of(node_config(""))->spec,
                          "",
                          .has_units = true,
                          .containerd = running,
                          .kubelet = running,
                          .has_serving_certificate = true};
}

static const char *judged(const Observations *seen) {
    Verdict verdict = diagnose_judge(seen);
    return !verdict.problem ? "none"
                            : arena_printf(arena, "%s%s: %s", verdict.early_by_usec ? "early " : "",
                                           problem_label(arena, verdict.problem->code),
                                           verdict.problem->evidence);
}

static Observations with_cni_pod(const char *waiting) {
    Observations seen = healthy();
    seen.node = yaml_built_in(
        arena, "node",
        "status: {conditions: [{type: Ready, status: 'False', message: NetworkPluginNotReady}]}");
    seen.pods = yaml_built_in(
        arena, "pods",
        arena_printf(arena,
                     "items: [{metadata: {name: proxy}}, {metadata: {name: cni, namespace: ns}, "
                     "spec: {volumes: [hostPath: {path: /opt/cni/bin}]},"
                     " status: {initContainerStatuses: [{image: i, state: {waiting: {%s}}}]}}]",
                     waiting));
    return seen;
}

TEST(a_cni_that_is_starting_gets_two_minutes) {
    Observations seen = with_cni_pod("reason: ContainerCreating");
    assert_contains(judged(&seen), "early node-not-ready/cni-failing");
    seen.kubelet.up_usec = 120 * USEC_PER_SEC;
    assert_string_equal(
        judged(&seen),
        "node-not-ready/cni-failing: the CNI's pod ns/cni has not set up the node's network");
}

TEST(a_node_that_was_healthy_has_no_patience_with_its_cni) {
    Observations seen = with_cni_pod("");
    seen.was_healthy = seen.lacks_network = true;
    assert_false(diagnose_judge(&seen).early_by_usec);
    assert_true(diagnose_outage(&seen).is_local);
}

TEST(a_full_disk_does_not_hide_that_the_node_is_down) {
    Observations seen = healthy();
    seen.host.full_disk = "/var/lib/kubelet";
    assert_null(diagnose_outage(&seen).problem);
    assert_null(diagnose_programs(&seen));
    seen.cri = CRI_SILENT;
    assert_contains(judged(&seen), "disk-full");
    assert_int_equal(diagnose_outage(&seen).problem->code, PROBLEM_CONTAINERD_STUCK);
}

TEST(the_programs_are_not_blamed_for_the_cluster_or_for_being_stopped) {
    Observations seen = healthy();
    seen.client = &(KubeClient){.endpoint = "https://api.example"};
    seen.last_reply = (HttpReply){"refused", .fault = FAULT_REFUSED};
    assert_null(diagnose_programs(&seen));
    seen.kubelet = (UnitHistory){{"failed", "failed", "exit-code", .exit_status = 1}};
    seen.last_words[LOG_KUBELET] = "its line";
    assert_string_equal(diagnose_programs(&seen)->evidence,
                        "kubelet.service exited with status 1; it logged: its line");
    assert_string_equal(diagnose_programs(&seen)->public_evidence,
                        "kubelet.service exited with status 1");
    seen.containerd.state = (UnitState){"inactive", "dead"};
    assert_null(diagnose_programs(&seen));
}

TEST(a_failed_pull_names_its_step_and_its_kind) {
    static const char *const cases[][2] = {
        {"failed to copy: httpReadSeeker: dial tcp: i/o timeout",
         "fails at a layer, on the network"},
        {"failed to resolve reference: 403 Forbidden", "fails at its manifest, by policy (403)"},
        {"failed to resolve reference: failed to authorize: 401 Unauthorized",
         "fails at its token, by policy (401)"},
    };
    ARRAY_EACH (row, cases) {
        Observations seen =
            with_cni_pod(arena_printf(arena, "reason: ErrImagePull, message: '%s'", (*row)[0]));
        assert_contains(judged(&seen), (*row)[1]);
    }
}

TEST(the_host_is_only_blamed_when_kubelet_fails) {
    Observations seen = healthy();
    seen.host = (HostHealth){.swap_device = "/swap", .missing_controller = "pids"};
    seen.clues[LOG_KUBELET] = diagnose_read_line(arena, LOG_KUBELET, "unknown flag: --x");
    assert_string_equal(judged(&seen), "none");
    seen.kubelet.state = (UnitState){"activating", "auto-restart", "exit-code"};
    assert_contains(judged(&seen), "kubelet-down/swap-on");
    seen.spec = &plan_of(node_config("kubelet: {flags: [--fail-swap-on=false]}"))->spec;
    assert_contains(judged(&seen), "kubelet-down/cgroups: the cgroup controller 'pids' is off");
    seen.host.missing_controller = NULL;
    assert_contains(judged(&seen), "kubelet-down/bad-flag");
}

TEST(a_unit_that_never_finishes_starting_is_stuck) {
    Observations seen = healthy();
    seen.kubelet =
        (UnitHistory){{"inactive", "dead", .has_job = true}, .busy_usec = UNIT_STUCK_USEC};
    assert_contains(judged(&seen), "kubelet-down/stuck");
    seen.containerd = seen.kubelet;
    assert_contains(judged(&seen), "containerd-down/stuck");
}

TEST(a_pause_image_from_a_registry_is_only_missed_once_its_pull_fails) {
    Observations seen = healthy();
    seen.missing_pause_image = "registry.example/pause:3";
    assert_string_equal(judged(&seen), "none");
    seen.clues[LOG_KUBELET] =
        diagnose_read_line(arena, LOG_KUBELET, "err=\"failed to get sandbox image");
    assert_contains(judged(&seen), "pause-image-missing");
}

TEST(a_refused_client_certificate_is_not_blamed_on_a_role_or_the_clock) {
    Observations seen = healthy();
    seen.client = &(KubeClient){.endpoint = "https://api.example",
                                .auth = AUTH_CLIENT_CERTIFICATE,
                                .certificate = "/client.pem"};
    seen.last_reply.status = 401;
    seen.clock_ahead_seconds = 999;
    assert_contains(judged(&seen), "api-server-unauthorized/certificate-refused");
}

#define QUANTITY(digits) "{{" digits "} {<nil>}  BinarySI}"
#define RESERVES(name, reserved, capacity)                                                         \
    "Resource \\\"" name                                                                           \
    "\\\" has a reservation of " QUANTITY(reserved) " but capacity of " QUANTITY(capacity) ". "
#define LEAVES(name, reserved, left)                                                               \
    "Resource \\\"" name                                                                           \
    "\\\" has an allocatable of " QUANTITY(reserved) ", capacity of " QUANTITY(left)

TEST(a_reservation_is_only_blamed_if_the_numbers_support_it) {
    static const char *const cases[][2] = {
        {RESERVES("memory", "9000 0", "4000 0"), "has of memory: 9000, of 4000"},
        {RESERVES("cpu", "2500 -3", "2000 -3"), "has of cpu: 2.5, of 2"},
        {RESERVES("ephemeral-storage", "1073741824 0", "0 0"), NULL},
        {RESERVES("ephemeral-storage", "1 9", "0 0") RESERVES("memory", "9 0", "4 0"), "of memory"},
        {LEAVES("memory", "9000 0", "-5000 0"), "has of memory: 9000, of 4000"},
        {LEAVES("ephemeral-storage", "1073741824 0", "-1073741824 0"), NULL},
        {"Resource \\\"memory\\\" has a reservation of {{0 0} {0xc000} } but capacity of " QUANTITY(
             "4 0"),
         "has of memory"},
        {"", NULL},
    };
    ARRAY_EACH (row, cases) {
        const Problem *problem = diagnose_read_line(
            arena, LOG_KUBELET,
            arena_printf(arena, "invalid Node Allocatable configuration. %s", (*row)[0]));
        assert_int_equal(problem != NULL, (*row)[1] != NULL);
        if (problem)
            assert_contains(problem->evidence, (*row)[1]);
    }
}

RUN_TESTS(CASE(a_node_that_was_healthy_has_no_patience_with_its_cni),
          CASE(a_full_disk_does_not_hide_that_the_node_is_down),
          CASE(the_programs_are_not_blamed_for_the_cluster_or_for_being_stopped),
          CASE(a_reservation_is_only_blamed_if_the_numbers_support_it),
          CASE(a_cni_that_is_starting_gets_two_minutes),
          CASE(a_failed_pull_names_its_step_and_its_kind),
          CASE(the_host_is_only_blamed_when_kubelet_fails),
          CASE(a_unit_that_never_finishes_starting_is_stuck),
          CASE(a_pause_image_from_a_registry_is_only_missed_once_its_pull_fails),
          CASE(a_refused_client_certificate_is_not_blamed_on_a_role_or_the_clock))

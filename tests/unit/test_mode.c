/* The table of docs/modes.md. */

#include "support.h"

#define JOIN "#!/bin/sh\nkubeadm join a.example:6443\n"
#define NODE_CONFIG                                                                                \
    "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {cluster: {name: demo}}\n"

typedef enum { KUBELET = 1, KUBEADM = 2, JOINED = 4, IGNITION = 8, BOOTED_BY_US = 16 } Signs;

static const Plan *plan_on(Signs signs, const char *setting, const char *user_data) {
    Facts *facts = ARENA_NEW(arena, Facts);
    *facts = facts_example(arena);
    facts->for_mode = (ModeFacts){.is_asked = true,
                                  .has_units = true,
                                  .has_kubelet = signs & KUBELET,
                                  .has_kubeadm = signs & KUBEADM,
                                  .has_kubeadms_files = signs & JOINED};
    facts->ignition_result = signs & IGNITION ? "/etc/.ignition-result.json" : NULL;
    facts->kubelet_may_run = signs & BOOTED_BY_US;
    Input inputs[] = {
        {INPUT_AGENT_SETTINGS, "settings", bytes_of(arena_printf(arena, "mode: %s", setting))},
        {INPUT_USER_DATA, "user-data", bytes_of(user_data)}};
    return plan_make(arena, &(Inputs){inputs, 2, 2}, facts, PURPOSE_BOOT, SCRIPTS_WILL_RUN);
}

TEST(each_node_gets_its_mode_and_a_reason) {
    static const struct {
        Signs signs;
        NodeMode mode;
        const char *setting, *user_data, *reason;
    } rows[] = {
        {KUBELET, NODE_IS_MANAGED, "auto", NODE_CONFIG, "no other program"},
        {KUBELET | KUBEADM, NODE_IS_MANAGED, "auto", NODE_CONFIG, "no other program"},
        {KUBELET | KUBEADM, NODE_IS_MANAGED, "auto", "#!/bin/sh\n" BOOTSTRAP, "no other program"},
        {KUBELET | KUBEADM, NODE_IS_OBSERVED, "auto", JOIN, "is for kubeadm"},
        {KUBELET | KUBEADM, NODE_IS_OBSERVED, "auto", "", "the image has kubeadm"},
        {KUBELET | KUBEADM | JOINED, NODE_IS_OBSERVED, "auto", "", "kubeadm join has run"},
        {0, NODE_IS_OBSERVED, "auto", JOIN, "is for kubeadm"},
        {KUBELET, NODE_JOINS_AS_KUBEADM, "auto", JOIN, "has no kubeadm"},
        {KUBELET | KUBEADM, NODE_JOINS_AS_KUBEADM, "manage", JOIN, "settings:1:7"},
        {KUBELET | IGNITION, NODE_IS_OBSERVED, "auto", "", "Ignition has"},
        {KUBELET | IGNITION, NODE_IS_MANAGED, "auto", NODE_CONFIG, "no other program"},
        {KUBELET, NODE_IS_OBSERVED, "observe", NODE_CONFIG, "settings:1:7"},
        {KUBELET | BOOTED_BY_US, NODE_IS_MANAGED, "observe", NODE_CONFIG, "the next boot"},
    };
    ARRAY_EACH (row, rows) {
        const Plan *plan = plan_on(row->signs, row->setting, row->user_data);
        assert_contains(plan->mode.reason, row->reason);
        assert_int_equal(plan->mode.kind, row->mode);
        assert_true(row->mode == NODE_IS_MANAGED || !plan->files.files.count);
    }
}

TEST(another_mode_is_refused) {
    assert_contains(all_findings(&plan_on(KUBELET, "watch", NODE_CONFIG)->findings),
                    "settings:1:7: error");
}

RUN_TESTS(CASE(each_node_gets_its_mode_and_a_reason), CASE(another_mode_is_refused))

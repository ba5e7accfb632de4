"""On a node that another program has booted, a fault gets the code that it has on one of ours."""

import json
import time

import pytest

from tests.node.faults import CNI, CNI_BACK, FAULTS, GOOD, RESTART
from tests.node.harness.trial_node import TrialNode
from tests.node.test_faults import PROMISED_SECONDS, label_of, with_props
from tests.node.test_reports import condition
from tests.support.waiting import until

NAMES = """swap kernel-settings containerd-stopped containerd-without-cri kubelet-stopped
    kubelet-flag kubelet-config reservation port-taken name-not-found wrong-port wrong-ca
    wrong-host-name certificate-out-of-date role-not-mapped role-mapped-as-a-user wrong-node-name
    token-expired no-cni cni-permission subnet-full""".split()
# What a daemon that manages would do by itself.
OWN_FIXES = {"kernel-settings": "/harness/set-sysctls"}


@pytest.fixture(scope="module")
def node(boot, authority):
    def customize(node):
        with_props(node)
        node.disk.path("/etc/nodeboot/node.d/20-imports.yaml").rename(
            node.disk.path("/etc/eks/nodeadm.d/20-imports.yaml"))

    # The real nodeadm has no bootstrap tokens.
    with boot(GOOD, customize, kind=TrialNode, nodeadm=None) as node:
        node.other_ca = authority.base64.encode()
        yield node


def take(node, steps):
    for step in steps:
        if isinstance(step, bytes):
            node.set_user_data(step.replace(b"${other_ca}", node.other_ca))
            assert node.write_files_again().returncode == 0
            node.run("sh", "-c", RESTART)
        elif isinstance(step, dict):
            node.change_instance(**step)
        else:
            node.run("sh", "-ec", step)


@pytest.mark.parametrize("name", [
    pytest.param(name, marks=pytest.mark.xdist_group(f"observed-faults-{index % 2}"))
    for index, name in enumerate(NAMES)])
def test_a_fault_has_the_same_code(node, name):
    fault = FAULTS[name]
    node.wait_well()
    before = len(node.problems_logged())
    try:
        take(node, fault.inject)
        injected = time.time()
        problem = until(f"a problem follows {name}", lambda: node.problems_logged()[before:], 60)[0]
        assert problem["label"] == fault.label and fault.evidence in problem["evidence"], problem
        assert problem["time"] - injected < PROMISED_SECONDS
        assert node.ask("/v1/status")["mode"] == "observe"
        if fault.doctor_sees_it:
            doctor = node.run("nodeboot", "doctor", "--json", check=False)
            assert label_of(json.loads(doctor.stdout)["problem"]) == fault.label
    finally:
        take(node, [OWN_FIXES.get(name, ""), *fault.fix, "systemctl start containerd", GOOD])


@pytest.mark.xdist_group("observed-faults-1")
def test_a_later_fault_is_followed_and_reported(node):
    node.wait_well()
    try:
        node.run("mv", CNI, f"{CNI}.off")
        until("the Node has the condition",
              lambda: condition(node).get("reason") == "NodeNotReadyCniMissing"
              and not node.ask("/v1/status")["ready"])
    finally:
        take(node, [CNI_BACK])

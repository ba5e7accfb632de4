"""Each fault gets its own code and no other, everywhere that a reason goes; then the node heals."""

import json
import os
import time

import pytest

from tests.node.faults import BLACK_HOLE, FAULTS, GOOD
from tests.node.harness import control_plane, private_network
from tests.node.harness.node import Node
from tests.node.harness.rootfs import NODE_IP
from tests.support import examples
from tests.support.waiting import until

PROMISED_SECONDS = 30
NODES = 4
BLOCKS_PER_DAEMON = 18


def with_props(node):
    private_network.add_proxy(node)
    node.authority.issue("expired", "/CN=expired", f"subjectAltName=IP:{NODE_IP}", days=-1)
    node.add_helper("impostors", "impostors", control_plane.PKI)
    node.disk.put("/etc/resolv.conf", "nameserver 127.0.0.2\n")
    node.disk.put("/etc/hosts", f"127.0.0.1 localhost\n{NODE_IP} node proxied.example\n")
    node.disk.put("/etc/harness-boot",
                  f"ip neighbour add {BLACK_HOLE} lladdr 02:00:00:00:00:99 dev eth0\n")
    node.disk.put("/etc/containerd/fault.toml", "")
    node.disk.put("/etc/nodeboot/node.d/20-imports.yaml", json.dumps({
        "apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig",
        "spec": {"containerd": {"config": 'imports = ["/etc/containerd/fault.toml"]'}}}))


@pytest.fixture(scope="module")
def node(boot, authority):
    with boot(GOOD, with_props) as node:
        node.other_ca = authority.base64.encode()
        node.console_at_start = 0
        yield node


def take(node, steps):
    for step in steps:
        if isinstance(step, bytes):
            node.set_user_data(step.replace(b"${other_ca}", node.other_ca))
            node.run("curl", "-sf", "-XPOST", "--unix-socket", node.SOCKET, "http://n/v1/reload")
        elif isinstance(step, dict):
            node.change_instance(**step)
        else:
            node.run("sh", "-ec", step)


def keep_the_console_talking(node):
    """A daemon goes quiet after 30 blocks, and a node may get any number of the faults."""
    if node.console()[node.console_at_start:].count("nodeboot: ==") > BLOCKS_PER_DAEMON:
        node.console_at_start = len(node.console())
        node.run("systemctl", "restart", "nodeboot")


def label_of(problem):
    return "/".join(filter(None, (problem["code"], problem["cause"])))


@pytest.mark.parametrize("name", [
    pytest.param(name, marks=pytest.mark.xdist_group(f"faults-{index % NODES}"))
    for index, name in enumerate(FAULTS)])
def test_a_fault_is_named_and_heals(node, name, record_property):
    fault = FAULTS[name]
    keep_the_console_talking(node)
    take(node, [GOOD])
    node.wait_well()
    before, console_before = len(node.problems_logged()), len(node.console())

    try:
        take(node, fault.inject)
        injected = time.time()
        problem = until(f"a problem follows {name}", lambda: node.problems_logged()[before:])[0]
        assert problem["label"] == fault.label and fault.evidence in problem["evidence"], problem
        record_property("seconds", round(problem["time"] - injected, 1))
        assert problem["time"] - injected < PROMISED_SECONDS

        until("the console has it",
              lambda: f"problem:  {fault.label}" in node.console()[console_before:])
        if fault.doctor_sees_it:
            assert [label_of(p) for p in node.ask("/v1/status")["problems"]] == [fault.label]
            assert fault.label in node.show("nodeboot", "StatusText")
            doctor = node.run("nodeboot", "doctor", "--json", check=False)
            assert label_of(json.loads(doctor.stdout)["problem"]) == fault.label
        assert {p["label"] for p in node.problems_logged()[before:]} == {fault.label}
    finally:
        take(node, fault.fix)
    node.wait_well()
    assert "SECRET" not in node.console() + node.journal("nodeboot")


@pytest.mark.parametrize("script, label, evidence", [
    (b"#!/bin/sh\nexit 7\n", "script-failed", "status 7"),
    (b"#!/bin/sh\ntrue\n", "script-no-call", "none called bootstrap.sh"),
])
@pytest.mark.xdist_group("script-faults")
def test_a_script_that_does_not_join_is_named_up_to_the_shutdown(boot, script, label, evidence):
    with boot(script, cluster=False) as node:
        assert evidence in node.wait_for_problem(label)["evidence"]
        node.run("systemctl", "stop", "nodeboot.socket", "nodeboot.service")
        doctor = node.run("nodeboot", "doctor", check=False)
        assert doctor.returncode == 1 and "error scripts" in doctor.stdout
        assert evidence in doctor.stdout
        assert node.show("nodeboot", "ActiveState") == "inactive"
        assert [problem["label"] for problem in node.problems_logged()] == [label]
        assert node.console().count(f"problem:  {label}") == 2


@pytest.mark.xdist_group("shutdown")
def test_the_last_words_are_the_reason_and_not_the_shutdown_itself(boot):
    def without_cni(node):
        node.disk.path("/etc/cni/net.d/10-test.conflist").unlink()

    with boot(GOOD, without_cni) as node:
        until("the CNI is missed", lambda: "cni-missing" in node.console())
        node.shut_down("poweroff")
        last_block = node.console().split("nodeboot: == ")[-1]
        assert "NOT READY (joining" in last_block and "at shutdown" in last_block
        assert "cni-missing" in last_block and "kubelet-down" not in node.console()


@pytest.mark.xdist_group("healthy")
def test_healthy_boots_show_no_problem_at_any_time(boot):
    dialects = list(examples.FILES)
    for number in range(int(os.environ.get("HEALTHY_BOOTS", 10))):
        user_data = examples.template(dialects[number % len(dialects)])
        with boot(user_data, Node.start_after_the_cluster) as node:
            node.wait_ready()
            until("doctor finds every link whole",
                  lambda: node.run("nodeboot", "doctor", check=False).returncode == 0)
            status = node.ask("/v1/status")
            assert status["problems"] == [] and node.problems_logged() == []
            assert "is Ready" in node.console() and "problem" not in node.console()
            assert [step["step"] for step in status["timeline"]][-1] == "ready"

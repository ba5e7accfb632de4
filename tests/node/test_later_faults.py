"""Faults that come to a node that has been Ready and quiet, with no restart to give them away.

With USUAL_INTERVAL=1 the node has the default settings and a quiet minute before each fault.
"""

import json
import os
import time

import pytest

from tests.node.faults import CNI, CNI_BACK, FREEZE, GOOD, RESTART, Fault
from tests.node.harness import control_plane
from tests.node.test_faults import label_of, take
from tests.support import examples
from tests.support.fake_ec2 import NODE_NAME
from tests.support.waiting import until

IS_USUAL = bool(os.environ.get("USUAL_INTERVAL"))
CERTIFICATE = "/var/lib/kubelet/pki/kubelet-client-current.pem"
LOCAL = {
    "no-cni": Fault("node-not-ready/cni-missing", "no CNI pod", [f"mv {CNI} {CNI}.off"],
                    [CNI_BACK]),
    "containerd-frozen": Fault("containerd-down/stuck", "does not answer", [f"{FREEZE} containerd"],
                               ["systemctl kill --signal=CONT containerd"]),
    "kubelet-frozen": Fault("kubelet-unresponsive/unknown", "health check", [f"{FREEZE} kubelet"],
                            ["systemctl kill --signal=CONT kubelet"]),
    "disk-full": Fault("disk-full", "/var/lib/containerd",
                       ["mount -t tmpfs -o size=16m small /var/lib/containerd",
                        "! cat /dev/zero >/var/lib/containerd/filler"],
                       ["umount --lazy /var/lib/containerd"]),
}
CLUSTER = {
    "role-not-mapped": Fault("api-server-unauthorized/role-not-mapped", "node-role",
                             [{"user": {}}], [{"user": None}]),
    "node-deleted": Fault("node-not-registered/deleted", NODE_NAME,
                          [f"kubectl delete node {NODE_NAME}"], [RESTART]),
    "api-server-down": Fault("api-server-unreachable/connection-refused", ":6443",
                             ["systemctl kill --signal=KILL kube-apiserver; "
                              "systemctl stop kube-apiserver"], ["systemctl start kube-apiserver"]),
    "certificate-expired": Fault(
        "api-server-unauthorized/certificate-refused", CERTIFICATE,
        [f"mv {CERTIFICATE} /run/good.pem; cat {control_plane.PKI}/expired.* >{CERTIFICATE}"],
        [f"mv /run/good.pem {CERTIFICATE}"]),
}


def customize(node):
    node.start_after_the_cluster()
    node.record_requests()
    node.authority.issue("expired", f"/O=system:nodes/CN=system:node:{NODE_NAME}",
                         "extendedKeyUsage=clientAuth", days=-1)
    if not IS_USUAL:
        node.disk.put("/etc/nodeboot/nodeboot.yaml.d/quick.yaml",
                      "healthCheck: {apiServerInterval: 3s}\n")


@pytest.fixture(scope="module")
def node(boot):
    with boot(GOOD, customize) as node:
        yield node


def wait_until_quiet(node):
    """Until its last three requests are health checks, and so the probes have ended."""
    node.wait_well()
    if IS_USUAL:
        return time.sleep(60)
    before = len(node.own_requests())
    until("only health checks are left", lambda: [
        request.endswith("?resourceVersion=0") for request in node.own_requests()[before:]
    ][-3:] == [True] * 3)


def readiness(node):
    """As each of the three tells it."""
    metrics, code = node.out("curl", "-s", "--unix-socket", node.SOCKET, "http://n/metrics",
                             "--next", "-so", "/dev/null", "-w", "%{http_code}", "--unix-socket",
                             node.SOCKET, "http://n/readyz").rsplit("\n", 1)
    return {node.ask("/v1/status")["ready"], "\nnodeboot_ready 1" in metrics, code == "200"}


def suffer(node, name):
    fault = (LOCAL | CLUSTER)[name]
    wait_until_quiet(node)
    before, kubelet = len(node.problems_logged()), node.show("kubelet", "InvocationID")
    try:
        take(node, fault.inject)
        injected = time.time()
        problem = until("a problem follows", lambda: node.problems_logged()[before:], 200)[0]
        assert problem["label"] == fault.label and fault.evidence in problem["evidence"], problem
        assert problem["time"] - injected < (30 if name in LOCAL else 150)
        # With a full disk the Node has the condition DiskPressure, and stays Ready.
        assert readiness(node) == {name == "disk-full"}
        assert [label_of(one) for one in node.ask("/v1/status")["problems"]] == [fault.label]
        assert name in LOCAL or node.show("kubelet", "InvocationID") == kubelet
    finally:
        take(node, fault.fix)
    cured = time.time()
    node.wait_well()
    print(f"{name}: named after {problem['time'] - injected:.0f} s, "
          f"cleared after {time.time() - cured:.0f} s")
    assert readiness(node) == {True}
    assert [one["label"] for one in node.problems_logged()[before:]] == [fault.label]
    assert fault.fix == [RESTART] or name == "kubelet-frozen" or node.show(
        "kubelet", "InvocationID") == kubelet
    verdict = json.loads(node.out("nodeboot", "why", "--json", stdin=node.console(), check=False))
    assert verdict["causes"] == {"none": 1}


@pytest.mark.parametrize("name", [
    pytest.param(name, marks=pytest.mark.xdist_group(f"later-faults-{index % 3}"))
    for index, name in enumerate([*LOCAL, *CLUSTER]) if name != "certificate-expired"])
def test_a_fault_is_named_and_clears(node, name):
    suffer(node, name)


@pytest.mark.xdist_group("later-faults-3")
def test_a_certificate_that_expires_and_an_api_server_that_restarts(boot):
    with boot(examples.template("bottlerocket-token"), customize) as node:
        suffer(node, "certificate-expired")

        node.disk.put("/etc/nodeboot/nodeboot.yaml.d/quick.yaml",
                      "healthCheck: {apiServerInterval: 3s}\n")
        node.run("nodeboot", "reload")
        wait_until_quiet(node)
        problems, since = node.problems_logged(), node.ask("/v1/status")["since"]
        before = len(node.own_requests())
        node.run("sh", "-c", "systemctl kill --signal=KILL kube-apiserver; "
                 f"sleep {16 if IS_USUAL else 5}; systemctl restart kube-apiserver")
        until("the probes have looked into it", lambda: any(
            "/leases/" in request for request in node.own_requests()[before:]))
        wait_until_quiet(node)
        assert (node.problems_logged(), node.ask("/v1/status")["since"]) == (problems, since)

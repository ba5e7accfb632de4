"""Why a kubeadm join fails: the same code whether the real kubeadm joins, or nodeboot does."""

import time
from typing import NamedTuple

import pytest

from tests.node.harness.control_plane import PKI
from tests.node.harness.kubeadm_node import NAME, KubeadmNode
from tests.node.harness.rootfs import NODE_IP
from tests.node.test_kubeadm import assert_token_is_nowhere
from tests.support import kubeadm
from tests.support.waiting import until

WRONG_PIN = "sha256:" + "0" * 64
NO_RIGHTS = "other0.0123456789abcdef"
CONTAINERD_CONFIG = "/etc/containerd/config.toml"
A_READY_NODE = (f"""echo '{{"apiVersion": "v1", "kind": "Node", "metadata": {{"name": "{NAME}"}},"""
                """ "status": {"conditions": [{"type": "Ready", "status": "True"}]}}' |"""
                " kubectl create --validate=false --filename=-")


class Fault(NamedTuple):
    label: str
    evidence: str
    join: dict = {}
    inject: str = ""
    fix: str = ""
    seconds: int = 10
    stops_the_wrapper: bool = True
    wrappers_label: str = ""  # if it finds the fault before kubelet does


FAULTS = {
    "token-expired": Fault("discovery-failed/token-expired", "stale0",
                           {"token": f"stale0.{kubeadm.SECRET}"}),
    "wrong-secret": Fault("discovery-failed/wrong-token-secret", kubeadm.TOKEN[:6],
                          {"token": f"{kubeadm.TOKEN[:6]}.0123456789abcdef"}),
    "wrong-pin": Fault("discovery-failed/wrong-ca-hash", "sha256:", {"pin": WRONG_PIN}),
    "nothing-listens": Fault("api-server-unreachable/connection-refused", ":6444",
                             {"endpoint": f"{NODE_IP}:6444"}),
    "black-hole": Fault("api-server-unreachable/blocked", "192.0.2.99",
                        {"endpoint": "192.0.2.99:6443"},
                        "ip neighbour replace 192.0.2.99 lladdr 02:00:00:00:00:99 dev eth0"),
    "name-not-in-the-certificate": Fault("api-server-unreachable/wrong-host-name", "127.0.0.1",
                                         {"endpoint": "127.0.0.1:6443"}),
    "token-without-rights": Fault("discovery-failed/token-forbidden", "kubeadm-config",
                                  {"token": NO_RIGHTS}),
    "nothing-approves": Fault("no-client-certificate/not-issued", "client certificate", seconds=30,
                              inject="systemctl stop kube-controller-manager",
                              fix="systemctl start kube-controller-manager"),
    "name-taken": Fault("node-name-taken", NAME, inject=A_READY_NODE),
    "half-joined": Fault("already-joined/leftovers", "ca.crt", stops_the_wrapper=False,
                         inject=f"install -D {PKI}/ca.crt /etc/kubernetes/pki/ca.crt"),
    "forwarding-off": Fault("ip-forwarding-off", "ip_forward", stops_the_wrapper=False,
                            inject="echo 0 >/proc/sys/net/ipv4/ip_forward",
                            fix="echo 1 >/proc/sys/net/ipv4/ip_forward"),
    "containerd-stopped": Fault("containerd-down/stopped", "containerd", seconds=30,
                                inject="systemctl stop containerd",
                                fix="systemctl start containerd"),
    "containerd-without-cri": Fault(
        "containerd-down/no-cri", "CRI", seconds=30,
        inject=f"""sed -i '1a disabled_plugins = ["io.containerd.grpc.v1.cri"]' {CONTAINERD_CONFIG}
                   systemctl restart containerd""",
        fix=f"sed -i 2d {CONTAINERD_CONFIG}; systemctl restart containerd"),
    "swap": Fault("kubelet-down/swap-on", "/dev/sdz", seconds=30,
                  inject="echo '/dev/sdz partition 1024 0 -2' >>/run/swaps",
                  fix="echo Filename >/run/swaps"),
    "kubelet-flag": Fault("kubelet-down/bad-flag", "--bogus", seconds=30,
                          wrappers_label="user-data-invalid",
                          inject="echo KUBELET_EXTRA_ARGS=--bogus >/etc/default/kubelet",
                          fix=": >/etc/default/kubelet"),
}


@pytest.fixture(scope="module", params=[
    pytest.param(has_kubeadm, id=name, marks=pytest.mark.xdist_group(f"kubeadm-{name}"))
    for name, has_kubeadm in (("observe", True), ("manage", False))])
def node(boot, request):
    with boot(None, kind=KubeadmNode, has_kubeadm=request.param) as node:
        node.wait_for_signature()
        node.create_token(NO_RIGHTS, "--groups=system:bootstrappers:other")
        node.wait_for_signature(NO_RIGHTS)
        yield node


def start_join(node, **changes):
    node.run("systemd-run", "--unit=join", "--collect", "sh", "-c",
             f"exec {node.join_command(**changes)}")


def start_afresh(node, fix=""):
    node.run("sh", "-ec", f"systemctl stop join nodeboot || true\n{fix}")
    node.reset()
    node.run("sh", "-c", "rm -f /run/nodeboot/kubeadm-call*; systemctl start nodeboot")


@pytest.mark.parametrize("name", FAULTS)
def test_a_join_that_fails_is_named(node, name, record_property):
    fault = FAULTS[name]
    label = fault.label if node.has_kubeadm else fault.wrappers_label or fault.label
    node.run("sh", "-ec", fault.inject)
    before, started = len(node.problems_logged()), time.time()
    try:
        start_join(node, **fault.join)
        if not node.has_kubeadm and not fault.stops_the_wrapper:
            node.wait_well()
            return
        problem = until(f"a problem follows {name}", lambda: node.problems_logged()[before:], 60)[0]
        assert problem["label"] == label and fault.evidence in problem["evidence"], problem
        record_property("seconds", round(problem["time"] - started, 1))
        assert problem["time"] - started < fault.seconds
        assert label in node.out("nodeboot", "doctor", check=False)
        assert_token_is_nowhere(node)
    finally:
        start_afresh(node, fault.fix)


def test_a_node_of_another_cluster_is_left_as_it_is(node):
    try:
        node.join()
        node.wait_well()
        kubelet = node.show("kubelet", "MainPID")
        result = node.run("sh", "-c", node.join_command(pin=WRONG_PIN), check=False)
        assert result.returncode == 1 and node.show("kubelet", "MainPID") == kubelet
        if not node.has_kubeadm:
            assert "already-joined/other-cluster" in result.stderr
            assert "nothing is changed" in node.join().stdout
    finally:
        start_afresh(node)

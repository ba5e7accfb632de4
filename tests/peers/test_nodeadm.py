"""nodeboot diff, after the real nodeadm has read the same user data.

NODEADM names that program. CASES may name a directory with more inputs, each as NAME/user-data.
"""

import os
from pathlib import Path

import pytest

from tests.node.conftest import boot  # noqa: F401
from tests.node.harness.trial_node import REAL_NODEADM, TrialNode
from tests.node.test_trial import GOOD, diff
from tests.support.fake_ec2 import MAC

FIELD, FLAG = b"      maxPods: 58\n", b"      - %s\n"
CASES = {
    "example": GOOD,
    "odd-cidr": GOOD.replace(b"10.96.0.0/16", b"10.96.0.64/26").replace(b"clusterDNS", b"#"),
    "reserved-cpus": GOOD + FLAG % b"--reserved-cpus=0",
    "removed-flag": GOOD + FLAG % b"--container-runtime=remote",
    "removed-gate": GOOD.replace(FIELD, FIELD + b"      featureGates: {CSIMigration: true}\n"),
    "unknown-field": GOOD.replace(FIELD, FIELD + b"      maxPodz: 1\n"),
    "quoted-number": GOOD.replace(b"maxPods: 58", b"maxPods: '58'"),
    "dns-flag": GOOD + FLAG % b"--cluster-dns=10.0.0.1,10.0.0.2",
} | {path.parent.name: path.read_bytes() for path in sorted(
    Path(os.environ["CASES"]).glob("*/user-data") if "CASES" in os.environ else ())}
WRITTEN = ("/etc/kubernetes /etc/eks/kubelet /etc/containerd /var/lib/kubelet/*kubeconfig "
           "/etc/systemd/system/*.d/environment.conf /etc/systemd/system.conf.d/environment.conf")
IPV6 = {f"network/interfaces/macs/{MAC}/ipv6s": "2001:db8::10"}


def customize(node):
    node.disk.add_service("systemd-resolved", "exec", ["sleep infinity"])


@pytest.fixture(scope="module")
def node(boot, require):  # noqa: F811
    require(not REAL_NODEADM and "NODEADM does not name the real nodeadm")
    with boot(GOOD, customize, kind=TrialNode, cluster=False, more_items=IPV6) as node:
        node.run("systemctl", "stop", "nodeboot.socket", "nodeboot", "nodeadm-run", "kubelet")
        # Its containerd config has schema 2, which nodeadm cannot merge with one that has 3.
        node.disk.put("/etc/eks/nodeadm.d/10-container.yaml",
                      "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n")
        yield node


@pytest.mark.parametrize("containerd", ["1.7.27", "2.1.4"])
def test_no_difference_is_unexplained(node, containerd):
    node.disk.put("/etc/eks/containerd-version.txt", f"containerd containerd v{containerd} abc\n")
    results = {}
    for name, user_data in CASES.items():
        node.run("sh", "-c", f"rm -rf {WRITTEN}; systemctl daemon-reload")
        node.set_user_data(user_data)
        written = node.write_files_again()
        print(name, written.stderr.splitlines()[-1:])
        if written.returncode == 0:
            results[name] = diff(node)
            print(name, results[name])
    print(f"nodeadm accepts {len(results)} of {len(CASES)}")
    assert "example" in results
    # nodeadm also writes what kubelet then exits over, and nodeboot refuses that.
    assert {name: (problem, unexplained) for name, (problem, unexplained) in results.items()
            if unexplained or (problem and "would exit" not in problem["evidence"])} == {}

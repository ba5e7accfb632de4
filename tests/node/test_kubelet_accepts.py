"""What we render, before each version of the real kubelet. These tests need no root."""

import json
import subprocess

import pytest

from tests.support import examples, kubelet
from tests.support.build import NODEBOOT

# The Bottlerocket settings that reach kubelet's config, less two that 1.29 has behind a gate.
EVERYTHING = b"""
[settings.kubernetes]
allowed-unsafe-sysctls = ["net.core.somaxconn"]
cluster-domain = "example.local"
container-log-max-files = 3
container-log-max-size = "5Mi"
container-log-max-workers = 2
container-log-monitor-interval = "5s"
cpu-cfs-quota-enforced = false
cpu-manager-policy = "Static"
cpu-manager-policy-options = ["full-pcpus-only"]
cpu-manager-reconcile-period = "5s"
event-burst = 1
event-qps = 0
eviction-hard = {"memory.available" = "5%"}
eviction-max-pod-grace-period = 30
eviction-soft = {"nodefs.available" = "1Gi"}
eviction-soft-grace-period = {"nodefs.available" = "1m"}
fail-cgroup-v1 = false
ids-per-pod = 65536
image-gc-high-threshold-percent = "70"
image-gc-low-threshold-percent = 60
image-minimum-gc-age = "1m"
kube-api-burst = 2
kube-api-qps = 1
kube-reserved = {pid = "100"}
log-level = 3
max-parallel-image-pulls = 4
memory-manager-policy = "static"
memory-manager-reserved-memory.0 = {enabled = true, memory = "1Gi", hugepages-2Mi = "4Mi"}
pod-pids-limit = 100
provider-id = "test://a"
registry-burst = 2
registry-qps = 1
reserved-cpus = "0"
seccomp-default = true
shutdown-grace-period = "1m"
shutdown-grace-period-for-critical-pods = "10s"
single-process-oom-kill = true
system-reserved = {cpu = "10m"}
topology-manager-policy = "best-effort"
topology-manager-policy-options = {prefer-closest-numa-nodes = true}
topology-manager-scope = "pod"
"""
# Each of these would stop some version of kubelet if it were passed on as it stands.
TRAPS = b"""\
      - --container-runtime=remote --cloud-config=x --fail-cgroupv1=false --reserved-cpus 0
      - --feature-gates=KMSv2=false,SidecarContainers=false,Nope=true --fail-swap-on false
"""


def render(root, data, minor, authority):
    data = examples.fill(data, "https://127.0.0.1:1", authority.base64)
    subprocess.run([NODEBOOT, "render", "-", "--root", root, f"--kubelet-version=1.{minor}"],
                   input=data, check=True)


@pytest.mark.parametrize("minor", kubelet.MINORS)
@pytest.mark.parametrize("dialect, more", [
    ("nodeadm", TRAPS), ("bottlerocket", EVERYTHING), ("bottlerocket-token", b""), ("al2", b"")
], ids=["nodeadm-traps", "bottlerocket-everything", "bottlerocket-token", "al2"])
def test_kubelet_accepts_what_is_rendered(require, authority, tmp_path, minor, dialect, more):
    require(kubelet.obstacle())
    render(tmp_path, examples.template(dialect) + more, minor, authority)
    assert kubelet.objection(minor, tmp_path, authority.certificate) is None


def test_default_grace_periods_give_way_to_their_gate(require, authority, tmp_path):
    require(kubelet.obstacle())
    flag = b"      - --feature-gates=GracefulNodeShutdown=false\n"
    render(tmp_path, examples.template("nodeadm") + flag, 34, authority)
    assert kubelet.objection(34, tmp_path, authority.certificate) is None


@pytest.mark.parametrize("change", [{"MaxPods": 1}, {"maxPods": -1}])
def test_the_check_can_fail(require, authority, tmp_path, change):
    require(kubelet.obstacle())
    render(tmp_path, examples.template("al2").replace(b"--max-pods=58", b""), 34, authority)
    path = tmp_path / "etc/kubernetes/kubelet/config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    assert kubelet.objection(34, tmp_path, authority.certificate)

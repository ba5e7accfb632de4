import json
import random
import subprocess
import tomllib

import pytest

from tests.support import examples
from tests.support.conversions import TARGETS, unnamed_differences

CALL = ("/etc/eks/bootstrap.sh demo --apiserver-endpoint https://api.example "
        "--b64-cluster-ca $CA --service-ipv4-cidr 10.96.0.0/16")


@pytest.fixture
def convert(nodeboot, authority):
    def run(text, *options, to="nodeadm"):
        data = text.replace("$CA", authority.base64).encode()
        result = nodeboot("convert", "-", "--to", to, *options, stdin=data)
        result.out = result.out.replace(authority.base64, "$CA")
        return result
    return run


def parts_of(mime):
    return [part.split("\n\n", 1)[1].strip() for part in mime.split("\n--BOUNDARY")[1:-1]]


def test_only_what_the_user_set_is_written_in_the_targets_idiom(convert):
    script = ("#!/bin/bash\nset -e\nL=a=1\n"
              f'{CALL} --kubelet-extra-args "--max-pods=9 --node-labels=$L"')
    result = convert(script, "--strict")
    assert (result.returncode, result.err, result.out) == (0, "", """\
apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec:
  cluster:
    name: demo
    apiServerEndpoint: https://api.example
    certificateAuthority: $CA
    cidr: 10.96.0.0/16
  kubelet:
    config:
      maxPods: 9
    flags:
    - --node-labels=a=1
""")
    assert convert(script, "--strict", to="bottlerocket").out == """\
[settings.kubernetes]
api-server = "https://api.example"
cluster-certificate = "$CA"
cluster-name = "demo"
max-pods = 9
cluster-dns-ip = "10.96.0.10"

[settings.kubernetes.node-labels]
a = "1"
"""


def test_other_lines_stay_in_order_with_what_they_need(convert):
    script = f"""#!/bin/bash
set -eu
WHO=world
ONLY_FOR_THE_CALL=--max-pods=9
greet() {{ echo "$1 $WHO"; }}
# The first step.
greet hello
# Join.
{CALL} \\
    --kubelet-extra-args $ONLY_FOR_THE_CALL 2>&1 | tee /var/log/join
greet goodbye
"""
    before, settings, after = parts_of(convert(script).out)
    assert "maxPods: 9" in settings and "# The first step." in before and "CALL" not in before
    assert [subprocess.check_output(["bash", "-c", part]) for part in (before, after)] == [
        b"hello world\n", b"goodbye world\n"]

    refused = convert(script, "--strict", to="bottlerocket")
    assert (refused.returncode, refused.out) == (1, "")
    assert "script is not carried over" in refused.err


def test_a_call_within_a_function_leaves_the_function_whole(convert):
    script, _ = parts_of(convert(f"#!/bin/bash\nmain() {{\n  echo a\n  {CALL} >/dev/null\n"
                                 "  echo b\n}\nmain\n").out)
    assert subprocess.check_output(["bash", "-c", script]) == b"a\nb\n"


@pytest.mark.parametrize("more, loss", [
    (" --kubelet-extra-args --node-labels=zone="
     "$(imds /latest/meta-data/placement/availability-zone)",
     "node.labels.zone is not carried over, since its value depends on the instance"),
    ("\ncfn-signal --exit-code $?", "$? is no longer the status of bootstrap.sh"),
    (" --pause-container-version 3.9", "containerd.pauseImageParts.version is not carried over"),
])
def test_a_loss_is_named_and_fails_strict(convert, more, loss):
    result = convert(f"#!/bin/bash\n{CALL}{more}\n")
    assert result.returncode == 0 and loss in result.err and "us-west" not in result.out
    report = json.loads(convert(f"#!/bin/bash\n{CALL}{more}\n", "--strict", "--json").out)
    assert (report["ok"], report["userData"]) == (False, None) and loss in str(report["losses"])


def test_a_bootstrap_token_cannot_become_a_node_config(nodeboot, example):
    result = nodeboot("convert", "-", "--to=nodeadm", stdin=example("bottlerocket-token"))
    assert "authentication.bootstrapToken is not carried over" in result.err
    assert "does not boot as it stands" in result.err and "0123456789abcdef" not in result.err


def test_volumes_are_carried_over_to_nodeadm_alone(convert):
    data = ("apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n"
            "  cluster: {name: demo, apiServerEndpoint: 'https://a', certificateAuthority: $CA}\n"
            "  instance: {storage: {volumes: [{device: /dev/b, mountTargets: [/a], fsType: ext4},\n"
            "                                 {device: /dev/c, mountTargets: [/b, /c]}]}}\n")
    assert " ".join(convert(data).out.split()).endswith(
        "volumes: - device: /dev/b fsType: ext4 mountTarget: /a "
        "- device: /dev/c mountTargets: - /b - /c")
    for target in ("al2", "bottlerocket"):
        assert "host.volumes is not carried over" in convert(data, to=target).err


NEWER_BOTTLEROCKET = {
    "kernel.hugepages.static.2Mi.count = '0:8,1:8'": "host.hugePages.2Mi",
    "kernel.hugepages.static.essential = true": "host.hugePagePolicy.essential",
    "kernel.hugepages.transparent.enabled = 'never'": "host.hugePagePolicy.transparent",
    "container-runtime.max-concurrent-unpacks = 4": "containerd.concurrentUnpacks",
    "container-runtime.concurrent-download-chunk-size = 4096": "concurrent_layer_fetch_buffer",
    "container-runtime-plugins.soci-snapshotter.parallel-pull-unpack."
    "concurrent-download-chunk-size = '8mib'": "containerd.sociTuning.concurrent_download",
    "ntp.time-servers.a = {address = 'a.example', directive = 'pool'}": "host.ntp.servers",
}


def test_bottlerockets_newer_settings_are_carried_over_or_named(convert):
    data = "\n".join(["[settings]", "kubernetes.cluster-name = 'demo'",
                      "container-runtime.snapshotter = 'soci'", *NEWER_BOTTLEROCKET])
    assert tomllib.loads(convert(data, to="bottlerocket").out) == tomllib.loads(data)
    for target in ("nodeadm", "al2"):
        said = convert(data, to=target).err
        assert [name for name in NEWER_BOTTLEROCKET.values() if name not in said] == []


def test_our_own_settings_keep_their_part(nodeboot, example):
    data = examples.with_own_settings(example("al2"), "clusterDNS: {append: 10.0.0.2}")
    parts = parts_of(nodeboot("convert", "-", "--to=nodeadm", stdin=data).out)
    assert parts[1] == "clusterDNS: {append: 10.0.0.2}" and "10.0.0.2" not in parts[0]


# The first set has a place in every dialect.
EVERYWHERE = {
    "maxPods": lambda r: r.randint(1, 250), "cpuCFSQuota": lambda r: r.random() < 0.5,
    "registryPullQPS": lambda r: r.randint(0, 50), "containerLogMaxSize": lambda r: "20Mi",
    "kubeReserved": lambda r: {"cpu": f"{r.randint(1, 900)}m", "memory": "1Gi"},
    "evictionHard": lambda r: {"memory.available": f"{r.randint(1, 20)}%",
                               "nodefs.available": "9%"},
    "allowedUnsafeSysctls": lambda r: r.sample(["net.*", "kernel.msg*"], r.randint(1, 2)),
    "clusterDomain": lambda r: r.choice(["on", "a.example"]), "podPidsLimit": lambda r: 4096,
}
SOMEWHERE = {"imageMaximumGCAge": lambda r: "9h", "featureGates": lambda r: {"MemoryQoS": True},
             "nodeLeaseDurationSeconds": lambda r: r.randint(20, 60)}
VALUES = ("", "true", "010", "1.10", "null", "a-b_c.d")


def generate(r, fields):
    config = {name: make(r) for name, make in fields.items() if r.random() < 0.5}
    if r.random() < 0.5:
        config["clusterDNS"] = r.sample(["169.254.20.10", "10.96.0.10", "10.96.0.11"], 2)
    flags = [f"--node-labels={r.choice(['', 'a.example/'])}k{n}={r.choice(VALUES)}"
             for n in range(r.randint(0, 3))]
    flags += [f"--register-with-taints={r.choice(['t', 'a.example/t'])}={r.choice(VALUES)}:"
              + r.choice(["NoSchedule", "NoExecute"]) for _ in range(r.randint(0, 3))]
    flags += r.sample(["--max-pods=77", "--v=3", "--kube-reserved=cpu=1"], r.randint(0, 2))
    if "featureGates" in fields:
        flags.append("--container-hints=" + "".join(
            "\\\\\\" + c if c in " \"'\\" else c for c in r.choices("a \"'\\%$`h", k=6)))
    return json.dumps({
        "apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig",
        "spec": {"cluster": {"name": "demo", "apiServerEndpoint": "https://api.example",
                             "certificateAuthority": "Q0E=",
                             "cidr": r.choice(["10.96.0.0/16", "fd00:1::/108"])},
                 "kubelet": {"config": config, "flags": flags}}}).encode()


@pytest.mark.parametrize("target", TARGETS)
def test_generated_specs_come_out_the_same_or_with_each_loss_named(nodeboot, target):
    r = random.Random(6)
    for _ in range(20):
        data = generate(r, EVERYWHERE)
        # By way of another dialect too, so that each is also a source.
        other = nodeboot("convert", "-", "--to", r.choice(TARGETS), stdin=data).stdout
        assert unnamed_differences(data, target) == unnamed_differences(other, target) == ([], 0)
        data = generate(r, EVERYWHERE | SOMEWHERE)
        assert unnamed_differences(data, target)[0] == [], data

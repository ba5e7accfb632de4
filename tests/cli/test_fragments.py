"""--partial: user data to which EKS or Karpenter adds the cluster."""

import json

import pytest

from tests.support.documents import FRAGMENTS, NODE_CONFIG, SCRIPT, TOML, mime

KUBELET = "kubelet.config."


@pytest.mark.parametrize("family, dialect", zip(FRAGMENTS, ("al2", "nodeadm", "bottlerocket")))
def test_a_fragment_needs_the_flag_and_then_passes(read, family, dialect):
    error, = read.findings(FRAGMENTS[family], severities=["error"])
    assert error["code"] == "no-cluster" and "--partial" in error["help"]
    report, = read.report(FRAGMENTS[family], "--partial", "--strict")["files"]
    assert (report["ok"], report["dialect"], report["cluster"]) == (True, dialect, None)
    for launcher in ("eks", "karpenter"):
        settings = read.settings(FRAGMENTS[family], f"--merged-by={launcher}")
        assert settings[KUBELET + "registryPullQPS"] == 20


@pytest.mark.parametrize("text", [*FRAGMENTS.values(), mime(SCRIPT, "text/x-shellscript"),
                                  mime(NODE_CONFIG, "application/node.eks.aws")])
def test_a_misspelt_setting_is_found(read, text):
    misspelt = text.replace("PullQPS", "PulQPS").replace("registry-qps", "registry-qsp")
    word = "PulQPS" if "PulQPS" in misspelt else "qsp"
    findings = read.findings(misspelt, "--partial")
    assert findings and all(word in misspelt.splitlines()[finding["line"] - 1]
                            and "did you mean" in finding["help"] for finding in findings)


@pytest.mark.parametrize("text, word, code, applies_to", [
    (NODE_CONFIG + "      maxPods: 29\n", "maxPods", "merge-override", "Karpenter"),
    (NODE_CONFIG + "      clusterDNS: [192.0.2.53]\n", "clusterDNS", "merge-override", "Karpenter"),
    (NODE_CONFIG + "    flags: [--register-with-taints=a:NoSchedule]\n", "flags", "merge-override",
     "Karpenter"),
    (TOML + "max-pods = 20\n", "max-pods", "merge-override", "Karpenter"),
    (TOML + "node-taints.a = ['b:NoSchedule']\n", "node-taints", "merge-override", "Karpenter"),
    (TOML + "image-maximum-gc-age = '9h'\n", "image-max", "unknown-setting", "Karpenter"),
    (TOML + "image-gc-low-threshold-percent = 9\n", "image-gc", "refused-at-launch", "Karpenter"),
    (SCRIPT.replace("registryPullQPS", "maxPods"), "maxPods", "merge-override", None),
    ("#!/bin/bash\necho 'export KUBELET_EXTRA_ARGS=--v=4' >/etc/more\n"
     "sed -i '/^set -o errexit/a source /etc/more' /etc/eks/bootstrap.sh\n", "export",
     "value-lost", None),
])
def test_what_the_merge_takes_away_is_a_warning(read, text, word, code, applies_to):
    findings = read.findings(text, "--partial")
    assert findings and all(word in text.splitlines()[each["location"]["line"] - 1]
                            for each in findings)
    assert {each["code"] for each in findings} == {code}
    if applies_to:
        assert [each["appliesTo"] for each in findings] == [applies_to]
        assert read.codes(text, "--merged-by=eks") == []


def test_the_cluster_is_the_launchers_to_name(read):
    findings = read.findings(NODE_CONFIG + "  cluster: {name: mine}\n", "--partial")
    assert {each["appliesTo"]: each["message"] for each in findings} == {
        "EKS": "cluster.name is added at launch, and this replaces it",
        "Karpenter": "cluster.name is lost at launch, since Karpenter sets its own"}


@pytest.mark.parametrize("launcher, instance_type, pods", [
    ("eks", "m5.large", 29), ("eks", "m5.4xlarge", 110), ("eks", "m5.24xlarge", 250),
    ("karpenter", "m5.4xlarge", 234)])
def test_each_launcher_has_its_own_max_pods(read, launcher, instance_type, pods):
    settings = read.settings(SCRIPT, "--merged-by", launcher, "--instance-type", instance_type)
    assert settings[KUBELET + "maxPods"] == pods


def test_commands_for_windows_come_before_the_call(read):
    report, = read.report("<powershell>\nNew-Item C:\\temp\n</powershell>\n", "--partial")["files"]
    assert (report["ok"], report["dialect"]) == (True, "windows")


@pytest.mark.parametrize("target", ["nodeadm", "bottlerocket", "al2"])
@pytest.mark.parametrize("text", [
    *FRAGMENTS.values(),
    SCRIPT + "sed -i 's/KUBELET_EXTRA_ARGS=$2/KUBELET_EXTRA_ARGS=\"$2 --node-labels=a=b\"/' "
             "/etc/eks/bootstrap.sh\n",
    NODE_CONFIG + "    flags: ['--node-labels=a=b']\n"])
def test_a_fragment_converts_to_a_fragment(nodeboot, read, text, target):
    result = nodeboot("convert", "--partial", "--json", "-", "--to", target, stdin=text.encode())
    fragment = json.loads(result.out)["userData"]
    for word in ("example", "cluster", "10.100.0", "max-pods", "maxPods"):
        assert word not in fragment
    settings = read.settings(fragment, "--partial")
    assert settings[KUBELET + "registryPullQPS"] == 20
    assert settings.get("node.labels.a") == ("b" if "a=b" in text else None)
    assert (KUBELET + "evictionHard.memory.available" in settings) or (text, target) == (
        TOML, "bottlerocket")

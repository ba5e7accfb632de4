"""`diff A B`."""

import json

import pytest

from tests.support.documents import (FRAGMENTS, NODE_CONFIG, SCRIPT, TOML, cluster_config, encoded,
                                     mime, node_class)

IMPORT = ("mkdir -p /etc/containerd/config.d\nprintf '[debug]\\nlevel = \"warn\"\\n' "
          ">/etc/containerd/config.d/a.toml\n")


@pytest.fixture
def diff(nodeboot, tmp_path):
    def run(a, b, *options):
        for name, data in (("a", a), ("b", b)):
            (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        result = nodeboot("diff", "a", "b", *options)
        report = json.loads(nodeboot("diff", "a", "b", "--json", *options).out)
        assert report["ok"] == (result.returncode == 0)
        result.report = report
        result.set = {each["key"]: each for each in report["differences"] if not each["default"]}
        return result
    return run


def test_the_same_node_in_other_words_is_the_same(diff, example):
    result = diff(example("nodeadm"), json.dumps(encoded(example("nodeadm") + b"# Hello.\n")))
    assert (result.returncode, result.out) == (0, "The nodes are the same.\n")
    assert diff(NODE_CONFIG + "      syncFrequency: 1m\n",
                NODE_CONFIG.replace("      registryPullQPS: 20", "      syncFrequency: 60s")
                + "    flags: [--registry-qps=20]\n", "--partial").returncode == 0


def test_a_change_has_the_origin_of_each_side(diff):
    result = diff(node_class("al2023", NODE_CONFIG),
                  node_class("al2023", NODE_CONFIG.replace("20", "30"), "kubelet: {maxPods: 9}\n"))
    assert (result.returncode, result.out) == (1, """\
--- a
+++ b
kubelet.config.maxPods
  - 29  (Karpenter)
  + 9  (b:9:22)
kubelet.config.registryPullQPS
  - 20  (a:15:28)
  + 30  (b:16:28)
2 differences in what is set, and 0 of defaults.
""")
    assert result.set["kubelet.config.maxPods"]["a"] == {
        "value": "29", "origin": "Karpenter", "default": True}


@pytest.mark.parametrize("a, b", [
    *((SCRIPT, other) for other in list(FRAGMENTS.values())[1:]),
    (SCRIPT + "sysctl -w vm.swappiness=1\n",
     TOML + "[settings.kernel.sysctl]\n'vm.swappiness' = '1'\n"),
    (SCRIPT + IMPORT, NODE_CONFIG + "  containerd: {config: 'debug.level = \"warn\"'}\n")])
def test_across_dialects_only_the_defaults_differ(diff, a, b):
    result = diff(a, b, "--partial")
    assert (result.returncode, result.set, result.report["onlyDefaults"]) == (1, {}, True)
    assert result.out.endswith(" differences, only of defaults.\n") and "(a default)" in result.out


@pytest.mark.parametrize("text, key", [
    (SCRIPT + "yum install -y tool-X\n", "scripts.run.yum"),
    (SCRIPT + 'tool "$(other)" X\n', "scripts.run.tool"),
    (SCRIPT + "echo X >/etc/motd\n", "scripts.write./etc/motd"),
    (SCRIPT + "sysctl -w vm.swappiness=X\n", "host.sysctls.vm.swappiness"),
    ("#!/usr/bin/python3\nprint(X)\n", "scripts.unread"),
    ("#cloud-config\npackages: [tool-X]\n", "scripts.cloud-config.packages"),
    (mime("Version X.", "text/x-other"), "scripts.unread"),
    (NODE_CONFIG + "  instance: {environment: {kubelet: {A: 'X'}}}\n",
     "host.environment.kubelet.A"),
    (TOML + "[settings.kubernetes.node-labels]\na = 'X'\n", "node.labels.a"),
])
def test_no_change_is_missed(diff, text, key):
    def with_digit(digit):
        return text.replace("X", digit)
    assert list(diff(with_digit("1"), with_digit("2"), "--partial").set) == [key]


def test_a_secret_that_changes_is_a_difference_and_is_hidden(diff):
    text = (mime(NODE_CONFIG + "  instance: {environment: {kubelet: {A: S3CR3T1}}}\n",
                 "application/node.eks.aws"),
            SCRIPT + "tool -p S3CR3T1\necho S3CR3T1 >/etc/key\n")
    for each in text:
        result = diff(each, each.replace("T1", "T2"), "--partial")
        assert result.set and "S3CR3T" not in result.out + result.err + json.dumps(result.report)


def test_resources_are_paired_by_name(diff):
    def classes(**families):
        return "---\n".join(node_class(family, name=name) for name, family in families.items())
    result = diff(classes(same="al2", moved="al2", gone="al2"),
                  classes(new="al2", moved="al2023", same="al2"))
    assert {(each["resource"], each["default"]) for each in result.report["differences"]} == {
        ("EC2NodeClass/moved", True), ("EC2NodeClass/gone", False), ("EC2NodeClass/new", False)}


def test_another_instance_type_is_a_difference(diff):
    result = diff(cluster_config("instanceType: m5.large\n"),
                  cluster_config("instanceType: m5a.large\n"))
    assert result.set["machine.instanceType"]["b"]["value"] == "m5a.large"


def test_a_refused_file_is_not_called_the_same(diff):
    result = diff(NODE_CONFIG, NODE_CONFIG)
    assert result.returncode == 1 and result.report["refused"] and "--partial" in result.err


def test_convert_ends_with_the_difference(nodeboot, example):
    result = nodeboot("convert", "-", "--to=nodeadm", stdin=example("al2"))
    assert "--- <stdin>\n+++ the result\n" in result.err and "(a default)" not in result.out
    assert result.err.endswith(" differences, only of defaults.\n")

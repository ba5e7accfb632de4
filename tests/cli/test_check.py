import base64
import gzip
import json
import os
import pty

import pytest

from tests.support import examples

MISTAKES = b"""\
apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec:
  cluster:
    nmae: demo
  kubelet:
    config:
      maxPods: lots
"""


@pytest.mark.parametrize("dialect", examples.FILES)
def test_the_examples_pass_strictly(nodeboot, example, dialect):
    result = nodeboot("check", "--strict", "-", stdin=example(dialect))
    assert (result.returncode, result.err) == (0, "")
    assert result.out.startswith("<stdin>: ok: no warnings")


def test_every_finding_is_shown_as_a_compiler_would(nodeboot, tmp_path):
    (tmp_path / "node.yaml").write_bytes(MISTAKES)
    result = nodeboot("check", "node.yaml")
    assert result.returncode == 1
    assert result.out.startswith("node.yaml: refused: 2 errors, 1 warning\n")
    assert result.err == """\
node.yaml:4:3: error: the cluster's name is missing [no-cluster]
    4 |   cluster:
      |   ^~~~~~~
      = help: set spec.cluster.name; if this is a fragment, to which EKS or Karpenter adds the \
rest, use --partial
node.yaml:5:5: warning: unknown setting 'spec.cluster.nmae'; it is ignored [unknown-setting]
    5 |     nmae: demo
      |     ^~~~
      = help: did you mean 'name'?
node.yaml:8:16: error: maxPods must be a whole number, not 'lots' [wrong-type]
    8 |       maxPods: lots
      |                ^~~~
"""


def test_json_has_the_same_findings(nodeboot):
    result = nodeboot("check", "--json", "-", stdin=MISTAKES)
    report = json.loads(result.out)
    assert (result.returncode, result.err, report["ok"]) == (1, "", False)
    assert report["files"][0]["findings"][1] == {
        "code": "unknown-setting", "resource": None, "appliesTo": None,
        "location": {"file": "<stdin>", "line": 5, "column": 5},
        "machines": [{"instanceType": "m5.large", "kubeletVersion": "1.34.0",
                      "containerdVersion": "2.1.0", "mergedBy": None}],
        "severity": "warning", "source": "<stdin>", "part": None, "line": 5, "column": 5,
        "message": "unknown setting 'spec.cluster.nmae'; it is ignored",
        "help": "did you mean 'name'?"}


def test_colour_is_for_terminals(nodeboot):
    for variables, coloured in (({}, True), ({"NO_COLOR": "1"}, False)):
        ours, theirs = pty.openpty()
        result = nodeboot("check", "-", stdin=MISTAKES, stderr=theirs, env=variables)
        assert (b"\033[" in os.read(ours, 4096)) == coloured
        assert "\033" not in result.out
        os.close(ours)
        os.close(theirs)


def test_each_file_is_judged_and_the_worst_counts(nodeboot, example, tmp_path):
    (tmp_path / "good").write_bytes(example("al2"))
    (tmp_path / "warned").write_bytes(example("bottlerocket") + b"[settings]\nboot.x = 'hi'\n")
    assert nodeboot("check", "good", "warned").returncode == 0
    assert nodeboot("check", "--strict", "warned", "good").returncode == 1
    result = nodeboot("check", "missing", "good")
    assert result.returncode == 3 and "good: ok" in result.out


def test_the_kubelet_version_decides_which_flags_exist(nodeboot, example):
    data = example("nodeadm") + b"      - --keep-terminated-pod-volumes\n"
    assert nodeboot("check", "-", "--kubelet-version=1.30", stdin=data).err == ""
    assert "removed after 1.30" in nodeboot("check", "-", "--kubelet-version=1.31", stdin=data).err


def test_a_name_alone_is_enough_since_a_node_can_ask(nodeboot):
    result = nodeboot("check", "--strict", "-", stdin=b"#!/bin/sh\n/etc/eks/bootstrap.sh demo\n")
    assert result.returncode == 0 and "eks:DescribeCluster" in result.err


def test_more_labels_than_a_command_line_holds_are_refused(nodeboot, example):
    labels = ",".join(f"key{number}=v" for number in range(20000))
    data = example("nodeadm") + f"      - --node-labels={labels}\n".encode()
    result = nodeboot("check", "-", stdin=data)
    assert result.returncode == 1 and "kubelet cannot be started with 120" in result.err


def test_a_placeholder_ca_only_passes_render(nodeboot):
    data = examples.fill(examples.template("nodeadm"), "https://api.example", "Q0E=")
    assert nodeboot("check", "-", stdin=data).returncode == 1
    result = nodeboot("render", "-", "--root=out", stdin=data)
    assert result.returncode == 0 and "warning: the cluster's certificate authority" in result.err


@pytest.mark.parametrize("more", [
    b"  instance: {environment: {default: {A: [SECRET]}}}\n",
    b"  instance: {environment: {default: {A: x, A: SECRET}}}\n",
    b"  instance: {environment: {default: {HTTP_PROXY: 'http://me:SECRET@proxy' oops}}}\n",
    b"  containerd: {config: 'password = SECRET'}\n",
])
def test_an_excerpt_shows_no_secret(nodeboot, example, more):
    result = nodeboot("check", "-", stdin=example("nodeadm") + more)
    assert "<stdin>" in result.err and "SECRET" not in result.err


@pytest.mark.parametrize("data, message", [
    (b"", "is empty"),
    (b"hello there\n", "no dialect"),
    ("[settings]\nmotd =\u00a0'a'".encode(), "<stdin>:2:7: note: this is a no-break space"),
    (b"#" * (1 << 20) + b"#", "larger than 1 MiB"),
    (gzip.compress(b" " * (9 << 20)), "unpacks to more than 8 MiB"),
    (base64.b64encode(gzip.compress(b"kind: NodeConfig")[:-6]), "gzip data is damaged"),
    ("kind: NodeConfig".encode("utf-16"), "not as UTF-16"),
    (b"#include\nhttps://more.example/\n", "a list of URLs to include"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_unusable_input_is_refused_by_name(nodeboot, data, message):
    result = nodeboot("check", "-", stdin=data)
    assert result.returncode == 1 and message in result.err

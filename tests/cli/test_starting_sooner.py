"""The lists of images, labels from metadata, and the timeline. tests/node has the pulls."""

import json
import re
import subprocess
import time

import pytest

from tests.support import examples, manual
from tests.support.build import PROJECT

LABELS = manual.example("metadata-labels")


@pytest.fixture
def with_settings(example):
    return lambda settings: examples.with_own_settings(example("nodeadm"), settings)


def labels_of(start):
    environment = (start.root / "etc/eks/kubelet/environment").read_text()
    return dict(pair.split("=") for word in environment.replace('"', " ").split()
                if word.startswith("--node-labels=") for pair in word.split("=", 1)[1].split(","))


@pytest.mark.parametrize("settings", [
    manual.example("preload"), LABELS, "images: {preload: []}",
    "images: {preload: 'nginx, a/b_c__d--e.f:V_1.0-x, Host.example:5000/a, [::1]:5000/a'}",
    f"images:\r\n  preload:\r\n  - a.example/b:1@sha256:{'0' * 64}\r\n",
])
def test_good_settings_pass_and_survive_a_conversion(nodeboot, with_settings, settings):
    assert nodeboot("check", "--strict", "-", stdin=with_settings(settings)).returncode == 0
    result = nodeboot("convert", "--to=al2", "-", stdin=with_settings(settings))
    assert settings.split()[-1] in result.out
    assert "m5.large" not in result.out and "agent." not in result.err


@pytest.mark.parametrize("settings, message", [
    *((f"images: {{preload: ['{name}']}}", "not the name of an image")
      for name in ("https://a.example/b", "a.example/Upper", "a:", "a/", "a:${TAG}", "a@sha256:x")),
    (f"images: {{preloadAfterReady: [{', '.join(f'a{n}' for n in range(65))}]}}", "at most 64"),
    ("images: {preload: {a: b}}", "images.preload"),
    ("labels: {fromMetadata: {a: instancetype}}", "did you mean 'instanceType'"),
    ("labels: {fromMetadata: {a: 'tag:'}}", "nor tag:NAME"),
    ("labels: {fromMetadata: {a: meta-data/iam/security-credentials/role}}", "no item of metadata"),
    ("labels: {fromMetadata: {a: meta-data/../user-data}}", "no item of metadata"),
    ("labels: {fromMetadata: {'a b': zone}}", "not a valid key"),
    ("labels: {fromMetadata: {node-role.kubernetes.io/a: 'tag:A'}}", "may not give itself"),
    ("labels: {fromMetadata: [zone]}", "labels.fromMetadata"),
])
def test_a_wrong_setting_is_refused(nodeboot, with_settings, settings, message):
    result = nodeboot("check", "-", stdin=with_settings(settings))
    assert result.returncode == 1 and message in result.err


@pytest.mark.parametrize("state, is_read", [(None, True), ("kubeadm", True), ("observe", False)])
def test_read_ahead(tmp_path, state, is_read):
    wanted = ["usr/local/bin/containerd", "usr/bin/kubelet", "usr/bin/containerd-shim-runc-v2",
              "usr/sbin/runc", "etc/eks/image-credential-provider/a provider"]
    for name in (*wanted, "usr/bin/containerd", "etc/eks/image-credential-provider/config.json",
                 *["etc/nodeboot/switched-to"] * bool(state)):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{state}\n")
        (tmp_path / name).chmod(0o644 if name.endswith(".json") else 0o755)
    trace = subprocess.run(["strace", "-fqq", "-y", "--trace=read",
                            PROJECT / "packaging/libexec/read-ahead", tmp_path],
                           check=True, capture_output=True, text=True).stderr
    read = set(re.findall(f"read\\(\\d+<{tmp_path}/(.*?)>", trace)) - {"etc/nodeboot/switched-to"}
    assert read == (set(wanted) if is_read else set())


def test_labels_get_facts_items_and_tags(start, cloud, with_settings):
    cloud.user_data = with_settings(LABELS)
    cloud.more_items = {"tags/instance/Team": "search"}
    assert not start().wait_configured()["findings"]
    assert labels_of(start).items() >= {("example.com/type", "m5.large"),
                                        ("example.com/capacity", "spot"),
                                        ("example.com/team", "search")}


@pytest.mark.parametrize("tag, message", [
    (None, "is not in this instance's metadata"), ("Search team", "not valid for a label"),
    ("a,evil=1", "not valid for a label"), ("x" * 64, "not valid for a label")])
def test_a_tag_that_is_of_no_use_costs_only_its_label(start, cloud, with_settings, tag, message):
    cloud.user_data = with_settings(LABELS)
    cloud.more_items = {"tags/instance/Team": tag}
    finding, = start().wait_configured()["findings"]
    assert finding["severity"] == "warning" and message in finding["message"]
    assert {"example.com/team", "evil", "example.com/type"} & labels_of(start).keys() == {
        "example.com/type"}


def test_a_plain_label_wins(start, cloud):
    cloud.user_data = examples.with_own_settings(
        examples.STANDALONE + b'node-labels = {"example.com/type" = "plain"}\n',
        "labels: {fromMetadata: {example.com/type: instanceType}}")
    assert "also set to a plain value" in json.dumps(start().wait_configured()["findings"])
    assert labels_of(start)["example.com/type"] == "plain"


@pytest.mark.parametrize("seconds_before_boot, shows", [(12, True), (7200, False), (-2, False)])
def test_the_timeline_starts_at_a_launch_of_this_boot(start, cloud, nodeboot, seconds_before_boot,
                                                      shows):
    booted = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
    cloud.pending_time = time.strftime("%Y-%m-%dT%H:%M:%SZ",
                                       time.gmtime(booted - seconds_before_boot))
    daemon = start()
    steps = daemon.wait_configured()["bootSteps"]
    assert [step["step"] for step in steps] == ["launch"] * shows + ["metadata", "files"]
    drawn = nodeboot("status", "--timeline", "--socket", daemon.socket)
    assert drawn.returncode == 1 and "\nstill waiting " in drawn.out
    assert max(map(len, drawn.out.splitlines())) <= 100
    if shows:
        assert (steps[0]["startMs"], steps[0]["endMs"]) == (pytest.approx(-12500, abs=1500), 0)
        assert drawn.out.startswith("launch ")

"""What kubelet would exit over has a finding. tests/node puts the same rows to the real kubelet."""

import json

import pytest

from tests.support.kubelet_exits import EXITS, RUNS


@pytest.fixture
def findings(nodeboot, tmp_path):
    (tmp_path / "facts.json").write_text('{"cpus": 8, "memoryMiB": 16384}')

    def check(user_data, minor=34):
        result = nodeboot("check", "-", "--json", "--facts=facts.json",
                          f"--kubelet-version=1.{minor}", stdin=user_data)
        return [item for item in json.loads(result.out)["files"][0]["findings"]
                if item["severity"] != "note"]
    return check


@pytest.mark.parametrize("case", EXITS, ids=lambda case: case.ours)
def test_each_exit_has_one_finding(findings, authority, case):
    severity, words = case.ours.split(": ")
    [finding] = findings(case.user_data(authority), case.minor)
    assert finding["severity"] == severity and words in finding["message"] and finding["line"]


@pytest.mark.parametrize("case", RUNS, ids=range(len(RUNS)))
def test_what_kubelet_runs_with_has_none(findings, authority, case):
    assert findings(case.user_data(authority), case.minor) == []


PROVIDER = "[settings.kubernetes.credential-providers.p]\nenabled = true\nimage-patterns = "


@pytest.mark.parametrize("more, words", [
    ('allowed-unsafe-sysctls = ["fs.file-max"]', "the sysctl 'fs.file-max'"),
    ('cpu-manager-policy-options = ["full-pcpus-only"]', "to be static"),
    # Bottlerocket has no evictionHard of its own, so kubelet's 100Mi counts.
    ('memory-manager-policy = "Static"\nkube-reserved.memory = "1Gi"\n'
     'memory-manager-reserved-memory.0 = {enabled = true, memory = "1Gi"}', "has to be 1124Mi"),
    (PROVIDER + '["registry.example:*"]', "cannot read the image pattern"),
    (PROVIDER + '["*.example:5000/a"]\ncache-duration = "-1h"', "cannot be negative"),
])
def test_bottlerockets_settings_follow_the_same_rules(findings, more, words):
    [finding] = findings(f"[settings.kubernetes]\nstandalone-mode = true\n{more}\n".encode())
    assert words in finding["message"]


def test_a_standalone_kubelet_has_no_webhooks(findings):
    [finding] = findings(b"Content-Type: multipart/mixed; boundary=B\n\n--B\n\n"
                         b"[settings.kubernetes]\nstandalone-mode = true\n--B\n\n"
                         b"apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n"
                         b"spec: {kubelet: {flags: [--authorization-mode=Webhook]}}\n--B--\n")
    assert "no API server for webhook authorization" in finding["message"]

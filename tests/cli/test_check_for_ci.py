"""`check` over directories and many machines, and its output for programs."""

import json
import os
import re
import shutil
import subprocess
from urllib.parse import unquote

import pytest

from tests.cli.conftest import environment_with
from tests.support import manual
from tests.support.build import NODEBOOT, PROJECT
from tests.support.documents import (NODE_CONFIG, SCRIPT, TOML, cluster_config, encoded, node_class,
                                     plan, resource)

MISSPELT = node_class("al2023", NODE_CONFIG.replace("PullQPS", "PulQPS"))
UNRELATED = {
    "README.md": "Call /etc/eks/bootstrap.sh, or write:\n\n[settings.kubernetes]\n",
    "main.tf": 'locals {\n  text = <<EOT\napiVersion: node.eks.aws/v1alpha1\nEOT\n}\n',
    "build.sh": "#!/bin/sh\nmake\n",
    "control-plane.sh": "#!/bin/sh\n# Workers run kubeadm join.\nkubeadm init\n",
    "test.py": '"""A test."""\nPLAN = {"format_version": 1}\n',
    "values.yaml": "replicas: 2\n",
    "deployment.yaml": "apiVersion: apps/v1\nkind: Deployment\n",
    "package.json": '{"name": "a", "words": ["NodeConfig"]}',
    "names.json": '["a", "b"]',
    "version.json": '"1.2.3"',
    "Cargo.toml": "[package]\nname = 'a'\n",
    "words.yaml": "word: a\n" * 200000,
    "empty": "",
    "picture.png": "\x89PNG\0\0",
}


def write(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def test_a_directory_is_searched_and_other_files_are_skipped(nodeboot, example, tmp_path):
    found = {"a/b/class.yml": node_class("al2"), "al2.sh": example("al2"),
             "bottlerocket.toml": example("bottlerocket"), "nodeadm": example("nodeadm"),
             "packed.b64": encoded(example("al2"))}
    write(tmp_path, UNRELATED | found | {".git/class.yml": MISSPELT, "a.sh.tftpl": SCRIPT})
    (tmp_path / "a/loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    report = json.loads(nodeboot("check", "--strict", "--json", ".").out)
    assert report["ok"] and [each["file"] for each in report["files"]] == list(found)
    assert report["skipped"] == sorted(UNRELATED.keys() - {"README.md"})  # That is not even read.


def test_a_run_that_finds_no_user_data_fails(nodeboot, tmp_path):
    write(tmp_path, UNRELATED)
    for words in (["."], ["deployment.yaml"]):
        result = nodeboot("check", *words)
        assert result.returncode == 1 and "[no-user-data]" in result.err
    assert nodeboot("check", "--skip-unrelated", *UNRELATED).returncode == 0
    write(tmp_path, {"fragment.toml": TOML})
    assert "fragment.toml: ok" in nodeboot("check", "--partial", ".").out


def test_json_lists_a_file_that_cannot_be_read(nodeboot):
    result = nodeboot("check", "--format=json", "missing")
    report, = json.loads(result.out)["files"]
    assert (result.returncode, report["file"], report["ok"]) == (3, "missing", False)
    assert report["error"] == "cannot read missing: No such file or directory"


def test_an_instance_type_brings_its_hardware(read, example):
    user_data = example("nodeadm").decode()
    assert read.report(user_data, "--instance-type=g5g.16xlarge,m6id.32xlarge")["machines"] == [
        {"instanceType": name, "unknownType": False, "architecture": architecture, "cpus": cpus,
         "memoryMiB": gib * 1024, "nvidiaGpus": gpus, "localDisksGB": disks,
         "kubeletVersion": "1.34.0", "containerdVersion": "2.1.0"}
        for name, architecture, cpus, gib, gpus, disks in [
            ("g5g.16xlarge", "aarch64", 64, 128, 2, 0),
            ("m6id.32xlarge", "x86_64", 128, 512, 0, 7600)]]
    settings = read.settings(user_data, "--instance-type=m6i.32xlarge")
    assert settings["kubelet.config.kubeReserved.cpu"] == "390m"
    assert set(read.codes(user_data, "--instance-type=m99.large")) == {"unknown-instance-type"}


def test_a_script_can_ask_for_the_hardware(read):
    script = ("#!/bin/bash\n/etc/eks/bootstrap.sh demo --kubelet-extra-args "
              '"--node-labels=is=$(uname -m)-$(nproc)"\n')
    assert read.settings(script, "--instance-type=c7g.2xlarge")["node.labels.is"] == "aarch64-8"
    assert read.codes(script) == ["script-unknown"]


def test_each_finding_says_where_it_applies(nodeboot, read):
    text = node_class("al2023", NODE_CONFIG + "      reservedSystemCPUs: 0-7\n      unheardOf: 1\n"
                      "    flags: [--keep-terminated-pod-volumes]\n",
                      "instanceStorePolicy: RAID0\n")
    options = ("--instance-type=m5.large,m5d.4xlarge", "--instance-type", "m5.xlarge",
               "--kubelet-version=1.30,1.31", "--containerd-version=1.7,2.1")
    findings = read.findings(text, *options, severities=("warning", "note"))
    assert sorted((each["code"], each["appliesTo"], len(each["machines"]))
                  for each in findings) == [
        ("no-local-disks", "m5.large, m5.xlarge", 8),
        ("reservation", "m5.large", 4), ("reservation", "m5.xlarge", 4),
        ("unknown-kubelet-setting", "kubelet 1.30", 6),
        *[("unknown-kubelet-setting", "kubelet 1.31", 6)] * 2]
    result = nodeboot("check", "-", *options, stdin=text.encode())
    assert "= applies to: m5.large, m5.xlarge\n" in result.err
    assert result.out.count("kubelet 1.30, 1.31 and containerd 1.7, 2.1.") == 3


def test_ignore_silences_one_code(nodeboot):
    text = MISSPELT.replace("role:", "rolle:").encode()
    result = nodeboot("check", "--strict", "-", "--ignore=unknown-kubelet-setting", stdin=text)
    assert result.returncode == 1 and "PulQPS" not in result.err and "rolle" in result.err
    result = nodeboot("check", "--strict", "-", "--ignore", "unknown-kubelet-setting",
                      "--ignore=unknown-setting", stdin=text)
    assert (result.returncode, result.err) == (0, "") and "no warnings, 2 ignored" in result.out


def test_the_manual_has_each_code_once():
    codes = re.findall(r'= "([a-z0-9-]+)"', (PROJECT / "agent/base/finding_code.c").read_text())
    documented = re.findall(r"^\| `([a-z0-9-]+)`", (PROJECT / "docs/findings.md").read_text(), re.M)
    assert codes and sorted(documented) == sorted(codes)


def test_a_format_puts_everything_on_standard_output(nodeboot):
    for name in ("text", "json", "github", "sarif"):
        result = nodeboot("check", "-", "--format", name, stdin=MISSPELT.encode())
        assert result.err == "" and "registryPulQPS" in result.out


def test_github_gets_an_annotation(nodeboot, tmp_path):
    write(tmp_path, {"class.yaml": MISSPELT})
    assert nodeboot("check", "--format=github", "class.yaml").out == (
        "::warning file=class.yaml,line=15,col=11,title=unknown-kubelet-setting::"
        "EC2NodeClass/default: kubelet 1.34 has no config field 'registryPulQPS'; it is dropped"
        "%0Ahelp: did you mean 'registryPullQPS'?\nnodeboot: 1 file: ok\n")


@pytest.mark.parametrize("trick", ["a\n::error::added", "a\r::error::added", "a%0A::error::added",
                                   "a::error::added", "a,line=9"])
def test_no_text_can_add_a_github_command(nodeboot, tmp_path, trick):
    labels = json.dumps({trick: "a", "b": trick})
    write(tmp_path, {trick: cluster_config(f"amiFamily: Bottlerocket\nlabels: {labels}\n")
                     .replace("workers", json.dumps(trick))})
    findings = json.loads(nodeboot("check", "--json", trick).out)["files"][0]["findings"]
    *commands, summary = re.split("[\r\n]", nodeboot("check", "--format=github", trick).out.strip())
    assert summary == "nodeboot: 1 file: refused" and len(commands) == len(findings) > 0
    for command, finding in zip(commands, findings):
        _, head, message = command.split("::", 2)
        properties = dict(pair.split("=", 1) for pair in head.split(" ", 1)[1].split(","))
        assert (unquote(properties["file"]), properties["line"]) == (trick, str(finding["line"]))
        assert finding["message"] in unquote(message)


def test_sarif_has_rules_and_places(nodeboot, tmp_path, example):
    write(tmp_path, {"my class.yaml": MISSPELT, "plan.json": plan(resource(
        "aws_launch_template.a", user_data=encoded(example("nodeadm") + b"  extra: 1\n")))})
    run, = json.loads(nodeboot("check", "--format=sarif", ".").out)["runs"]
    rules = run["tool"]["driver"]["rules"]
    assert [(rules[each["ruleIndex"]]["id"], each["level"],
             each["locations"][0]["physicalLocation"]) for each in run["results"]] == [
        (code, "warning", {"artifactLocation": {"uri": uri},
                           "region": {"startLine": line, "startColumn": column}})
        for code, uri, line, column in [("unknown-kubelet-setting", "my%20class.yaml", 15, 11),
                                        ("unknown-setting", "plan.json", 12, 26)]]


@pytest.mark.slow
def test_pre_commit_runs_the_hook(require, tmp_path):
    require(None if shutil.which("pre-commit") else "pre-commit is not installed")
    environment = environment_with({"PATH": f"{NODEBOOT.parent}:{os.environ['PATH']}",
                                    "HOME": str(tmp_path)})

    def run(directory, command):
        return subprocess.run(command, shell=True, cwd=tmp_path / directory, env=environment,
                              text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    commit = ("git init -qb main && git add -A && "
              "git -c user.name=a -c user.email=a@example.com commit -m a")
    hooks = (PROJECT / ".pre-commit-hooks.yaml").read_text()
    write(tmp_path / "nodeboot", {".pre-commit-hooks.yaml": hooks})
    write(tmp_path / "fleet", UNRELATED)
    assert run("nodeboot", commit).returncode == run("fleet", commit).returncode == 0
    result = run("fleet", "pre-commit try-repo ../nodeboot --all-files")
    assert result.returncode == 0 and "Passed" in result.stdout

    write(tmp_path / "fleet", {"class.yaml": MISSPELT, ".pre-commit-config.yaml":
                               manual.example("pre-commit")})
    result = run("fleet", "git add -A && pre-commit run")
    assert result.returncode == 1 and "class.yaml:15:11: warning" in result.stdout

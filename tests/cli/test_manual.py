"""The manual's examples that need no node, as they are written, and its links."""

import os
import re
import subprocess

import pytest
import yaml

from tests.cli.conftest import environment_with
from tests.support import examples, manual
from tests.support.build import NODEBOOT
from tests.support.documents import node_class


def shell(script, directory):
    path = f"{NODEBOOT.parent}:{os.environ['PATH']}"
    return subprocess.run(["sh", "-ec", script], cwd=directory,
                          env=environment_with({"PATH": path}),
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=True)


def test_each_example_has_a_name():
    assert sorted(manual.blocks()) == sorted(map(manual.example, manual.MARKS))


def test_check(tmp_path, example):
    mistaken = example("nodeadm").replace(b"  kubelet:\n", b"  kubelet:\n    maxPods: 110\n")
    (tmp_path / "user-data.yaml").write_bytes(mistaken)
    command, output = manual.example("check").removeprefix("$ ").split("\n", 1)
    assert shell(command, tmp_path).stdout == output


def test_check_for_an_upgrade_and_in_a_workflow(tmp_path):
    (tmp_path / "fleet").mkdir()
    (tmp_path / "fleet/class.yaml").write_text(node_class("al2023"))
    assert "c7g.8xlarge with 32 CPUs" in shell(manual.example("check-upgrade"), tmp_path).stdout
    (tmp_path / "bin").symlink_to(NODEBOOT.parent)
    step = yaml.safe_load(manual.example("workflow"))["jobs"]["check"]["steps"][-1]
    assert shell(step["run"], tmp_path).stdout == "nodeboot: 1 file: ok\n"


def test_diff_of_files(tmp_path):
    (tmp_path / "before.yaml").write_text(node_class("al2023"))
    (tmp_path / "after.yaml").write_text(node_class("al2023", more="kubelet: {maxPods: 110}\n"))
    command, output = manual.example("diff-files").removeprefix("$ ").split("\n", 1)
    assert shell(f"! {command}", tmp_path).stdout == output


def test_convert(nodeboot, tmp_path, example):
    (tmp_path / "user-data.sh").write_bytes(example("al2"))
    assert "kubelet.config.maxPods" in shell(manual.example("keep-script"), tmp_path).stdout
    assert "mime: ok" in shell(manual.example("convert"), tmp_path).stdout
    assert "(nodeadm, cluster demo)" in nodeboot("check", "--strict", "user-data.mime").out


def test_a_managed_node_groups_whole_user_data(start, cloud, authority):
    cloud.cluster = {"status": "ACTIVE", "endpoint": "https://api.example",
                     "certificateAuthority": {"data": authority.base64},
                     "kubernetesNetworkConfig": {"serviceIpv4Cidr": "10.44.0.0/16"}}
    cloud.user_data = manual.example("whole-user-data").encode()
    daemon = start()
    assert daemon.wait_configured()["node"]["endpoint"] == "https://api.example"
    assert "nodegroup=workers" in daemon.read("etc/eks/kubelet/environment")


def test_own_settings(start, cloud):
    cloud.user_data = examples.with_own_settings(cloud.user_data, manual.example("own-settings"))
    daemon = start()
    findings = daemon.wait_configured()["findings"]
    assert [finding for finding in findings if finding["severity"] != "note"] == []
    assert "EnsureExists" in next(daemon.root.rglob("node-local-dns.json")).read_text()


def test_report_settings(nodeboot, example):
    user_data = examples.with_own_settings(example("nodeadm"), manual.example("report-settings"))
    assert nodeboot("check", "--strict", "-", stdin=user_data).returncode == 0


def test_socket(start, tmp_path):
    daemon = start()
    daemon.wait_configured()
    command = manual.example("socket").replace(" /run/", f" {daemon.root}/run/")
    assert '"upToDate": true' in shell(command, tmp_path).stdout


@pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        text = (page.parent / path if path else page).read_text()
        headings = re.findall(r"^#+ (.*)", text.lower(), re.M)
        assert not anchor or anchor in [re.sub(r"[^\w-]", "", heading.replace(" ", "-"))
                                        for heading in headings], (path, anchor)


def test_the_readme_lists_every_page():
    readme, *pages = manual.PAGES
    assert [page.name for page in pages
            if f"]({page.relative_to(readme.parent)})" not in readme.read_text()] == []

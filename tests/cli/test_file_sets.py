"""Which files are read as layers, and that a set of files is written whole or not at all."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager

import pytest

from tests.cli import test_hardships
from tests.cli.conftest import environment_with
from tests.cli.test_hardships import contents, run_until_written
from tests.cli.test_record import put
from tests.support import typhoon
from tests.support.build import NODEBOOT

RENAMES = "?rename,?renameat,?renameat2"
LAYER = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {flags: [--v=%d]}}\n"
upgrade = test_hardships.upgrade


@pytest.mark.parametrize("directory", ["etc/nodeboot/node.d", "etc/eks/nodeadm.d"])
def test_what_editors_leave_among_the_layers_is_skipped_with_a_note(start, directory):
    leftovers = ["a.yaml.orig", "#a.yaml#", "._a.yaml", ".#a.yaml", "a.yaml~", "a.yaml.20240101",
                 "a.yaml.rpmnew", "a.yaml-copy", "b.bak"]
    put(start.root, f"{directory}/a.yaml", LAYER % 3)
    for name in leftovers:
        put(start.root, f"{directory}/{name}", "\0\5\26\7" if name[0] == "." else LAYER % 9)
    daemon = start()
    status = daemon.wait("it has loaded", lambda status: status["node"] or status["problems"])
    assert status["problems"] == []
    flags = daemon.read("etc/eks/kubelet/environment")
    assert "--v=3" in flags and "--v=9" not in flags
    assert {(finding["severity"], finding["source"]) for finding in status["findings"]} == {
        ("note", f"/{directory}/{name}") for name in leftovers}


@pytest.mark.parametrize("name", ["10-site", "10-site.conf", "site.v1.2.yaml", "shop.shared"])
def test_a_layer_of_the_image_may_have_any_other_name(start, name):
    put(start.root, f"etc/nodeboot/node.d/{name}", LAYER % 3)
    daemon = start()
    assert daemon.wait_configured()["findings"] == []
    assert "--v=3" in daemon.read("etc/eks/kubelet/environment")


def test_pipes_on_the_command_line_still_work(start, example, nodeboot, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    daemon = start("--user-data", tmp_path / "pipe", "--config", "/dev/null")
    (tmp_path / "pipe").write_bytes(example("al2"))
    daemon.wait_configured()
    assert daemon.reload()["node"]["dialect"] == "al2"
    assert nodeboot("check", "/dev/stdin", stdin=example("al2")).returncode == 0


@pytest.mark.parametrize("mirrors", [
    b'[settings.container-registry.mirrors]\n_default = ["https://y"]\n"*" = ["https://z"]',
    b"".join(b'[[settings.container-registry.mirrors]]\nregistry = "*"\nendpoint = ["https://%s"]\n'
             % host for host in (b"y", b"z")),
])
def test_two_mirrors_of_one_registry_share_a_file(nodeboot, example, tmp_path, mirrors):
    result = nodeboot("render", "-", "--root=out", stdin=example("bottlerocket") + mirrors)
    assert result.returncode == 0, result.err
    text = (tmp_path / "out/etc/containerd/certs.d/_default/hosts.toml").read_text()
    assert 0 < text.index("https://y") < text.index("https://z")


@pytest.mark.parametrize("paths, message", [
    (["/etc/kubernetes/manifests/a", "/etc/kubernetes/manifests/a/b"], "/a is to be a file"),
    (["/etc/containerd"], "/etc/containerd/config.toml needs it as a directory"),
    (["/etc/kubernetes/pki/ca.crt/x"], "ca.crt is to be a file"),
    (["/etc/kubernetes/manifests"], "needs it as a directory"),
    (["/var/lib/nodeboot"], "is nodeboot's own"),
])
def test_a_file_in_the_place_of_a_directory_is_refused_before_any_write(
        nodeboot, authority, tmp_path, paths, message):
    files = [{"path": path, "contents": typhoon.inline("x")} for path in paths]
    data = typhoon.encode(typhoon.worker(typhoon.kubeconfig(ca=authority.base64), files=files))
    (tmp_path / "settings").write_text("ignition: {files: true}")
    result = nodeboot("render", "-", "--root=out", "--config=settings", stdin=data)
    assert result.returncode == 1 and message in result.err and not (tmp_path / "out").exists()
    if len(paths) == 2:  # Static pods need no consent, so `check` sees these too.
        assert nodeboot("check", "-", stdin=data).returncode == 1


@contextmanager
def failing(root, cloud, injection):
    """Gives the line that ends the first load, with the daemon stopped before it can try again."""
    process = subprocess.Popen(
        ["strace", "-qqo/dev/null", f"--inject={injection}", NODEBOOT, "run", "--root", root],
        stderr=subprocess.PIPE, text=True, start_new_session=True,
        env=environment_with(cloud.environment))
    try:
        line = next(line for line in process.stderr if "waiting: " in line or "-failed" in line)
        os.killpg(process.pid, signal.SIGSTOP)
        yield line
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


@pytest.mark.parametrize("calls", [RENAMES, "fsync"])
def test_a_failure_at_any_step_leaves_one_whole_set(start, cloud, upgrade, calls):
    restore, old, new = upgrade
    record, outcomes = "var/lib/nodeboot/state.json", []
    for step in range(1, 200):
        restore()
        # The second fetch is refused, so that no retry can write the new set before we look.
        fetches = []
        cloud.intercept = lambda _, path: (path.endswith("user-data")
                                           and (fetches.append(1) or fetches[1:]) and (403, ""))
        with failing(start.root, cloud, f"{calls}:error=EIO:when={step}") as line:
            if "waiting: " in line:
                break
            found = contents(start.root)
            # Only the record's last write comes after the files.
            is_new = found | {record: b""} == new | {record: b""}
            assert is_new or found | {record: b""} == old | {record: b""}, (step, line)
            inputs = [json.loads(files[record])["inputs"] for files in (found, old)]
            assert is_new or inputs[0] == inputs[1]
            outcomes.append(is_new)
    assert outcomes == sorted(outcomes) and outcomes.count(False) > 3


def test_what_a_kill_leaves_is_removed_even_if_those_files_are_never_written(
        start, cloud, example):
    cloud.user_data = example("bottlerocket") + (
        b'[settings.container-registry.mirrors]\n"docker.io" = ["https://y"]\n')
    assert not run_until_written(start.root, cloud, f"{RENAMES}:signal=KILL:when=1")
    assert list(start.root.glob("etc/containerd/certs.d/*/.*.nodeboot-new"))
    shutil.rmtree(start.root / "run")
    cloud.user_data = b"hello there"
    start().wait_for_problem("user-data-invalid")
    assert list(start.root.rglob("*.nodeboot-new")) == []

"""A bad metadata service, hostile input, a full disk and a sudden death."""

import gzip
import random
import resource
import shutil
import subprocess
import time

import pytest

from tests.cli.conftest import environment_with
from tests.cli.daemon import KUBELET_CONFIG
from tests.support.build import IS_SANITIZED, NODEBOOT
from tests.support.fake_ec2 import FakeEc2
from tests.support.waiting import until

RECORD = "var/lib/nodeboot/state.json"


def test_it_boots_although_half_the_requests_are_throttled(start, cloud):
    coin = random.Random(4)
    cloud.intercept = lambda *_: (429, "") if coin.random() < 0.5 else None
    assert start().wait_configured()["node"]["cluster"] == "demo"


def test_it_boots_although_each_reply_takes_700_ms(start, cloud):
    cloud.intercept = lambda *_: time.sleep(0.7)
    daemon = start()
    daemon.wait_configured()
    assert "metadata-unavailable" not in daemon.log


@pytest.mark.slow
def test_a_long_outage_is_told_meanwhile_and_holds_up_no_login(start, example):
    cloud = FakeEc2(example("nodeadm")).start()
    port = cloud.server.server_address[1]
    cloud.stop()
    (start.root / "dev").mkdir()
    (start.root / "dev/console").touch()
    daemon = start(env=cloud.environment)
    daemon.wait_for_problem("metadata-unavailable")
    until("systemd is told to go on", lambda: "READY=1" in daemon.read_notifications())
    assert daemon.read("dev/console").count("problem:  metadata-unavailable") == 1

    cloud.start(port=port)
    assert daemon.wait_configured()["problems"] == []
    cloud.stop()


def test_user_data_that_is_cut_short_is_fetched_again(start, cloud):
    # Cut at a line's end, so that what arrives is a valid config without the labels.
    cut = (200, cloud.user_data.split(b"    flags")[0], {"Content-Length": len(cloud.user_data)})
    faults = [cut, cut]
    cloud.intercept = lambda _, path: path.endswith("user-data") and faults and faults.pop()
    daemon = start()
    daemon.wait_configured()
    assert not faults and "team=search" in daemon.read("etc/eks/kubelet/environment")


def test_a_denied_look_up_of_the_name_is_told_after_one_call(start, cloud):
    cloud.items["local-hostname"], cloud.denied = "host.corp.example", ["DescribeInstances"]
    calls_so_far = []
    daemon = start()
    daemon.wait("it has a problem", lambda status: status["problems"] or calls_so_far.append(
        len(cloud.api_calls)))
    assert max(calls_so_far, default=0) <= 2
    assert "ec2:DescribeInstances" in daemon.wait_for_problem("aws-denied")["evidence"]


def aliases(width, depth):
    levels = [f"  a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * width)}]"
              for level in range(1, depth)]
    return "\n".join(["kind: NodeConfig", "metadata:", f"  a0: &a0 {'x' * 1000}", *levels]).encode()


@pytest.mark.parametrize("make, limit", [
    (lambda: gzip.compress(gzip.compress(bytes(256 << 20), 1)), "more than 8 MiB"),
    (lambda: aliases(9, 10), "aliases"),
    (lambda: aliases(30000, 2), "aliases"),
    (lambda: b"kind: NodeConfig\nspec: " + b"[" * 100000, "64 levels"),
    (lambda: b"[settings]\nmotd = " + b"[" * 100000, "64 levels"),
    (lambda: b"#!/bin/sh\n" + b"$(" * 100000, "64 levels"),
    (lambda: b"Content-Type: multipart/mixed; boundary=b\n\n" + b"--b\n\n#!\n" * 257, "256 MIME"),
], ids=["gzip", "deep-aliases", "wide-aliases", "yaml", "toml", "shell", "parts"])
def test_a_bomb_is_refused_by_name_within_256_mb(nodeboot, make, limit):
    def cap():
        if not IS_SANITIZED:  # AddressSanitizer reserves terabytes.
            resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))
    result = nodeboot("check", "-", stdin=make(), preexec_fn=cap)
    assert result.returncode == 1 and limit in result.err


def contents(root):
    return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*")
            if path.is_file() and not path.name.endswith(".nodeboot-new")}


@pytest.fixture
def upgrade(start, cloud, example, tmp_path):
    """A root with an old set of files, and what each file holds before and after new user data."""
    cloud.user_data = example("bottlerocket-token")
    daemon = start()
    daemon.wait_configured()
    daemon.stop()
    shutil.copytree(start.root, tmp_path / "old")
    cloud.user_data = example("nodeadm")
    daemon = start()
    daemon.wait_configured()
    daemon.stop()
    new = contents(start.root)

    def restore():
        shutil.rmtree(start.root)
        shutil.copytree(tmp_path / "old", start.root)
    return restore, contents(tmp_path / "old"), new


def run_until_written(root, cloud, injection):
    """True if the daemon got through; else it was killed, or has reported a failure."""
    process = subprocess.Popen(
        ["strace", "-qqo/dev/null", f"--inject={injection}", NODEBOOT, "run", "--root", root],
        stderr=subprocess.PIPE, text=True, start_new_session=True,
        env=environment_with(cloud.environment))
    last = next((line for line in process.stderr if "waiting: " in line or "failed" in line), "")
    subprocess.run(["kill", "-KILL", "--", f"-{process.pid}"], stderr=subprocess.DEVNULL)
    process.communicate()
    return "waiting: " in last


@pytest.mark.parametrize("calls", ["write", "fsync", "?rename,?renameat,?renameat2",
                                   "?unlink,?unlinkat", "fchmod"])
def test_after_a_kill_at_each_step_files_are_whole_and_the_next_start_finishes(
        start, cloud, upgrade, calls):
    restore, old, new = upgrade
    for step in range(1, 200):
        restore()
        if run_until_written(start.root, cloud, f"{calls}:signal=KILL:when={step}"):
            break
        for path, content in contents(start.root).items():
            assert path == RECORD or content in (old.get(path), new.get(path)), (step, path)

        daemon = start()
        daemon.wait_configured()
        daemon.stop()
        assert contents(start.root) == new and "set aside as state" not in daemon.log, step
        assert list(start.root.rglob("*.nodeboot-new")) == []
    assert 4 < step < 199


def test_on_a_full_disk_the_old_set_stays_whole(start, cloud, upgrade):
    restore, old, _ = upgrade
    restore()
    assert not run_until_written(start.root, cloud, "fchmod:error=ENOSPC:when=4")
    assert contents(start.root) == old and KUBELET_CONFIG in old


@pytest.mark.parametrize("text", ['a"b', "a\\nb", "a%hb", "a$HOME", "a b"])
@pytest.mark.parametrize("setting", [
    "cluster-name = \"{}\"", "hostname-override = \"{}\"", "node-labels.key = \"{}\"",
    "node-labels.\"{}\" = \"x\"", "node-taints.key = \"{}:NoSchedule\"", "node-ip = \"{}\""])
def test_a_name_or_label_that_could_be_more_than_text_is_refused(nodeboot, example, setting, text):
    line = setting.format(text.replace('"', '\\"')).encode()
    data = example("bottlerocket-token").split(b"\n\n")[0] + b"\n" + line
    result = nodeboot("check", "-", stdin=data)
    assert result.returncode == 1 and "<stdin>:9:" in result.err

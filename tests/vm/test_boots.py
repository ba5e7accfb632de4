"""Whole machines, from power-on to a pod. trixie has containerd 1.7, and sid has containerd 2."""

import json
import random
import re
import subprocess
import warnings

import pytest

from tests.node.test_scripts import CALL, NODE_CONFIG, assert_no_cycle, mime, script
from tests.support import consoles, examples
from tests.support.build import NODEBOOT
from tests.support.waiting import until
from tests.vm.harness.cloud import MIRROR, NODE_NAME
from tests.vm.harness.image import POWER_CUT_LIBRARY
from tests.vm.harness.virtual_machine import DATA_VOLUME

on_both_suites = pytest.mark.parametrize("suite", ["trixie", "sid"])
SETTINGS = f"application/node.eks.aws\n\n{NODE_CONFIG}"
BOOTHOOK = f"text/cloud-boothook\n\n#!/bin/sh\n{CALL}\necho $? >/run/call-status\n"
WITHOUT_CLOUD_INIT = "cloud-init=disabled"
# Under emulation on a busy host, kubelet can need more than the 15 s that nodeboot gives it.
SLOW_KUBELET = {"node-not-registered/unknown", "node-not-ready/unknown",
                "node-not-ready/no-heartbeat"}


def assert_healthy(machine):
    machine.wait_ready()
    assert machine.read_in_pod("/sys/fs/cgroup/memory.max") == "max\n"  # A file of cgroup v2.
    problems = {problem["label"] for problem in machine.problems_logged()}
    assert problems <= SLOW_KUBELET
    assert not re.search("FAILED|DEPEND" if problems else "FAILED|DEPEND|NOT READY",
                         machine.console())
    if problems:
        warnings.warn(f"this host is so slow that the boot passed through {problems}")
    assert machine.out("systemctl", "list-units", "--failed", "--no-legend") == ""
    assert machine.show("nodeadm-run", "ActiveState") == "active"


def assert_why_says(machine, label, is_ready=False):
    """Also with more kernel lines in the block than it has, and with the log's start missing."""
    def ask(*logs):
        replies = json.dumps([{"Output": log} for log in logs])
        result = subprocess.run([NODEBOOT, "why", "--json"], input=replies, capture_output=True,
                                text=True)
        return json.loads(result.stdout)["instances"]

    def is_whole():
        found, = ask(machine.console())
        return found["cause"] == label and found["verdict"]["ready"] == is_ready and all(
            problem["remedy"] for problem in found["verdict"]["problems"])
    until(f"why says {label}", is_whole)
    log, chance = machine.console(), random.Random(1)
    whole, *cut = ask(log, *(consoles.cut_by_the_kernel(log, chance) for _ in range(50)))
    assert all(one["verdict"] == whole["verdict"] for one in cut)
    assert {one["cause"] for one in ask(*consoles.without_its_start(log))} == {label}


def pull_through_the_mirror(machine, name):
    """The image's own registry does not exist."""
    machine.cloud.push_to_mirror(name)
    assert machine.read_in_pod("/etc/hostname", image=f"registry.example/{name}:test")


@on_both_suites
def test_a_call_from_a_boothook(launch, suite):
    machine = launch(suite, mime(BOOTHOOK).encode())
    machine.boot()
    assert_healthy(machine)
    assert machine.out("cat", "/run/call-status") == "0"
    assert_no_cycle(machine)


@on_both_suites
def test_a_script_that_fails(launch, suite):
    machine = launch(suite, mime(SETTINGS, script("echo no such volume; exit 7")).encode())
    machine.boot()
    machine.wait_for_login()
    problem = machine.wait_for_problem("script-failed")
    assert "exited with status 7; the last output was: no such volume" in problem["evidence"]
    machine.run("nodeboot", "wait")
    assert_why_says(machine, "script-failed", is_ready=True)
    machine.run("systemctl", "reset-failed")
    until("the problem has cleared", lambda: not machine.ask("/v1/status")["problems"])


@pytest.mark.parametrize("user_data, label", [
    (examples.template("nodeadm") + b"      - --max-pods=many\n", "user-data-invalid"),
    (examples.template("nodeadm").replace(b"name: demo", b"name: other"),
     "api-server-unauthorized/role-not-mapped"),
], ids=["invalid", "unmapped"])
def test_why_reads_a_console_that_the_kernel_shares(launch, user_data, label):
    machine = launch("trixie", user_data)
    machine.boot(f"{WITHOUT_CLOUD_INIT} printk.devkmsg=on systemd.wants=noise.service", {
        "noise.service": "[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=bash -c 'while :; "
                         'do echo "<0>noise" >/dev/kmsg; read -t 0.02 <> <(:); done\'\n'})
    machine.wait_for_login()
    machine.wait_for_problem(label.split("/")[0])
    assert_why_says(machine, label)
    assert "] noise" in machine.console()


def test_dhcp_that_is_15_seconds_late(launch, cloud):
    machine = launch("trixie", examples.template("nodeadm"))
    cloud.run("systemctl", "stop", "dhcp")
    machine.boot("systemd.wants=late.service", {"late.service": (
        "[Unit]\nDefaultDependencies=no\n[Service]\nStandardOutput=file:/dev/console\n"
        "ExecStart=sh -c 'until ip link show up | grep -q ether; do sleep 1; done; "
        "sleep 15; echo 15 s without an address'\n")})
    machine.wait_for_console("15 s without an address")
    cloud.run("systemctl", "start", "dhcp")
    assert_healthy(machine)
    assert "cloud-init has no disk to grow" in machine.journal("nodeboot")
    assert machine.show("nodeboot-read-ahead", "ActiveState") == "active"


def test_bottlerocket_without_cloud_init(launch):
    machine = launch("sid", examples.template("bottlerocket") + f"""
[settings.kernel.hugepages]
static.2Mi.count = "16"
transparent.enabled = "never"
[[settings.container-registry.mirrors]]
registry = "registry.example"
endpoint = ["{MIRROR}"]
""".encode())
    machine.boot(WITHOUT_CLOUD_INIT)
    assert_healthy(machine)
    pull_through_the_mirror(machine, "bottlerocket")
    assert machine.cloud.get("node", NODE_NAME)["status"]["capacity"]["hugepages-2Mi"] == "32Mi"
    assert "[never]" in machine.out("cat", "/sys/kernel/mm/transparent_hugepage/enabled")


def test_containerd_2_on_a_volume_pulls_through_a_mirror_with_layers_kept_or_not(launch, cloud):
    def user_data(discards):
        return mime(f"""{SETTINGS}
  instance: {{storage: {{volumes: [{{device: /dev/xvdb, mountTarget: /var/lib/containerd}}]}}}}
  containerd:
    config: |
      [plugins."io.containerd.cri.v1.images"]
      discard_unpacked_layers = {discards}
""", script(f"""mkdir -p /etc/containerd/certs.d/registry.example
echo '[host."{MIRROR}"]' >/etc/containerd/certs.d/registry.example/hosts.toml
"""), f"application/vnd.nodeboot+yaml\n\nimages: {{preload: [{preloaded}]}}\n").encode()

    preloaded = "registry.example/preloaded:test"
    cloud.push_to_mirror("preloaded")
    machine = launch("sid", user_data("false"), DATA_VOLUME)
    machine.boot()
    assert_healthy(machine)
    assert machine.out("findmnt", "-no", "FSTYPE", "/var/lib/containerd") == "xfs"
    assert machine.database_is_on("/var/lib/containerd")
    pull_through_the_mirror(machine, "kept")
    assert f"{preloaded}: pulled" in machine.out("nodeboot", "status")
    assert machine.read_in_pod("/salt", image=preloaded) == "preloaded"
    drawn = machine.out("nodeboot", "status", "--timeline")
    print(drawn)
    assert {"kernel", "systemd", "network", "cloud-init-network", "cloud-final", "scripts",
            "pull"} <= set(re.findall(r"^\S+", drawn, re.M))

    cloud.set_user_data(user_data("true"))
    machine.run("nodeboot", "reload")
    machine.run("nodeboot", "wait")
    assert "discard_unpacked_layers = true" in machine.out("cat", "/etc/containerd/config.toml")
    pull_through_the_mirror(machine, "discarded")


def test_a_power_cut_while_the_files_are_written(launch):
    machine = launch("trixie", examples.template("nodeadm"))
    machine.boot(WITHOUT_CLOUD_INIT, {
        "nodeboot.service.d": f"[Service]\nEnvironment=LD_PRELOAD={POWER_CUT_LIBRARY}\n"})
    machine.wait_for_console("cut the power")
    find = "find /etc /var/lib -name '*.nodeboot-new'"
    machine.boot(WITHOUT_CLOUD_INIT, {
        "nodeboot.service.d": f'[Service]\nExecStartPre=sh -c "{find} >/run/left-behind"\n'})
    assert_healthy(machine)
    left_behind = machine.out("cat", "/run/left-behind")
    assert "/.config.json.node" in left_behind and "/.config.toml.node" not in left_behind
    assert machine.out("sh", "-c", find) == ""

"""Local disks, on loop devices. RAID over several disks needs md, and is not tested."""

import shutil
import subprocess

import pytest

from tests.node.harness import cloud_init
from tests.support import examples
from tests.support.fake_ec2 import NODE_NAME

USER_DATA = examples.template("nodeadm") + b"""\
  instance:
    localStorage: {strategy: RAID0, disabledMounts: [PodLogs]}
"""
BY_ID = "/dev/disk/by-id/nvme-Amazon_EC2_NVMe_Instance_Storage_"


@pytest.fixture
def disks(require, tmp_path):
    require(None if shutil.which("mkfs.xfs", path="/usr/sbin") else "mkfs.xfs is not installed")
    devices = []
    for index in range(3):
        with open(tmp_path / str(index), "wb") as backing:
            backing.truncate(2 << 30)
        attached = subprocess.run(["losetup", "--find", "--show", backing.name],
                                  capture_output=True, text=True)
        require(attached.stderr if attached.returncode else None)
        devices.append(attached.stdout.strip())
    yield devices
    subprocess.run(["losetup", "--detach", *devices], check=True)


def attach(node, *devices):
    node.run("mkdir", "-p", "/dev/disk/by-id")
    node.run("sh", "-c", f"rm -f {BY_ID}*")
    for index, device in enumerate(devices):
        node.run("ln", "-s", device, f"{BY_ID}{index}")


def source_of(node, path):
    return node.out("findmnt", "--noheadings", "--output=SOURCE", path, check=False)


def test_local_disks(boot, disks):
    first, second, third = disks
    subprocess.run(["mkswap", first], check=True, capture_output=True)

    def customize(node):
        cloud_init.install(node)
        node.devices += disks
        node.disk.put("/etc/harness-boot", f"mkdir -p /dev/disk/by-id; ln -s {first} {BY_ID}0\n")

    with boot(USER_DATA, customize) as node:
        assert f"{first} holds swap" in node.wait_for_problem("host-failed")["evidence"]
        assert node.show("kubelet", "ActiveState") == "inactive"
        assert "swap" in node.out("blkid", "--probe", first)

        node.run("wipefs", "--all", first)
        node.wait_ready()
        assert source_of(node, "/var/lib/kubelet") == f"{first}[/kubelet]"
        assert source_of(node, "/var/lib/containerd") == f"{first}[/containerd]"
        assert source_of(node, "/var/log/pods") == ""
        assert node.read_in_pod(NODE_NAME, "/etc/hostname")

        node.run("touch", "/var/lib/kubelet/kept")
        node.reboot()
        node.wait_ready()
        assert "kept" in node.out("ls", "/var/lib/kubelet")

        def local_disks(*args):
            return node.run("nodeboot-helper", "local-disks", *args, check=False)
        attach(node, second, third)
        assert "takes 4 disks" in local_disks("RAID10", "/mnt/ten").stderr
        assert local_disks("Mount", "/mnt/each").returncode == 0
        assert [source_of(node, f"/mnt/each/{n}") for n in (1, 2)] == sorted([second, third])
        assert "not made part of an array" in local_disks("RAID0", "/mnt/zero").stderr

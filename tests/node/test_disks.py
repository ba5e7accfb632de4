"""Local disks and volumes, on loop devices. RAID over several disks is in tests/vm."""

import shutil
import subprocess

import pytest

from tests.node.harness import cloud_init
from tests.support import examples
from tests.support.fake_ec2 import NODE_NAME
from tests.support.waiting import until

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
        attach(node, first, second, third)
        assert "takes 4 disks" in local_disks("RAID10", "/mnt/ten").stderr
        assert local_disks("Mount", "/mnt/each").returncode == 0
        assert [source_of(node, f"/mnt/each/{n}") for n in (1, 2, 3)] == [second, third, ""]
        attach(node, second, third)
        assert "not made part of an array" in local_disks("RAID0", "/mnt/zero").stderr


def test_a_directory_moves_from_under_a_starting_containerd_but_not_from_under_pods(boot, disks):
    local, volume, shared = disks

    def customize(node):
        node.devices += disks
        node.disk.put("/etc/harness-boot", f"mkdir -p /dev/disk/by-id; ln -s {local} {BY_ID}0\n")

    with boot(examples.template("nodeadm"), customize) as node:
        node.wait_ready()
        node.run("sh", "-ec", "mkdir -p /var/lib/kubelet/a /data; echo kept >/data/file; "
                              "mount -t tmpfs volume /var/lib/kubelet/a")
        pid = node.show("kubelet", "MainPID")
        node.set_user_data(USER_DATA)
        node.run("nodeboot", "reload", check=False)
        assert "mounted below" in node.wait_for_problem("host-failed")["evidence"]
        assert node.show("kubelet", "MainPID") == pid and not node.out("ls", "/mnt/k8s-disks/0")

        node.disk.put("/etc/systemd/system/containerd.service.d/slow.conf",
                      "[Service]\nExecStartPost=sh -c '! mkdir /run/slow || sleep infinity'\n")
        node.run("sh", "-ec", "systemctl daemon-reload; systemctl --no-block restart containerd")
        until("containerd is starting", lambda: "slow" in node.out("ls", "/run").split())
        node.set_user_data(USER_DATA + f"""\
    storage:
      volumes: [{{device: {volume}, mountTarget: /data, fsType: ext4}},
                {{device: {shared}, mountTargets: [/srv/a, /srv/b]}}]
""".encode())
        node.run("umount", "/var/lib/kubelet/a")
        node.run("nodeboot", "reload", check=False)
        node.wait_well()
        assert node.database_is_on("/mnt/k8s-disks/0")
        assert [source_of(node, path) for path in ("/data", "/srv/a", "/srv/b")] == [
            volume, f"{shared}[/srv/a]", f"{shared}[/srv/b]"]

        node.run("sh", "-c", "echo newer >>/data/file")
        node.reboot()
        node.wait_well()
        assert node.out("cat", "/data/file") == "kept\nnewer"
        assert "is in use" in node.run("nodeboot-helper", "mount-volumes",
                                       stdin=f"{local} xfs /b\n", check=False).stderr

"""A node image: a suite of Debian with kubelet, and nodeboot from a package built in that suite."""

import json
import shutil
import struct
import subprocess
from pathlib import Path

from tests.node.harness import container_image, kubernetes
from tests.node.harness.node import CNI_CONFIG
from tests.support.build import PROJECT
from tests.vm.harness import suite

HERE = Path(__file__).parent
DISK_ID = 0x0DEB007
# NVMe drives get their numbers in any order, and only this name works without an initramfs.
ROOT_DEVICE = f"PARTUUID={DISK_ID:08x}-01"
STARTED = "harness: systemd has started"
POWER_CUT_LIBRARY = "/usr/local/lib/power_cut.so"

FILES = {
    "etc/fstab": "/dev/root / ext4 defaults 0 0\n",
    "etc/hostname": "localhost\n",
    "etc/cloud/cloud.cfg.d/90-harness.cfg": "ssh_genkeytypes: [ed25519]\n",
    "etc/cni/net.d/10-test.conflist": json.dumps(CNI_CONFIG),
    # Where there is cloud-init, its own file sorts first.
    "etc/systemd/network/80-ec2.network": "[Match]\nName=e*\n[Network]\nDHCP=ipv4\n",
    "etc/ssh/sshd_config.d/harness.conf": "AuthorizedKeysFile /etc/harness/key.pub\n"
                                          "HostKey /etc/harness/key\nUsePAM no\n",
    "etc/systemd/system.conf.d/harness.conf":
        "[Manager]\nDefaultEnvironment=AWS_ENDPOINT_URL=http://192.0.2.10:8000\n",
    "etc/systemd/system/harness-started.service":
        f"[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=echo {STARTED}\n"
        "StandardOutput=file:/dev/console\n[Install]\nWantedBy=sysinit.target\n",
    # QEMU's NVMe drives and network cards cannot be given EC2's names.
    "etc/udev/rules.d/85-harness.rules":
        'KERNEL=="nvme*n1", ATTRS{serial}=="AWS*", '
        'SYMLINK+="disk/by-id/nvme-Amazon_EC2_NVMe_Instance_Storage_$env{ID_SERIAL_SHORT}"\n'
        'KERNEL=="nvme*n1", ATTRS{serial}=="vol1*", SYMLINK+="xvdb"\n'
        'SUBSYSTEM=="net", ENV{ID_NET_DRIVER}=="virtio_net", ENV{ID_NET_DRIVER}="ena"\n',
}


class Image:
    def __init__(self, suite_name, more_files=None, guest="guest"):
        """`more_files` is a directory that is laid over the guest before nodeboot is installed. If
        it has the program /etc/harness/last-step, that runs afterwards."""
        self.directory = PROJECT / "build-vm" / suite_name
        self.kernel, self.key = self.directory / "kernel", self.directory / "key"
        self.disk = self.directory / f"disk-{Path(more_files or 'plain').name}.raw"
        self._gather_files(more_files)
        raw = self.directory / "disk.raw"
        _write_partition_table(raw)
        subprocess.run(["unshare", "--mount", "--pid", "--fork", "--kill-child", HERE / "bake.sh",
                        suite.directory(suite_name, guest),
                        suite.directory(suite_name, "builder"), PROJECT, self.directory],
                       check=True)
        raw.rename(self.disk)

    def _gather_files(self, more_files):
        files = self.directory / "files"
        shutil.rmtree(files, ignore_errors=True)
        for name in ("usr/bin", "usr/local/lib", "etc/eks", "etc/harness",
                     *(Path(name).parent for name in FILES)):
            (files / name).mkdir(parents=True, exist_ok=True)
        for name, text in FILES.items():
            (files / name).write_text(text)
        shutil.copy(kubernetes.program("kubelet"), files / "usr/bin")
        (files / "etc/eks/pause.tar").write_bytes(
            container_image.archive("localhost/kubernetes/pause:latest"))
        subprocess.run(["cc", "-shared", "-fPIC", HERE / "power_cut.c", "-o",
                        f"{files}{POWER_CUT_LIBRARY}"], check=True)
        if not self.key.exists():
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.key],
                           check=True)
        for key in (self.key, f"{self.key}.pub"):
            shutil.copy(key, files / "etc/harness")
        if more_files:
            shutil.copytree(more_files, files, symlinks=True, dirs_exist_ok=True)


def _write_partition_table(path):
    """One partition of 8 GiB, which starts at 1 MiB."""
    first, sectors = 2048, 8 << 21
    with open(path, "wb") as disk:
        disk.write(struct.pack("<440xI2x4xB3xII48xH", DISK_ID, 0x83, first, sectors, 0xAA55))
        disk.truncate((first + sectors) * 512)

"""From power-on to a running pod, on virtual machines with a cold disk."""

import contextlib
import subprocess
import tempfile
from pathlib import Path

from tests.bench.boots import workload
from tests.support.waiting import until
from tests.vm.harness.cloud import NODE_NAME
from tests.vm.harness.image import Image
from tests.vm.harness.virtual_machine import VirtualMachine

UNITS = "etc/systemd/system"
NODEADM_INIT = "nodeadm init --config-source=imds://user-data --config-cache=/run/eks/config.json"
LAST_STEP = "#!/bin/sh -e\nrm /etc/cni/net.d/*\n"
# The order is that of Amazon's image. There basic.target precedes cloud-init, and here it follows
# it, so these units go without the default dependencies.
NODEADM_FILES = {
    f"{UNITS}/nodeadm-config.service":
        "[Unit]\nDefaultDependencies=no\nWants=systemd-networkd-wait-online.service\n"
        "After=systemd-networkd-wait-online.service\nBefore=cloud-init-network.service\n"
        f"[Service]\nType=oneshot\nExecStart={NODEADM_INIT} --skip=run\n",
    f"{UNITS}/nodeadm-run.service":
        "[Unit]\nDefaultDependencies=no\nAfter=nodeadm-config.service cloud-final.service\n"
        f"[Service]\nType=oneshot\nExecStart={NODEADM_INIT} --skip=config\n",
    f"{UNITS}/early-read@.service":
        "[Unit]\nDefaultDependencies=no\nAfter=local-fs.target systemd-udevd.service\n"
        "[Service]\nType=oneshot\nExecStart=dd if=/usr/bin/%i of=/dev/null bs=1M\n",
    f"{UNITS}/kubelet.service":
        "[Unit]\nWants=containerd.service\nAfter=containerd.service\n"
        "[Service]\nSlice=runtime.slice\nEnvironmentFile=/etc/eks/kubelet/environment\n"
        "ExecStart=kubelet $NODEADM_KUBELET_ARGS\nRestart=on-failure\nRestartSec=5\n"
        # The token has to be signed for the real STS, which is never called.
        "UnsetEnvironment=AWS_ENDPOINT_URL\n",
    f"{UNITS}/containerd.service.d/00-slice.conf": "[Service]\nSlice=runtime.slice\n",
    "etc/eks/image-credential-provider/ecr-credential-provider": "#!/bin/sh\n",
    "etc/sysctl.d/99-kubelet.conf": "vm.overcommit_memory=1\nkernel.panic=10\n"
                                    "kernel.panic_on_oops=1\nnet.ipv4.ip_forward=1\n",
    "etc/modules-load.d/kubelet.conf": "overlay\nbr_netfilter\n",
    "etc/harness/last-step":
        f"{LAST_STEP}dpkg --purge nodeboot\nsystemctl disable containerd\nsystemctl add-wants "
        "multi-user.target nodeadm-config nodeadm-run early-read@kubelet early-read@containerd\n",
}


def bake(directory, nodeadm=None):
    """The image with nodeboot, or with that program in its place."""
    files = directory / ("bench-nodeadm" if nodeadm else "bench-nodeboot")
    for name, text in (workload.FILES | (NODEADM_FILES if nodeadm
                                         else {"etc/harness/last-step": LAST_STEP})).items():
        (files / name).parent.mkdir(parents=True, exist_ok=True)
        (files / name).write_text(text)
        (files / name).chmod(0o755 if text.startswith("#!") else 0o644)
    if nodeadm:
        (files / "usr/bin").mkdir(parents=True)
        subprocess.run(["strip", "-o", files / "usr/bin/nodeadm", nodeadm], check=True)
    return Image("trixie", files, guest="guest-with-aws-cli")


@contextlib.contextmanager
def cold_machine(cloud, image):
    with tempfile.TemporaryDirectory(prefix="nodeboot-vm-") as name:
        directory = Path(name)
        server = subprocess.Popen([
            "nbdkit", "--exit-with-parent", "--foreground", "--readonly",
            "--unix", directory / "disk", "--pidfile", directory / "pid",
            "python", Path(__file__).with_name("cold_disk.py"), f"file={image.disk}"])
        until("nbdkit listens", (directory / "pid").exists)
        machine = VirtualMachine(cloud, image, directory,
                                 root_url=f"nbd+unix:///?socket={directory}/disk")
        try:
            yield machine
        finally:
            machine.power_off()
            server.kill()
            server.wait()


def boot(cloud, image, user_data, kernel_options, look):
    """The seconds until each step. look(machine) is called while the pod runs."""
    cloud.set_user_data(user_data)
    workload.create(cloud)
    with cold_machine(cloud, image) as machine:
        machine.boot(kernel_options)
        seconds = workload.await_the_pod(cloud, NODE_NAME, machine.powered_on)
        look(machine)
    return seconds

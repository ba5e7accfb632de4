"""Beside Amazon's real network manager.

EKS_AMI_FILES names a directory that is laid over the image. It holds /usr/bin/nodeadm-internal,
and from awslabs/amazon-eks-ami the udev rule 90-eks.rules and the units udev-net-manager@.service,
nodeadm-boot-hook.service, nodeadm-config.service and nodeadm-run.service, enabled as there.
"""

import os

from tests.support import examples, fake_ec2
from tests.vm.test_boots import WITHOUT_CLOUD_INIT

CLASSES = f"/etc/eks/nodeadm/udev-net-manager/{fake_ec2.INSTANCE_ID}"
REPORT = {"kubelet.service.d": (
    "[Service]\nStandardOutput=file:/dev/console\nStandardError=journal\n"
    f"ExecStartPre=sh -c 'echo kubelet starts: $$(cat {CLASSES}/*; echo; ls /run/nodeadm)!'\n")}


def test_the_primary_interface_is_not_taken_for_the_cnis(require, launch):
    """Without cloud-init nothing else holds kubelet back, so the race is at its closest."""
    files = os.environ.get("EKS_AMI_FILES")
    require(not files and "EKS_AMI_FILES does not name a directory with Amazon's network manager")
    for _ in range(int(os.environ.get("AMAZON_BOOTS", 2))):
        machine = launch("trixie", examples.template("nodeadm"), more_files=files)
        machine.boot(WITHOUT_CLOUD_INIT, REPORT)
        assert machine.wait_for_console("kubelet starts: .*!") == (
            "kubelet starts: io.systemd.Network init!")

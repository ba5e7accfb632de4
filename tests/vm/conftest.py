import functools
import platform
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.node.harness import node
from tests.vm.harness.cloud import Cloud
from tests.vm.harness.image import Image
from tests.vm.harness.virtual_machine import VirtualMachine

PROGRAMS = ("dnsmasq", "docker-registry", "genisoimage", "mke2fs", "mmdebstrap", "qemu-img",
            "qemu-system-x86_64", "ssh")
bake = functools.cache(Image)


@pytest.fixture(scope="session")
def host(require):
    require(node.obstacle())
    require(platform.machine() != "x86_64" and "it needs an x86-64 host")
    for program in PROGRAMS:
        require(not shutil.which(program) and f"{program} is not installed")


@pytest.fixture(scope="session")
def cloud(host):
    with Cloud() as started:
        started.start()
        yield started


@pytest.fixture
def launch(cloud):
    """launch(suite, user_data, ...) gives a new instance, which has yet to boot()."""
    machines = []
    # Not tmp_path, which can be too long for the name of ssh's socket.
    directory = tempfile.TemporaryDirectory(prefix="nodeboot-vm-")

    def new_instance(suite, user_data, drives=(), more_files=None, seed=None):
        for earlier in machines:
            earlier.power_off()
        cloud.forget_the_node()
        cloud.set_user_data(user_data)
        machines[:] = [VirtualMachine(cloud, bake(suite, more_files), Path(directory.name), drives,
                                      seed)]
        return machines[0]

    with directory:
        yield new_instance
        for machine in machines:
            if machine.qemu:  # pytest shows this if the test has failed.
                print(machine.console()[-8000:], machine.run(
                    "journalctl", "--boot", "--output=short-monotonic", "--lines=100",
                    "--unit=nodeboot*", "--unit=nodeadm*", "--unit=init.scope", check=False).stdout)
            machine.power_off()

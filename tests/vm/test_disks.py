"""RAID0 over two NVMe disks, through an instance's life."""

from tests.support import examples
from tests.vm.harness.virtual_machine import INSTANCE_STORE
from tests.vm.test_boots import WITHOUT_CLOUD_INIT, assert_healthy

USER_DATA = examples.template("nodeadm") + b"  instance: {localStorage: {strategy: RAID0}}\n"
ARRAY = "/mnt/k8s-disks/0"
# Until the disks are mounted, containerd is still starting, with its database open.
SLOW_CONTAINERD = {
    "containerd.service.d": "[Service]\nExecStartPost=sh -c "
                            "'touch /run/began; mountpoint /var/lib/containerd || sleep 1h'\n",
    "nodeboot.service.d": "[Service]\nExecStartPre=sh -c "
                          "'until test -e /run/began; do sleep 1; done'\nTimeoutStartSec=10min\n",
}


def assert_on_the_array(machine):
    assert_healthy(machine)
    assert machine.out("sh", "-c", "cat /sys/block/md*/md/level /sys/block/md*/md/raid_disks"
                       ).split() == ["raid0", "2"]
    assert machine.database_is_on(ARRAY)


def test_a_first_boot_a_reboot_and_blank_disks(launch):
    machine = launch("trixie", USER_DATA, INSTANCE_STORE)
    machine.boot()
    assert_on_the_array(machine)
    machine.run("touch", "/var/lib/kubelet/kept")

    machine.shut_down()
    machine.boot(WITHOUT_CLOUD_INIT, SLOW_CONTAINERD)
    assert_on_the_array(machine)
    assert "kept" in machine.out("ls", f"{ARRAY}/kubelet")

    machine.shut_down()
    machine.blank_the_drives()
    machine.boot(WITHOUT_CLOUD_INIT)
    assert_on_the_array(machine)
    assert "kept" not in machine.out("ls", f"{ARRAY}/kubelet")

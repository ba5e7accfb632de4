"""A machine with no metadata service and no kubeadm joins from Cluster API's data on a volume."""

import json
import subprocess

import pytest

from tests.node.harness.kubeadm_cluster import ENDPOINT
from tests.node.harness.kubeadm_node import FILES
from tests.support import kubeadm
from tests.support.waiting import until
from tests.vm.harness.cloud import KubeadmCloud
from tests.vm.harness.virtual_machine import PATIENCE_SECONDS
from tests.vm.test_boots import WITHOUT_CLOUD_INIT

NAME = "pear"
# A join leaves this to the image, and Debian's own has another cgroup driver than kubelet's.
CONTAINERD_CONFIG = "/etc/containerd/config.toml"
VOLUMES = {
    "cidata": ("user-data", "meta-data", f"instance-id: id-7\nlocal-hostname: {NAME}\n"),
    "config-2": ("openstack/latest/user_data", "openstack/latest/meta_data.json",
                 json.dumps({"uuid": "id-7", "hostname": NAME})),
}


@pytest.fixture(scope="module")
def cloud(host):
    with KubeadmCloud() as started:
        started.start(cloud=None)
        yield started


def make_volume(directory, label, user_data):
    user_data_path, metadata_path, metadata = VOLUMES[label]
    files = directory / "files"
    (files / user_data_path).parent.mkdir(parents=True)
    (files / user_data_path).write_bytes(user_data)
    (files / metadata_path).write_text(metadata)
    subprocess.run(["genisoimage", "-quiet", "-J", "-r", "-V", label, "-o", directory / "seed.iso",
                    files], check=True)
    return directory / "seed.iso"


@pytest.mark.parametrize("label, kernel_options", [
    ("cidata", ""), ("cidata", WITHOUT_CLOUD_INIT), ("config-2", WITHOUT_CLOUD_INIT)])
def test_a_volume_is_all_that_it_needs(launch, cloud, tmp_path, label, kernel_options):
    user_data = kubeadm.cloud_config(kubeadm.join_configuration(
        ENDPOINT, kubeadm.pin_of(cloud.authority.certificate.read_bytes()),
        name="{{ ds.meta_data.local_hostname }}"),
        {CONTAINERD_CONFIG: FILES[CONTAINERD_CONFIG]}, ["systemctl restart containerd"])
    machine = launch("trixie", b"", seed=make_volume(tmp_path, label, user_data))
    machine.boot(kernel_options)
    machine.wait_ready()
    until("Cluster API's sentinel is there",
          lambda: machine.out("cat", kubeadm.SENTINEL, check=False) == "success", PATIENCE_SECONDS)
    status = machine.ask("/v1/status")
    assert (status["mode"], status["node"]["instanceId"]) == ("manage", "id-7")
    assert " Ready " in cloud.out("kubectl", "get", "node", NAME)
    assert "has joined the cluster" in (machine.journal("nodeboot-scripts") if kernel_options else
                                        machine.out("cat", "/var/log/cloud-init-output.log"))
    assert machine.out("systemctl", "list-units", "--failed", "--no-legend") == ""
    assert kubeadm.SECRET not in machine.journal("nodeboot*") + machine.console()

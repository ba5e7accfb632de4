"""User data that no metadata service has: the seed helper's copy, and other programs' copies."""

import base64
import json

import pytest

from tests.cli.test_clouds import launch  # noqa: F401
from tests.cli.test_record import put
from tests.support.fake_clouds import NODE_NAME

SEED = "var/lib/nodeboot/seed"
METADATA = "instance-id: id-7\nlocal-hostname: pear\n"


@pytest.fixture
def user_data(example):
    return example("bottlerocket-token").decode()


def identity(daemon):
    node = daemon.wait_configured()["node"]
    return daemon.request("/v1/config")[1]["facts"]["cloud"], node["instanceId"], node["name"]


@pytest.mark.parametrize("source, cloud, metadata", [
    ("cidata", "nocloud", METADATA), ("guestinfo", "vmware", METADATA),
    ("config-drive", "openstack", '{"uuid": "id-7", "hostname": "pear.novalocal"}')])
def test_a_seed_says_which_cloud_this_is(start, user_data, source, cloud, metadata):
    for name, text in (("source", source), ("user-data", user_data), ("meta-data", metadata)):
        put(start.root, f"{SEED}/{name}", text)
    assert identity(start(env={})) == (cloud, "id-7", "pear")


def give_cloud_inits_copy(root, user_data):
    put(root, "var/lib/cloud/instances/id-7/user-data.txt", user_data)
    put(root, "run/cloud-init/instance-data-sensitive.json",
        json.dumps({"v1": {"instance_id": "id-7", "local_hostname": "pear"}}))


def test_cloud_inits_copy_is_used_once_it_is_there(start, user_data):
    put(start.root, "run/cloud-init/enabled", "")
    put(start.root, "var/lib/cloud/instance/user-data.txt", "that of the image's build")
    daemon = start(env={})
    daemon.wait("it waits", lambda status: status["phase"] == "waiting")
    give_cloud_inits_copy(start.root, user_data)
    daemon.wait("the node is known", lambda status: status["node"])
    assert identity(daemon) == ("cloud-init", "id-7", "pear")


def ovf(user_data, host_name):
    return f"""<?xml version="1.0"?>
        <ns0:Environment xmlns:ns0="http://schemas.dmtf.org/ovf/environment/1"
                         xmlns:ns1="http://schemas.microsoft.com/windowsazure">
        <ns1:ProvisioningSection><ns1:LinuxProvisioningConfigurationSet>
        <ns1:HostName>{host_name}</ns1:HostName>
        <ns1:CustomData>{base64.b64encode(user_data.encode()).decode()}</ns1:CustomData>
        </ns1:LinuxProvisioningConfigurationSet></ns1:ProvisioningSection></ns0:Environment>"""


@pytest.mark.parametrize("place", [f"{SEED}/ovf-env.xml", "var/lib/waagent/ovf-env.xml", None])
def test_azures_custom_data(launch, start, user_data, place):  # noqa: F811
    cloud = launch("azure")
    cloud.user_data, cloud.has_custom_data = None, True
    put(start.root, "var/lib/waagent/ovf-env.xml", ovf("stale", "the-build-machine"))
    if place:
        put(start.root, place, ovf(user_data, NODE_NAME.upper()))
    else:
        give_cloud_inits_copy(start.root, user_data)
    assert identity(start(env={})) == ("azure", cloud.FACTS["instanceId"], NODE_NAME)

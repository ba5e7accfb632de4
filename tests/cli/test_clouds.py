"""The clouds other than EC2."""

import base64
import gzip
import json
import shutil
import socket
import subprocess
import sys
import time
import uuid

import pytest

from tests.cli.test_record import RECORD, put
from tests.support import packages
from tests.support.build import PROJECT
from tests.support.fake_clouds import CLOUDS, NODE_NAME


@pytest.fixture
def launch(start, example):
    """launch(name) gives that cloud's fake, and marks the root as one of its machines."""
    fakes = []

    def run(name):
        fakes.append(fake := CLOUDS[name](example("bottlerocket-token")).start())
        for key, value in fake.DMI.items():
            put(start.root, f"sys/class/dmi/id/{key}", value + "\n")
        put(start.root, "etc/nodeboot/nodeboot.yaml", f"metadataEndpoint: {fake.url}\n")
        return fake
    yield run
    for fake in fakes:
        fake.stop()


@pytest.mark.parametrize("name", CLOUDS)
def test_it_is_recognised_and_gives_user_data_and_facts_although_throttled(launch, start, name):
    cloud, seen = launch(name), set()
    cloud.intercept = lambda _, path: path not in seen and (seen.add(path) or (429, ""))
    daemon = start(env={})
    assert daemon.wait_configured()["node"]["name"] == NODE_NAME
    facts = daemon.request("/v1/config")[1]["facts"]
    assert {key: facts.get(key) for key in ["cloud", *cloud.FACTS]} == {"cloud": name} | cloud.FACTS
    assert daemon.kubelet_config().get("providerID") == cloud.FACTS["providerId"]
    assert "cloud-provider" not in daemon.read("etc/eks/kubelet/environment")


@pytest.mark.parametrize("name", CLOUDS)
def test_no_user_data_is_an_answer_and_eks_is_refused_by_name(launch, start, example, name):
    cloud = launch(name)
    cloud.user_data = None
    daemon = start(env={})
    assert "the user data is empty" in daemon.wait_for_problem("user-data-invalid")["evidence"]
    cloud.user_data = example("al2")
    assert "this machine is not on EC2" in daemon.reload()["problems"][0]["evidence"]


@pytest.mark.parametrize("name", CLOUDS)
def test_cloud_init_reads_the_same_from_the_fake(require, example, name):
    isolated = ["unshare", "--net", "--map-root-user"]
    require(subprocess.run([*isolated, "true"]).returncode and "it needs a network namespace")
    path = f"{PROJECT}:{packages.unpacked('cloud-init')}/usr/lib/python3/dist-packages"
    read = subprocess.run([*isolated, sys.executable, "-Bm", "tests.support.ask_cloud_init", name],
                          input=example("bottlerocket-token"), stdout=subprocess.PIPE, check=True,
                          env={"PYTHONPATH": path, "PATH": "/usr/sbin:/usr/bin"}).stdout
    assert read == example("bottlerocket-token")


def test_binary_user_data_in_clouds_that_only_carry_text(launch, start, example):
    packed = gzip.compress(example("bottlerocket-token"))
    cloud = launch("gce")
    cloud.user_data, cloud.encodes = packed, True
    daemon = start(env={})
    daemon.wait_configured()
    (start.root / "sys/class/dmi/id/product_name").unlink()
    launch("hetzner").user_data = base64.b64encode(packed)
    status = daemon.reload()
    assert status["upToDate"] and status["node"]["instanceId"] == "4711"


def test_gce_is_named_by_its_variable_and_has_to_prove_itself(launch, start):
    cloud = launch("gce")
    (start.root / "sys/class/dmi/id/product_name").unlink()
    (start.root / "etc/nodeboot/nodeboot.yaml").unlink()
    cloud.intercept = lambda *_: (200, "a neighbour's answer")
    daemon = start(env={"GCE_METADATA_HOST": cloud.url.removeprefix("http://")})
    assert "no Metadata-Flavor" in daemon.wait_for_problem("metadata-unavailable")["evidence"]
    cloud.intercept = lambda *_: None
    daemon.wait_configured()


@pytest.mark.slow
def test_gce_tells_each_kind_of_notice_while_the_wait_for_the_other_goes_on(launch, start):
    def waits(item):
        return sum(f"{item}?wait_for_change" in request for request in cloud.requests)

    def notices(count):
        status = daemon.wait(f"there are {count}", lambda status: len(status["notices"]) == count)
        return [(notice["kind"], notice["endsInstance"]) for notice in status["notices"]]

    cloud = launch("gce")
    cloud.wait_factor = 100
    daemon = start(env={})
    daemon.wait("it waits for both", lambda _: waits("preempted") and waits("maintenance-event"))
    cloud.maintenance = "MIGRATE_ON_HOST_MAINTENANCE"
    assert notices(1) == [("scheduled", False)] and waits("preempted") == 1
    cloud.preempted = "TRUE"
    assert notices(2) == [("spot", True), ("scheduled", False)]
    cloud.maintenance = "NONE"
    assert notices(1) == [("spot", True)] and waits("maintenance-event") <= 3


def test_azures_events_for_other_machines_are_not_ours(launch, start):
    launch("azure").events = [
        {"EventId": "a", "EventType": "Terminate", "Resources": ["Vm_2"], "NotBefore": ""},
        {"EventId": "b", "EventType": "Preempt", "Resources": ["Vm_2", "Vm_1"],
         "NotBefore": "Mon, 11 Apr 2039 22:26:58 GMT"}]
    assert start(env={}).wait("there is a notice", lambda status: status["notices"])["notices"] == [
        {"kind": "spot", "id": "b", "reason": "Preempt", "deadline": "2039-04-11T22:26:58Z",
         "endsInstance": True}]


@pytest.mark.parametrize("status", [410, 400], ids=["within-a-load", "across-loads"])
def test_azure_is_retried_within_a_share_of_its_limit(launch, start, status):
    cloud = launch("azure")
    cloud.others_per_second = 2
    cloud.intercept = lambda *_: len(cloud.requests) <= 5 and (status, "")
    start(env={}).wait_configured()
    assert (cloud.throttled, cloud.too_early) == (0, 0)


@pytest.mark.parametrize("name, status, headers", [
    ("azure", 429, {"Retry-After": "2"}),
    ("azure", 403, {"Retry-After": "2"}),  # This ends the load, so it is the next one that waits.
    ("hetzner", 503, {"Retry-After": "Mon, 11 Apr 2022 22:26:58 GMT",
                      "Date": "Mon, 11 Apr 2022 22:26:56 GMT"})])
def test_retry_after_is_obeyed(launch, start, name, status, headers):
    def refuse_for_2_s(_, path):
        if "userdata" in path or name == "azure":
            moments.append(time.monotonic())
            return moments[-1] < moments[0] + 2 and (status, "", headers)
    moments = []
    launch(name).intercept = refuse_for_2_s
    start(env={}).wait_configured()
    assert len(moments) == 2


def test_a_long_retry_after_is_reported(launch, start):
    cloud = launch("azure")
    cloud.intercept = lambda *_: (429, "", {"Retry-After": "9" * 18})
    assert "HTTP 429" in start(env={}).wait_for_problem("metadata-unavailable")["evidence"]
    assert len(cloud.requests) == 1


def swapped(text):
    return str(uuid.UUID(bytes=uuid.UUID(text).bytes_le))


@pytest.mark.parametrize("name, spell, is_same", [
    ("azure", str, True), ("azure", swapped, True), ("azure", lambda x: swapped(x).upper(), True),
    ("azure", lambda x: swapped(x)[:-1] + "0", False), ("azure", lambda _: "", False),
    ("openstack", str.upper, True), ("openstack", swapped, False)])
def test_without_metadata_the_firmwares_uuid_tells_whose_record_it_is(
        launch, start, name, spell, is_same):
    cloud = launch(name)
    put(start.root, "sys/class/dmi/id/product_uuid", spell(cloud.FACTS["instanceId"]) + "\n")
    daemon = start(env={})
    daemon.wait_configured()
    daemon.stop()
    shutil.rmtree(start.root / "run")
    cloud.intercept = lambda *_: (403, "")
    start(env={}).wait_for_problem("metadata-unavailable")
    assert (start.root / "run/nodeboot/configured").exists() == is_same


@pytest.mark.parametrize("directory", ["nocloud", "nocloud-net"])
def test_a_nocloud_seed(start, example, directory):
    seed = f"var/lib/cloud/seed/{directory}"
    put(start.root, f"{seed}/meta-data", "seedfrom: http://seed.example/\n")
    put(start.root, f"{seed}/user-data", example("bottlerocket-token").decode())
    daemon = start(env={})
    assert "seedfrom" in daemon.wait_for_problem("input-unreadable")["evidence"]
    put(start.root, f"{seed}/meta-data", "instance-id: 17\nlocal-hostname: metal\n")
    node = daemon.wait_configured()["node"]
    assert (node["name"], node["instanceId"]) == ("metal", "17")


def test_the_kernels_command_line_can_name_the_cloud(launch, start):
    launch("openstack")
    (start.root / "sys/class/dmi/id/product_name").unlink()
    put(start.root, "proc/cmdline", "ro ds=openstack;x=y quiet\n")
    assert start(env={}).wait_configured()["node"]["name"] == NODE_NAME


def test_a_machine_that_booted_before_its_cloud_was_known_keeps_its_credentials(start, example):
    put(start.root, "etc/nodeboot/node.d/node.toml", example("bottlerocket-token").decode())
    daemon = start(env={})
    daemon.wait_configured()
    put(start.root, "var/lib/kubelet/pki/kubelet-client-current.pem", "ours")
    for name in ("meta-data", "user-data"):
        put(start.root, f"var/lib/cloud/seed/nocloud/{name}", "")
    assert daemon.reload()["node"]["name"] == socket.gethostname().lower()
    assert json.loads(daemon.read(RECORD))["facts"]["cloud"] == "nocloud"
    assert daemon.read("var/lib/kubelet/pki/kubelet-client-current.pem") == "ours"

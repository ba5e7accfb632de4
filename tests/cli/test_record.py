"""What the daemon keeps in /var/lib/nodeboot, and when it falls back on it."""

import base64
import json
import os
import shutil

import pytest

from tests.cli.daemon import KUBELET_CONFIG

RECORD = "var/lib/nodeboot/state.json"


def put(root, path, text):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(text)


@pytest.fixture
def rebooted(start):
    """The root of a node that has worked once."""
    daemon = start()
    daemon.wait_configured()
    daemon.process.kill()
    daemon.process.wait()
    (start.root / "run/nodeboot/configured").unlink()
    return start.root


def test_with_bad_input_a_node_that_worked_boots_as_before(start, cloud, rebooted):
    cloud.user_data = b"kind: [NodeConfig"
    daemon = start()
    daemon.wait_for_problem("user-data-invalid")
    assert daemon.request("/v1/status")[1]["phase"] == "waiting"
    assert (rebooted / "run/nodeboot/configured").exists()


@pytest.mark.parametrize("is_same_instance", [True, False])
def test_without_metadata_the_record_only_serves_the_instance_in_dmi(
        start, cloud, rebooted, is_same_instance):
    put(rebooted, "sys/class/dmi/id/board_asset_tag",
        cloud.instance_id if is_same_instance else "i-0aaaaaaaaaaaaaaaa")
    cloud.intercept = lambda *_: (403, "")
    start().wait_for_problem("metadata-unavailable")
    assert (rebooted / "run/nodeboot/configured").exists() == is_same_instance


def test_another_instances_state_and_credentials_are_set_aside(start, cloud, rebooted):
    put(rebooted, "var/lib/kubelet/pki/kubelet-client-current.pem", "theirs")
    old_id, cloud.instance_id = cloud.instance_id, "i-0bbbbbbbbbbbbbbbb"
    daemon = start()
    daemon.wait_configured()
    assert daemon.kubelet_config()["providerID"].endswith(cloud.instance_id)
    assert not (rebooted / "var/lib/kubelet/pki").exists()
    assert daemon.read(f"var/lib/kubelet/pki.{old_id}/kubelet-client-current.pem") == "theirs"
    assert json.loads(daemon.read(f"{RECORD}.{old_id}"))["facts"]["instanceId"] == old_id


def test_another_instances_record_is_no_fallback(start, cloud, rebooted):
    cloud.instance_id, cloud.user_data = "i-0bbbbbbbbbbbbbbbb", None
    start().wait_for_problem("user-data-invalid")
    assert not (rebooted / "run/nodeboot/configured").exists()


@pytest.mark.parametrize("text", ['{"version": 1, "inp', '{"version": 99}'])
def test_an_unreadable_record_is_kept_and_not_fatal(start, text):
    put(start.root, RECORD, text)
    daemon = start()
    daemon.wait_configured()
    assert daemon.read(f"{RECORD}.unreadable") == text
    assert "set aside" in daemon.log


def test_format_version_1_opens_whole(start, cloud, example):
    """Every later release has to pass this, with this very record."""
    put(start.root, RECORD, json.dumps({
        "version": 1,
        "facts": {"cloud": "aws", "instanceId": cloud.instance_id, "instanceType": "m5.large",
                  "region": "us-west-2", "zone": "us-west-2a", "hostname": "learnt.example",
                  "ipv4": "192.0.2.10", "vpcCidrs": ["192.0.2.0/24"]},
        "nameFromApi": True,
        "endpoint": "https://api.example",
        "inputs": [{"kind": "user-data", "name": "user-data",
                    "base64": base64.b64encode(example("al2")).decode()}],
        "files": {"/etc/obsolete.conf": {"actions": ["reload-systemd"], "rendered": ""}},
        "scriptsHaveEnded": True,
        "takesEdits": False,
        "pending": ["restart-resolved"],
    }))
    put(start.root, "etc/obsolete.conf", "")
    cloud.user_data = None
    daemon = start()
    daemon.wait_for_problem("user-data-invalid")

    node = daemon.request("/v1/status")[1]["node"]
    assert (node["name"], node["dialect"]) == ("learnt.example", "al2")
    assert not (start.root / "etc/obsolete.conf").exists()
    assert {"reload-systemd", "restart-resolved"} <= set(json.loads(daemon.read(RECORD))["pending"])


def test_files_that_went_missing_return(start, rebooted):
    shutil.rmtree(rebooted / "etc")
    start().wait_configured()
    assert (rebooted / KUBELET_CONFIG).exists()


def dangle(path):
    path.symlink_to("/nowhere/a.yaml")


@pytest.mark.parametrize("path, spoil, code", [
    ("etc/eks/nodeadm.d/a.yaml", dangle, "input-unreadable"),
    ("etc/eks/nodeadm.d", dangle, "input-unreadable"),
    ("etc/nodeboot/nodeboot.yaml.d/a.yaml", dangle, "input-unreadable"),
    ("etc/nodeboot/nodeboot.yaml", dangle, "input-unreadable"),
    ("etc/nodeboot/nodeboot.yaml", os.mkfifo, "input-unreadable"),
    ("etc/nodeboot/node.d/a.yaml", os.mkfifo, "input-unreadable"),
    ("etc/nodeboot/nodeboot.yaml", lambda path: path.write_text("cloud: awz"), "cloud-unknown"),
    ("etc/nodeboot/nodeboot.yaml", lambda path: path.write_text("cloud: ["), "user-data-invalid"),
])
def test_a_broken_local_file_is_named_and_the_node_boots_from_its_record(
        start, cloud, path, spoil, code):
    # Only the settings say which cloud this is, so the record's copy of them has to.
    settings = start.root / "etc/nodeboot/nodeboot.yaml"
    put(start.root, settings, f"cloud: aws\nmetadataEndpoint: {cloud.url}\n")
    environment = {"AWS_EC2_METADATA_DISABLED": "false", "AWS_ENDPOINT_URL": cloud.url}
    daemon = start(env=environment)
    daemon.wait_configured()
    daemon.stop()
    shutil.rmtree(start.root / "run")
    (start.root / path).parent.mkdir(parents=True, exist_ok=True)
    (start.root / path).unlink(missing_ok=True)
    spoil(start.root / path)

    daemon = start(env=environment)
    assert f"/{path}" in daemon.wait_for_problem(code)["evidence"]
    assert (start.root / "run/nodeboot/configured").exists()
    assert daemon.request("/v1/status")[1]["node"]["instanceId"] == cloud.instance_id


def test_a_fifo_in_the_place_of_the_record_is_set_aside(start):
    (start.root / RECORD).parent.mkdir(parents=True)
    os.mkfifo(start.root / RECORD)
    start().wait_configured()
    assert (start.root / f"{RECORD}.unreadable").is_fifo() and (start.root / RECORD).is_file()


@pytest.mark.parametrize("restarts", [False, True])
def test_user_data_that_goes_missing_within_a_boot_changes_nothing(start, cloud, example, restarts):
    put(start.root, "etc/nodeboot/node.d/cluster.yaml",
        example("nodeadm").decode().split("  kubelet:")[0])
    daemon = start()
    daemon.wait_configured()
    before, user_data, cloud.user_data = daemon.files(), cloud.user_data, None
    if restarts:
        daemon.stop()
        daemon = start()
    else:
        daemon.reload()
    assert "earlier in this boot" in daemon.wait_for_problem("metadata-unavailable")["evidence"]
    assert daemon.files() == before

    cloud.user_data = user_data
    assert daemon.wait_configured()["problems"] == []
    daemon.stop()
    shutil.rmtree(start.root / "run")
    cloud.user_data = None
    daemon = start()
    daemon.wait_configured()
    assert "team=search" not in daemon.read("etc/eks/kubelet/environment")


def test_user_data_removed_between_boots_is_not_missed(start, cloud, example, rebooted):
    put(rebooted, "etc/nodeboot/node.d/cluster.yaml", example("nodeadm").decode())
    put(rebooted, "sys/class/dmi/id/board_asset_tag", cloud.instance_id)
    cloud.is_off, cloud.user_data = True, None
    daemon = start()
    daemon.wait("it runs on its record", lambda status: status["node"])
    cloud.is_off = False
    assert daemon.wait_configured()["problems"] == []


def test_a_fact_that_goes_missing_within_a_boot_is_kept(start, cloud):
    cloud.items["autoscaling/target-lifecycle-state"] = "Warmed:Running"
    daemon = start()
    daemon.wait_configured()
    del cloud.items["autoscaling/target-lifecycle-state"], cloud.items["local-ipv4"]
    status = daemon.reload()
    assert status["upToDate"] and "warm pool" in status["summary"]
    assert "--node-ip=192.0.2.10" in daemon.read("etc/eks/kubelet/environment")


def test_a_warm_pool_calls_no_api_after_the_first_load(start, cloud, authority):
    item = "autoscaling/target-lifecycle-state"
    cloud.items |= {item: "Warmed:Running", "local-hostname": "host.corp.example"}
    cloud.cluster = {"status": "ACTIVE", "endpoint": "https://api.example",
                     "certificateAuthority": {"data": authority.base64},
                     "kubernetesNetworkConfig": {"serviceIpv4Cidr": "10.96.0.0/16"}}
    cloud.user_data = b"[settings.kubernetes]\ncluster-name = 'demo'\n"
    daemon = start()
    daemon.wait_configured()
    daemon.wait("it polls", lambda _: cloud.requests.count(f"GET /latest/meta-data/{item}") > 1)
    assert cloud.requests.count("GET /latest/user-data") == 1

    cloud.items[item] = "InService"
    status = daemon.wait("it has left the pool", lambda status: "pool" not in status["summary"])
    assert status["upToDate"] and (start.root / "run/nodeboot/configured").exists()
    assert cloud.api_calls == ["DescribeCluster", "DescribeInstances"]

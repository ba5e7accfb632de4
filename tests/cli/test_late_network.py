"""A network that comes after nodeboot, or never. Each test has a network namespace of its own."""

import pytest

from tests.cli.test_record import put
from tests.support import namespace
from tests.support.fake_ec2 import FakeEc2
from tests.support.namespace import ip

IMDS = "169.254.169.254"
API = "192.0.2.53"
ON_EC2 = {"AWS_EC2_METADATA_DISABLED": "false", "AWS_ENDPOINT_URL": f"http://{API}"}
NAME_ONLY = b"#!/bin/bash\n/etc/eks/bootstrap.sh demo\n"


@pytest.fixture
def cloud(require, example, authority):
    """It listens on every IPv4 address, and none but 127.0.0.1 has a route yet."""
    require(namespace.obstacle())
    with namespace.entered():
        fake = FakeEc2(example("nodeadm")).start("0.0.0.0", 80)
        fake.cluster = {"status": "ACTIVE", "endpoint": "https://api.example",
                        "certificateAuthority": {"data": authority.base64},
                        "kubernetesNetworkConfig": {"serviceIpv4Cidr": "10.44.0.0/16"}}
        yield fake
        fake.stop()


@pytest.fixture
def boot(start, cloud):
    put(start.root, "sys/class/dmi/id/sys_vendor", "Amazon EC2\n")
    put(start.root, "sys/class/dmi/id/board_asset_tag", cloud.instance_id)
    put(start.root, "dev/console", "")
    return lambda **variables: start(env=ON_EC2 | variables)


def connect(*addresses):
    ip(*(f"address add {address} dev lo" for address in addresses))


def disconnect(address):
    ip(f"address delete {address}/32 dev lo")


def wait_until_it_waits(daemon, phase):
    status = daemon.wait("it waits, or has given up", lambda status: (
        status["summary"] == f"{phase}: waiting for the network" or status["problems"]
        or status["node"]))
    assert (status["summary"], status["problems"]) == (f"{phase}: waiting for the network", [])


def assert_boots_with_no_failure(daemon):
    status = daemon.wait_configured()
    assert "unavailable" not in daemon.log and daemon.read("dev/console") == ""
    return status


@pytest.mark.slow
def test_a_route_that_comes_goes_and_comes_is_no_failure(boot, cloud):
    def end_the_lease(*_):
        """The second reply is lost with the route, so that request hangs past our patience."""
        if len(cloud.requests) == 2:
            disconnect(IMDS)
        return len(cloud.requests) <= 2 and (503, "")
    cloud.intercept = end_the_lease
    daemon = boot()
    wait_until_it_waits(daemon, "fetching")
    connect(IMDS)
    daemon.wait("it waits again, or has given up", lambda status: (
        daemon.log.count("waiting for the network") == 2 or status["problems"]))
    connect(IMDS)
    assert_boots_with_no_failure(daemon)


def test_a_route_to_a_silent_ipv6_address_is_not_yet_the_network(boot):
    ip("link add eth0 type veth peer name router", "link set eth0 up", "link set router up",
       "address add 2001:db8::5/64 dev eth0 nodad", "route add fd00:ec2::254 dev eth0")
    daemon = boot()
    wait_until_it_waits(daemon, "fetching")
    connect(IMDS)
    assert_boots_with_no_failure(daemon)


@pytest.mark.parametrize("host", [API, "eks.example"], ids=["no-route", "no-dns"])
def test_an_api_is_waited_for_too(boot, cloud, host):
    cloud.user_data = NAME_ONLY
    connect(IMDS)
    daemon = boot(AWS_ENDPOINT_URL=f"http://{host}")
    wait_until_it_waits(daemon, "configuring")
    if host == API:
        connect(API)
        assert assert_boots_with_no_failure(daemon)["node"]["clusterDNS"] == ["10.44.0.10"]


def test_a_restarted_daemon_with_no_route_says_so_and_runs_on_its_record(boot):
    connect(IMDS)
    daemon = boot()
    daemon.wait_configured()
    daemon.stop()
    disconnect(IMDS)
    daemon = boot()
    assert f"no route to {IMDS}" in daemon.wait_for_problem("metadata-unavailable")["evidence"]
    assert daemon.request("/v1/status")[1]["node"] and "waiting for the net" not in daemon.log


def test_a_command_does_not_wait_for_the_network(cloud, nodeboot, tmp_path):
    put(tmp_path, "settings.yaml", "cloud: aws\n")
    result = nodeboot("token", "--cluster", "demo", "--config", "settings.yaml", env=ON_EC2)
    assert result.returncode and f"there is no route to {IMDS}" in result.err
